import os
import sys
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from aggroot_conformance.connectors.in_process import InProcessConnector
from aggroot_conformance.engine.baseline import NO_BASELINE, Baseline
from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.engine.gate import report_of
from aggroot_conformance.engine.runner import Runner
from aggroot_conformance.engine.running import CaseResult
from aggroot_conformance.engine.tally import Tally
from aggroot_reference import adapter, kit
from tests.mutants.roster import FAULTS
from tests.mutants.runs import certified, plan_for, runner_for

FEW = {"sources": ["fixtures", "generated"], "scale": 0.01, "level": "strict"}


def watched(plan, fault):
    """The certification, and each requirement that one of its cases violated."""
    with runner_for(fault) as runner:
        run = Certification(plan, runner)
        seen = {name for result in run.run() for name in getattr(result, "violated", ())}
    return run, seen


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_no_requirement_reads_pass_in_a_run_that_saw_it_violated(fault):
    whole = plan_for(fault.profile, **FEW)
    written, violated = watched(replace(whole, rewrites=NO_BASELINE), fault)
    entries = written.new_baseline.entries

    def check(run, seen):
        report = report_of(run)
        statuses = {outcome.id: outcome.status for outcome in report.requirements}
        assert all(statuses[name] == "fail" for name in seen & run.plan.reported)
        assert run.plan.baseline.entries or not (report.passed and seen & run.plan.reported)

    @settings(
        max_examples=1,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @example(only={fault.requirement}, dropped=set(range(len(entries))))
    @example(only=set(), dropped=set())
    @given(
        only=st.sets(st.sampled_from(sorted({fault.requirement, *violated})), min_size=1),
        dropped=st.sets(st.integers(0, len(entries))),
    )
    def with_only_and_a_baseline(only, dropped):
        baseline = Baseline(2, tuple(entry for number, entry in enumerate(entries) if number not in dropped))
        check(*watched(replace(whole, chosen=frozenset(only) or whole.chosen, baseline=baseline), fault))

    check(written, violated)
    with_only_and_a_baseline()


def test_results_come_case_by_case_and_what_was_found_is_kept():
    before = Path.cwd(), dict(os.environ), list(sys.path)
    with runner_for() as runner:
        run = Certification(plan_for("runtime"), runner)
        results = list(islice(run.run(), 20))
        assert (Path.cwd(), dict(os.environ), list(sys.path)) == before
    report = report_of(run)
    assert all(isinstance(result, CaseResult) for result in results)
    assert (report.cases.total, report.complete, report.passed) == (20, False, False)


def test_a_case_counts_once_and_is_generated_only_if_no_fixed_source_has_it():
    tally = Tally()
    for digest, is_generated in ((1, True), (2, True), (2, False), (3, False)):
        tally.add(CaseResult(digest, is_generated, frozenset({"CONFIG-1"})))
    assert (tally.counts.total, tally.counts.generated, tally.exercised["CONFIG-1"]) == (3, 1, 3)


def test_an_implementation_in_this_process_has_no_stdin_to_close_and_is_certified():
    report = report_of(certified(plan_for("registry")))
    assert {o.id: o.status for o in report.requirements if o.status != "pass"} == {
        "PROTOCOL-6": "not applicable"
    }
    assert (report.passed, report.certified["registry"]) == (True, "strict")


def test_without_a_clock_the_cases_that_need_one_are_left_out_in_plain_sight():
    def open_conversation(path, risks, world):
        stopped = type("StoppedClock", (kit.World,), {"now_ms": property(lambda _: 0, lambda *_: None)})
        return adapter.open_conversation(path, risks, stopped(world.request))

    def run_with(**features):
        start = kit.in_process(name="a", version="1", open=open_conversation)
        with closing(Runner(InProcessConnector(start, **features))) as runner:
            run = Certification(plan_for("runtime", sources=["fixtures"], level="strict"), runner)
            list(run.run())
        return {outcome.id: outcome.status for outcome in report_of(run).requirements}

    assert run_with()["LOOPS-6"] == "fail"
    without = run_with(has_clock=False)
    assert without["LOOPS-6"] == "not applicable"
    assert "fail" not in without.values()
