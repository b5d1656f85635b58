"""Try the gate with a baseline for each faulty implementation: on other seeds, and with a second fault.

Exits 1 on a false red, a second fault that hides a safety violation, or too many other hidden ones.
"""

import random
import sys
from functools import partial
from itertools import islice
from statistics import median
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from aggroot_conformance.engine.baseline import Baseline
from aggroot_conformance.engine.batches import SOURCES
from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.engine.gate import report_of
from aggroot_conformance.engine.tasks import Shrink, serially
from aggroot_conformance.report import summary
from aggroot_conformance.spec.requirements import REQUIREMENTS, SAFETY
from tests.mutants.edited_reference import edited_sources
from tests.mutants.implementation import words
from tests.mutants.options import matching, parse
from tests.mutants.roster import FAULTS
from tests.mutants.runs import in_parallel, plan_for, runner_for

_PAIRED = 200
"""This many faults, in a fixed random order, get a second one from their own area and one from another."""
_RED = 0.95


class Pair(NamedTuple):
    first: str
    second: str
    is_one_area: bool
    added: set[str]
    """The requirements that are violated in a case in which the first fault alone does not violate them."""
    is_red: bool


def second_faults(fault):
    others = [other for other in FAULTS if other.profile == fault.profile and other != fault]
    random.Random(fault.name).shuffle(others)
    for same in (True, False):
        yield from islice((o for o in others if _is_one_area(fault, o) == same and _combine(fault, o)), 1)


def _is_one_area(one, other):
    return REQUIREMENTS[one.requirement].area == REQUIREMENTS[other.requirement].area


def _combine(one, other):
    try:
        for path, source in edited_sources(words(one, other)).items():
            compile(source, path, "exec")
    except (LookupError, SyntaxError):
        return False
    return True


def gate(plan, *faults):
    """The certification, and each case's digest with each requirement that it violated.

    Once the gate is red, the other failures are not shrunk.
    """
    with runner_for(*faults) as runner:
        run, execute = Certification(plan, runner), serially(runner)
        results = run.run(
            lambda tasks: execute(
                t for t in tasks if not isinstance(t, Shrink) or not any(run.shrunk.values())
            )
        )
        return run, {(each.digest, name) for each in results for name in getattr(each, "violated", ())}


def causes(report):
    blocking = (
        f"{each.id} {each.counterexample.message if each.counterexample else each.status}"
        for each in summary.blocking(report)
    )
    return "; ".join(
        [*islice(blocking, 3), *(note for note in report.notes if "stale" in note or "skipped" in note)]
    )


def try_gate(task, seeds):
    fault, seconds = task
    plan = plan_for(fault.profile, level="strict")
    run, alone = gate(replace(plan, rewrites=Baseline()), fault)
    plan = replace(plan, baseline=run.new_baseline)
    is_steady = not any(entry.before or entry.flaky for entry in plan.baseline.entries)
    false_reds = []
    for seed in seeds[1:]:
        # A steady implementation fails the same fixed cases on every seed, so they are played only once more.
        sources = ["generated"] if is_steady and seed != seeds[1] else SOURCES
        report = report_of(gate(replace(plan, seed=seed, sources=sources), fault)[0])
        is_green = (
            report.passed
            if sources == SOURCES
            else not any(o.status == "fail" for o in summary.blocking(report)) and not report.cases.skipped
        )
        if not is_green:
            false_reds.append(f"{fault.name}, seed {seed}: {causes(report)}")
    pairs = []
    for second in seconds:
        run, together = gate(plan, fault, second)
        added = {name for _, name in together - alone}
        pairs.append(
            Pair(fault.name, second.name, _is_one_area(fault, second), added, not report_of(run).passed)
        )
    return len(plan.baseline.entries), false_reds, [pair for pair in pairs if pair.added]


def main():
    options = parse("tests.mutants.gate", __doc__, 6, "reports/gate.json")
    shuffled = list(FAULTS)
    random.Random(0).shuffle(shuffled)
    tasks = [
        (f, list(second_faults(f)) if f in shuffled[:_PAIRED] else []) for f in matching(options, shuffled)
    ]
    sizes, false_reds, pairs = [], [], []
    for size, reds, tried in in_parallel(
        partial(try_gate, seeds=options.seeds), tasks, options.jobs, options.seeds
    ):
        sizes.append(size)
        false_reds += reds
        pairs += tried
        for line in [
            *(f"FALSE RED {red}" for red in reds),
            *(f"HIDDEN {p.second} behind {p.first}: {sorted(p.added)}" for p in tried if not p.is_red),
        ]:
            print(f"{len(sizes)}/{len(tasks)} {line}", flush=True)
    options.out.write_bytes(msgspec.json.encode(pairs))
    safety = [pair.is_red for pair in pairs if pair.added & SAFETY]
    rest = [pair.is_red for pair in pairs if not pair.added & SAFETY]
    print(f"entries in a baseline: median {median(sizes):g}, most {max(sizes)}")
    print(f"false reds: {len(false_reds)} in {len(tasks)} faults on {len(options.seeds) - 1} other seeds")
    print(f"pairs: {len(pairs)}, {sum(pair.is_one_area for pair in pairs)} within one area")
    print(f"red: {sum(safety)} of {len(safety)} with a safety violation, {sum(rest)} of {len(rest)} others")
    return int(bool(false_reds) or not all(safety) or sum(rest) < _RED * len(rest))


if __name__ == "__main__":
    sys.exit(main())
