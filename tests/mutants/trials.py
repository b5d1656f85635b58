"""What the suite makes of one variant: a default `certify` run, and the default cases of more seeds."""

import gc
import io
import tempfile
from contextlib import closing, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aggroot_conformance.campaigns.generation import Shard
from aggroot_conformance.cases.model import Probe, Scenario
from aggroot_conformance.cli import main
from aggroot_conformance.report import storage
from aggroot_conformance.report.result import Report
from aggroot_conformance.world.player import Player
from aggroot_conformance.world.process import Launch
from tests.mutants.hunt import cases, first_breach, first_breach_with
from tests.mutants.variant import Variant, command

FIXED = ("fixtures", "enumerated")


class Trial(NamedTuple):
    variant: Variant
    blamed: frozenset[str]
    calls: list[int]
    """The size of each counterexample that is a scenario."""
    generated: list[bool]
    """For each seed, whether the generated cases alone failed the gate."""
    problems: list[str]


def draw_each_shard_once():
    """A shard's cases depend only on its seed, so the runs of one worker can share them."""
    Shard.cases = cache(Shard.cases)
    gc.set_threshold(100_000)  # or the collector spends its time on those cases


def fault_gate(fault):
    """The lowest level that the fault must fail."""
    return "strict" if fault.certified else "core"


def try_fault(fault, seeds):
    report, problems = _certified(fault)
    examples = [outcome.counterexample for outcome in report.requirements if outcome.counterexample]
    level = fault_gate(fault)
    # A fault that lives on from case to case must not profit from the cases of other seeds.
    if any(example.before or example.flaky for example in examples):
        generated = [found for seed in seeds for found in _generated_breaches(fault, [seed], level)]
    else:
        generated = _generated_breaches(fault, seeds, level)
    is_probed = any(isinstance(example.case, Probe) for example in examples)
    if not (all(generated) or is_probed or first_breach(command(fault), cases(fault.profile, FIXED), level)):
        missed = [seed for seed, found in zip(seeds, generated, strict=True) if not found]
        problems.append(f"not caught at {level} on the seeds {missed}")
    if _blamed(report) != fault.blamed:
        problems.append(f"blamed on {sorted(_blamed(report))}, not {sorted(fault.blamed)}")
    calls = [len(example.case.calls) for example in examples if isinstance(example.case, Scenario)]
    return Trial(fault, _blamed(report), calls, list(map(bool, generated)), problems)


def try_lawful(variant, seeds):
    """The `certify` run has the fixed cases and those of the first seed."""
    report, problems = _certified(variant)
    for seed, found in zip(
        seeds[1:], _generated_breaches(variant, seeds[1:], variant.certified), strict=True
    ):
        if found:
            problems.append(f"a false alarm on seed {seed}: {found.suspects[0]}, {found.message}")
    return Trial(variant, _blamed(report), [], [], problems)


def _generated_breaches(variant, seeds, level):
    with closing(Player(Launch(command(variant)))) as player:
        return [
            first_breach_with(player, cases(variant.profile, ["generated"], seed), level) for seed in seeds
        ]


def _certified(variant):
    with (
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        path = Path(folder, "report.json")
        main(
            [
                "certify",
                "--only",
                variant.profile,
                "--jobs",
                "1",
                "--json",
                str(path),
                "--",
                *command(variant),
            ]
        )
        report = storage.read(path, Report)
    level = report.certified[variant.profile]
    return report, [] if level == variant.certified else [f"certified at {level}, not {variant.certified}"]


def _blamed(report):
    return frozenset(outcome.id for outcome in report.requirements if outcome.status == "fail")
