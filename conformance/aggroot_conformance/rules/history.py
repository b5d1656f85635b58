"""Whether the messages of a model request are the conversation so far."""

from collections.abc import Sequence

from msgspec.structs import replace

from aggroot_conformance.rules.algorithm import CallResult, Exchange
from aggroot_conformance.rules.verdicts import Held, Verdicts, Violated
from aggroot_conformance.spec.values import call_key, shown
from aggroot_conformance.trace.events import AssistantMessage, Message, ModelAsked, ToolMessage, UserMessage

HISTORY_REQUIREMENTS = (
    *("PROMPT-10", "TOOLS-11", "TOOLS-12", "TOOLS-13"),
    *("APPROVAL-11", "ERRORS-14", "ERRORS-15", "LOOPS-11"),
)

Block = tuple[Message, list[ToolMessage]]
"""A user message or a reply, and the results that follow it."""


class HistoryCheck:
    """Of a request that begins like the one before, only the rest is read, so long runs stay cheap."""

    def __init__(self) -> None:
        self._messages: tuple[Message, ...] = ()
        self._entries = 0

    def check(self, request: ModelAsked, history: Sequence[str | Exchange]) -> Verdicts:
        messages = request.messages
        start, done = len(self._messages), self._entries
        if not done or messages[:start] != self._messages:
            start, done = _first_user_message(messages, str(history[0])), 0
        self._messages, self._entries = messages, len(history)
        blocks: list[Block] = []
        for message in messages[start:]:
            if not isinstance(message, ToolMessage):
                blocks.append((message, []))
            elif blocks:
                blocks[-1][1].append(message)
            else:
                yield Violated("TOOLS-11", request, f"the result for {shown(message.id)} follows no reply")
                return
        if problem := _misquoted([head for head, _ in blocks], history[done:]):
            yield Violated("PROMPT-10", request, problem)
            return
        yield Held("PROMPT-10")
        wanted = [[] if isinstance(entry, str) else entry.results for entry in history[done:]]
        for (_, given), results in zip(blocks, wanted, strict=True):
            if problem := _misplaced(given, results):
                yield Violated("TOOLS-11", request, problem)
                return
        for (_, given), results in zip(blocks, wanted, strict=True):
            yield from _results(request, given, results)


def _first_user_message(messages: Sequence[Message], text: str) -> int:
    found = (
        n for n, message in enumerate(messages) if isinstance(message, UserMessage) and text in message.text
    )
    return next(found, 0)


def _misquoted(heads: list[Message], entries: Sequence[str | Exchange]) -> str:
    for number, entry in enumerate(entries):
        head = heads[number] if number < len(heads) else None
        if isinstance(entry, str):
            if not (isinstance(head, UserMessage) and entry in head.text):
                return f"where the user's message {shown(entry)} belongs stands {shown(head, 200)}"
        elif not (isinstance(head, AssistantMessage) and _is_reply(head, entry)):
            reply = {"text": entry.reply.text, "calls": [call.id for call in entry.reply.calls]}
            return f"where the reply {shown(reply)} belongs stands {shown(head, 200)}"
    extra = heads[len(entries) :]
    return f"the request has the extra message {shown(extra[0], 200)}" if extra else ""


def _is_reply(message: AssistantMessage, exchange: Exchange) -> bool:
    given = [(call.id, call_key(call.name, call.arguments)) for call in message.calls]
    wanted = [(call.id, call.key) for call in exchange.reply.calls]
    return given == wanted and exchange.reply.text in message.text


def _misplaced(given: list[ToolMessage], results: list[CallResult]) -> str:
    ids = [result.call.id for result in results]
    left = iter(ids)
    if all(message.id in left for message in given):  # `in` consumes, so this is "a subsequence"
        return ""
    return f"the results for {shown([message.id for message in given])} follow the calls {shown(ids)}"


def _results(request: ModelAsked, given: list[ToolMessage], results: list[CallResult]) -> Verdicts:
    by_id = {message.id: message for message in given}
    for result in _as_answered(results, by_id):
        message = by_id.get(result.call.id)
        requirement, problem = result.requirement, ""
        if message is None:
            problem = f"is missing; it should be {result.status}"
        elif message.status is None:
            requirement, problem = "TOOLS-11", "has no status"
        elif message.status != result.status:
            problem = f"is {shown(message.status)}, not {result.status}"
        elif result.text not in message.text:
            problem = f"is {shown(message.text)}, without {shown(result.text)}"
        if problem:
            yield Violated(
                requirement, request, f"the result of {result.call.name} ({result.call.id}) {problem}"
            )
        else:
            yield from (Held("TOOLS-11"), Held(requirement))


def _as_answered(results: list[CallResult], given: dict[str, ToolMessage]) -> list[CallResult]:
    """Which of the same calls in a reply got the yes is free, so follow the implementation's choice."""
    results = list(results)
    for here, result in enumerate(results):
        status = given[result.call.id].status if result.call.id in given else None
        if {status, result.status} == {"ok", "denied"}:
            for there, other in enumerate(results[here + 1 :], here + 1):
                if other.call.key == result.call.key and other.status == status:
                    results[here] = replace(other, call=result.call)
                    results[there] = replace(result, call=other.call)
                    break
    return results
