"""Whether a finding is a new failure, where the conditions of a baseline do not settle that."""

from collections.abc import Iterable, Iterator
from itertools import islice

from aggroot_conformance.cases.model import Scenario
from aggroot_conformance.engine.baseline import Baseline
from aggroot_conformance.engine.conditions import Conditions
from aggroot_conformance.engine.runner import Runner
from aggroot_conformance.engine.running import Finding
from aggroot_conformance.engine.shrinking import Shrinker, Witness

_FRESH_STARTS = 40
_LONG = 40
"""Shrinking a case with more calls can take a framework minutes, too long for a gate that then passes."""


def new_failure(
    runner: Runner, finding: Finding, baseline: Baseline, *, exactly: bool = False, in_brief: bool = False
) -> Witness | None:
    """None if it turns out to be a known failure, in a form that the baseline's run had not met.

    That run had the same fixed cases, so a steady failure in one of them is held against it `exactly`.
    Where calls are known to race, a failure can look steady by luck.
    """
    case = finding.counterexample.case
    is_long = isinstance(case, Scenario) and len(case.calls) > _LONG
    shrinker = Shrinker(runner, finding, baseline, in_brief=in_brief or (is_long and bool(baseline.entries)))
    may_be_known = (baseline.entries and not exactly) and (
        finding.is_generated or (finding.may_race and (baseline.knows_a_race or not shrinker.is_steady(case)))
    )
    shrinker.reduce()
    if may_be_known and shrinker.is_known_failure():
        return None
    if finding.origin.shard:
        shrinker.shrink_with_hypothesis(finding.origin.shard)
        if may_be_known and shrinker.is_known_failure():
            return None
    return shrinker.confirmed()


def without_earlier_cases(runner: Runner, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Those that also show in a new instance, of the smallest one for each tool, mode and answer."""
    samples: dict[Conditions, Finding] = {}
    for finding in findings:
        alike = frozenset(each for each in finding.conditions if each[0] in ("tool", "mode", "answer"))
        samples.setdefault(alike, finding)
    for finding in islice(samples.values(), _FRESH_STARTS):
        runner.start_afresh()
        if any(
            each.requirement == finding.requirement
            for each in runner.play(finding.counterexample.case).violations
        ):
            yield finding
