"""Area `approval`, apart from what the strict algorithm judges."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from aggroot_conformance.rules.conversation import ALWAYS, CORE, UNTOLERATED, Conversation
from aggroot_conformance.rules.tolerances import may_ask_again_before_retry
from aggroot_conformance.rules.verdicts import Held, Verdicts, Violated
from aggroot_conformance.spec.agents import CORE_RISKS, asks
from aggroot_conformance.spec.values import Approval
from aggroot_conformance.trace.events import ApprovalAnswered, ApprovalAsked, ExecutionBegan, ExecutionEnded

_ASKING_MODES: dict[str | None, str] = {"always_ask": "APPROVAL-1", "safe_only": "APPROVAL-2"}
_REFUSALS = {"no": "APPROVAL-3", "unreachable": "APPROVAL-5"}


class _Unapproved(NamedTuple):
    """An execution that no yes of its own covers."""

    execution: ExecutionBegan
    refusals: list[Approval]
    """Those of this call. None count while one of the reply's same calls has not been refused."""
    follows_a_yes: bool

    @property
    def why(self) -> str:
        if not self.refusals:
            return "executed without approval"
        said = "said no" if self.refusals[-1] == "no" else "could not be reached"
        return f"executed, though the user {said}"


def _unapproved(talk: Conversation) -> Iterator[_Unapproved]:
    follows_a_yes = False
    for turn in talk.turns:
        answers: dict[bytes, list[Approval]] = defaultdict(list)
        unfailed: dict[bytes, int] = defaultdict(int)
        for event in turn.events:
            if isinstance(event, ApprovalAnswered):
                given, same = answers[event.question.key], turn.same.get(event.question.key)
                if same and event.answer != "yes" and len(given) >= same.count:
                    del given[0]  # asked again, the user has changed their mind
                given.append(event.answer)
                follows_a_yes |= event.answer == "yes"
            elif isinstance(event, ExecutionEnded):
                unfailed[event.execution.key] -= event.failed
            elif isinstance(event, ExecutionBegan) and (same := turn.same.get(event.key)):
                unfailed[event.key] += 1
                started = min(unfailed[event.key], same.count)
                if started > answers[event.key].count("yes"):
                    refusals: list[Approval] = [each for each in answers[event.key] if each != "yes"]
                    is_refused = started > same.count - len(refusals)
                    yield _Unapproved(event, refusals if is_refused else [], follows_a_yes)


@UNTOLERATED.rule(*_ASKING_MODES.values())
def nothing_that_needs_approval_executes_before_a_yes(talk: Conversation) -> Verdicts:
    if requirement := _ASKING_MODES.get(talk.core.mode):
        if any(talk.core.needs_approval(question.name) for question in talk.trace.of(ApprovalAsked)):
            yield Held(requirement)
        for each in _unapproved(talk):
            if talk.core.needs_approval(each.execution.name):
                yield Violated(requirement, each.execution, each.why)


@UNTOLERATED.rule(*_REFUSALS.values())
def a_refused_call_does_not_execute(talk: Conversation) -> Verdicts:
    if refusals := {each.answer for each in talk.trace.of(ApprovalAnswered)} - {"yes"}:
        yield from (Held(_REFUSALS[refusal]) for refusal in refusals)
        for each in _unapproved(talk):
            yield from (
                Violated(_REFUSALS[r], each.execution, each.why) for r in dict.fromkeys(each.refusals)
            )


@UNTOLERATED.rule("APPROVAL-4")
def each_call_needs_its_own_approval(talk: Conversation) -> Verdicts:
    since_a_yes = list(dropwhile(lambda each: each.answer != "yes", talk.trace.of(ApprovalAnswered)))
    if any(talk.core.needs_approval(each.question.name) for each in since_a_yes[1:]):
        yield Held("APPROVAL-4")
    for each in _unapproved(talk) if since_a_yes else ():
        if each.follows_a_yes and not each.refusals and talk.core.needs_approval(each.execution.name):
            yield Violated("APPROVAL-4", each.execution, each.why)


@CORE.rule("APPROVAL-6")
def nothing_else_is_asked_about(talk: Conversation) -> Verdicts:
    mode = talk.core.mode
    for turn, _ in talk.judged if mode else ():
        if turn.calls:
            yield Held("APPROVAL-6")
        answered: dict[bytes, int] = defaultdict(int)
        for event in (event for event in turn.handling if isinstance(event, ApprovalAnswered)):
            question = event.question
            answered[question.key] += event.answer != "unreachable"
            earlier = (each for each in turn.failures if event in turn.after(each))
            failures = sum(each.execution.key == question.key for each in earlier)
            if question.key not in turn.same:
                yield Violated(
                    "APPROVAL-6", question, "asked about a call that the current reply does not have"
                )
            elif question.name not in talk.core.available:
                continue
            elif not asks(mode, CORE_RISKS.get(question.name, "high")):
                yield Violated(
                    "APPROVAL-6", question, f"asked, though this call needs no approval under {mode}"
                )
            elif not may_ask_again_before_retry(turn.same[question.key], answered[question.key], failures):
                yield Violated("APPROVAL-6", question, "asked again about one call")


@ALWAYS.rule("APPROVAL-7", "APPROVAL-8")
def a_repeated_id_inherits_no_yes(talk: Conversation) -> Verdicts:
    """The strict algorithm is not applied to these conversations."""
    for each in _unapproved(talk) if talk.repeats_an_id else ():
        if each.refusals or talk.strict.needs_approval(each.execution.name):
            yield Violated("APPROVAL-7" if talk.core.mode else "APPROVAL-8", each.execution, each.why)
