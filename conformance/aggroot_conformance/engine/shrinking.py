"""From a finding to the smallest case that a fresh instance of the implementation fails again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from aggroot_conformance.cases.model import Case, FileCase, Scenario
from aggroot_conformance.cases.reducers import shorter, simpler
from aggroot_conformance.engine.baseline import Baseline, Observed, observe
from aggroot_conformance.engine.batches import Shard, distinct_items, item_of
from aggroot_conformance.engine.conditions import Conditions
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.engine.runner import Played, Runner
from aggroot_conformance.engine.running import Finding
from aggroot_conformance.spec.requirements import SAFETY
from aggroot_conformance.world.incident import CannotWrite

_EXECUTIONS = 250
_PROPOSALS = 150
_RESTARTS = 12
"""What each kind of shrinking may spend. Starting an adapter can take seconds."""
_SHORT = 4
"""Each so many calls of a scenario cost one more execution, where length is charged."""
_REPEATS = 5
"""A failure must show this often in a row, or it is called flaky."""
_RACES = 20
"""A race gets this many tries before earlier cases are suspected."""
_REMEMBERED = (1, 16, 256, None)
"""How many of the earlier cases to try in front of one that passes by itself."""


class Witness(NamedTuple):
    counterexample: Counterexample
    conditions: Conditions
    follows_known: bool


class _StillFails(Exception):
    pass


class _Spent(BaseException):
    """Ends Hypothesis's shrinking, which would take an `Exception` for a failure."""


