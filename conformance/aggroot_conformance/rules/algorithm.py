"""The strict algorithm of a run, with the requirement behind each step.

It says what must happen next, and is told how the model, the tools and the user answered.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Protocol, cast

from msgspec import Struct

from aggroot_conformance.spec.agents import Settings
from aggroot_conformance.spec.values import Choice
from aggroot_conformance.trace.events import (
    ErrorAnswered,
    ErrorAsked,
    Event,
    ExecutionBegan,
    ExecutionEnded,
    ModelAsked,
    ModelReplied,
    RunStopped,
    ToolCall,
)

_ATTEMPTS = 3
_TOOL_POLICIES = {"abort": "ERRORS-7", "retry": "ERRORS-8", "ask": "ERRORS-9"}


class CallResult(Struct, frozen=True):
    call: ToolCall
    status: str
    requirement: str
    """The one that asks for this status."""
    text: str = ""


class Exchange(NamedTuple):
    """A reply, and its calls' results."""

    reply: ModelReplied
    results: list[CallResult]


class Expected(Struct, frozen=True):
    """What must happen next. Approvals never are, since their moment is free."""

    kind: type[Event]
    requirement: str
    call: ToolCall | None = None
    stop: str = ""
    passed: tuple[str, ...] = ()
    """The requirements by which the run goes on to this, since the last thing expected."""
    no_loop: tuple[tuple[str, ...], ...] = ()
    """For each call recorded since then that has T same calls, the requirements by which it is no loop."""


class Course(Protocol):
    """What really happened."""

    def expect(self, expected: Expected, history: Sequence[str | Exchange]) -> Event:
        """The answer to the next event. It does not return if that is not the one expected."""

    def is_refused(self, call: ToolCall) -> bool:
        """Asked once for each call of the current reply that needs approval."""


class _Record(Struct, frozen=True):
    position: int
    now_ms: int


class Algorithm:
    def __init__(self, settings: Settings, course: Course) -> None:
        self._settings = settings
        self._course = course
        self._history: list[str | Exchange] = []
        self._records: dict[bytes, list[_Record]] = defaultdict(list)
        self._position = self._run_began = self._progress = 0
        self._passed: list[str] = []
        self._no_loop: list[tuple[str, ...]] = []
        self._stopped = False

    def run(self, message: str) -> None:
        self._history.append(message)
        self._run_began = self._progress = self._position + 1
        self._stopped = False
        for number in range(self._settings.limit):
            if reply := self._ask_model("TOOLS-9" if number else "PROMPT-11"):
                self._history.append(exchange := Exchange(reply, []))
                if not reply.calls:
                    self._stop("completed", "PROMPT-11")
                self._handle_calls(exchange)
            if self._stopped:
                return
        self._stop("max_iterations", "ITERATIONS-5")

    def _expect(
        self, kind: type[Event], requirement: str, call: ToolCall | None = None, stop: str = ""
    ) -> Event:
        expected = Expected(kind, requirement, call, stop, tuple(self._passed), tuple(self._no_loop))
        self._passed, self._no_loop = [], []
        return self._course.expect(expected, self._history)

    def _stop(self, stop: str, requirement: str) -> None:
        self._stopped = True
        self._expect(RunStopped, requirement, stop=stop)

    def _choice(self, requirement: str, attempt: int) -> Choice:
        if self._settings.policy == "ask":
            return cast(ErrorAnswered, self._expect(ErrorAsked, requirement)).choice
        if self._settings.policy == "retry":
            return "retry" if attempt < _ATTEMPTS else "skip"
        return "abort"

    def _ask_model(self, requirement: str) -> ModelReplied | None:
        attempt = 1
        while not isinstance(reply := self._expect(ModelAsked, requirement), ModelReplied):
            if self._choice(requirement := "ERRORS-11", attempt) != "retry":
                self._stop("aborted", requirement)
                return None
            attempt += 1
        return reply

    def _handle_calls(self, exchange: Exchange) -> None:
        cut_off_by = "ERRORS-15"
        for call in exchange.reply.calls:
            if not self._stopped and self._completes_loop(call, exchange.reply.now_ms):
                cut_off_by = "LOOPS-11"
                self._stop("loop_detected", "LOOPS-4")
            if self._stopped:
                exchange.results.append(CallResult(call, "skipped", cut_off_by))
            elif call.name not in self._settings.available:
                exchange.results.append(CallResult(call, "unavailable", "TOOLS-13"))
                self._passed.append("TOOLS-8")
            elif self._settings.needs_approval(call.name) and self._course.is_refused(call):
                exchange.results.append(CallResult(call, "denied", "APPROVAL-11"))
                self._passed.append("APPROVAL-10")
            else:
                exchange.results.append(self._execute(call))

    def _completes_loop(self, call: ToolCall, now_ms: int) -> bool:
        """It does if the T-th newest same call still counts, for then so do all after it."""
        self._position += 1
        same = self._records[call.key]
        same.append(_Record(self._position, now_ms))
        if len(same) < self._settings.threshold:
            return False
        oldest = same[-self._settings.threshold]
        reasons = {
            "LOOPS-9": oldest.position < self._run_began,
            "LOOPS-6": now_ms - oldest.now_ms > self._settings.window,
            "LOOPS-7": self._position - oldest.position >= self._settings.history,
            "LOOPS-8": oldest.position < self._progress and self._progress > self._run_began,
        }
        if excuses := tuple(requirement for requirement, holds in reasons.items() if holds):
            self._no_loop.append(excuses)
        return not excuses

    def _execute(self, call: ToolCall) -> CallResult:
        policy, attempt = _TOOL_POLICIES[self._settings.policy], 1
        requirement = "TOOLS-9"
        while (ended := cast(ExecutionEnded, self._expect(ExecutionBegan, requirement, call))).failed:
            if (choice := self._choice(requirement := policy, attempt)) == "skip":
                self._passed.append(policy)
            elif choice != "retry":
                self._stop("aborted", "ERRORS-10" if choice == "unreachable" else policy)
            if choice != "retry":
                return CallResult(call, "error", "ERRORS-14", ended.text)
            attempt += 1
        if attempt > 1:
            self._passed.append(policy)
        same = self._records[call.key]
        is_new = len(same) == 1 or same[-2].position < self._run_began
        if is_new and self._settings.available[call.name] != "low":
            self._progress = self._position
        return CallResult(call, "ok", "TOOLS-12", ended.text)
