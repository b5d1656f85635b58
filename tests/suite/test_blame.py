from itertools import permutations

from aggroot_conformance.campaigns.blame import blame
from aggroot_conformance.campaigns.ledger import Ledger
from aggroot_conformance.campaigns.survey import Alike, Failure, Tally
from aggroot_conformance.rules import CHAPTERS
from aggroot_conformance.spec.requirements import REQUIREMENTS


def test_rules_and_requirements_match():
    ruled = {name for chapter in CHAPTERS for names, _ in chapter.rules for name in names}
    assert ruled == set(REQUIREMENTS)


def failures_of(order, generated=False):
    ledger = Ledger()
    for suspects in order:
        ledger.add(
            Tally("any", generated, failures=[Failure(suspects, (generated, 1, 1), "any", None, False, ())])
        )
    return ledger.failures


def blamed(*failures, chosen=REQUIREMENTS, generated=False, **known):
    """The same whatever the order of arrival."""
    (result,) = {
        frozenset(blame(failures_of(order, generated), chosen, **known).failures)
        for order in permutations(failures)
    }
    return result


def test_a_plain_failure_explains_those_that_suspect_it():
    assert blamed(("CONFIG-8",), ("CONFIG-12", "CONFIG-8", "CONFIG-9")) == {"CONFIG-8"}


def test_an_unexplained_failure_blames_its_first_suspect():
    assert blamed(("CONFIG-10",), ("CONFIG-12", "CONFIG-8", "CONFIG-9")) == {"CONFIG-10", "CONFIG-12"}


def test_the_suspect_that_explains_most_is_blamed():
    assert blamed(("APPROVAL-7", "APPROVAL-10"), ("APPROVAL-10", "TOOLS-9")) == {"APPROVAL-10"}


def test_a_requirement_that_was_not_chosen_explains_nothing():
    assert blamed(("CONFIG-8",), ("CONFIG-12", "CONFIG-8"), chosen={"CONFIG-12"}) == {"CONFIG-12"}


def test_a_strict_failure_explains_no_core_one():
    assert blamed(("APPROVAL-7",), ("APPROVAL-1", "APPROVAL-7")) == {"APPROVAL-1", "APPROVAL-7"}


def test_a_requirement_whose_failures_are_explained_is_behind_their_cause():
    failures = failures_of([("CONFIG-8",), ("CONFIG-12", "CONFIG-8", "CONFIG-9")])
    assert blame(failures, REQUIREMENTS).behind == {"CONFIG-12": {"CONFIG-8"}}


def test_a_known_failure_explains_a_fixed_case_only_if_it_did_before():
    failure, known = ("LOOPS-6", "LOOPS-5"), {"LOOPS-5"}
    assert blamed(failure, known=known) == {"LOOPS-6"}
    assert blamed(failure, known=known, known_behind={"LOOPS-6"}) == set()
    assert blamed(failure, known=known, generated=True) == set()
    assert blamed(("LOOPS-6",), known=known, known_behind={"LOOPS-6"}, generated=True) == {"LOOPS-6"}


def test_a_case_counts_once_and_is_generated_only_if_no_fixed_source_has_it():
    ledger, held = Ledger(), frozenset({"CONFIG-1"})
    ledger.add(Tally("generated", True, [Alike(held, frozenset(), [1, 2])]))
    ledger.add(Tally("fixed", False, [Alike(held, frozenset(), [2, 3])]))
    assert (ledger.counts.total, ledger.counts.generated, ledger.held["CONFIG-1"]) == (3, 1, 3)
