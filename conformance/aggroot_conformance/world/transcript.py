"""What the suite saw happen in one case."""

from collections.abc import Set
from typing import Any, Literal

from msgspec import Struct

from aggroot_conformance.cases.model import Call, Case, Reply, Run
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.spec.values import call_key
from aggroot_conformance.world.messages import Discovered, Loaded, Opened, Stopped

Trouble = Literal["malformed", "crash", "hang", "error", "overrun", "no such method"]


class Incident(Exception):
    """The adapter broke the protocol."""

    def __init__(self, trouble: Trouble, message: str) -> None:
        super().__init__(message)
        self.trouble = trouble
        self.method = ""
        self.stderr = ""


class Event(Struct, eq=False):
    """A request from the adapter during a run, or the run's end."""

    kind: Literal["model", "approve", "tool", "ask_error", "stop"]
    params: Any
    key: bytes | None
    """The call that it is about, if any."""
    answer: str
    """`ok` or `failed`; `yes`, `no` or `unreachable`; a choice; or the stop."""
    overlaps: bool = False
    """It came while the answer to an execution was being held back."""


class Group(Struct, eq=False):
    """The same calls in one reply, which is usually one call, and what became of them."""

    calls: list[Call]
    asked: int = 0
    attempts: int = 0
    failures: int = 0
    questions: int = 0


class Turn(Struct, eq=False):
    """A reply, and the events from then until the next reply. A run's first turn has no reply."""

    reply: Reply | None
    keys: list[bytes] = []
    """Those of the reply's calls, in order."""
    groups: dict[bytes, Group] = {}
    events: list[Event] = []

    @classmethod
    def of(cls, reply: Reply) -> "Turn":
        turn = cls(reply, [call_key(call.name, call.arguments) for call in reply.calls])
        for key, call in zip(turn.keys, reply.calls, strict=True):
            turn.groups.setdefault(key, Group([])).calls.append(call)
        return turn


class RunLog(Struct):
    run: Run
    turns: list[Turn]
    result: Stopped | None = None


class Transcript(Struct):
    case: Case
    lacking: Set[str] = frozenset()
    """The methods that the adapter does not have, or that were not needed and so not tried."""
    level: Level = "core"
    """That of the last thing sent, which an incident is judged at."""
    loads: list[Loaded] = []
    opened: Opened | None = None
    open_withheld: bool = False
    """A refused file was not sent to `open`, because that kept breaking."""
    discovered: Discovered | None = None
    """With the paths of its errors made relative, as `PLACE/PATH`."""
    runs: list[RunLog] = []
    incident: Incident | None = None

    @property
    def hung(self) -> bool:
        return self.incident is not None and self.incident.trouble == "hang"
