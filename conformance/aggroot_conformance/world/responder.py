"""Plays the model, the tools, the user and the clock for one run, and records what happens."""

from collections.abc import Callable

from msgspec import Struct

from aggroot_conformance.cases.model import Call, Reply, Run
from aggroot_conformance.spec.values import Choice, call_key
from aggroot_conformance.trace.events import (
    Answer,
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
    Request,
    ToolCall,
)
from aggroot_conformance.world.incident import Incident


class _Scripted(Struct):
    """The same calls in the current reply, and how much of their script is used up."""

    calls: list[Call] = []
    approvals: int = 0
    failures: int = 0
    questions: int = 0


def _failure(subject: str, attempt: int) -> str:
    return f'{subject} failed: "错误" ERR{attempt}Z'


def _choice(choices: tuple[Choice, ...], index: int) -> Choice:
    return choices[index] if index < len(choices) else "abort"


class Responder:
    """Answers by which call is meant, not by order of arrival, so concurrent runtimes get stable verdicts."""

    def __init__(self, run: Run, now_ms: int, record: Callable[[Event], None]) -> None:
        self.now_ms = now_ms
        self.record = record
        self._replies = iter(run.replies)
        self._advance()
        self._scripts: dict[bytes, _Scripted] = {}
        steps = sum(1 + r.failures + sum(1 + call.failures for call in r.calls) for r in run.replies)
        self._limit = 100 + 4 * steps
        self._served = 0

    def answer(self, request: Request) -> Answer:
        """An answer that is to be held back is not recorded yet: the caller does that when it sends it."""
        self._served += 1
        if self._served > self._limit:
            raise Incident("overrun", f"the run had not ended after {self._limit} requests")
        self.record(request)
        answer: Answer
        if isinstance(request, ModelAsked):
            answer = self._reply()
        elif isinstance(request, ExecutionBegan):
            answer = self._execute(request)
        else:
            answer = self._approve(request) if isinstance(request, ApprovalAsked) else self._choose(request)
        if not held_ms(answer):
            self.record(answer)
        return answer

    def _advance(self) -> None:
        self._next = next(self._replies, None) or Reply(text="SAY0Z", now_ms=self.now_ms)
        self._model = _Scripted()

    def _reply(self) -> ModelReplied | ModelFailed:
        reply = self._next
        if self._model.failures < reply.failures:
            self._model.failures += 1
            return ModelFailed(_failure("the model", self._model.failures))
        self.now_ms, self._scripts = reply.now_ms, {}
        self._advance()
        calls = tuple(ToolCall(call.id, call.name, call.arguments) for call in reply.calls)
        for sent, call in zip(calls, reply.calls, strict=True):
            self._scripts.setdefault(sent.key, _Scripted()).calls.append(call)
        return ModelReplied(reply.text, calls, reply.now_ms)

    def _approve(self, question: ApprovalAsked) -> ApprovalAnswered:
        if not (script := self._scripts.get(question.key)):
            return ApprovalAnswered(question, "yes")
        script.approvals += 1
        return ApprovalAnswered(question, script.calls[: script.approvals][-1].approval)

    def _execute(self, execution: ExecutionBegan) -> ExecutionEnded:
        if not (script := self._scripts.get(execution.key)):
            return ExecutionEnded(execution, "OUT0Z")
        call = script.calls[0]
        if script.failures >= call.failures:
            return ExecutionEnded(execution, call.output, held_ms=call.hold_ms)
        script.failures += 1
        return ExecutionEnded(
            execution, _failure(call.id, script.failures), failed=True, held_ms=call.hold_ms
        )

    def _choose(self, question: ErrorAsked) -> ErrorAnswered:
        if key := self._subject(question):
            script, choices = self._scripts[key], self._scripts[key].calls[0].choices
        else:
            script, choices = self._model, self._next.choices if self._model.failures else ()
        script.questions += 1
        return ErrorAnswered(question, _choice(choices, script.questions - 1), key)

    def _subject(self, question: ErrorAsked) -> bytes | None:
        """The failed call that a question is about: the best match, since only `message` is required."""
        if self._model.failures > self._model.questions:
            return None
        named = None if question.arguments is None else call_key(question.name or "", question.arguments)
        matches = {
            key: (
                key == named,
                question.quotes(_failure(script.calls[0].id, 1)),
                script.failures > script.questions,
                script.calls[0].name == question.name,
            )
            for key, script in self._scripts.items()
            if script.failures
        }
        if named in self._scripts and not any(any(match[:2]) for match in matches.values()):
            return None  # about a call that did not fail, such as a denied one
        return max(matches, key=matches.__getitem__, default=None)


def held_ms(answer: Answer) -> int:
    return answer.held_ms if isinstance(answer, ExecutionEnded) else 0
