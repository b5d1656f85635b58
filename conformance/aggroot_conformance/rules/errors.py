"""Area `errors`, apart from what the strict walk judges."""

from aggroot_conformance.rules.book import Breach, Checks
from aggroot_conformance.rules.conversation import CORE, STRICT, Conversation, Round
from aggroot_conformance.spec.values import call_key, shown
from aggroot_conformance.world.transcript import Event

_MOST_ATTEMPTS = 100


def _failing(talk: Conversation, policy: str) -> list[Round]:
    return [this for this in talk.judged if this.failures] if talk.policy == policy else []


def _goes_on(this: Round, since: Event) -> Event | None:
    """The next attempt at that event's call, or else the next model request."""
    later = this.after(since)
    return next((e for e in later if e.kind == "model" or (e.kind == "tool" and e.key == since.key)), None)


def _aborts(talk: Conversation, this: Round, since: Event) -> bool | Breach:
    if event := _goes_on(this, since):
        may_be_closing = event.kind == "model" and this.number >= talk.limit
        return not may_be_closing and Breach(event, "went on after the abort")
    return this.stop != "completed" or Breach(this.end, "an aborted run is not completed")


def _must_go_on(this: Round) -> bool:
    return not (this.at_limit or this.may_end or any(each.answer == "abort" for each in this.questions))


@CORE.rule("ERRORS-1")
def abort_aborts(talk: Conversation) -> Checks:
    for this in _failing(talk, "abort"):
        yield from (_aborts(talk, this, failure) for failure in this.failures)


@CORE.rule("ERRORS-2")
def retry_retries(talk: Conversation) -> Checks:
    for this in _failing(talk, "retry"):
        if this.at_limit or this.may_end:
            continue
        if this.questions:
            yield Breach(this.questions[0], "asked the user instead of retrying")
            continue
        for failure in this.failures:
            yield bool(_goes_on(this, failure)) or Breach(this.end, "ended without retrying")


@CORE.rule("ERRORS-3")
def retrying_ends(talk: Conversation) -> Checks:
    for turn in talk.turns if talk.policy == "retry" else ():
        for group in turn.groups.values():
            if group.attempts and group.calls[0].failures >= _MOST_ATTEMPTS:
                too_many = group.attempts > _MOST_ATTEMPTS
                yield not too_many or Breach(
                    turn.events[-1], f"one call was attempted {group.attempts} times"
                )


@CORE.rule("ERRORS-4")
def ask_asks(talk: Conversation) -> Checks:
    for this in _failing(talk, "ask"):
        for failure in this.failures:
            later, going_on = this.after(failure), _goes_on(this, failure)
            between = later[: later.index(going_on)] if going_on else later
            if any(event.kind == "ask_error" and event.key == failure.key for event in between):
                yield True
            elif going_on or _must_go_on(this):
                yield Breach(going_on or this.end, "the user was not asked about the failure")


@CORE.rule("ERRORS-5")
def the_answer_abort_is_obeyed(talk: Conversation) -> Checks:
    for this in _failing(talk, "ask"):
        yield from (
            _aborts(talk, this, each) for each in this.questions if each.key and each.answer == "abort"
        )


@CORE.rule("ERRORS-6")
def the_answer_retry_is_obeyed(talk: Conversation) -> Checks:
    for this in filter(_must_go_on, _failing(talk, "ask")):
        for question in this.questions:
            if question.key and question.answer == "retry":
                yield bool(_goes_on(this, question)) or Breach(this.end, "ended, though the user said retry")


@STRICT.rule("ERRORS-13")
def a_question_says_which_tool_failed(talk: Conversation) -> Checks:
    for turn in talk.turns:
        model_failed = False
        for event in turn.events:
            model_failed = model_failed or (event.kind == "model" and event.answer == "failed")
            if event.kind != "ask_error":
                continue
            name, arguments = event.params.name, event.params.arguments
            if event.key:
                call = turn.groups[event.key].calls[0]
                right = name == call.name and (arguments is None or call_key(name, arguments) == event.key)
                yield right or Breach(event, f"the question names {shown(name)} {shown(arguments)}")
            elif model_failed:
                yield name is None or Breach(event, f"the model failed, and the question names {shown(name)}")
