"""Noticing that a run repeats itself, in amortised constant time for each call."""

from collections import Counter, deque
from collections.abc import Hashable

from .ports import Call


class LoopDetector:
    """The call history of one run."""

    def __init__(self, *, threshold: int, window_ms: int, history: int) -> None:
        self._threshold = threshold
        self._window_ms = window_ms
        self._history = history
        self._records: deque[tuple[Hashable, int]] = deque()
        self._recorded: Counter[Hashable] = Counter()
        self._made: Counter[Hashable] = Counter()  # every call of the run, still recorded or not

    def completes_loop(self, call: Call, now_ms: int) -> bool:
        """Record the call, and say whether it has now been made too often."""
        key = (call.name, _comparable(call.arguments))
        self._records.append((key, now_ms))
        self._recorded[key] += 1
        self._made[key] += 1
        # Time never goes back, so a record that has left the window can be dropped for good.
        while len(self._records) > self._history or now_ms - self._records[0][1] > self._window_ms:
            self._drop_oldest()
        return self._recorded[key] >= self._threshold

    def note_change(self) -> None:
        """The latest call changed something. If it was new, earlier calls are worth making again."""
        key, _ = self._records[-1]
        if self._made[key] == 1:
            while len(self._records) > 1:
                self._drop_oldest()

    def _drop_oldest(self) -> None:
        key, _ = self._records.popleft()
        self._recorded[key] -= 1


def _comparable(value: object) -> Hashable:
    """A key that is equal exactly when the JSON values are."""
    if isinstance(value, dict):
        return frozenset((key, _comparable(member)) for key, member in value.items())
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    # Python has True == 1, which JSON has not, and 1 == 1.0, which it has.
    return (bool, value) if isinstance(value, bool) else value
