"""Scenarios: an agent and a host around the runs of some situation."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from hypothesis import strategies as st
from msgspec.structs import replace

from aggroot_conformance.cases.agents import AWKWARD
from aggroot_conformance.cases.model import Reply, Scenario
from aggroot_conformance.cases.scripting import EPOCH_MS, OWN_TOOLS, reply, scenario
from aggroot_conformance.spec.agents import EXAMPLE_PARTS, MODES, PERSONA_LISTS, POLICIES, RISKS
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.spec.values import call_key
from aggroot_conformance.strategies.agent import agents
from aggroot_conformance.strategies.run import Runs
from aggroot_conformance.strategies.sampling import pool, weighted
from aggroot_conformance.strategies.situations import CORE, STRICT

_MARKED = {"identity": "WHO"} | dict.fromkeys((*PERSONA_LISTS, *EXAMPLE_PARTS), "TRAIT")
_ANSWERS = pool(reply(text=text) for text in ("{}", "{}", "{}", ""))
_ASIDES = weighted((4, st.just("")), (1, pool(f" {text} " for text in AWKWARD)))
_OPTIONS = pool(
    (start, steady, one_id)
    for start in (0, EPOCH_MS)
    for steady in (True, True, True, False)
    for one_id in (*[False] * 11, True)
)
_TOOLS, _FIRST_MARKERS = pool(RISKS), pool(range(101, 1000, 100))


def _marked(value: Any, kind: str, numbers: Iterator[int]) -> Any:
    """The value with a marker of its own at both ends of each text."""
    if isinstance(value, list):
        return [_marked(item, kind, numbers) for item in value]
    if isinstance(value, dict):
        return {part: _marked(text, kind, numbers) for part, text in value.items()}
    number = next(numbers)
    return f"{kind}{number}Z {value} {kind}{number}0Z"


def _made_fair(sketch: Reply) -> Reply:
    """Same calls in one reply cannot be told apart, so they get one answer and never fail."""
    keys = [call_key(each.name, each.arguments) for each in sketch.calls]
    first = [replace(sketch.calls[keys.index(key)], failures=0, choices=()) for key in keys]
    calls = (
        replace(first[n], arguments=each.arguments) if keys.count(keys[n]) > 1 else each
        for n, each in enumerate(sketch.calls)
    )
    return replace(sketch, calls=tuple(calls))


def scenarios(
    *,
    syntax: Syntax = "json",
    level: Level = "strict",
    modes: Sequence[str | None] = (*MODES, *MODES, *MODES[1:], None),
    policies: Sequence[str | None] = (*POLICIES, *POLICIES, "ask", None),
    runs: Runs | None = None,
    max_runs: int = 3,
) -> st.SearchStrategy[Scenario]:
    """A fair scenario. Among the modes and the policies, None leaves the setting unstated."""
    is_strict = level == "strict"
    situations = pool(each for each in (CORE + STRICT if is_strict else CORE) for _ in range(each.weight))
    any_mode, any_policy = pool(modes), pool(policies)
    persona = agents(
        syntax=syntax, fields=(*_MARKED, "agent_type", "preferredModel"), texts=pool(AWKWARD), max_items=7
    )
    personas = persona if syntax == "md" else weighted((4, st.just({})), (1, persona))
    listings = pool(
        ("all",) * 14 + ("unstated", "unstated", "some", "some", "some", "absent") + ("odd",) * is_strict
    )
    known = RISKS | OWN_TOOLS if is_strict else RISKS

    @st.composite
    def drawn(draw: st.DrawFn) -> Scenario:
        situation = draw(situations)
        sketches = draw(st.lists(situation.runs if runs is None else runs, min_size=1, max_size=max_runs))
        script = [[*map(_made_fair, run), draw(_ANSWERS)] for run in sketches]
        start, steady, one_id = draw(_OPTIONS)
        script[0][0] = replace(script[0][0], now_ms=start)
        called = [each.name for run in script for sketch in run for each in sketch.calls]
        host = {name: known[name] for name in (*called, draw(_TOOLS)) if name in known}
        names, listing = list(host), draw(listings)
        listed = {"unstated": None, "odd": [*names, names[0], "Bash"]}.get(listing, names)
        if listing == "some":
            listed = draw(st.lists(st.sampled_from(names), unique=True))
        elif listing == "absent":
            del host[names[0]]
        numbers = count(draw(_FIRST_MARKERS))
        settings = {
            f: _marked(v, _MARKED[f], numbers) if f in _MARKED else v for f, v in draw(personas).items()
        }
        settings["approval_mode"] = (
            situation.mode if situation.mode and situation.mode in modes else draw(any_mode)
        )
        settings |= {"name": "a", "tools": listed}
        if syntax == "json":
            settings["loop"] = draw(situation.loops) | {"on_error": draw(any_policy)}
        return scenario(
            settings,
            *script,
            host=host,
            syntax=syntax,
            steady_output=steady,
            one_id=one_id,
            aside=draw(_ASIDES),
        )

    return drawn()
