"""Area `loops` at core."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import msgspec

from aggroot_conformance.rules.conversation import CORE, Conversation
from aggroot_conformance.rules.tolerances import (
    may_be_at_limit,
    may_be_in_range,
    unavailable_call_may_end_run,
)
from aggroot_conformance.rules.verdicts import Held, Verdicts, Violated, verdict
from aggroot_conformance.trace.events import ApprovalAsked, Event, ModelReplied
from aggroot_conformance.trace.turns import Turn


def _alarm(turn: Turn) -> Event | None:
    question = next((event for event in turn.handling if isinstance(event, ApprovalAsked)), None)
    return question or (turn.end if turn.stop == "loop_detected" or turn.unexecuted else None)


def _watched(talk: Conversation) -> Iterator[tuple[Turn, ModelReplied]]:
    """The turns with calls, up to the first alarm, while the conditions of LOOPS-1 and LOOPS-2 hold."""
    for turn in talk.turns if talk.core.mode == "auto" and talk.core.states_loop_detection else ():
        is_at_limit = may_be_at_limit(turn, talk.core) or turn.stop == "max_iterations"
        if not turn.end or turn.failures or is_at_limit or unavailable_call_may_end_run(turn, talk.core):
            return
        if turn.reply and turn.calls:
            yield turn, turn.reply
        if turn.model_failed or (turn.calls and _alarm(turn)):
            return


def _is_plain_loop(series: Sequence[tuple[Turn, ModelReplied]], window_ms: int) -> bool:
    """One identical call in each of these replies of one run, with identical output, inside the window."""
    (first, earliest), (last, latest) = series[0], series[-1]
    spellings = {msgspec.json.encode([(c.name, c.arguments) for c in turn.calls]) for turn, _ in series}
    outputs = {same.output for turn, _ in series for same in turn.same.values()} - {None}
    is_unbroken = first.run is last.run and last.number - first.number == len(series) - 1
    is_identical = len(first.calls) == len(spellings) == 1 and len(outputs) <= 1
    return is_unbroken and is_identical and latest.now_ms - earliest.now_ms < window_ms


@CORE.rule("LOOPS-1")
def a_plain_loop_raises_an_alarm(talk: Conversation) -> Verdicts:
    watched, threshold, loop = list(_watched(talk)), talk.core.threshold, talk.core.loop
    for count, (turn, _) in enumerate(watched, 1):
        length = threshold if _alarm(turn) else threshold + 1
        fits = count >= length and turn.most_repeats >= length and loop["maxCallHistory"] > threshold + 1
        if fits and _is_plain_loop(watched[count - length : count], loop["loopTimeWindowMs"]):
            problem = "" if _alarm(turn) else f"same call number {length} executed without an alarm"
            yield verdict("LOOPS-1", turn.events[0], problem)


@CORE.rule("LOOPS-2")
def there_is_no_alarm_below_the_threshold(talk: Conversation) -> Verdicts:
    records: dict[bytes, list[tuple[int, int]]] = defaultdict(list)
    names: Counter[str] = Counter()
    threshold, last = talk.core.threshold, 0
    for turn, reply in _watched(talk):
        names.update(call.name for call in turn.calls)
        # A reply's calls may be reordered, so each counts as its first when new, and as its last when old.
        first, last = last + 1, last + len(turn.calls)
        for call in turn.calls:
            records[call.key].append((last, reply.now_ms))
            if len(records[call.key]) >= threshold:
                oldest, then = records[call.key][-threshold]
                if may_be_in_range(first - oldest, reply.now_ms - then, talk.core):
                    return
        # Without anything like a repeat, a question or a dropped call is a fault of another area.
        if turn.stop == "loop_detected" or any(names[call.name] > 1 for call in turn.calls):
            alarm, why = _alarm(turn), f"an alarm, with fewer than {threshold} same calls in range"
            yield Violated("LOOPS-2", alarm, why) if alarm else Held("LOOPS-2")


@CORE.rule("LOOPS-3")
def without_repeats_there_is_no_loop(talk: Conversation) -> Verdicts:
    for turn, end in talk.untroubled:
        yield verdict(
            "LOOPS-3", end, "no call was repeated often enough" if turn.stop == "loop_detected" else ""
        )
