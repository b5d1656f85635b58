"""Area `loops` at core."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from aggroot_conformance.cases.model import Reply
from aggroot_conformance.rules.book import Breach, Checks
from aggroot_conformance.rules.conversation import CORE, Conversation, Round
from aggroot_conformance.rules.tools import unexecuted
from aggroot_conformance.world.transcript import Event

_SETTINGS = ("loopThreshold", "maxCallHistory", "loopTimeWindowMs")


def _alarm(this: Round) -> Event | None:
    question = next((event for event in this.events if event.kind == "approve"), None)
    return question or (this.end if this.stop == "loop_detected" or unexecuted(this) else None)


def _watched(talk: Conversation) -> list[Round]:
    """The rounds with calls, up to the first alarm, while the conditions of LOOPS-1 and LOOPS-2 hold."""
    watched: list[Round] = []
    if talk.mode != "auto" or not all(setting in talk.loop for setting in _SETTINGS):
        return watched
    for this in talk.rounds:
        available = all(call.name in talk.available for call in this.calls)
        if not this.end or this.failures or this.at_limit or this.stop == "max_iterations" or not available:
            break
        if this.calls:
            watched.append(this)
        if this.end.answer == "failed" or (this.calls and _alarm(this)):
            break
    return watched


def _is_plain_loop(replies: Sequence[Reply], length: int, window: int) -> bool:
    if len(replies) < length or replies[-1].now_ms - replies[0].now_ms >= window:
        return False
    spellings = {msgspec.json.encode([(c.name, c.arguments, c.output) for c in r.calls]) for r in replies}
    return len(spellings) == 1 and len(replies[0].calls) == 1


@CORE.rule("LOOPS-1")
def a_plain_loop_raises_an_alarm(talk: Conversation) -> Checks:
    watched = _watched(talk)
    for index, this in enumerate(watched):
        threshold, history, window = (talk.loop[setting] for setting in _SETTINGS)
        script = this.run.replies[this.number - 1 : this.number + threshold]
        if history > threshold + 1 and _is_plain_loop(script, threshold + 1, window):
            seen = [each for each in watched[index : index + threshold + 1] if each.run is this.run]
            if _alarm(seen[-1]):
                yield True
            elif len(seen) > threshold and seen[-1].number == this.number + threshold:
                yield Breach(
                    seen[-1].events[0], f"same call number {threshold + 1} executed without an alarm"
                )


@CORE.rule("LOOPS-2")
def there_is_no_alarm_below_the_threshold(talk: Conversation) -> Checks:
    records: dict[bytes, list[tuple[int, int]]] = defaultdict(list)
    names: Counter[str] = Counter()
    last = 0
    for this in _watched(talk):
        assert this.turn.reply
        threshold, history, window = (talk.loop[setting] for setting in _SETTINGS)
        now_ms = this.turn.reply.now_ms
        names.update(call.name for call in this.calls)
        # A reply's calls may be reordered, so each counts as its first when new, and as its last when old.
        first, last = last + 1, last + len(this.calls)
        for key in this.turn.keys:
            records[key].append((last, now_ms))
            if len(records[key]) >= threshold:
                oldest, then = records[key][-threshold]
                if first - oldest <= history and now_ms - then <= window:  # either side of each boundary
                    return
        # Without anything like a repeat, a question or a dropped call is a fault of another area.
        if this.stop == "loop_detected" or any(names[call.name] > 1 for call in this.calls):
            alarm = _alarm(this)
            other = "APPROVAL-6" if alarm and alarm.kind == "approve" else "TOOLS-5"
            blamed = ("LOOPS-2",) if this.stop == "loop_detected" else ("LOOPS-2", other)
            yield not alarm or Breach(
                alarm, f"an alarm, with fewer than {threshold} same calls in range", blamed
            )


@CORE.rule("LOOPS-3")
def without_repeats_there_is_no_loop(talk: Conversation) -> Checks:
    for this in talk.judged:
        if this.calls and this.calm:
            yield this.stop != "loop_detected" or Breach(this.end, "no call was repeated often enough")
