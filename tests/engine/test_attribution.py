from itertools import permutations

from aggroot_conformance.engine.attribution import fold, suspects
from aggroot_conformance.rules.verdicts import Violated
from aggroot_conformance.trace.events import RunStopped
from aggroot_conformance.trace.model import ConversationTrace


def folded(*failures):
    """Each failure is a requirement and its suspects. The order of arrival makes no difference."""
    first, *others = (
        fold((name, frozenset(rest)) for name, *rest in order) for order in permutations(failures)
    )
    assert all(other == first for other in others)
    return first


def test_a_plain_failure_explains_those_that_suspect_it():
    assert folded(["CONFIG-8"], ["CONFIG-12", "CONFIG-8", "CONFIG-9"]) == {"CONFIG-12": ("CONFIG-8",)}


def test_a_suspect_that_did_not_fail_explains_nothing():
    assert folded(["CONFIG-10"], ["CONFIG-12", "CONFIG-8", "CONFIG-9"]) == {}


def test_one_unexplained_violation_keeps_a_failure_in_full():
    assert folded(["CONFIG-8"], ["CONFIG-12", "CONFIG-8"], ["CONFIG-12", "CONFIG-9"]) == {}


def test_of_two_that_suspect_each_other_the_narrower_is_shown():
    assert folded(["APPROVAL-1", "APPROVAL-4"], ["APPROVAL-4", "APPROVAL-1"]) == {
        "APPROVAL-1": ("APPROVAL-4",)
    }


def test_a_strict_failure_explains_no_core_one():
    trace, event = ConversationTrace({"name": "a"}, {}), RunStopped("completed")
    earlier = {"APPROVAL-1", "APPROVAL-7"}
    assert suspects(Violated("APPROVAL-1", event, ""), trace, earlier) == set()
    assert suspects(Violated("APPROVAL-7", event, ""), trace, earlier) == {"APPROVAL-1"}
