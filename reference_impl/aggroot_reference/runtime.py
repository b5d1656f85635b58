"""The agent loop. It is synchronous, and meets the outside world only through its ports."""

import itertools
from collections import deque
from collections.abc import Callable
from typing import Literal, TypeVar

from msgspec import Struct

from .agent import Agent
from .approval import approved
from .loop_detector import LoopDetector
from .ports import (
    Call,
    Choice,
    Clock,
    Event,
    Failure,
    FinalFailure,
    Message,
    Model,
    Observer,
    Reply,
    Request,
    Result,
    Tools,
    User,
    UserMessage,
)
from .prompt import system_prompt

ATTEMPTS = 3
"""Under `on_error: retry`, the attempts in all for one call or one model request."""

T = TypeVar("T")


class Outcome(Struct, frozen=True):
    stop: Literal["completed", "max_iterations", "loop_detected", "aborted"]
    text: str
    """The model's answer if the run completed; otherwise why it stopped."""


class _GivenUp(Struct, frozen=True):
    """A failure that `on_error` does not retry."""

    message: str
    choice: Choice


class Conversation:
    """One agent and the messages of its runs."""

    def __init__(
        self,
        agent: Agent,
        *,
        model: Model,
        tools: Tools,
        user: User,
        clock: Clock,
        observe: Observer = lambda _: None,
        must_ask: Callable[[Call], bool] = lambda _: False,
    ) -> None:
        self.agent = agent
        self.messages: list[Message] = []
        self._model = model
        self._tools = tools
        self._user = user
        self._clock = clock
        self._observe = observe
        self._must_ask = must_ask
        self._risks = {
            name: risk for name, risk in tools.risks.items() if agent.tools is None or name in agent.tools
        }
        self._request = Request(
            system_prompt(agent), self.messages, tuple(self._risks), agent.preferred_model
        )

    def run(self, message: str) -> Outcome:
        """Work on one user message. However this ends, every call in `messages` has its result."""
        loop = self.agent.loop
        detector = LoopDetector(
            threshold=loop.loop_threshold, window_ms=loop.loop_time_window_ms, history=loop.max_call_history
        )
        self.messages.append(UserMessage(message))
        for _ in range(loop.max_iterations):
            self._observe(Event("before_iteration"))
            reply = self._attempt(lambda: self._model(self._request), None)
            if isinstance(reply, _GivenUp):
                return Outcome("aborted", reply.message)
            self.messages.append(reply)
            outcome = self._handle_calls(reply, detector) if reply.calls else Outcome("completed", reply.text)
            self._observe(Event("after_iteration", reply))
            if outcome:
                return outcome
        return Outcome("max_iterations", f"the limit of {loop.max_iterations} iterations was reached")

    def _handle_calls(self, reply: Reply, detector: LoopDetector) -> Outcome | None:
        unanswered = deque(reply.calls)
        try:
            now_ms = self._clock()
            for call in reply.calls:
                if detector.completes_loop(call, now_ms):
                    return Outcome("loop_detected", f"the same {call.name} call kept coming")
                self._observe(Event("before_call", reply, call))
                result, outcome = self._handle(call)
                self.messages.append(result)
                unanswered.popleft()
                self._observe(Event("after_call", reply, call, result))
                if outcome:
                    return outcome
                if result.status == "ok" and self._risks[call.name] != "low":
                    detector.note_change()
            return None
        finally:
            # After an interrupt too: models refuse a history in which a call has no result.
            self.messages += (
                Result(call.id, "The run stopped before this call had a result.", "skipped")
                for call in unanswered
            )

    def _handle(self, call: Call) -> tuple[Result, Outcome | None]:
        """The call's result, and the run's outcome if the call ends it."""
        if call.name not in self._risks:
            return Result(call.id, f"The tool {call.name} is not available.", "unavailable"), None
        if objection := self._tools.objection(call):
            return Result(call.id, objection, "error"), None
        mode = "always_ask" if self._must_ask(call) else self.agent.approval_mode
        if not approved(call, self._risks[call.name], mode, self._user):
            return Result(call.id, "The user did not approve this call, so it did not run.", "denied"), None
        output = self._attempt(lambda: self._tools.execute(call), call)
        if isinstance(output, _GivenUp):
            outcome = None if output.choice == "skip" else Outcome("aborted", output.message)
            return Result(call.id, output.message, "error"), outcome
        return Result(call.id, output, "ok"), None

    def _attempt(self, action: Callable[[], T], call: Call | None) -> T | _GivenUp:
        """Make a model request or execute a call, as often as `on_error` says."""
        attempts = itertools.count(1)
        while True:
            try:
                return action()
            except Failure as failure:
                used = ATTEMPTS if isinstance(failure, FinalFailure) else next(attempts)
                choice = self._choose(str(failure), call, used)
                if choice != "retry":
                    return _GivenUp(str(failure), choice)

    def _choose(self, message: str, call: Call | None, attempts: int) -> Choice:
        policy = self.agent.loop.on_error
        if policy == "abort":
            return "abort"
        if policy == "retry":
            return "retry" if attempts < ATTEMPTS else "skip"
        try:
            return self._user.ask_error(message, call)
        except Failure:
            return "abort"
