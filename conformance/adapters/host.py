"""What the Python frameworks lack and their adapters share: an agent file, a user and `on_error`."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from aggroot_reference import kit, system_prompt
from aggroot_reference.adapter import read_agent
from aggroot_reference.kit import Json
from aggroot_reference.runtime import ATTEMPTS

ANY_OBJECT: Json = {"type": "object", "properties": {}, "additionalProperties": True}

T = TypeVar("T")


class Aborted(Exception):
    """`on_error` ends the run."""


class GivenUp(Exception):
    """`on_error` leaves a failed call to the model."""


class Host:
    """One conversation's settings, and the suite's world with `on_error` applied. Every method blocks."""

    def __init__(self, path: Path, risks: Mapping[str, str], world: kit.World) -> None:
        self._agent = agent = read_agent(path)
        self._world = world
        self.system = system_prompt(agent)
        self.limit = agent.loop.max_iterations
        self.tools = {
            name: agent.approval_mode == "always_ask"
            or (agent.approval_mode == "safe_only" and risk != "low")
            for name, risk in risks.items()
            if agent.tools is None or name in agent.tools
        }
        """The available tools, each with whether it needs approval."""

    def model(self, system: str, messages: Sequence[Json], tools: Sequence[str]) -> Json:
        try:
            return self._attempt(
                lambda: self._world.model(system, messages, tools, self._agent.preferred_model)
            )
        except GivenUp as failure:
            raise Aborted(str(failure)) from failure

    def approve(self, name: str, arguments: Json) -> bool:
        try:
            return self._world.approve(name, arguments)
        except kit.Failed:
            return False

    def execute(self, name: str, arguments: Json) -> str:
        """Raises `GivenUp` or `Aborted`."""
        return self._attempt(lambda: self._world.tool(name, arguments), name, arguments)

    def _attempt(self, action: Callable[[], T], name: str | None = None, arguments: Json | None = None) -> T:
        attempts = itertools.count(1)
        while True:
            try:
                return action()
            except kit.Failed as failure:
                choice = self._choose(next(attempts), str(failure), name, arguments)
                if choice != "retry":
                    raise (GivenUp if choice == "skip" else Aborted)(str(failure)) from failure

    def _choose(self, attempts: int, message: str, name: str | None, arguments: Json | None) -> str:
        match self._agent.loop.on_error:
            case "abort":
                return "abort"
            case "retry":
                return "retry" if attempts < ATTEMPTS else "skip"
            case "ask":
                try:
                    return self._world.ask_error(message, name, arguments)
                except kit.Failed:
                    return "abort"


def serve(name: str, distribution: str, converse: Callable[[Host], kit.Run]) -> None:
    kit.serve(
        name=name,
        version=version(distribution),
        open=lambda path, risks, world: converse(Host(path, risks, world)),
    )
