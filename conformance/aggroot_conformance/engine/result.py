"""The one result of a certification. Every other format is a view of it."""

from typing import Literal

from msgspec import Struct

from aggroot_conformance.cases.model import Case
from aggroot_conformance.connectors.interface import Implementation
from aggroot_conformance.spec.requirements import Level, includes

Status = Literal["pass", "fail", "untested", "not applicable"]


class Step(Struct, frozen=True, omit_defaults=True):
    """One line of a timeline. Its text may come from the adapter, and may have several lines."""

    label: str
    text: str
    number: int = 0
    """Its place among the things that happened; 0 for the set-up."""
    note: str = ""
    """What is wrong, on the step where it went wrong."""


class Counterexample(Struct, frozen=True):
    message: str
    timeline: tuple[Step, ...]
    case: Case
    before: tuple[Case, ...] = ()
    """Cases that the same process must serve first."""
    flaky: bool = False
    """It failed once, and not when it was tried again."""
    stderr: str = ""
    """The end of the adapter's stderr, if it broke the protocol."""


class Outcome(Struct, frozen=True, omit_defaults=True):
    id: str
    area: str
    level: Level
    title: str
    status: Status
    exercised: int
    """The cases in which the requirement could have failed."""
    excused: bool = False
    """The baseline expects this status."""
    counterexample: Counterexample | None = None
    follows: tuple[str, ...] = ()
    """The failures that may explain this one, so that it is shown in brief."""

    @property
    def falls_short(self) -> bool:
        return self.status in ("fail", "untested")


class Versions(Struct, frozen=True):
    spec: str
    suite: str
    hypothesis: str


class CaseCounts(Struct, frozen=True):
    total: int
    """Distinct cases executed."""
    generated: int
    skipped: int
    """Cases given up after repeated hangs or crashes, or that this system cannot set up."""


class Report(Struct, frozen=True):
    format: Literal[1]
    implementation: Implementation
    versions: Versions
    seed: int
    scale: float
    level: Level
    """The level that the run was gated on. Both are always judged."""
    passed: bool
    """Whether the gate is green."""
    complete: bool
    """False if the run was interrupted."""
    certified: dict[str, Level | None]
    cases: CaseCounts
    notes: tuple[str, ...]
    """What else the reader must know: missing methods, cases given up, stale baseline entries."""
    requirements: tuple[Outcome, ...]
    """The chosen requirements, in the specification's order."""

    def blocks_gate(self, outcome: Outcome) -> bool:
        return blocks_gate(outcome, self.level)


def blocks_gate(outcome: Outcome, level: Level) -> bool:
    return outcome.falls_short and not outcome.excused and includes(level, outcome.level)
