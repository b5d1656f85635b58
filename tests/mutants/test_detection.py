"""A quick form of `python -m tests.mutants`: one seed, and each fault only up to its first breach."""

from itertools import chain, islice

import pytest
from tests.mutants.hunt import cases, first_breach

from aggroot_conformance.cases.model import Probe
from aggroot_conformance.spec.requirements import REQUIREMENTS
from tests.mutants.edited_reference import edited_sources
from tests.mutants.implementation import command
from tests.mutants.lawful_runtimes import MIXES
from tests.mutants.roster import FAULTS, LAWFUL
from tests.mutants.trials import FIXED, fault_gate

_PROBES = {"PROTOCOL-4": "unknown method", "PROTOCOL-5": "unknown members", "PROTOCOL-6": "end of input"}


def named(implementations):
    return pytest.mark.parametrize("variant", implementations, ids=lambda variant: variant.name)


def test_every_edit_applies():
    for variant in (*FAULTS, *LAWFUL):
        for path, source in edited_sources([part for edit in variant.edits for part in edit]).items():
            compile(source, f"{path} in {variant.name!r}", "exec")


def test_there_are_at_least_100_faults_each_with_its_own_name():
    assert len({fault.name for fault in FAULTS}) == len(FAULTS) >= 100


def test_every_requirement_is_blamed_for_some_fault():
    assert set().union(*(fault.blamed for fault in FAULTS)) == REQUIREMENTS.keys()


def test_a_fault_is_blamed_on_core_exactly_if_it_fails_core():
    for fault in FAULTS:
        assert fault_gate(fault) == min(REQUIREMENTS[each].level for each in fault.blamed), fault.name


@named(FAULTS)
def test_a_fault_is_caught_at_its_level(variant):
    probes = [Probe(sends) for requirement, sends in _PROBES.items() if requirement in variant.blamed]
    tried = chain(probes, cases(variant.profile, ("fixtures", "generated", "enumerated")))
    # A wait is the only way to catch an adapter that does not exit.
    timeout = 2 if "PROTOCOL-6" in variant.blamed else 10
    assert first_breach(command(variant), tried, fault_gate(variant), timeout)


@named(MIXES)
def test_a_lawful_runtime_gets_no_false_alarm_in_a_sample_of_the_cases(variant):
    sample = islice(cases(variant.profile, (*FIXED, "generated")), 0, None, 5)
    assert first_breach(command(variant), sample, variant.certified) is None
