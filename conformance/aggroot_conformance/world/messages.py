"""What an adapter may send. Decoding into these types is the check that a message is well formed."""

from typing import Literal

from msgspec import Raw, Struct

from aggroot_conformance.spec.values import Json

Stop = Literal["completed", "max_iterations", "loop_detected", "aborted"]


class Error(Struct):
    code: int
    message: str


class Envelope(Struct):
    jsonrpc: Literal["2.0"]
    id: int | float | str | None
    method: str | None = None
    params: Raw = Raw(b"null")
    result: Raw = Raw(b"null")
    error: Error | None = None


class Initialized(Struct):
    protocol: Literal[1]
    name: str
    version: str


class Problem(Struct, omit_defaults=True):
    message: str
    field: str | None = None


class Opened(Struct):
    errors: list[Problem] | None = None


class Loaded(Struct):
    agent: Json | None = None
    errors: list[Problem] | None = None

    def __post_init__(self) -> None:
        if (self.agent is None) == (not self.errors):
            raise ValueError("Expected either `agent` or at least one of `errors`")


class Listed(Struct):
    source: Literal["project", "global", "builtin"]
    agent: Json

    def __post_init__(self) -> None:
        if not isinstance(self.agent.get("name"), str):
            raise ValueError("Expected an agent with a `name`")


class FileProblem(Struct):
    path: str
    message: str


class Discovered(Struct):
    default: str | None
    agents: list[Listed]
    errors: list[FileProblem]


class Stopped(Struct):
    stop: Stop
    text: str | None = None


class ShownCall(Struct):
    id: str
    name: str
    arguments: Json


class UserMessage(Struct, tag_field="role", tag="user"):
    text: str


class AssistantMessage(Struct, tag_field="role", tag="assistant"):
    text: str
    calls: list[ShownCall] = []


class ToolMessage(Struct, tag_field="role", tag="tool"):
    id: str
    text: str
    status: str | None = None


Message = UserMessage | AssistantMessage | ToolMessage


class ModelRequest(Struct):
    system: str
    messages: list[Message]
    tools: list[str]
    model: str | None = None


class CallRequest(Struct):
    """The params of `approve` and `tool`."""

    name: str
    arguments: Json


class ErrorQuestion(Struct):
    message: str
    name: str | None = None
    arguments: Json | None = None
