"""The reference behind the adapter protocol: `aggroot-ref adapter`."""

from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import msgspec

from . import kit, registry
from .agent import Agent
from .diagnostics import InvalidAgent
from .loader import load_agent
from .ports import Call, Choice, Failure, Reply, Request
from .runtime import Conversation

P = ParamSpec("P")
T = TypeVar("T")


class SuitePorts:
    """The model, tools, user and clock ports, all played by the suite."""

    def __init__(self, risks: Mapping[str, str], world: kit.World) -> None:
        self.risks = risks
        self._world = world

    def model(self, request: Request) -> Reply:
        reply = _ask(self._world.model, request.system, request.messages, request.tools, request.model)
        return Reply(reply["text"], msgspec.convert(reply["calls"], tuple[Call, ...]))

    def objection(self, call: Call) -> None:
        """The suite's tools accept any arguments."""

    def execute(self, call: Call) -> str:
        return _ask(self._world.tool, call.name, call.arguments)

    def approve(self, call: Call) -> bool:
        return _ask(self._world.approve, call.name, call.arguments)

    def ask_error(self, message: str, call: Call | None) -> Choice:
        name, arguments = (call.name, call.arguments) if call else (None, None)
        return cast(Choice, _ask(self._world.ask_error, message, name, arguments))

    def clock(self) -> int:
        return self._world.now_ms


def _ask(method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    try:
        return method(*args, **kwargs)
    except kit.Failed as failed:
        raise Failure(str(failed)) from failed


def read_agent(path: Path) -> Agent:
    """Load a file, or raise the kit's refusal."""
    try:
        return load_agent(path)
    except InvalidAgent as invalid:
        raise kit.Refused.for_all((each.message, each.field) for each in invalid.diagnostics) from invalid


def load(path: Path) -> dict[str, Any]:
    return read_agent(path).canonical()


def discover(project: Path, home: Path) -> dict[str, Any]:
    found = registry.discover(project, home)
    return {
        "default": found.default,
        "agents": [
            {"source": each.source, "agent": each.agent.canonical()} for each in found.agents.values()
        ],
        "errors": [{"path": _as_text(each.path), "message": each.message} for each in found.errors],
    }


def _as_text(path: Path) -> str:
    """A file's name need not be UTF-8, but a message must be."""
    return str(path).encode(errors="backslashreplace").decode()


def open_conversation(path: Path, risks: dict[str, str], world: kit.World) -> kit.Run:
    ports = SuitePorts(risks, world)
    conversation = Conversation(
        read_agent(path), model=ports.model, tools=ports, user=ports, clock=ports.clock
    )

    def run(message: str) -> dict[str, str]:
        outcome = conversation.run(message)
        return {"stop": outcome.stop} | ({"text": outcome.text} if outcome.stop == "completed" else {})

    return run


def main() -> int:
    kit.serve(
        name="aggroot-ref",
        version=version("aggroot-conformance"),
        load=load,
        discover=discover,
        open=open_conversation,
    )
    return 0
