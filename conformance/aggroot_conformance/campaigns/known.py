"""A baseline during a run: which of its entries still hold, and which are stale."""

from collections.abc import Iterator, Set

from msgspec.structs import replace

from aggroot_conformance.campaigns.ledger import Ledger
from aggroot_conformance.campaigns.replaying import replay
from aggroot_conformance.report.baseline import Baseline
from aggroot_conformance.report.result import Counterexample
from aggroot_conformance.spec.requirements import REQUIREMENTS
from aggroot_conformance.world.player import METHODS, Player


class Known:
    def __init__(self, baseline: Baseline, ledger: Ledger, reported: Set[str]) -> None:
        self.entries = {entry.requirement: entry for entry in baseline.entries}
        self.untested = {name for name, entry in self.entries.items() if not entry.case}
        self._ledger = ledger
        self._reported = reported
        self._replayed: dict[str, Counterexample | None] = {}

    def replay(self, player: Player, methods: Set[str]) -> None:
        """Also the entries that were not chosen, if their method is: they may explain other failures."""
        for name, entry in self.entries.items():
            if (
                entry.case
                and name in REQUIREMENTS
                and (name in self._reported or METHODS.get(type(entry.case)) in methods)
            ):
                self._replayed[name] = replay(player, name, entry.case, entry.before).counterexample

    def failures(self) -> dict[str, Counterexample]:
        """Those that still fail. A flaky one may show in any case."""
        failing = {name: example for name, example in self._replayed.items() if example}
        for (name, *_), failure in self._ledger.failures.items():
            if name in self._replayed and self.entries[name].flaky:
                failing.setdefault(name, failure.counterexample)
        return {name: replace(example, flaky=self.entries[name].flaky) for name, example in failing.items()}

    def stale(self, passed: Set[str]) -> Iterator[str]:
        failing, cured = self.failures().keys(), self._cured()
        for name, entry in self.entries.items():
            is_behind = any(other in failing or self._is_flaky(other) for other in entry.behind)
            if name not in REQUIREMENTS:
                yield f"the baseline entry {name} names no requirement; remove it"
            elif name in cured and not entry.flaky:
                yield f"the baseline entry {name} is stale: its case no longer fails; remove it"
            elif not (entry.case or is_behind) and name in passed & self._ledger.held_on_any_seed:
                yield f"the baseline entry {name} is stale: the requirement is tested now; remove it"

    def remarks(self) -> Iterator[str]:
        for name in filter(self._is_flaky, self._cured()):
            yield f"the flaky baseline entry {name} did not fail this time; remove it if it is fixed"

    def _cured(self) -> list[str]:
        failing = self.failures()
        return [name for name in self._replayed if name in self._reported and name not in failing]

    def _is_flaky(self, name: str) -> bool:
        return name in self.entries and self.entries[name].flaky
