"""Plays the model, the tools, the user and the clock for one run, and writes down what happens."""

import msgspec

from aggroot_conformance.cases.model import Call, Choice, Reply, Run, failure_message
from aggroot_conformance.spec.values import call_key
from aggroot_conformance.world.client import Answer, decode
from aggroot_conformance.world.messages import CallRequest, ErrorQuestion, ModelRequest, Stopped
from aggroot_conformance.world.transcript import Event, Incident, RunLog, Turn

_UNREACHABLE = Answer(failure="the user cannot be reached")


def reply_at(run: Run, index: int, now_ms: int) -> Reply:
    return run.replies[index] if index < len(run.replies) else Reply(text="SAY0Z", now_ms=now_ms)


def choice_at(choices: tuple[Choice, ...], index: int) -> Choice:
    return choices[index] if index < len(choices) else "abort"


def quotes(question: ErrorQuestion, call: Call) -> bool:
    """Whether the question holds the start of the call's failure message, which no escaping changes."""
    return failure_message(call, 1).partition(":")[0] in question.message


class Director:
    """Answers by which call is meant, not by order of arrival, so concurrent runtimes get stable verdicts."""

    def __init__(self, run: Run, now_ms: int) -> None:
        self.now_ms = now_ms
        self.log = RunLog(run, [Turn(None)])
        self._turn = self.log.turns[0]
        self._model_failures = 0
        self._model_questions = 0
        steps = sum(1 + r.failures + sum(1 + call.failures for call in r.calls) for r in run.replies)
        self._limit = 100 + 4 * steps
        self._served = 0

    def serve(self, method: str, params: msgspec.Raw, overlaps: bool) -> Answer:
        self._served += 1
        if self._served > self._limit:
            raise Incident("overrun", f"the run had not ended after {self._limit} requests")
        what = f"the params of `{method[:80]}` are malformed"
        events = self._turn.events
        if method == "model":
            event, answer = self._model(decode(params, ModelRequest, what))
        elif method == "tool":
            event, answer = self._tool(decode(params, CallRequest, what))
        elif method == "approve":
            event, answer = self._approve(decode(params, CallRequest, what))
        elif method == "ask_error":
            event, answer = self._ask_error(decode(params, ErrorQuestion, what))
        else:
            raise Incident("malformed", f"the adapter sent a request for the unknown method `{method[:80]}`")
        event.overlaps = overlaps
        events.append(event)
        return answer

    def finish(self, result: Stopped) -> None:
        self.log.result = result
        self._turn.events.append(Event("stop", result, None, result.stop))

    def _next_reply(self) -> Reply:
        return reply_at(self.log.run, len(self.log.turns) - 1, self.now_ms)

    def _model(self, request: ModelRequest) -> tuple[Event, Answer]:
        reply = self._next_reply()
        if self._model_failures < reply.failures:
            self._model_failures += 1
            return Event("model", request, None, "failed"), Answer(
                failure=failure_message(None, self._model_failures)
            )
        self._model_failures = self._model_questions = 0
        self.now_ms = reply.now_ms
        self._turn = Turn.of(reply)
        self.log.turns.append(self._turn)
        calls = [{"id": call.id, "name": call.name, "arguments": call.arguments} for call in reply.calls]
        return Event("model", request, None, "ok"), Answer(
            {"text": reply.text, "calls": calls, "now_ms": reply.now_ms}
        )

    def _approve(self, request: CallRequest) -> tuple[Event, Answer]:
        key = call_key(request.name, request.arguments)
        approval = "yes"
        if group := self._turn.groups.get(key):
            approval = group.calls[min(group.asked, len(group.calls) - 1)].approval
            group.asked += 1
        answer = _UNREACHABLE if approval == "unreachable" else Answer({"approved": approval == "yes"})
        return Event("approve", request, key, approval), answer

    def _tool(self, request: CallRequest) -> tuple[Event, Answer]:
        key = call_key(request.name, request.arguments)
        if not (group := self._turn.groups.get(key)):
            return Event("tool", request, key, "ok"), Answer({"output": "OUT0Z"})
        call = group.calls[0]
        group.attempts += 1
        if group.attempts > call.failures:
            return Event("tool", request, key, "ok"), Answer({"output": call.output}, hold_ms=call.hold_ms)
        group.failures += 1
        return Event("tool", request, key, "failed"), Answer(
            None, failure_message(call, group.failures), call.hold_ms
        )

    def _ask_error(self, question: ErrorQuestion) -> tuple[Event, Answer]:
        key = self._subject(question)
        if key is None:
            choice = choice_at(
                self._next_reply().choices if self._model_failures else (), self._model_questions
            )
            self._model_questions += 1
        else:
            group = self._turn.groups[key]
            choice = choice_at(group.calls[0].choices, group.questions)
            group.questions += 1
        answer = _UNREACHABLE if choice == "unreachable" else Answer({"choice": choice})
        return Event("ask_error", question, key, choice), answer

    def _subject(self, question: ErrorQuestion) -> bytes | None:
        """The failed call that a question is about: the best match, since only `message` is required."""
        if self._model_failures > self._model_questions:
            return None
        named = None if question.arguments is None else call_key(question.name or "", question.arguments)
        matches = {
            key: (
                key == named,
                quotes(question, group.calls[0]),
                group.failures > group.questions,
                group.calls[0].name == question.name,
            )
            for key, group in self._turn.groups.items()
            if group.failures
        }
        if named in self._turn.groups and not any(
            is_named or quoted for is_named, quoted, *_ in matches.values()
        ):
            return None  # about a call that did not fail, such as a denied one
        return max(matches, key=matches.__getitem__, default=None)
