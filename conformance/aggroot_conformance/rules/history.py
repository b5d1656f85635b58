"""Whether the messages of a model request are the conversation so far."""

from collections.abc import Sequence
from itertools import chain

from aggroot_conformance.rules.algorithm import Exchange, Result
from aggroot_conformance.rules.book import Breach, Checks
from aggroot_conformance.spec.values import fingerprint, shown
from aggroot_conformance.world.messages import AssistantMessage, Message, ToolMessage, UserMessage
from aggroot_conformance.world.transcript import Event

REQUIREMENTS = (
    *("PROMPT-10", "TOOLS-11", "TOOLS-12", "TOOLS-13"),
    *("APPROVAL-11", "ERRORS-14", "ERRORS-15", "LOOPS-11"),
)
EARLY_STOPS = {
    "loop_detected": ("LOOPS-5", "LOOPS-6", "LOOPS-7", "LOOPS-8", "LOOPS-9"),
    "max_iterations": ("ITERATIONS-6",),
}
"""What a right stop breaks if it comes a call too early."""

Block = tuple[Message, list[ToolMessage]]
"""A user message or a reply, and the results that follow it."""


class HistoryCheck:
    """Of a request that begins like the one before, only the rest is read, so long runs stay cheap."""

    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._entries = 0

    def check(self, event: Event, history: Sequence[str | Exchange]) -> Checks:
        messages: list[Message] = event.params.messages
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
                yield Breach(event, f"the result for {shown(message.id)} follows no reply", ("TOOLS-11",))
                return
        if problem := _misquoted([head for head, _ in blocks], history[done:]):
            yield Breach(event, problem, ("PROMPT-10",))
            return
        yield "PROMPT-10"
        wanted = [[] if isinstance(entry, str) else entry.results for entry in history[done:]]
        for (_, given), results in zip(blocks, wanted, strict=True):
            if problem := _misplaced(given, results):
                yield Breach(event, problem, ("TOOLS-11",))
                return
        for (_, given), results in zip(blocks, wanted, strict=True):
            yield from _results(event, given, results)


def _first_user_message(messages: list[Message], text: str) -> int:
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
    wanted = [(result.call.id, result.key) for result in exchange.results]
    given = [(call.id, fingerprint((call.name, call.arguments))) for call in message.calls]
    return given == wanted and exchange.reply.text in message.text


def _misplaced(given: list[ToolMessage], results: list[Result]) -> str:
    ids = [result.call.id for result in results]
    left = iter(ids)
    if all(message.id in left for message in given):  # `in` consumes, so this is "a subsequence"
        return ""
    return f"the results for {shown([message.id for message in given])} follow the calls {shown(ids)}"


def _results(event: Event, given: list[ToolMessage], results: list[Result]) -> Checks:
    by_id = {message.id: message for message in given}
    for result in _as_answered(results, by_id):
        message = by_id.get(result.call.id)
        blamed: tuple[str, ...] = (result.requirement,)
        subject = f"the result of {result.call.name} ({result.call.id})"
        if message is None:
            yield Breach(event, f"{subject} is missing; it should be {result.status}", blamed)
        elif message.status is None:
            yield Breach(event, f"{subject} has no status", ("TOOLS-11",))
        elif message.status != result.status:
            blamed += _stops_behind(message.status, result)
            blamed += ("TOOLS-9",) * (len(results) > 1 and "skipped" in (message.status, result.status))
            yield Breach(event, f"{subject} is {shown(message.status)}, not {result.status}", blamed)
        elif result.text not in message.text:
            blamed += ("APPROVAL-11",) * any(r.key == result.key and r.status == "denied" for r in results)
            yield Breach(event, f"{subject} is {shown(message.text)}, without {shown(result.text)}", blamed)
        else:
            yield from ("TOOLS-11", result.requirement)


def _stops_behind(status: str, result: Result) -> tuple[str, ...]:
    """A run that stops a call too early or too late shows only here, if that call was not to execute."""
    if status == "skipped" and result.status in ("denied", "unavailable"):
        return (*chain(*EARLY_STOPS.values()), "APPROVAL-10", "TOOLS-8")
    if result.status == "skipped" and status in ("denied", "unavailable"):
        return ("LOOPS-4",) if result.requirement == "LOOPS-11" else ("ERRORS-7", "ERRORS-9", "ERRORS-10")
    return ()


def _as_answered(results: list[Result], given: dict[str, ToolMessage]) -> list[Result]:
    """Which of the same calls in a reply got the yes is free, so follow the implementation's choice."""
    results = list(results)
    for here, result in enumerate(results):
        status = given[result.call.id].status if result.call.id in given else None
        if {status, result.status} == {"ok", "denied"}:
            for there, other in enumerate(results[here + 1 :], here + 1):
                if other.key == result.key and other.status == status:
                    results[here] = other._replace(call=result.call)
                    results[there] = result._replace(call=other.call)
                    break
    return results
