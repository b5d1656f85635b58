"""All that a certification has found so far, and the report and baseline that follow from it."""

from collections.abc import Iterator
from importlib.metadata import version

from msgspec.structs import replace

from aggroot_conformance import spec
from aggroot_conformance.campaigns.ledger import Ledger
from aggroot_conformance.campaigns.plan import Plan
from aggroot_conformance.campaigns.survey import Failure
from aggroot_conformance.report.baseline import Entry
from aggroot_conformance.report.result import (
    Counterexample,
    Implementation,
    Outcome,
    Report,
    Status,
    Versions,
    blocks_gate,
)
from aggroot_conformance.report.text import counted
from aggroot_conformance.spec import PROFILES, REQUIREMENTS, Level, Requirement, select

_PROTOCOL = {requirement.id for requirement in select(["protocol"])}
_METHODS = {"loader": "load", "registry": "discover", "runtime": "run"}


class Findings:
    def __init__(self, plan: Plan, implementation: Implementation) -> None:
        self._plan = plan
        self._implementation = implementation
        self._chosen = {requirement.id for requirement in plan.chosen}
        self._entries = {entry.requirement: entry for entry in plan.baseline.entries}
        self.reported = self._chosen | _PROTOCOL
        """The protocol is reported if it breaks, chosen or not: a crash must never read as a pass."""
        self.ledger = Ledger()
        self.missing: list[str] = []
        self.replayed: dict[str, Counterexample | None] = {}
        self.shrunk: dict[str, Counterexample] = {}
        self.notes: list[str] = []
        self.complete = False

    def new_failures(self) -> dict[str, Failure]:
        return self.ledger.blame(self.reported, self._known_failures())

    def report(self) -> Report:
        plan = self._plan
        examples = {name: failure.counterexample for name, failure in self.new_failures().items()}
        examples |= self.shrunk | self._known_failures()
        outcomes = tuple(
            self._outcome(requirement, examples.get(requirement.id))
            for requirement in REQUIREMENTS.values()
            if requirement.id in self._chosen or requirement.id in examples
        )
        stale = list(self._stale_entries()) if self.complete else []
        gave_up = any(
            not skip.obstacle and plan.level in ("strict", skip.level) for skip in self.ledger.skipped
        )
        is_green = self.complete and not (
            stale or gave_up or any(blocks_gate(o, plan.level) for o in outcomes)
        )
        return Report(
            format=1,
            implementation=self._implementation,
            versions=Versions(spec.VERSION, version("aggroot-conformance"), version("hypothesis")),
            seed=plan.seed,
            scale=plan.scale,
            level=plan.level,
            passed=is_green,
            complete=self.complete,
            certified={profile: self._certified(profile, outcomes) for profile in PROFILES},
            cases=self.ledger.counts,
            notes=(*self._remarks(), *stale, *self.notes),
            requirements=outcomes,
        )

    def baseline_entries(self, report: Report) -> Iterator[Entry]:
        for outcome in report.requirements:
            if example := outcome.counterexample:
                yield Entry(outcome.id, outcome.title, example.case, example.before, example.flaky)
            elif (entry := self._entries.get(outcome.id)) and entry.flaky:
                yield entry
            elif outcome.id not in self.ledger.held_on_any_seed:
                yield Entry(outcome.id, outcome.title)

    def _known_failures(self) -> dict[str, Counterexample]:
        """Those of the baseline that still fail. A flaky one may show in any case."""
        known = {name: example for name, example in self.replayed.items() if example}
        for suspects, failure in self.ledger.failures.items():
            if suspects[0] in self.replayed and self._entries[suspects[0]].flaky:
                known.setdefault(suspects[0], failure.counterexample)
        return {name: replace(example, flaky=self._entries[name].flaky) for name, example in known.items()}

    def _outcome(self, requirement: Requirement, example: Counterexample | None) -> Outcome:
        name, ledger = requirement.id, self.ledger
        exercised = ledger.held[name] + (max(ledger.broken[name], 1) if example else 0)
        status: Status = "fail" if example else "pass" if exercised else "untested"
        entry = self._entries.get(name)
        excused = name in self._known_failures() or (
            status == "untested" and entry is not None and not entry.case
        )
        return Outcome(
            name, requirement.area, requirement.level, requirement.title, status, exercised, excused, example
        )

    def _certified(self, profile: str, outcomes: tuple[Outcome, ...]) -> Level | None:
        passed = {outcome.id for outcome in outcomes if outcome.status == "pass"}
        needed = select([profile])
        if not (self.complete and self._plan.has_all_cases and {r.id for r in needed} <= self._chosen):
            return None
        short = {requirement.level for requirement in needed if requirement.id not in passed}
        short |= {skip.level for skip in self.ledger.skipped if skip.method == _METHODS[profile]}
        return None if "core" in short else "core" if short else "strict"

    def _stale_entries(self) -> Iterator[str]:
        for name, entry in self._entries.items():
            if name not in REQUIREMENTS:
                yield f"the baseline entry {name} names no requirement; remove it"
            elif name in self.replayed and not self.replayed[name] and not entry.flaky:
                yield f"the baseline entry {name} is stale: its case no longer fails; remove it"
            elif not entry.case and name in self._chosen and name in self.ledger.held_on_any_seed:
                yield f"the baseline entry {name} is stale: the requirement is tested now; remove it"

    def _remarks(self) -> Iterator[str]:
        for method in self.missing:
            called = "`open` or `run`" if method == "run" else f"`{method}`"
            yield f"the adapter has no {called}, so the requirements that need it are untested"
        for skip, count in sorted(self.ledger.skipped.items()):
            given_up = f"`{skip.method}` kept hanging or crashing at {skip.level}, which no baseline excuses"
            reason = f"this system cannot make their files ({skip.obstacle})" if skip.obstacle else given_up
            yield f"skipped {counted(count, 'case')}: {reason}"
        if not self._plan.has_all_cases:
            yield "this run had fewer cases than a certificate needs"
        for name in self.replayed.keys() - self._known_failures().keys():
            if self._entries[name].flaky:
                yield f"the flaky baseline entry {name} did not fail this time; remove it if it is fixed"
