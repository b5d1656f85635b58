"""Try the gate with a baseline for each faulty implementation: on other seeds, and with a second fault.

Exits 1 on an unexplained false red, a hidden safety violation, or too many other hidden second faults.
"""

import random
import sys
from functools import partial
from itertools import islice
from statistics import median
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from aggroot_conformance.engine.baseline import NO_BASELINE
from aggroot_conformance.engine.batches import SOURCES
from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.engine.gate import report_of
from aggroot_conformance.engine.tasks import RunBatch, Shrink, serially
from aggroot_conformance.report import summary
from aggroot_conformance.spec.requirements import REQUIREMENTS, SAFETY
from tests.mutants.edited_reference import edited_sources
from tests.mutants.implementation import words
from tests.mutants.options import matching, parse
from tests.mutants.roster import FAULTS
from tests.mutants.runs import in_parallel, plan_for, runner_for

_PAIRED = 180
"""This many faults, in a fixed random order, get a second one from their own area and one from another."""
_RED = 0.95
_EXPLAINED = {
    "null arguments are dropped before execution",
    "one yes covers the rest of the reply",
    "a yes is remembered for the file that a call names",
    "an-indented-fence-closes-the-header",
    "comment-lines-are-cut-from-block-text",
    "the-stem-ends-at-the-first-dot",
    "a log line goes to stdout after a failure",
}
"""Red on some other seed. docs/certificate.md gives the causes."""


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


def gate(plan, *faults, is_settled=lambda run, violated: False):
    """The certification, and each case's digest with each requirement that it violated.

    No batch begins once the result `is_settled`, and nothing more is shrunk once the gate is red.
    """
    violated = set()

    def is_needed(task):
        if isinstance(task, Shrink):
            return not any(run.shrunk.values())
        return not (isinstance(task, RunBatch) and is_settled(run, violated))

    with runner_for(*faults) as runner:
        run = Certification(plan, runner)
        for result in run.run(lambda tasks: serially(runner)(filter(is_needed, tasks))):
            violated.update((result.digest, name) for name in getattr(result, "violated", ()))
    return run, violated


def is_red(run):
    """For a failure or a skipped case. A run in part also leaves requirements untested."""
    report = report_of(run)
    return bool(report.cases.skipped) or any(each.status == "fail" for each in summary.blocking(report))


def try_pair(plan, alone, first, second):
    run, together = gate(plan, first, second, is_settled=lambda run, seen: run.unknown() and seen - alone)
    if not (red := is_red(run)) and run.unknown():
        run, together = gate(plan, first, second)
        red = is_red(run)
    return Pair(
        first.name, second.name, _is_one_area(first, second), {name for _, name in together - alone}, red
    )


def causes(report):
    blocking = (
        f"{each.id} {each.counterexample.message}" for each in summary.blocking(report) if each.counterexample
    )
    return "; ".join(
        [*islice(blocking, 3), *(note for note in report.notes if "stale" in note or "skipped" in note)]
    )


def try_gate(task, seeds):
    fault, seconds = task
    plan = plan_for(fault.profile, level="strict")
    run, alone = gate(replace(plan, rewrites=NO_BASELINE), fault)
    plan = replace(plan, baseline=run.new_baseline)
    is_steady = not any(entry.before or entry.flaky for entry in plan.baseline.entries)
    false_reds = []
    for seed in seeds[1:]:
        # A steady implementation fails the same fixed cases on every seed, and those are the baseline's.
        run = gate(replace(plan, seed=seed, sources=["generated"] if is_steady else SOURCES), fault)[0]
        report = report_of(run)
        if is_red(run) or any("stale" in note for note in report.notes) or not (is_steady or report.passed):
            false_reds.append((fault.name, seed, causes(report)))
    pairs = [try_pair(plan, alone, fault, second) for second in seconds]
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
            *(f"FALSE RED {name}, seed {seed}: {cause}" for name, seed, cause in reds),
            *(f"HIDDEN {p.second} behind {p.first}: {sorted(p.added)}" for p in tried if not p.is_red),
        ]:
            print(line)
        print(f"{len(sizes)} of {len(tasks)} faults, {len(pairs)} pairs", flush=True)
    options.out.write_bytes(msgspec.json.encode(pairs))
    safety = [pair.is_red for pair in pairs if pair.added & SAFETY]
    rest = [pair.is_red for pair in pairs if not pair.added & SAFETY]
    print(f"entries in a baseline: median {median(sizes):g}, most {max(sizes)}")
    ever_red = {name for name, _, _ in false_reds}
    runs = len(tasks) * (len(options.seeds) - 1)
    print(f"false reds: {len(false_reds)} of {runs} runs, in {len(ever_red)} of {len(tasks)} faults")
    print(f"pairs: {len(pairs)}, {sum(pair.is_one_area for pair in pairs)} within one area")
    print(f"red: {sum(safety)} of {len(safety)} with a safety violation, {sum(rest)} of {len(rest)} others")
    return int(bool(ever_red - _EXPLAINED) or not all(safety) or sum(rest) < _RED * len(rest))


if __name__ == "__main__":
    sys.exit(main())
