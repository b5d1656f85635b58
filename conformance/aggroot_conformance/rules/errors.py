"""Area `errors`, apart from what the strict algorithm judges."""

from aggroot_conformance.rules.conversation import CORE, STRICT, Conversation, Ended
from aggroot_conformance.rules.tolerances import may_be_at_limit, may_end_run
from aggroot_conformance.rules.verdicts import Held, Verdicts, Violated, verdict
from aggroot_conformance.spec.values import call_key, shown
from aggroot_conformance.trace.events import ErrorAnswered, Event, ExecutionBegan, RunStopped
from aggroot_conformance.trace.turns import Turn

_MOST_ATTEMPTS = 100


def _failing(talk: Conversation, policy: str) -> list[Ended]:
    return [(turn, end) for turn, end in talk.judged if turn.failures] if talk.core.policy == policy else []


def _going_on(turn: Turn, since: Event, key: bytes) -> Event | None:
    """The next attempt at that call, or else the next model request."""
    attempts = (
        event for event in turn.after(since) if isinstance(event, ExecutionBegan) and event.key == key
    )
    return next(attempts, turn.request)


def _must_go_on(talk: Conversation, turn: Turn) -> bool:
    is_aborted = any(answer.choice == "abort" for answer in turn.choices)
    return not (is_aborted or may_be_at_limit(turn, talk.core) or may_end_run(turn, talk.core))


def _aborts(requirement: str, talk: Conversation, turn: Turn, going_on: Event | None) -> Verdicts:
    may_be_closing = going_on is turn.end and turn.number >= talk.core.limit
    if going_on and not may_be_closing:
        yield Violated(requirement, going_on, "went on after the abort")
    elif isinstance(turn.end, RunStopped):
        problem = "an aborted run is not completed" if turn.stop == "completed" else ""
        yield verdict(requirement, turn.end, problem)


@CORE.rule("ERRORS-1")
def abort_aborts(talk: Conversation) -> Verdicts:
    for turn, _ in _failing(talk, "abort"):
        for failure in turn.failures:
            yield from _aborts("ERRORS-1", talk, turn, _going_on(turn, failure, failure.execution.key))


@CORE.rule("ERRORS-2")
def retry_retries(talk: Conversation) -> Verdicts:
    for turn, end in _failing(talk, "retry"):
        if may_be_at_limit(turn, talk.core) or may_end_run(turn, talk.core):
            continue
        if turn.choices:
            yield Violated("ERRORS-2", turn.choices[0].question, "asked the user instead of retrying")
        else:
            goes_on = all(_going_on(turn, failure, failure.execution.key) for failure in turn.failures)
            yield verdict("ERRORS-2", end, "" if goes_on else "ended without retrying")


@CORE.rule("ERRORS-3")
def retrying_ends(talk: Conversation) -> Verdicts:
    for turn in talk.turns if talk.core.policy == "retry" else ():
        for same in turn.same.values():
            if same.attempts - same.count >= _MOST_ATTEMPTS:
                yield Violated("ERRORS-3", turn.events[-1], f"one call was attempted {same.attempts} times")
            elif turn.end and same.failures and same.output is None:  # it gave up by itself
                yield Held("ERRORS-3")


@CORE.rule("ERRORS-4")
def ask_asks(talk: Conversation) -> Verdicts:
    for turn, end in _failing(talk, "ask"):
        for failure in turn.failures:
            later, going_on = turn.after(failure), _going_on(turn, failure, key := failure.execution.key)
            between = later[: later.index(going_on)] if going_on else later
            if any(isinstance(event, ErrorAnswered) and event.key == key for event in between):
                yield Held("ERRORS-4")
            elif going_on or _must_go_on(talk, turn):
                yield Violated("ERRORS-4", going_on or end, "the user was not asked about the failure")


@CORE.rule("ERRORS-5")
def the_answer_abort_is_obeyed(talk: Conversation) -> Verdicts:
    for turn, _ in _failing(talk, "ask"):
        for answer in turn.choices:
            if answer.key and answer.choice == "abort":
                yield from _aborts("ERRORS-5", talk, turn, _going_on(turn, answer, answer.key))


@CORE.rule("ERRORS-6")
def the_answer_retry_is_obeyed(talk: Conversation) -> Verdicts:
    for turn, end in _failing(talk, "ask"):
        for answer in turn.choices if _must_go_on(talk, turn) else ():
            if answer.key and answer.choice == "retry":
                problem = "" if _going_on(turn, answer, answer.key) else "ended, though the user said retry"
                yield verdict("ERRORS-6", end, problem)


@STRICT.rule("ERRORS-13")
def a_question_says_which_tool_failed(talk: Conversation) -> Verdicts:
    for turn in talk.turns:
        for answer in (event for event in turn.events if isinstance(event, ErrorAnswered)):
            name, arguments = answer.question.name, answer.question.arguments
            if answer.key:
                call = turn.same[answer.key].call
                fits = name == call.name and (arguments is None or call_key(name, arguments) == call.key)
                problem = "" if fits else f"the question names {shown(name)} {shown(arguments)}"
                yield verdict("ERRORS-13", answer.question, problem)
            elif answer in turn.choices and turn.failures:
                yield Violated("ERRORS-13", answer.question, "the question is about a call that did not fail")
            elif turn.model_failed and answer not in turn.choices:
                problem = "" if name is None else f"the model failed, and the question names {shown(name)}"
                yield verdict("ERRORS-13", answer.question, problem)
