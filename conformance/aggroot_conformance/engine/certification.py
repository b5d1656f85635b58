"""A whole certification: shake hands, replay the baseline, run the cases, and shrink what is new."""

from collections.abc import Callable, Iterator
from typing import cast

from msgspec.structs import replace

from aggroot_conformance.engine.attribution import fold
from aggroot_conformance.engine.baseline import Baseline, Entry
from aggroot_conformance.engine.batches import SUBJECTS
from aggroot_conformance.engine.handshake import PROBES, identify, try_methods
from aggroot_conformance.engine.plan import Plan
from aggroot_conformance.engine.replaying import Replays
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.engine.runner import SIMPLEST, Runner, Support
from aggroot_conformance.engine.running import CaseResult, Finding, run_cases
from aggroot_conformance.engine.tally import Tally
from aggroot_conformance.engine.tasks import (
    Derive,
    Derived,
    Executor,
    Recheck,
    Result,
    RunBatch,
    Shrink,
    Shrunk,
    Task,
    serially,
)
from aggroot_conformance.spec.features import NEEDS
from aggroot_conformance.spec.requirements import REQUIREMENTS, SAFETY


class Certification:
    """Iterate over `run`, as far as you like. What it has found so far is in its attributes."""

    def __init__(self, plan: Plan, runner: Runner) -> None:
        """Raises `NoAdapter`."""
        self.plan = plan
        self.implementation = identify(runner)
        self.features = runner.connector.features
        self.support = Support()
        self.tally = Tally()
        self.replays = Replays(plan.baseline, plan.reported)
        self.shrunk: dict[str, Counterexample | None] = {}
        self.new_baseline: Baseline | None = None
        self.is_complete = False
        self._runner = runner

    def run(self, execute: Executor | None = None) -> Iterator[Result]:
        """Without an executor, the runner does all the work."""
        execute, plan = execute or serially(self._runner), self.plan
        yield from map(self._add, self._shake_hands())
        self._add(CaseResult(None, findings=tuple(self.replays.play(self._runner))))
        old = self.replays
        if plan.rewrites not in (None, plan.baseline):
            old = Replays(plan.rewrites, plan.reported)
            list(old.play(self._runner))
        self._runner.connector.stop()
        yield from map(self._add, execute(self._batches()))
        if plan.rewrites is not None:
            yield from self._rewrite(old, execute)
        yield from map(self._add, execute(self._rechecks()))
        yield from map(self._add, execute(self._shrinks()))
        self.is_complete = True

    def unknown(self) -> dict[str, list[Finding]]:
        """By reported requirement, the findings outside the baseline's conditions."""
        return self._findings(lambda finding: not finding.is_known)

    @property
    def tested(self) -> set[str]:
        """The chosen requirements that pass, whatever the seed."""
        return (self.tally.exercised_on_any_seed & self.plan.chosen) - self.tally.findings().keys()

    def lacks(self, requirement: str) -> bool:
        return requirement in NEEDS and NEEDS[requirement] not in self.features

    def _findings(self, keep: Callable[[Finding], bool]) -> dict[str, list[Finding]]:
        reported, every = self.plan.reported, self.tally.findings()
        return {
            name: kept for name in every if name in reported and (kept := list(filter(keep, every[name])))
        }

    def _add(self, result: Result) -> Result:
        if isinstance(result, CaseResult):
            self.tally.add(result)
        elif isinstance(result, Shrunk):
            self.shrunk[result.requirement] = result.counterexample
        return result

    def _shake_hands(self) -> Iterator[Result]:
        plan = self.plan
        methods = plan.methods | {"run"} if "PROTOCOL-3" in plan.chosen else plan.methods
        yield from try_methods(self._runner, [each for each in SIMPLEST if each in methods], plan.baseline)
        self.support = self._runner.support
        if "protocol" in plan.areas:
            yield from run_cases(self._runner, PROBES, plan.baseline)

    def _batches(self) -> Iterator[Task]:
        for batch in self.plan.batches:
            if SUBJECTS[batch[0].subject].method in self.support.methods:
                # What one batch gave up fails the gate, so the later ones need not wait for it again.
                support = replace(self.support, given_up=self.support.given_up | self.tally.given_up)
                yield RunBatch(support, self.plan.baseline, batch)

    def _shrinks(self) -> list[Task]:
        unknown, baseline = self.unknown(), self.plan.baseline
        folded = fold((name, finding.suspects) for name in unknown for finding in unknown[name])
        return [
            Shrink(self.support, baseline, unknown[name], name in folded)
            for name in unknown
            if name not in self.shrunk
        ]

    def _rechecks(self) -> Iterator[Task]:
        others = self.plan.baseline.without_leaks
        leaking = SAFETY & {entry.requirement for entry in self.plan.baseline.entries if entry.before}
        for findings in self._findings(lambda each: each.requirement in leaking and each.is_known).values():
            yield Recheck(
                self.support,
                others,
                [f for f in findings if not others.entry_for(f.requirement, f.conditions)],
            )

    def _rewrite(self, old: Replays, execute: Executor) -> Iterator[Result]:
        """An entry stays as it is while it holds, so that the file changes only with the implementation."""
        plan, violated = self.plan, self.tally.findings().keys()
        dropped = [entry for entry, _ in old.stale(self.tested) if plan.has_all_cases or not entry.case]
        is_judged_anew = plan.reported & violated if plan.has_all_cases else set()
        dropped += [e for e in old.baseline.entries if e.when is None and e.requirement in is_judged_anew]
        kept = Baseline(2, tuple(entry for entry in old.baseline.entries if entry not in dropped))
        uncovered = self._findings(lambda each: not kept.entry_for(each.requirement, each.conditions))
        entries, reasons = list(kept.entries), {e.requirement: e.reason for e in dropped if e.reason}
        for result in execute([Derive(self.support, kept, findings) for findings in uncovered.values()]):
            name = (entry := cast(Derived, result).entry).requirement
            entries.append(replace(entry, reason=reasons.get(name, "")))
            if not plan.baseline.entries:
                self.shrunk.setdefault(name, cast(Derived, result).counterexample)
            yield result
        tested = (
            self.tally.exercised if set(plan.sources) == {"generated"} else self.tally.exercised_on_any_seed
        )
        untested = plan.chosen - {*tested, *(entry.requirement for entry in entries)}
        entries += [Entry(name, REQUIREMENTS[name].title) for name in untested if not self.lacks(name)]
        places = list(REQUIREMENTS)
        self.new_baseline = Baseline(2, tuple(sorted(entries, key=lambda e: places.index(e.requirement))))
