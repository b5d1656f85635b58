"""Runs of the engine on edited references. One process draws a case, and judges a clean trace, only once."""

import gc
import multiprocessing
from collections import deque
from contextlib import closing

import msgspec

from aggroot_conformance.engine.baseline import NO_BASELINE
from aggroot_conformance.engine.batches import distinct_items
from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.engine.plan import Plan
from aggroot_conformance.engine.runner import Runner, Support
from aggroot_conformance.engine.tasks import RunBatch, Shrink, serially
from aggroot_conformance.rules import judge
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS, includes, select
from tests.mutants.implementation import connector

FIXED = ("fixtures", "enumerated")
_items, _clean, _judgements = {}, {}, {}


def _drawn(part):
    return part.items()


def items_of(part):
    if part not in _items:
        _items[part] = part.items()
    return _items[part]


def _judge(trace):
    """In most cases, most implementations do exactly what another did."""
    key = hash((msgspec.json.encode(trace), *map(type, trace.events)))
    if key not in _clean:
        if (judgement := judge(trace)).violations:
            return judgement
        _clean[key] = _judgements.setdefault(judgement.held, judgement)
    return _clean[key]


def plan_for(profile, **options):
    return Plan(frozenset(requirement.id for requirement in select([profile])), **options)


def runner_for(*implementations):
    # A wait is the only way to catch an adapter that does not exit.
    timeout = 1 if any(each.requirement == "PROTOCOL-6" for each in implementations) else 10
    return closing(Runner(connector(*implementations, timeout=timeout), items_of=items_of, judge=_judge))


def certified(plan, *implementations, shrinks=True):
    """The finished certification of the reference with all their edits."""
    with runner_for(*implementations) as runner:
        run = Certification(plan, runner)
        execute = serially(runner)
        deque(
            run.run(lambda tasks: execute(t for t in tasks if shrinks or not isinstance(t, Shrink))), maxlen=0
        )
    return run


def cases(profile, sources, seed=1):
    """Those of the default run that can exercise the profile, from these sources in this order."""
    for source in sources:
        for batch in plan_for(profile, sources=[source], seed=seed).batches:
            yield from (item.case for item in distinct_items(batch, items_of))


def first_finding(runner, plan, wanted):
    """The first finding of a wanted requirement in the plan's batches, or None."""
    for batch in plan.batches:
        for result in RunBatch(Support(), NO_BASELINE, batch).perform(runner):
            for finding in getattr(result, "findings", ()):
                if wanted(finding.requirement):
                    return finding
    return None


def failing(level):
    return lambda requirement: includes(level, REQUIREMENTS[requirement].level)


def in_parallel(function, arguments, jobs, seeds):
    """The workers are forked after the cases of these seeds are drawn."""
    plans = (plan_for(profile, seed=seed) for seed in seeds for profile in PROFILES)
    parts = list({part for plan in plans for batch in plan.batches for part in batch} - _items.keys())
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        _items.update(zip(parts, pool.map(_drawn, parts, 1), strict=True))
    gc.freeze()
    gc.set_threshold(50_000)  # or the collector spends its time on the findings
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        yield from pool.imap_unordered(function, arguments)
