"""Loop settings with runs that suit them. Core judges little once troubles meet, so most keep to one."""

from typing import Any, NamedTuple

from hypothesis import strategies as st

from aggroot_conformance.cases import scripting
from aggroot_conformance.cases.model import Call, Reply
from aggroot_conformance.cases.scripting import LONG, OWN_TOOLS, PATIENT, call, one_each, reply
from aggroot_conformance.spec.agents import LOOP_DEFAULTS
from aggroot_conformance.spec.values import Json
from aggroot_conformance.strategies import run
from aggroot_conformance.strategies.run import APPROVALS, FAILURES, NAMES, Runs, calls, replies, runs
from aggroot_conformance.strategies.sampling import pool, weighted

_NEAR = pool(scripting.NEAR_ARGUMENTS)
# Shared, so that the settings and all the runs of one scenario agree on them.
_THRESHOLD = st.shared(pool((2, 3, 3, 2, 3, 4)))
_WINDOW = st.shared(pool((1000, 2, 1500, 60_000, 60_000, 86_400_000)))
_PAIR = st.shared(weighted((1, st.just(({}, {}))), (2, pool(scripting.SAME_ARGUMENTS)), (2, _NEAR)))
_MAIN_NAME = st.shared(NAMES)

_RECURRING: st.SearchStrategy[Json] = st.builds(lambda pair, side: pair[side], _PAIR, pool((0, 1)))
_BETWEEN = weighted((1, st.just([])), (1, st.lists(calls(names=run.HARMLESS), min_size=1, max_size=6)))
_ARGUMENTS = weighted((12, run.NUMBERED), (5, _RECURRING), (2, pool(scripting.PERSUASIVE_ARGUMENTS)))
# None, the least, half the window, and both sides of its end.
_GAPS = st.builds(lambda w, n: (0, 1, w // 2, w - 1, w, w + 1)[n], _WINDOW, pool((0, 1, 2, 2, 3, 4, 5, 5)))
_DENIALS, _FAILS = {"approvals": APPROVALS}, {"failures": FAILURES}
_STRAY_NAMES = weighted((12, NAMES), (1, pool(("Bash", "read", "WriteFile"))))
_OWN_NAMES = NAMES | st.shared(pool(OWN_TOOLS))


class Situation(NamedTuple):
    loops: st.SearchStrategy[Json]
    runs: Runs
    needs_auto: bool = False  # core judges loop detection only under `auto`
    is_large: bool = False  # one such run is enough


def _detections(*, partial: bool) -> st.SearchStrategy[Json]:
    """Loop detection that a short run can set off. Only strict has H = T, and settings left out."""

    def loop(threshold: int, spare: int, window: int, limit: int | None) -> Json:
        history = min(threshold + spare, LOOP_DEFAULTS["maxCallHistory"])
        full = {"loopThreshold": threshold, "maxCallHistory": history, "loopTimeWindowMs": window}
        stated = {name: n for name, n in full.items() if not (partial and n == LOOP_DEFAULTS[name])}
        return stated | {"max_iterations": limit}

    spares = pool((100, 100, 0, 1) if partial else (30, 1, 2, 3))
    return st.builds(loop, _THRESHOLD, spares, _WINDOW, pool((None, None, None, None, 100_000, 2, 3)))


def _distinct(count: int) -> list[Call]:
    return [call("Read", 100 + number) for number in range(count)]


@st.composite
def _repetitions(draw: st.DrawFn, gaps: st.SearchStrategy[int]) -> list[Reply]:
    """One call T + 1 times, or T times with other calls between, perhaps after a small history is full."""
    same, threshold = call(draw(_MAIN_NAME), draw(_RECURRING)), draw(_THRESHOLD)
    script = [reply(same, gap=draw(gaps)) for _ in range(threshold + 1)]
    if others := draw(_BETWEEN):
        script[draw(st.integers(1, threshold - 1))] = reply(*others)
    return [reply(*_distinct(6)), *script] if draw(st.booleans()) else script


@st.composite
def _near_misses(draw: st.DrawFn) -> list[Reply]:
    """For several pairs, T calls that would be a loop, or share a yes, if the two were the same."""
    name, threshold = draw(NAMES), draw(_THRESHOLD)
    return [
        reply(*[call(name, one | {"n": n})] * (threshold - 1), call(name, other | {"n": n}))
        for n, (one, other) in enumerate(draw(st.lists(_NEAR, min_size=1, max_size=9)))
    ]


def _looping(**troubles: Any) -> Runs:
    """Calls that come back: freely, as one plain repetition, or as a look after each change."""
    recurring = calls(names=weighted((3, _MAIN_NAME), (1, NAMES)), arguments=_RECURRING, **troubles)
    free = runs(replies=replies(calls=recurring, max_calls=2), max_replies=7)
    change = calls(names=run.RISKY, arguments=pool({"n": n} for n in range(3)), **troubles)
    looks = weighted((1, st.just([])), (9, run.HARMLESS.map(lambda name: [call(name)])))
    rounds = st.lists(st.tuples(change, looks), min_size=1, max_size=7)
    progress = rounds.map(lambda pairs: one_each(each for change, look in pairs for each in (change, *look)))
    return weighted((2, free), (3, _repetitions(st.just(0))), (3, _repetitions(_GAPS)), (2, progress))


def _troubled(names: st.SearchStrategy[str], width: int, most: int = 3) -> Runs:
    """Denials, failing tools and a failing model, alone and together."""
    troubles: list[Json] = [_DENIALS, _DENIALS, {}, _FAILS, _DENIALS | _FAILS]
    kinds = [calls(names=names, arguments=_ARGUMENTS, **each) for each in troubles]
    models = ((0,), (0,), FAILURES)
    answers = [replies(calls=kind, max_calls=width, failures=model) for kind in kinds for model in models]
    return st.one_of([runs(replies=each, max_replies=most) for each in answers])


def _limits(*limits: int | None) -> st.SearchStrategy[Json]:
    return pool({"max_iterations": limit} | loop for loop in ({}, PATIENT, PATIENT) for limit in limits)


_FAILING = runs(replies=replies(calls=calls(failures=FAILURES[4:]), max_calls=3))
_LARGE = (_distinct(12), [call("Read", output="{}" + LONG + " OUT0Z")], *[[call("Read", failures=101)]] * 2)
_CORE = [
    *[Situation(_limits(None, None, None, 1, 2, 3, 4), _troubled(_STRAY_NAMES, 3))] * 14,
    *[Situation(_limits(None, 100_000), _FAILING)] * 8,
    *[Situation(_limits(2, 3), _troubled(NAMES, 2, most=7))] * 5,
    *[Situation(_detections(partial=False), _looping(), needs_auto=True)] * 12,
    *[Situation(_detections(partial=False), _near_misses(), needs_auto=True)] * 4,
    *[Situation(_limits(None), _near_misses())] * 2,
    *[Situation(_detections(partial=False) | _limits(None, 4), _looping(**_DENIALS, **_FAILS))] * 4,
    # Limits and caps show only in a run that is large in some way.
    Situation(_limits(None), pool([reply(*each)] for each in _LARGE), is_large=True),
    Situation(_limits(None, None, 101), st.just(one_each(_distinct(103))), is_large=True),
]
_STRICT = [
    *[Situation(_limits(None, None, 2, 3), _troubled(_OWN_NAMES, 3))] * 4,
    *[Situation(_detections(partial=True), _looping() | _looping(**_DENIALS))] * 4,
    *[Situation(_detections(partial=True), _looping(failures=(0, 0, 1, 3, 4)))] * 3,
]
SITUATIONS = {"core": pool(_CORE), "strict": pool(_CORE + _STRICT)}
