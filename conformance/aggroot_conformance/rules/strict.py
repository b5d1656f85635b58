"""Holds a conversation against the strict algorithm, up to the first thing that departs from it.

Whatever comes after a departure is only its consequence, and is not judged.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NoReturn

from msgspec.structs import replace

from aggroot_conformance.rules.algorithm import Algorithm, Exchange, Expected
from aggroot_conformance.rules.conversation import STRICT, Conversation
from aggroot_conformance.rules.history import HISTORY_REQUIREMENTS, HistoryCheck
from aggroot_conformance.rules.tools import out_of_place
from aggroot_conformance.rules.verdicts import Held, Verdict, Verdicts, Violated
from aggroot_conformance.spec.requirements import DEFAULTS
from aggroot_conformance.spec.values import Approval, shown
from aggroot_conformance.trace.events import (
    ApprovalAnswered,
    ApprovalAsked,
    ErrorAnswered,
    ErrorAsked,
    Event,
    ExecutionBegan,
    ExecutionEnded,
    ModelAsked,
    ModelFailed,
    ModelReplied,
    RunStarted,
    RunStopped,
    ToolCall,
)
from aggroot_conformance.trace.turns import Turn

_STEPS = (
    *("PROMPT-11", "TOOLS-8", "TOOLS-9", "APPROVAL-7", "APPROVAL-9", "APPROVAL-10"),
    *("ERRORS-7", "ERRORS-8", "ERRORS-9", "ERRORS-10", "ERRORS-11", "ITERATIONS-5", "ITERATIONS-6"),
    *("LOOPS-4", "LOOPS-5", "LOOPS-6", "LOOPS-7", "LOOPS-8", "LOOPS-9"),
)


@STRICT.rule(*_STEPS, "APPROVAL-8", "ERRORS-12", "LOOPS-10", *HISTORY_REQUIREMENTS)
def the_run_follows_the_algorithm(talk: Conversation) -> Verdicts:
    course = _Course(talk)
    algorithm = Algorithm(talk.strict, course)
    with suppress(_Ended):
        for run in talk.trace.of(RunStarted):
            algorithm.run(run.message)
    unstated = {
        "APPROVAL-8": talk.core.mode is None,
        "ERRORS-12": talk.core.policy is None,
        "LOOPS-10": not talk.core.states_loop_detection,
    }
    defaults = {each: default for default in unstated if unstated[default] for each in DEFAULTS[default]}
    for each in dict.fromkeys(course.verdicts):
        default = defaults.get(each.requirement)
        yield replace(each, requirement=default) if default and isinstance(each, Violated) else each
        if default and isinstance(each, Held) and each.requirement != "LOOPS-5":  # any call holds LOOPS-5
            yield Held(default)


class _Ended(Exception):
    """The trace departs from the algorithm, or ends."""


class _Course:
    def __init__(self, talk: Conversation) -> None:
        self.verdicts: list[Verdict] = []
        self._settings = talk.strict
        self._history = HistoryCheck()
        self._turn = Turn(RunStarted(""), None, None)
        self._events = self._turn_by_turn(talk.turns)
        self._endings = {ended.execution: ended for ended in talk.trace.of(ExecutionEnded)}
        self._reached: dict[bytes, int] = defaultdict(int)
        self._started: dict[bytes, int] = defaultdict(int)
        self._answers: dict[bytes, list[Approval]] = defaultdict(list)

    def _turn_by_turn(self, turns: list[Turn]) -> Iterator[Event]:
        for self._turn in turns:
            for counts in (self._reached, self._started, self._answers):
                counts.clear()
            if self._turn.reply:
                yield self._turn.reply
            yield from self._turn.events

    def is_refused(self, call: ToolCall) -> bool:
        """The question may come early or late. Without one, the call is expected to execute."""
        self._reached[call.key] += 1
        answers = self._turn.same[call.key].answers
        return self._reached[call.key] <= len(answers) and answers[self._reached[call.key] - 1] != "yes"

    def expect(self, expected: Expected, history: Sequence[str | Exchange]) -> Event:
        event = self._next(expected, ModelAsked, ExecutionBegan, ErrorAsked, RunStopped)
        is_expected = (
            isinstance(event, expected.kind)
            and not (isinstance(event, RunStopped) and event.stop != expected.stop)
            and not (isinstance(event, ExecutionBegan) and expected.call and event.key != expected.call.key)
        )
        if isinstance(event, ExecutionBegan):
            self._check_execution(event)
        if not is_expected:
            self._depart(event, f"expected {_described(expected)}", *self._violated(event, expected))
        reply = self._turn.reply
        if (
            isinstance(event, RunStopped)
            and event.stop == "completed"
            and reply
            and (event.text or "") != reply.text
        ):
            self._depart(
                event, f"the run's text is {shown(event.text)}, not {shown(reply.text)}", "PROMPT-11"
            )
        self.verdicts += map(Held, self._held(expected))
        if isinstance(event, ModelAsked):
            self.verdicts += self._history.check(event, history)
        if isinstance(event, ExecutionBegan) and event in self._endings:
            return self._endings[event]
        return event if expected.stop else self._next(expected, ModelReplied, ModelFailed, ErrorAnswered)

    def _next(self, expected: Expected, *kinds: type[Event]) -> Event:
        for event in self._events:
            if isinstance(event, ApprovalAnswered):
                self._answers[event.question.key].append(event.answer)
                self._check_question(event.question, expected)
            elif isinstance(event, kinds):
                return event
        raise _Ended

    def _depart(self, event: Event, why: str, *requirements: str) -> NoReturn:
        self.verdicts += (Violated(requirement, event, why) for requirement in requirements)
        raise _Ended

    def _check_question(self, question: ApprovalAsked, expected: Expected) -> None:
        same = self._turn.same.get(question.key)
        if same and question.name not in self._settings.available:
            self._depart(question, "asked about a tool that is not available", "TOOLS-8")
        if not (same and self._settings.needs_approval(question.name)):
            requirement = "LOOPS-4" if expected.stop == "loop_detected" else "APPROVAL-7"
            self._depart(question, "asked, though this needs no approval", requirement)
        if len(self._answers[question.key]) > same.count:
            requirement = "APPROVAL-9" if same.failures and self._started[question.key] else "APPROVAL-7"
            self._depart(question, "asked again about one call", requirement)

    def _check_execution(self, execution: ExecutionBegan) -> None:
        """For what is wrong at any moment."""
        if violation := out_of_place(execution, self._turn, self._settings):
            self._depart(execution, violation.why, violation.requirement)
        key = execution.key
        started = self._started[key] = min(self._started[key] + 1, self._turn.same[key].count)
        if self._settings.needs_approval(execution.name) and started > self._answers[key].count("yes"):
            was_refused = ("APPROVAL-10",) if len(self._answers[key]) >= started else ()
            self._depart(execution, "executed without its own yes", *was_refused, "APPROVAL-7")

    def _violated(self, event: Event, expected: Expected) -> tuple[str, ...]:
        """The requirements that an event violates by standing where another was expected."""
        stop = event.stop if isinstance(event, RunStopped) else ""
        if stop == "loop_detected":
            return (*(reasons[0] for reasons in expected.no_loop[:1]), "LOOPS-5")
        if stop == "max_iterations":
            return (expected.requirement if expected.stop else "ITERATIONS-6",)
        goes_past_stop = expected.stop and isinstance(event, ModelAsked | ExecutionBegan)
        if goes_past_stop or expected.requirement.startswith("ERRORS"):
            return (expected.requirement,)
        call = expected.call
        is_only_late = call and self._turn.same[call.key].attempts > self._started[call.key]
        if is_only_late and isinstance(event, ExecutionBegan):
            return ("TOOLS-9",)
        if expected.passed or isinstance(event, ErrorAsked):
            return expected.passed[:1] or ("ERRORS-9",)
        is_unasked = call and self._settings.needs_approval(call.name) and not self._answers[call.key]
        return (
            "APPROVAL-7" if is_unasked and not isinstance(event, ExecutionBegan) else expected.requirement,
        )

    def _held(self, expected: Expected) -> Iterator[str]:
        yield from (expected.requirement, *expected.passed)
        yield from (reasons[0] for reasons in expected.no_loop if len(reasons) == 1)
        if expected.call:
            yield from ("LOOPS-5", "APPROVAL-7")
            if expected.requirement != "TOOLS-9" and self._answers[expected.call.key]:
                yield "APPROVAL-9"
        elif expected.kind is ModelAsked and self._turn.reply:
            yield "ITERATIONS-6"


def _described(expected: Expected) -> str:
    if expected.call:
        call = f"{expected.call.name} {shown(expected.call.arguments)}"
        return f"{call} to execute" if expected.requirement == "TOOLS-9" else f"another attempt at {call}"
    if expected.stop:
        return f"the stop {expected.stop}"
    return "a model request" if expected.kind is ModelAsked else "a question about the failure"
