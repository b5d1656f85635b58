"""Faults in area `loops`."""

from tests.mutants.runtime_faults.sites import (
    before,
    breaks_core,
    breaks_strict,
    comparing,
    detector,
    on_failure,
    on_import,
    on_iteration,
    on_result,
    on_run,
    runtime,
)

FIRES = "self._recorded[key] >= self._threshold"
FULL = "len(self._records) > self._history"
EXPIRED = "now_ms - self._records[0][1] > self._window_ms"
FORGETS = "detector._records.clear(); detector._recorded.clear()"

FAULTS = [
    breaks_core("the alarm comes two calls late", "LOOPS-1", detector(FIRES, f"{FIRES} + 2")),
    breaks_core("repeats are seen only inside one reply", "LOOPS-1", on_iteration(FORGETS)),
    breaks_core(
        "only the first run detects loops",
        "LOOPS-1",
        on_run("if self.messages: detector._threshold = 10**9"),
        subtle=True,
    ),
    breaks_core(
        "every successful write counts as progress, and clears its own record",
        "LOOPS-1",
        runtime("detector.note_change()", FORGETS),
        subtle=True,
    ),
    breaks_core(
        "a full history takes no more records",
        "LOOPS-1",
        before(
            "loop_detector",
            "        self._records.append((key, now_ms))",
            "if len(self._records) == self._history: return False",
        ),
        subtle=True,
    ),
    breaks_core(
        "calls with empty arguments are never the same",
        "LOOPS-1",
        comparing("(call.name, _comparable(call.arguments) or object())"),
        subtle=True,
    ),
    breaks_core(
        "the alarm comes one call early",
        "LOOPS-2",
        detector(FIRES, "self._recorded[key] >= max(2, self._threshold - 1)"),
    ),
    breaks_core("only tool names are compared", "LOOPS-3", comparing("call.name")),
    breaks_core(
        "true is the same as 1",
        "LOOPS-2",
        detector("(bool, value) if isinstance(value, bool) else value", "value"),
        subtle=True,
    ),
    breaks_core(
        "list order is ignored",
        "LOOPS-2",
        detector("tuple(map(_comparable, value))", "(list, frozenset(map(_comparable, value)))"),
        subtle=True,
    ),
    breaks_core(
        "only the first 1,000 characters of a string are compared",
        "LOOPS-2",
        before(
            "loop_detector",
            "    if isinstance(value, list):",
            "if isinstance(value, str): return value[:1000]",
        ),
        subtle=True,
    ),
    breaks_strict(
        "old calls never expire under safe_only",
        "LOOPS-6",
        runtime(
            "loop.loop_time_window_ms",
            "loop.loop_time_window_ms if self.agent.approval_mode != 'safe_only' else 10**15",
        ),
        subtle=True,
    ),
    breaks_core("old calls never expire", "LOOPS-2", detector(EXPIRED, "False")),
    breaks_core(
        "the window starts again with each call",
        "LOOPS-2",
        detector(
            "self._records.append((key, now_ms))",
            "self._records = deque((k, now_ms"
            " if now_ms - t <= self._window_ms"
            " else t) for k, t in self._records)\n        self._records.append((key, now_ms))",
        ),
        subtle=True,
    ),
    breaks_core("the history has no bound", "LOOPS-2", detector(FULL, "False"), subtle=True),
    breaks_core(
        "the history outlives its conversation",
        "LOOPS-2",
        on_import("LAST = []"),
        on_run(
            "if LAST and not self.messages: detector._records, detector._recorded = LAST",
            "LAST[:] = detector._records, detector._recorded",
        ),
        subtle=True,
    ),
    breaks_strict("the alarm comes one call late", "LOOPS-4", detector(FIRES, f"{FIRES} + 1")),
    breaks_strict(
        "key order hides a loop", "LOOPS-4", detector("frozenset((key,", "(dict,) + tuple((key,"), subtle=True
    ),
    breaks_strict(
        "1.0 is not the same as 1",
        "LOOPS-4",
        detector("(bool, value) if isinstance(value, bool) else value", "(type(value), value)"),
        subtle=True,
    ),
    breaks_strict(
        "A, B, A, B never fires",
        "LOOPS-4",
        before(
            "loop_detector",
            "        self._records.append((key, now_ms))",
            "while self._records and self._records[-1][0] != key: self._drop_oldest()",
        ),
    ),
    breaks_strict(
        "a denied call is not recorded",
        "LOOPS-4",
        on_result("if result.status == 'denied': detector._recorded[detector._records.pop()[0]] -= 1"),
        subtle=True,
    ),
    breaks_strict(
        "further attempts are recorded",
        "LOOPS-5",
        on_run("self.detector = detector"),
        on_failure("if call: self.detector.completes_loop(call, self._clock())"),
        subtle=True,
    ),
    breaks_strict(
        "a record as old as the window has expired",
        "LOOPS-4",
        detector(EXPIRED, EXPIRED.replace(">", ">=")),
        subtle=True,
    ),
    breaks_strict(
        "the history holds one record too many", "LOOPS-7", detector(FULL, f"{FULL} + 1"), subtle=True
    ),
    breaks_strict("there is no progress step", "LOOPS-8", runtime("detector.note_change()", "pass")),
    breaks_strict(
        "a failed write counts as progress",
        "LOOPS-4",
        runtime('result.status == "ok" and', 'result.status in ("ok", "error") and'),
        subtle=True,
    ),
    breaks_strict(
        "a write is new again once its record is gone",
        "LOOPS-4",
        detector("self._made[key] == 1", "self._recorded[key] == 1"),
        subtle=True,
    ),
    breaks_strict(
        "the history is kept across runs",
        "LOOPS-9",
        on_run("detector = self.__dict__.setdefault('detector', detector)"),
        subtle=True,
    ),
    breaks_strict(
        "a window of 60 seconds is halved",
        "LOOPS-4",
        runtime(
            "window_ms=loop.loop_time_window_ms",
            "window_ms=30_000 if loop.loop_time_window_ms == 60_000 else loop.loop_time_window_ms",
        ),
        subtle=True,
    ),
    breaks_strict(
        "an unstated threshold is taken for 4",
        "LOOPS-10",
        runtime(
            "threshold=loop.loop_threshold",
            "threshold=loop.loop_threshold + ('loop_threshold' not in loop.model_fields_set)",
        ),
    ),
    breaks_strict(
        "a loop leaves calls without results for the next run",
        "LOOPS-11",
        before("runtime", '                    return Outcome("loop_detected"', "unanswered.clear()"),
        subtle=True,
    ),
]
