"""What the suite makes of one implementation: a certification, and the generated cases of more seeds."""

from itertools import cycle, islice
from typing import NamedTuple

import msgspec

from aggroot_conformance.cases.model import Scenario
from aggroot_conformance.engine.gate import report_of
from tests.mutants.implementation import Edited
from tests.mutants.lawful_runtimes import MIXES
from tests.mutants.roster import LAWFUL
from tests.mutants.runs import cases, certified, failing, first_finding, plan_for, runner_for


class Trial(NamedTuple):
    implementation: Edited
    failed: list[str]
    shown: list[str]
    """Those of them that follow no other."""
    sizes: list[tuple[int | None, int]]
    """Of each counterexample that is shown: the calls if it is a scenario, and the bytes."""
    generated: list[bool]
    """For each seed, whether the generated cases alone failed the gate."""
    problems: list[str]


def try_implementation(implementation, seeds):
    """The certification has the fixed cases, which every seed shares, and those of the first seed."""
    run = certified(
        plan_for(implementation.profile, seed=seeds[0]),
        implementation,
        shrinks=bool(implementation.requirement),
    )
    report = report_of(run)
    failed = [outcome for outcome in report.requirements if outcome.status == "fail"]
    shown = [outcome for outcome in failed if not outcome.follows]
    level = report.certified[implementation.profile]
    problems = (
        [] if level == implementation.certified else [f"certified at {level}, not {implementation.certified}"]
    )
    if implementation.requirement:
        generated = _try_generated(implementation, seeds, failing(implementation.gate))
        problems += _misses(implementation, run, seeds)
    else:
        generated = []
        problems += _false_alarms(implementation, seeds[1:])
    examples = [outcome.counterexample.case for outcome in shown]
    sizes = [
        (len(c.calls) if isinstance(c, Scenario) else None, len(msgspec.json.encode(c))) for c in examples
    ]
    ids = ([outcome.id for outcome in each] for each in (failed, shown))
    return Trial(implementation, *ids, sizes, list(map(bool, generated)), problems)


def _try_generated(implementation, seeds, wanted):
    plans = (plan_for(implementation.profile, seed=seed, sources=["generated"]) for seed in seeds)
    with runner_for(implementation) as runner:
        return [first_finding(runner, plan, wanted) for plan in plans]


def _false_alarms(lawful, seeds):
    """The mixes have every habit between them, and get every seed. The others take turns with two."""
    if lawful not in MIXES:
        seeds = list(dict.fromkeys(islice(cycle(seeds), LAWFUL.index(lawful), LAWFUL.index(lawful) + 2)))
    is_gated = failing(lawful.certified)
    with runner_for(lawful) as runner:
        for seed in seeds:
            played = map(runner.play, cases(lawful.profile, ["generated"], seed))
            alarms = (each for one in played for each in one.violations if is_gated(each.requirement))
            yield from (f"a false alarm on seed {seed}: {each.requirement}" for each in islice(alarms, 1))


def _misses(fault, run, seeds):
    """A fault's own requirement must fail on every seed: in a fixed case, or else in each seed's own."""
    findings = run.tally.findings().get(fault.requirement, [])
    if any(not finding.is_generated for finding in findings):
        return []
    found = _try_generated(fault, seeds, fault.requirement.__eq__)
    missed = [seed for seed, finding in zip(seeds, found, strict=True) if not finding]
    return [f"{fault.requirement} does not fail on the seeds {missed}"] if missed else []
