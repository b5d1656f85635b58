"""One frozen class for each thing seen. A request and its answer are two events.

What comes from the implementation has the shape of its protocol message, so decoding is the check.
"""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from aggroot_conformance.spec.values import Approval, Choice, Json, call_key

Stop = Literal["completed", "max_iterations", "loop_detected", "aborted"]
Trouble = Literal["malformed", "crash", "hang", "error", "overrun", "no such method"]


class Event(Struct, frozen=True, eq=False):
    """Two events are never equal, however alike."""


class ShownCall(Struct, frozen=True, gc=False):
    """A call as a request's history has it."""

    id: str
    name: str
    arguments: Json


class ToolCall(ShownCall, frozen=True, dict=True, gc=True):
    @cached_property
    def key(self) -> bytes:
        return call_key(self.name, self.arguments)


class UserMessage(Struct, frozen=True, gc=False, tag_field="role", tag="user"):
    text: str


class AssistantMessage(Struct, frozen=True, gc=False, tag_field="role", tag="assistant"):
    text: str
    calls: tuple[ShownCall, ...] = ()


class ToolMessage(Struct, frozen=True, gc=False, tag_field="role", tag="tool"):
    id: str
    text: str
    status: str | None = None


Message = UserMessage | AssistantMessage | ToolMessage


class RunStarted(Event, frozen=True):
    message: str


class ModelAsked(Event, frozen=True):
    system: str
    messages: tuple[Message, ...]
    tools: tuple[str, ...]
    model: str | None = None

    @property
    def text(self) -> str:
        return "\n".join([self.system, *[message.text for message in self.messages]])


class ModelReplied(Event, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    now_ms: int = 0


class ModelFailed(Event, frozen=True):
    message: str


class CallEvent(Event, frozen=True, dict=True):
    name: str
    arguments: Json

    @cached_property
    def key(self) -> bytes:
        return call_key(self.name, self.arguments)


class ApprovalAsked(CallEvent, frozen=True):
    pass


class ApprovalAnswered(Event, frozen=True):
    question: ApprovalAsked
    answer: Approval


class ExecutionBegan(CallEvent, frozen=True):
    pass


class ExecutionEnded(Event, frozen=True):
    execution: ExecutionBegan
    text: str
    """The output, or the failure's message."""
    failed: bool = False
    held_ms: int = 0
    """How long this answer was held back."""


class ErrorAsked(Event, frozen=True):
    message: str
    name: str | None = None
    arguments: Json | None = None

    def quotes(self, failure: str) -> bool:
        """Whether it holds the start of a failure's message, which no escaping changes."""
        return failure.partition(":")[0] in self.message


class ErrorAnswered(Event, frozen=True):
    question: ErrorAsked
    choice: Choice
    key: bytes | None = None
    """The failed call that the user took the question to be about, if any."""


class RunStopped(Event, frozen=True):
    stop: Stop
    text: str | None = None


Request = ModelAsked | ApprovalAsked | ExecutionBegan | ErrorAsked
Answer = ModelReplied | ModelFailed | ApprovalAnswered | ExecutionEnded | ErrorAnswered
REQUESTS: dict[str, type[Request]] = {
    "model": ModelAsked,
    "approve": ApprovalAsked,
    "tool": ExecutionBegan,
    "ask_error": ErrorAsked,
}
LABELS: dict[type, str] = {RunStarted: "user", RunStopped: "stop"} | {v: k for k, v in REQUESTS.items()}
"""What a timeline and a baseline call these events."""


class Problem(Struct, frozen=True, omit_defaults=True):
    message: str
    field: str | None = None


class Opened(Event, frozen=True):
    errors: tuple[Problem, ...] | None = None


class OpenMissing(Event, frozen=True):
    """A loader was sent `open`, and has no such method."""


class Loaded(Event, frozen=True):
    agent: Json | None = None
    errors: tuple[Problem, ...] | None = None

    def __post_init__(self) -> None:
        if (self.agent is None) == (not self.errors):
            raise ValueError("Expected either `agent` or at least one of `errors`")


class Listed(Struct, frozen=True):
    source: Literal["project", "global", "builtin"]
    agent: Json

    def __post_init__(self) -> None:
        if not isinstance(self.agent.get("name"), str):
            raise ValueError("Expected an agent with a `name`")


class FileProblem(Struct, frozen=True):
    path: str
    """In a trace, `PLACE/PATH` if it is in an agent folder."""
    message: str


class Discovered(Event, frozen=True):
    default: str | None
    agents: tuple[Listed, ...]
    errors: tuple[FileProblem, ...]


class ProtocolBroken(Event, frozen=True):
    """Always the last event."""

    trouble: Trouble
    message: str
    method: str = ""
