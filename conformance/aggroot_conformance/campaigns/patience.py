"""When to stop trying a method that keeps ending the adapter's process."""

from msgspec import Struct
from msgspec.structs import replace

from aggroot_conformance.cases.model import Case, FileCase, Scenario, TreeCase
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.world.client import Adapter
from aggroot_conformance.world.player import METHODS
from aggroot_conformance.world.transcript import Transcript

_HANGS = 2
_RESTARTING_SECONDS = 10
"""What one method may cost at one level, in one job."""


class Skip(Struct, frozen=True, order=True):
    method: str
    level: Level
    obstacle: str = ""
    """Why this system cannot make the case's files; empty if the method was given up."""


def level(case: Case) -> Level:
    if isinstance(case, FileCase):
        return case.files[-1].level
    if isinstance(case, TreeCase):
        return case.level
    return case.level if isinstance(case, Scenario) else "core"


class Patience(Struct):
    used: dict[str, float] = {}
    """From 0 to 1, by `METHOD LEVEL`."""

    def is_spent(self, method: str, at: Level) -> bool:
        return self.used.get(f"{method} {at}", 0) >= 1

    def give_up(self, method: str) -> None:
        self.used[f"{method} core"] = 1

    def note(self, seen: Transcript, adapter: Adapter) -> None:
        if seen.incident and not adapter.is_running and (method := METHODS.get(type(seen.case))):
            if method == "load" and seen.incident.method == "open":
                method = "open"  # of a refused file, which is no reason to stop loading
            cost = 1 / _HANGS if seen.hung else adapter.start_up_seconds / _RESTARTING_SECONDS
            self.used[f"{method} {seen.level}"] = self.used.get(f"{method} {seen.level}", 0) + cost

    def spare(self, case: Case) -> tuple[Case | None, Skip | None]:
        """What is still to be tried of a case, and why the rest is not."""
        if not self.used or (method := METHODS.get(type(case))) is None:
            return case, None
        if self.is_spent(method, "core"):
            return None, Skip(method, "core")
        if not self.is_spent(method, "strict") or level(case) == "core":
            return case, None
        if isinstance(case, FileCase) and case.files[0].level == "core":
            return replace(case, files=case.files[:1]), Skip(method, "strict")
        return None, Skip(method, "strict")
