"""A quick form of `python -m tests.mutants`: one seed, and each fault only until its requirement fails."""

from itertools import islice

import pytest

from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.spec.requirements import REQUIREMENTS
from tests.mutants.edited_reference import edited_sources
from tests.mutants.implementation import words
from tests.mutants.lawful_runtimes import MIXES
from tests.mutants.roster import FAULTS, LAWFUL
from tests.mutants.runs import FIXED, cases, failing, plan_for, runner_for


def named(implementations):
    return pytest.mark.parametrize("implementation", implementations, ids=lambda each: each.name)


def test_every_edit_applies():
    for implementation in (*FAULTS, *LAWFUL):
        for path, source in edited_sources(words(implementation)).items():
            compile(source, f"{path} in {implementation.name!r}", "exec")


def test_there_are_at_least_100_faults_each_with_its_own_name():
    assert len({fault.name for fault in FAULTS}) == len(FAULTS) >= 100


def test_every_requirement_is_some_faults_own():
    assert {fault.requirement for fault in FAULTS} == REQUIREMENTS.keys()


def test_a_faults_requirement_is_core_exactly_if_it_fails_core():
    assert [fault.name for fault in FAULTS if fault.gate != REQUIREMENTS[fault.requirement].level] == []


@named(FAULTS)
def test_a_fault_violates_its_own_requirement(implementation):
    with runner_for(implementation) as runner:
        results = Certification(plan_for(implementation.profile), runner).run()
        assert any(implementation.requirement in getattr(result, "violated", ()) for result in results)


@named(MIXES)
def test_a_lawful_runtime_gets_no_false_alarm_in_a_sample_of_the_cases(implementation):
    with runner_for(implementation) as runner:
        for case in islice(cases(implementation.profile, (*FIXED, "generated")), 0, None, 5):
            violated = [violation.requirement for violation in runner.play(case).violations]
            assert list(filter(failing(implementation.certified), violated)) == [], case
