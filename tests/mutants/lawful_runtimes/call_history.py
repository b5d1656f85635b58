"""Loop detection for the lawful runtime."""

import json

from tests.mutants.lawful_runtimes.habits import Tolerated


def spelled(call, *, sort_keys=True):
    numbers_alike = json.loads(json.dumps(call["arguments"]), parse_float=_number)
    return json.dumps([call["name"], numbers_alike], sort_keys=sort_keys)


def _number(text):
    return int(float(text)) if float(text).is_integer() else float(text)


class CallHistory:
    def __init__(self, loop, habits):
        self._habits = habits
        inside, outside = Tolerated.INSIDE_BOUNDARIES in habits, Tolerated.OUTSIDE_BOUNDARIES in habits
        self._threshold = loop["loopThreshold"] + (Tolerated.LATE_ALARM in habits)
        self._size = loop["maxCallHistory"] - inside + outside
        self._window = loop["loopTimeWindowMs"] - inside
        self._records = []
        self._all = []

    def is_loop(self, call, now_ms):
        key = spelled(call, sort_keys=Tolerated.SPELLING not in self._habits)
        if Tolerated.CONSECUTIVE in self._habits and self._all[-1:] != [key]:
            self._records = []
        self._all.append(key)
        self._records = [*self._records, (key, now_ms)][-self._size :]
        return (
            sum(each == key and now_ms - then <= self._window for each, then in self._records)
            >= self._threshold
        )

    def note_change(self):
        if Tolerated.OUTSIDE_BOUNDARIES not in self._habits and self._all.count(self._all[-1]) == 1:
            self._records = self._records[-1:]