class Shrinker:
    """It keeps to violations of the finding's requirement that the baseline does not know."""

    def __init__(self, runner: Runner, finding: Finding, baseline: Baseline, *, in_brief: bool) -> None:
        """For a failure that nobody reads first, `in_brief` charges a long case more than a short one."""
        self._in_brief = in_brief
        self._spent = 0
        self._runner = runner
        self._finding = finding
        self._baseline = baseline
        self._original = self._best = Witness(
            finding.counterexample, finding.conditions, finding.follows_known
        )
        self._may_follow_known = True
        """Once it has shown without a known violation, it must not slip into one that merely follows."""
        self._tried: dict[bytes, bool] = {}
        self._last_start = runner.connector.starts + _RESTARTS

    def reduce(self) -> None:
        if not self._finding.hung and self._fails(self._best.counterexample.case):
            while any(self._is_smaller_failure(case) for case in simpler(self._best.counterexample.case)):
                pass

    def shrink_with_hypothesis(self, shard: Shard) -> None:
        """Draw the shard again up to the failing case, let Hypothesis shrink that, and reduce the result."""
        reduced, original, proposals = self._best, self._original.counterexample.case, 0
        if not self._tried.get(msgspec.json.encode(original)):
            return
        self._tried, self._spent = {}, 0

        def test(case: Case) -> None:
            nonlocal proposals
            proposals += bool(proposals or case == original)
            if proposals > _PROPOSALS:
                raise _Spent
            if proposals and self._fails(case):
                raise _StillFails

        with suppress(_StillFails, _Spent):
            shard.explore(test)
        self.reduce()
        self._best = min(reduced, self._best, key=lambda each: item_of(each.counterexample.case).size)

    def is_steady(self, case: Case) -> bool:
        """A failure that ends the process is tried once, since each try needs a new one."""
        tries = (self._try(case) for n in range(_REPEATS) if n == 0 or self._runner.connector.is_running)
        return self._finding.hung or all(tries)

    def is_known_failure(self) -> bool:
        """Whether the shrunk case needs a known failure, or is one plus a needless circumstance."""
        case, requirement = self._best.counterexample.case, self._finding.requirement
        forms = (
            {name for file in case.files for name in file.requirements}
            if isinstance(case, FileCase)
            else set()
        )
        if self._best.follows_known or self._baseline.may_cause(requirement, self._best.conditions, forms):
            return True
        alike = ("at", "tool", "answer") if requirement in SAFETY else ()
        deed = {(name, value) for name, value in self._best.conditions if name in alike}
        for smaller in islice(simpler(case), _EXECUTIONS // self._cost(case)):
            if self._finding.hung or self._runner.connector.starts > self._last_start:
                break
            if any(
                each.is_known and deed <= each.conditions
                for each in self._observe(self._runner.play(smaller))
            ):
                return True
        return False

    def confirmed(self) -> Witness:
        """The best case that fails in a new instance, with the earlier cases that it needs."""
        best, original = self._best.counterexample.case, self._original.counterexample.case
        for case in [best] if best == original else [best, original]:
            if found := self._afresh((), case):
                return _changed(found, flaky=self._runner.connector.is_running and not self.is_steady(case))
        if self._finding.may_race and any(self._try(best) for _ in range(_RACES)):
            return _changed(self._best, flaky=True)
        return self._with_earlier_cases(original) or _changed(self._original, flaky=True)

    def _cost(self, case: Case) -> int:
        return 1 + len(case.calls) // _SHORT if self._in_brief and isinstance(case, Scenario) else 1

    def _is_smaller_failure(self, case: Case) -> bool:
        return msgspec.json.encode(case) not in self._tried and self._fails(case)

    def _fails(self, case: Case) -> bool:
        """Once the budget is spent, cases not yet tried count as passing."""
        key = msgspec.json.encode(case)
        if key not in self._tried:
            if self._spent > _EXECUTIONS or self._runner.connector.starts > self._last_start:
                return False
            self._spent += self._cost(case)
            found = self._try(case)
            self._tried[key] = found is not None
            if found:
                self._best, self._may_follow_known = found, found.follows_known
        return self._tried[key]

    def _observe(self, played: Played) -> list[Observed]:
        if played.hung and not self._finding.hung:
            self._last_start = 0  # too slow to go on
            return []
        observed = observe(played.trace, played.violations, self._baseline)
        return [each for each in observed if each.violation.requirement == self._finding.requirement]

    def _try(self, case: Case, *, to_show: bool = False) -> Witness | None:
        try:
            played = self._runner.play(case, to_show=to_show)
        except CannotWrite:
            return None
        new = (
            e for e in self._observe(played) if not e.is_known and e.follows_known <= self._may_follow_known
        )
        if found := min(new, key=lambda each: each.follows_known, default=None):
            return Witness(played.counterexample(found.violation), found.conditions, found.follows_known)
        return None

    def _afresh(self, before: Sequence[Case], case: Case) -> Witness | None:
        self._runner.start_afresh(before)
        found = self._try(case, to_show=True)
        return found and _changed(found, before=tuple(before))

    def _with_earlier_cases(self, case: Case) -> Witness | None:
        origin = self._finding.origin
        items = distinct_items(() if self._finding.hung else origin.batch, self._runner.items_of)
        earlier = [item.case for item in islice(items, *origin.served)]
        counts = sorted({min(count or len(earlier), len(earlier)) for count in _REMEMBERED} - {0})
        histories = [[case], *(earlier[-count:] for count in counts)]
        found = next(filter(None, (self._afresh(before, case) for before in histories)), None)
        # A race can show once by luck, whatever came before it.
        if not (found and all(self._afresh(found.counterexample.before, case) for _ in range(2))):
            return None
        self._last_start = self._runner.connector.starts + _RESTARTS
        while smaller := next(filter(None, self._reductions(found.counterexample)), None):
            found = smaller
        bare = self._afresh((), found.counterexample.case)
        return _changed(bare, flaky=True) if bare else found

    def _reductions(self, found: Counterexample) -> Iterator[Witness | None]:
        fewer = ((before, found.case) for before in shorter(found.before) if before)
        for before, case in chain(fewer, ((found.before, case) for case in simpler(found.case))):
            if self._runner.connector.starts < self._last_start:
                yield self._afresh(before, case)


def _changed(witness: Witness, **changes: Any) -> Witness:
    return witness._replace(counterexample=replace(witness.counterexample, **changes))
