"""When to stop trying a method that keeps ending the implementation's process."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from aggroot_conformance.cases.model import Case, FileCase, method_of
from aggroot_conformance.engine.runner import Played, Runner
from aggroot_conformance.spec.requirements import Level

_HANGS = 2
_ENDS_IN_A_ROW = 20
_SECONDS = 60
"""What restarts may cost one method at one level, in one batch."""


class Skip(Struct, frozen=True, order=True):
    method: str
    level: Level
    obstacle: str = ""
    """Why this system cannot make the case's files; empty if the method was given up."""


class CircuitBreaker:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._spent: dict[tuple[str, Level], float] = defaultdict(float)
        self._in_a_row: dict[tuple[str, Level], int] = defaultdict(int)
        self._last_end: tuple[str, Level] | None = None

    def spare(self, case: Case) -> tuple[Case | None, Skip | None]:
        """What is still to be tried of a case, and why the rest is not."""
        given_up = self._runner.support.given_up
        if not given_up or (method := method_of(case)) is None:
            return case, None
        if (method, "core") in given_up:
            return None, Skip(method, "core")
        if (method, case.level) in given_up:
            if isinstance(case, FileCase) and case.files[0].level == "core":
                return replace(case, files=case.files[:1]), Skip(method, "strict")
            return None, Skip(method, "strict")
        if ("open", "strict") in given_up and isinstance(case, FileCase) and case.files[-1].agent is None:
            return case, Skip("open", "strict")
        return case, None

    def note(self, played: Played, seconds: float) -> None:
        """The case after an end pays for the new start, so its time counts too."""
        method, broken = method_of(played.case) or "", played.trace.broken
        if self._last_end:
            self._spent[self._last_end] += seconds / _SECONDS
        self._last_end = None
        if not broken or self._runner.connector.is_running:
            self._in_a_row[method, played.trace.level] = 0
            return
        # The `open` of a refused file is no reason to stop loading.
        key = self._last_end = (
            "open" if (method, broken.method) == ("load", "open") else method,
            played.trace.level,
        )
        self._in_a_row[key] += 1
        self._spent[key] += played.hung / _HANGS
        if self._spent[key] >= 1 or self._in_a_row[key] >= _ENDS_IN_A_ROW:
            give_up(self._runner, *key)


def give_up(runner: Runner, method: str, level: Level) -> None:
    runner.support = replace(runner.support, given_up=runner.support.given_up | {(method, level)})
