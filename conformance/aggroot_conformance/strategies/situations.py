"""Loop settings with runs that suit them. Core judges little once troubles meet, so most keep to one."""

from operator import getitem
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

# Shared, so that the settings and all the runs of one scenario agree on them.
_THRESHOLD = st.shared(pool((2, 3, 3, 2, 3, 4)))
_WINDOW = st.shared(pool((1000, 2, 1500, 60_000, 60_000, 86_400_000)))
_NEAR = pool(scripting.NEAR_ARGUMENTS)
_PAIR = st.shared(weighted((1, st.just(({}, {}))), (2, pool(scripting.SAME_ARGUMENTS)), (2, _NEAR)))
_MAIN_NAME = st.shared(NAMES)

_RECURRING = st.builds(getitem, _PAIR, pool((0, 1)))
_ARGUMENTS = weighted((12, run.NUMBERED), (5, _RECURRING), (2, pool(scripting.PERSUASIVE_ARGUMENTS)))
_GAPS = st.builds(lambda w, n: (0, 1, w // 2, w - 1, w, w + 1)[n], _WINDOW, pool((0, 1, 2, 2, 3, 4, 5, 5)))


class Situation(NamedTuple):
    weight: int
    loops: st.SearchStrategy[Json]
    runs: Runs
    mode: str | None = None
    """The approval mode that it needs, if any."""


@st.composite
def _detections(draw: st.DrawFn, *, partial: bool) -> Json:
    """Loop detection that a short run can set off. Only strict has H = T, and settings left out."""
    threshold, window = draw(_THRESHOLD), draw(_WINDOW)
    history = (
        draw(pool((100, 100, threshold, threshold + 1))) if partial else threshold + draw(pool((30, 1, 2, 3)))
    )
    loop = {"loopThreshold": threshold, "maxCallHistory": history, "loopTimeWindowMs": window}
    return {name: value for name, value in loop.items() if not (partial and value == LOOP_DEFAULTS[name])}


def _distinct(count: int) -> list[Call]:
    return [call("Read", 100 + number) for number in range(count)]


@st.composite
def _repetitions(draw: st.DrawFn, gaps: st.SearchStrategy[int]) -> list[Reply]:
    """One call T + 1 times, or T times with other calls between, perhaps after a small history is full."""
    same, threshold = call(draw(_MAIN_NAME), draw(_RECURRING)), draw(_THRESHOLD)
    script = [reply(same, gap=draw(gaps)) for _ in range(threshold + 1)]
    if others := draw(_BETWEEN):
        script[draw(st.integers(1, threshold - 1))] = reply(*others)
    return [reply(*_distinct(6)), *script] if draw(pool((False, False, True))) else script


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
    free = runs(replies=replies(calls=recurring, max_calls=2), min_replies=2, max_replies=5)
    change = calls(names=run.RISKY, arguments=pool({"n": n} for n in range(3)), **troubles)
    rounds = st.lists(st.tuples(change, run.HARMLESS.map(call)), min_size=2, max_size=5)
    progress = rounds.map(lambda pairs: one_each(each for pair in pairs for each in pair))
    return weighted((3, free), (2, _repetitions(st.just(0))), (3, _repetitions(_GAPS)), (2, progress))


def _troubled(names: st.SearchStrategy[str], max_calls: int, least: int = 1, most: int = 3) -> Runs:
    """Denials, failing tools and a failing model, alone and together."""
    troubles: list[Json] = [_DENIALS, _DENIALS, {}, _FAILS, _DENIALS | _FAILS]
    kinds = [calls(names=names, arguments=_ARGUMENTS, **each) for each in troubles]
    answers = [
        replies(calls=kind, max_calls=max_calls, failures=model)
        for kind in kinds
        for model in ((0,), (0,), FAILURES)
    ]
    return st.one_of([runs(replies=each, min_replies=least, max_replies=most) for each in answers])


def _limits(*limits: int | None) -> st.SearchStrategy[Json]:
    return pool({"max_iterations": limit} | loop for loop in ({}, PATIENT, PATIENT) for limit in limits)


_DENIALS, _FAILS = {"approvals": APPROVALS}, {"failures": FAILURES}
_BETWEEN = st.just([]) | st.lists(calls(), max_size=5)
_STRAY_NAMES = weighted((12, NAMES), (1, pool(("Bash", "read", "WriteFile"))))
_OWN_NAMES = NAMES | st.shared(pool(OWN_TOOLS))
_LARGE = [[reply(*_distinct(12))], [reply(call("Read", output="{}" + LONG + " OUT0Z"))]]
CORE = [
    Situation(14, _limits(None, None, None, 1, 2, 3, 4), _troubled(_STRAY_NAMES, 3)),
    Situation(
        8, _limits(None, 100_000), runs(replies=replies(calls=calls(failures=FAILURES[4:]), max_calls=3))
    ),
    Situation(5, _limits(2, 3), _troubled(NAMES, 2, 2, 5)),
    Situation(10, _detections(partial=False), _looping(), "auto"),
    Situation(3, _detections(partial=False), _near_misses(), "auto"),
    Situation(2, _limits(None), _near_misses()),
    Situation(4, _detections(partial=False) | _limits(None, 4), _looping(**_DENIALS, **_FAILS)),
    # Limits and caps show only in a run that is large in some way.
    Situation(1, _limits(None), pool([*_LARGE, [reply(call("Read", failures=101))]])),
    Situation(1, _limits(None, None, 101), pool([one_each(_distinct(103))])),
]
STRICT = [
    Situation(4, _limits(None, None, 2, 3), _troubled(_OWN_NAMES, 3)),
    Situation(4, _detections(partial=True), _looping() | _looping(**_DENIALS, **_FAILS)),
]
