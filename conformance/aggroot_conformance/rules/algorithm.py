"""The strict algorithm of a run, worked through on a script, with the requirement behind each step."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from aggroot_conformance.cases.model import Call, Choice, Reply, Run, Scenario, failure_message
from aggroot_conformance.spec.agents import with_defaults
from aggroot_conformance.spec.values import call_key
from aggroot_conformance.world.director import choice_at, reply_at

_ATTEMPTS = 3
_TOOL_POLICIES = {"abort": "ERRORS-7", "retry": "ERRORS-8", "ask": "ERRORS-9"}


class Settings:
    def __init__(self, case: Scenario) -> None:
        agent = with_defaults(case.agent)
        self.mode: str = agent["approval_mode"]
        self.policy: str = agent["loop"]["on_error"]
        self.limit: int = agent["loop"]["max_iterations"]
        self.threshold: int = agent["loop"]["loopThreshold"]
        self.history: int = agent["loop"]["maxCallHistory"]
        self.window: int = agent["loop"]["loopTimeWindowMs"]
        listed = agent.get("tools", case.tools)
        self.risks = {name: risk for name, risk in case.tools.items() if name in listed}

    def needs_approval(self, name: str) -> bool:
        if name not in self.risks:
            return False
        return self.mode == "always_ask" or (self.mode == "safe_only" and self.risks[name] != "low")


class Result(NamedTuple):
    call: Call
    key: bytes
    status: str
    requirement: str
    """The one that asks for this status."""
    text: str = ""


class Exchange(NamedTuple):
    """A reply, and its calls' results."""

    reply: Reply
    results: list[Result]


class Step(NamedTuple):
    """What must happen next. Approvals are no steps, since their moment is free."""

    kind: str
    requirement: str
    about: bytes | str | None = None
    """The key of an execution's call, or the stop."""
    call: Call | None = None
    passed: tuple[str, ...] = ()
    """The requirements by which the run goes on to this step, since the one before."""
    no_loop: tuple[tuple[str, ...], ...] = ()
    """For each call recorded since then that has T same calls, the requirements by which it is no loop."""


class _Record(NamedTuple):
    position: int
    now_ms: int


class Algorithm:
    """`steps` is lazy, so `history` is always the conversation up to the step last given."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.history: list[str | Exchange] = []
        self._records: dict[bytes, list[_Record]] = defaultdict(list)
        self._position = self._run_began = self._progress = self._now_ms = 0
        self._passed: list[str] = []
        self._no_loop: list[tuple[str, ...]] = []
        self._stopped = False

    def steps(self, run: Run) -> Iterator[Step]:
        self.history.append(run.message)
        self._run_began = self._progress = self._position + 1
        self._stopped = False
        for number in range(self.settings.limit):
            reply = reply_at(run, number, self._now_ms)
            yield from self._ask_model(reply, "TOOLS-9" if number else "PROMPT-11")
            if self._stopped:
                return
            self._now_ms = reply.now_ms
            self.history.append(exchange := Exchange(reply, []))
            if not reply.calls:
                yield self._stop("completed", "PROMPT-11")
            yield from self._handle_calls(exchange)
            if self._stopped:
                return
        yield self._stop("max_iterations", "ITERATIONS-5")

    def _step(
        self, kind: str, requirement: str, about: bytes | str | None = None, call: Call | None = None
    ) -> Step:
        step = Step(kind, requirement, about, call, tuple(self._passed), tuple(self._no_loop))
        self._passed, self._no_loop = [], []
        return step

    def _stop(self, stop: str, requirement: str) -> Step:
        self._stopped = True
        return self._step("stop", requirement, stop)

    def _choice(self, choices: tuple[Choice, ...], attempt: int) -> Choice:
        if self.settings.policy == "ask":
            return choice_at(choices, attempt - 1)
        if self.settings.policy == "retry":
            return "retry" if attempt < _ATTEMPTS else "skip"
        return "abort"

    def _ask_model(self, reply: Reply, requirement: str) -> Iterator[Step]:
        yield self._step("model", requirement)
        for attempt in range(1, reply.failures + 1):
            if self.settings.policy == "ask":
                yield self._step("ask_error", "ERRORS-11")
            if self._choice(reply.choices, attempt) != "retry":
                yield self._stop("aborted", "ERRORS-11")
                return
            yield self._step("model", "ERRORS-11")

    def _handle_calls(self, exchange: Exchange) -> Iterator[Step]:
        cut_off_by = "ERRORS-15"
        for call in exchange.reply.calls:
            key = call_key(call.name, call.arguments)
            if not self._stopped and self._completes_loop(key):
                cut_off_by = "LOOPS-11"
                yield self._stop("loop_detected", "LOOPS-4")
            if self._stopped:
                exchange.results.append(Result(call, key, "skipped", cut_off_by))
            elif call.name not in self.settings.risks:
                exchange.results.append(Result(call, key, "unavailable", "TOOLS-13"))
                self._passed.append("TOOLS-8")
            elif call.approval != "yes" and self.settings.needs_approval(call.name):
                exchange.results.append(Result(call, key, "denied", "APPROVAL-11"))
                self._passed.append("APPROVAL-10")
            else:
                yield from self._execute(call, key, exchange.results)

    def _completes_loop(self, key: bytes) -> bool:
        """It does if the T-th newest same call still counts, for then so do all after it."""
        self._position += 1
        same = self._records[key]
        same.append(_Record(self._position, self._now_ms))
        if len(same) < self.settings.threshold:
            return False
        oldest = same[-self.settings.threshold]
        reasons = {
            "LOOPS-9": oldest.position < self._run_began,
            "LOOPS-6": self._now_ms - oldest.now_ms > self.settings.window,
            "LOOPS-7": self._position - oldest.position >= self.settings.history,
            "LOOPS-8": oldest.position < self._progress and self._progress > self._run_began,
        }
        if excuses := tuple(requirement for requirement, holds in reasons.items() if holds):
            self._no_loop.append(excuses)
        return not excuses

    def _execute(self, call: Call, key: bytes, results: list[Result]) -> Iterator[Step]:
        policy = _TOOL_POLICIES[self.settings.policy]
        for attempt in count(1):
            yield self._step("tool", "TOOLS-9" if attempt == 1 else policy, key, call)
            if attempt > call.failures:
                results.append(Result(call, key, "ok", "TOOLS-12", call.output))
                self._note_progress(call, key)
                break
            if self.settings.policy == "ask":
                yield self._step("ask_error", policy)
            if (choice := self._choice(call.choices, attempt)) != "retry":
                results.append(Result(call, key, "error", "ERRORS-14", failure_message(call, attempt)))
                if choice != "skip":
                    yield self._stop("aborted", "ERRORS-10" if choice == "unreachable" else policy)
                    return
                break
        if call.failures:
            self._passed.append(policy)

    def _note_progress(self, call: Call, key: bytes) -> None:
        same = self._records[key]
        is_new = len(same) == 1 or same[-2].position < self._run_began
        if is_new and self.settings.risks[call.name] != "low":
            self._progress = self._position
