"""All that a certification has found so far, and the report and baseline that follow from it."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version

from aggroot_conformance.campaigns.blame import Blame, blame
from aggroot_conformance.campaigns.known import Known
from aggroot_conformance.campaigns.ledger import Ledger
from aggroot_conformance.campaigns.plan import Plan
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
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS, VERSION, Level, includes, select

_PROTOCOL = {requirement.id for requirement in select(["protocol"])}
_METHODS = {"loader": "load", "registry": "discover", "runtime": "run"}


def _in_order(names: set[str]) -> tuple[str, ...]:
    return tuple(name for name in REQUIREMENTS if name in names)


class Findings:
    def __init__(self, plan: Plan, implementation: Implementation) -> None:
        self._plan = plan
        self._implementation = implementation
        self._chosen = {requirement.id for requirement in plan.chosen}
        # The protocol is reported if it breaks, chosen or not: a crash must never read as a pass.
        self._reported = self._chosen | _PROTOCOL
        self.ledger = Ledger()
        self.known = Known(plan.baseline, self.ledger, self._reported)
        self.missing: list[str] = []
        self.shrunk: dict[str, Counterexample] = {}
        self.notes: list[str] = []
        self.complete = False

    def blame(self) -> Blame:
        return blame(
            self.ledger.failures, self._reported, self.known.failures().keys(), self._may_be_behind()
        )

    def report(self) -> Report:
        plan, blamed = self._plan, self.blame()
        outcomes = tuple(self._outcomes(blamed))
        passed = {outcome.id for outcome in outcomes if outcome.status == "pass"}
        stale = list(self.known.stale(passed)) if self.complete else []
        gave_up = [skip for skip in self.ledger.skipped if not skip.obstacle]
        blocked = any(includes(plan.level, skip.level) for skip in gave_up) or any(
            blocks_gate(outcome, plan.level) for outcome in outcomes
        )
        return Report(
            format=1,
            implementation=self._implementation,
            versions=Versions(VERSION, version("aggroot-conformance"), version("hypothesis")),
            seed=plan.seed,
            scale=plan.scale,
            level=plan.level,
            passed=self.complete and not stale and not blocked,
            complete=self.complete,
            certified={profile: self._certified(profile, passed) for profile in PROFILES},
            cases=self.ledger.counts,
            notes=(*self._remarks(blamed), *self.known.remarks(), *stale, *self.notes),
            requirements=outcomes,
        )

    def baseline_entries(self, report: Report, old: Iterable[Entry]) -> Iterator[Entry]:
        """An `old` entry stays unless this run had all the cases that could break its requirement."""
        behind, whole = self.blame().behind, self._plan.has_all_cases
        kept = {e.requirement: e for e in old if e.requirement not in self._chosen or (e.case and not whole)}
        yield from kept.values()
        tested = (
            self.ledger.held_on_any_seed if set(self._plan.sources) != {"generated"} else self.ledger.held
        )
        for outcome in report.requirements:
            if example := outcome.counterexample:
                yield Entry(outcome.id, outcome.title, example.case, example.before, example.flaky)
            elif (entry := self.known.entries.get(outcome.id)) and entry.flaky:
                yield entry
            elif outcome.id not in kept and (outcome.id in behind or outcome.id not in tested):
                yield Entry(outcome.id, outcome.title, behind=_in_order(behind.get(outcome.id, set())))

    def _may_be_behind(self) -> set[str]:
        """What a known failure may explain. A race need not have shown when the baseline was written."""
        return self.known.untested | {name for name, example in self.shrunk.items() if example.flaky}

    def _outcomes(self, blamed: Blame) -> Iterator[Outcome]:
        known, may_be_behind = self.known.failures(), self._may_be_behind()
        new = {name: self.shrunk.get(name, each.counterexample) for name, each in blamed.failures.items()}
        for name, requirement in REQUIREMENTS.items():
            example = known.get(name) or new.get(name)
            if name not in (self._reported if example else self._chosen):
                continue
            exercised = 0 if name in blamed.behind else self.ledger.held[name]
            exercised += max(self.ledger.broken[name], 1) if example else 0
            status: Status = "fail" if example else "pass" if exercised else "untested"
            excused = name in known or (status == "untested" and name in may_be_behind)
            area, level, title = requirement.area, requirement.level, requirement.title
            yield Outcome(name, area, level, title, status, exercised, excused, example)

    def _certified(self, profile: str, passed: set[str]) -> Level | None:
        needed = select([profile])
        if not (self.complete and self._plan.has_all_cases and {r.id for r in needed} <= self._chosen):
            return None
        short = {requirement.level for requirement in needed if requirement.id not in passed}
        short |= {skip.level for skip in self.ledger.skipped if skip.method == _METHODS[profile]}
        return None if "core" in short else "core" if short else "strict"

    def _remarks(self, blamed: Blame) -> Iterator[str]:
        for method in self.missing:
            called = "`open` or `run`" if method == "run" else f"`{method}`"
            yield f"the adapter has no {called}, so the requirements that need it are untested"
        for skip, count in sorted(self.ledger.skipped.items()):
            given_up = f"`{skip.method}` kept hanging or crashing at {skip.level}, which no baseline excuses"
            reason = f"this system cannot make their files ({skip.obstacle})" if skip.obstacle else given_up
            yield f"skipped {counted(count, 'case')}: {reason}"
        if blamed.behind:
            names = ", ".join(_in_order(set(blamed.behind)))
            yield f"untested, because other failures may explain all that went wrong in their cases: {names}"
        others = blame(self.ledger.failures, REQUIREMENTS.keys()).failures.keys() - self._reported
        if others := others - self.known.entries.keys():
            yield f"outside --only, and so outside the gate, these failed too: {', '.join(_in_order(others))}"
        if not self._plan.has_all_cases:
            yield "this run had fewer cases than a certificate needs"
