"""Runs cases one after another, and yields a result for each. Nothing is shrunk yet."""

import time
from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from aggroot_conformance.cases.model import method_of, needs
from aggroot_conformance.engine.attribution import suspects
from aggroot_conformance.engine.baseline import Baseline, observe
from aggroot_conformance.engine.batches import Batch, Item, Shard
from aggroot_conformance.engine.circuit_breaker import CircuitBreaker, Skip
from aggroot_conformance.engine.conditions import Conditions
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.engine.runner import Played, Runner
from aggroot_conformance.spec.features import NEEDS
from aggroot_conformance.world.incident import CannotWrite


class Origin(Struct, frozen=True):
    batch: Batch
    served: tuple[int, int]
    """The range of the batch's cases that the same instance had served before."""
    shard: Shard | None


class Finding(Struct, frozen=True):
    """A violation, standing for all with its `kind`."""

    requirement: str
    conditions: Conditions
    suspects: frozenset[str]
    is_known: bool
    follows_known: bool
    size: tuple[int, int]
    origin: Origin
    counterexample: Counterexample
    hung: bool

    @property
    def is_generated(self) -> bool:
        return self.origin.shard is not None

    @property
    def may_race(self) -> bool:
        return ("with", "several calls") in self.conditions and not self.hung

    @property
    def kind(self) -> Hashable:
        return (
            self.requirement,
            self.conditions,
            self.suspects,
            self.is_known,
            self.follows_known,
            self.is_generated,
        )

    @property
    def rank(self) -> tuple[bool, tuple[int, int]]:
        """Fixed cases before generated ones, so that every seed shows the same; then the smaller."""
        return self.is_generated, self.size


class CaseResult(Struct, frozen=True, tag=True, omit_defaults=True):
    digest: int | None
    """None if nothing of the case was played."""
    is_generated: bool = False
    held: frozenset[str] = frozenset()
    violated: frozenset[str] = frozenset()
    findings: tuple[Finding, ...] = ()
    """Those that are the smallest of their kind in the batch so far."""
    skip: Skip | None = None


def run_cases(
    runner: Runner, items: Iterable[Item], baseline: Baseline, batch: Batch = ()
) -> Iterator[CaseResult]:
    breaker, smallest = CircuitBreaker(runner), dict[Hashable, tuple[int, int]]()
    lacking = [feature for feature in NEEDS.values() if feature not in runner.connector.features]
    starts = since = 0
    for index, item in enumerate(items):
        if any(needs(item.case, feature) for feature in lacking):
            continue
        case, skip = breaker.spare(item.case)
        began = time.monotonic()
        try:
            played = case and runner.play(case)
        except CannotWrite as error:
            played, skip = None, Skip(method_of(item.case) or "", item.case.level, str(error))
        if not played:
            yield CaseResult(None, skip=skip)
            continue
        breaker.note(played, time.monotonic() - began)
        if starts != runner.connector.starts:
            starts, since = runner.connector.starts, index
        origin = Origin(batch, (since, index), item.shard)
        findings = tuple(findings_of(played, baseline, (item.size, item.digest), origin, smallest))
        violated = frozenset(violation.requirement for violation in played.violations)
        yield CaseResult(item.digest, bool(item.shard), played.held, violated, findings, skip)


def findings_of(
    played: Played,
    baseline: Baseline,
    size: tuple[int, int],
    origin: Origin,
    smallest: dict[Hashable, tuple[int, int]],
) -> Iterator[Finding]:
    if not played.violations:
        return
    earlier: set[str] = set()
    observed = observe(played.trace, played.violations, baseline)
    for _, group in groupby(observed, lambda each: each.violation.event):
        at_one_event = list(group)
        earlier.update(each.violation.requirement for each in at_one_event)
        for violation, conditions, is_known, follows_known in at_one_event:
            others = suspects(violation, played.trace, earlier)
            kind = violation.requirement, conditions, others, is_known, follows_known
            if kind not in smallest or size < smallest[kind]:
                smallest[kind] = size
                yield Finding(*kind, size, origin, played.counterexample(violation), played.hung)
