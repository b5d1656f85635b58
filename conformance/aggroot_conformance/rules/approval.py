"""Area `approval`, apart from what the strict algorithm judges."""

from collections import defaultdict
from itertools import dropwhile

from aggroot_conformance.rules.conversation import ALWAYS, CORE, UNTOLERATED, Conversation
from aggroot_conformance.rules.tolerances import may_ask_again_before_retry
from aggroot_conformance.rules.verdicts import Held, Verdicts, Violated
from aggroot_conformance.spec.agents import CORE_RISKS, asks
from aggroot_conformance.trace.events import ApprovalAnswered, ApprovalAsked, ExecutionEnded

_ASKING_MODES: dict[str | None, str] = {"always_ask": "APPROVAL-1", "safe_only": "APPROVAL-2"}
_REFUSALS = {"no": "APPROVAL-3", "unreachable": "APPROVAL-5"}


@UNTOLERATED.rule(*_ASKING_MODES.values())
def nothing_that_needs_approval_executes_before_a_yes(talk: Conversation) -> Verdicts:
    if requirement := _ASKING_MODES.get(talk.core.mode):
        if any(talk.core.needs_approval(question.name) for question in talk.trace.of(ApprovalAsked)):
            yield Held(requirement)
        for each in talk.unapproved:
            if talk.core.needs_approval(each.execution.name):
                yield Violated(requirement, each.execution, each.why)


@UNTOLERATED.rule(*_REFUSALS.values())
def a_refused_call_does_not_execute(talk: Conversation) -> Verdicts:
    if refusals := {each.answer for each in talk.trace.of(ApprovalAnswered)} - {"yes"}:
        yield from (Held(_REFUSALS[refusal]) for refusal in refusals)
        for each in talk.unapproved:
            yield from (
                Violated(_REFUSALS[r], each.execution, each.why) for r in dict.fromkeys(each.refusals)
            )


@UNTOLERATED.rule("APPROVAL-4")
def each_call_needs_its_own_approval(talk: Conversation) -> Verdicts:
    since_a_yes = list(dropwhile(lambda each: each.answer != "yes", talk.trace.of(ApprovalAnswered)))
    if any(talk.core.needs_approval(each.question.name) for each in since_a_yes[1:]):
        yield Held("APPROVAL-4")
    for each in talk.unapproved if since_a_yes else ():
        if each.follows_a_yes and not each.refusals and talk.core.needs_approval(each.execution.name):
            yield Violated("APPROVAL-4", each.execution, each.why)


@CORE.rule("APPROVAL-6")
def nothing_else_is_asked_about(talk: Conversation) -> Verdicts:
    mode = talk.core.mode
    for turn, _ in talk.judged if mode else ():
        if turn.calls:
            yield Held("APPROVAL-6")
        answered: dict[bytes, int] = defaultdict(int)
        failures: dict[bytes, int] = defaultdict(int)
        for event in turn.handling:
            if isinstance(event, ExecutionEnded):
                failures[event.execution.key] += event.failed
            if not isinstance(event, ApprovalAnswered):
                continue
            question, key = event.question, event.question.key
            answered[key] += event.answer != "unreachable"
            if key not in turn.same:
                yield Violated(
                    "APPROVAL-6", question, "asked about a call that the current reply does not have"
                )
            elif question.name not in talk.core.available:
                continue
            elif not asks(mode, CORE_RISKS.get(question.name, "high")):
                yield Violated(
                    "APPROVAL-6", question, f"asked, though this call needs no approval under {mode}"
                )
            elif not may_ask_again_before_retry(turn.same[key], answered[key], failures[key]):
                yield Violated("APPROVAL-6", question, "asked again about one call")


@ALWAYS.rule("APPROVAL-7", "APPROVAL-8")
def a_repeated_id_inherits_no_yes(talk: Conversation) -> Verdicts:
    """The strict algorithm is not applied to these conversations."""
    for each in talk.unapproved if talk.repeats_an_id else ():
        if each.refusals or talk.strict.needs_approval(each.execution.name):
            yield Violated("APPROVAL-7" if talk.core.mode else "APPROVAL-8", each.execution, each.why)
