"""A conversation's events, cut into turns. These are facts; what they permit is for the rules to say."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from aggroot_conformance.spec.values import Approval
from aggroot_conformance.trace.events import (
    ApprovalAnswered,
    ErrorAnswered,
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


class SameCalls(Struct, eq=False):
    """The same calls in one reply, which is usually one call, and what became of them."""

    call: ToolCall
    count: int = 0
    answers: list[Approval] = []
    attempts: int = 0
    failures: list[str] = []
    output: str | None = None


class Turn:
    """A reply, and the events until the next reply. Turn 0 of a run begins with the user's message."""

    def __init__(self, run: RunStarted, reply: ModelReplied | None, previous: "Turn | None") -> None:
        self.run = run
        self.reply = reply
        self.previous = previous
        """In the same run."""
        self.number: int = previous.number + 1 if previous else 0
        self.calls = reply.calls if reply else ()
        self.same: dict[bytes, SameCalls] = {}
        for call in self.calls:
            self.same.setdefault(call.key, SameCalls(call)).count += 1
        self.events: list[Event] = []
        self.unfailed: dict[ExecutionBegan, int] = {}
        """At each execution of one of the calls, how many like it have begun and not failed."""
        self.end: ModelAsked | RunStopped | None = None
        """What ends the handling of the calls; None if the adapter broke down first."""
        self.handling: list[Event] = []
        """The events up to and including that end. The next three lists are taken from them."""
        self.failures: list[ExecutionEnded] = []
        self.choices: list[ErrorAnswered] = []
        self.refusals: list[ApprovalAnswered] = []
        self.model_failed = False
        self.spent: int = previous.spent + 1 if previous else 0
        """This run's replies and failed attempts so far."""
        self.repeats_within_run = False
        self.repeats_refused_call = False
        self.repeats_failure = False
        self.most_repeats = 0
        """How often the conversation has held any one call so far, counting failed attempts."""

    def add(self, event: Event) -> None:
        self.events.append(event)
        if self.end:
            self.model_failed |= isinstance(event, ModelFailed)
            return
        self.handling.append(event)
        if isinstance(event, ModelAsked | RunStopped):
            self.end = event
        elif isinstance(event, ExecutionEnded) and event.failed:
            self.failures.append(event)
            self.spent += 1
        elif isinstance(event, ErrorAnswered):
            self.choices.append(event)
        elif isinstance(event, ApprovalAnswered) and event.answer != "yes":
            self.refusals.append(event)

    def count(self, event: Event) -> None:
        if isinstance(event, ApprovalAnswered) and (same := self.same.get(event.question.key)):
            same.answers.append(event.answer)
        elif isinstance(event, ExecutionBegan) and (same := self.same.get(event.key)):
            same.attempts += 1
            self.unfailed[event] = same.attempts - len(same.failures)
        elif isinstance(event, ExecutionEnded) and (same := self.same.get(event.execution.key)):
            if event.failed:
                same.failures.append(event.text)
            else:
                same.output = event.text

    @property
    def stop(self) -> str:
        return self.end.stop if isinstance(self.end, RunStopped) else ""

    @property
    def request(self) -> ModelAsked | None:
        return self.end if isinstance(self.end, ModelAsked) else None

    @property
    def unexecuted(self) -> ToolCall | None:
        return next((same.call for same in self.same.values() if same.attempts < same.count), None)

    def after(self, event: Event) -> list[Event]:
        return self.handling[self.handling.index(event) + 1 :]


def turns_of(events: Iterable[Event]) -> list[Turn]:
    turns: list[Turn] = []
    began_in: dict[ExecutionBegan, Turn] = {}
    for event in events:
        if isinstance(event, RunStarted):
            turns.append(Turn(event, None, None))
        elif isinstance(event, ModelReplied):
            turns.append(Turn(turns[-1].run, event, turns[-1]))
        elif turns:
            turns[-1].add(event)
            if isinstance(event, ExecutionBegan):
                began_in[event] = turns[-1]
            # An execution may end after the next reply.
            (began_in[event.execution] if isinstance(event, ExecutionEnded) else turns[-1]).count(event)
    _note_repeats(turns)
    return turns


def _note_repeats(turns: list[Turn]) -> None:
    seen: dict[bytes, int] = defaultdict(int)
    last_run: dict[bytes, RunStarted] = {}
    refused: set[bytes] = set()
    failed: set[bytes] = set()
    most = 0
    for turn in turns:
        for call in turn.calls:
            turn.repeats_within_run |= last_run.get(call.key) is turn.run
            turn.repeats_refused_call |= call.key in refused
            last_run[call.key] = turn.run
            seen[call.key] += 1
            most = max(most, seen[call.key])
        for failure in turn.failures:
            turn.repeats_failure |= (key := failure.execution.key) in failed
            failed.add(key)
            seen[key] += 1
            most = max(most, seen[key])
        refused.update(refusal.question.key for refusal in turn.refusals)
        turn.most_repeats = most


def repeats_an_id(events: Iterable[Event]) -> bool:
    ids = [call.id for event in events if isinstance(event, ModelReplied) for call in event.calls]
    return len(set(ids)) < len(ids)
