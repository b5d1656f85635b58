"""Scenarios: an agent and a host around the runs of some situation."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from aggroot_conformance.cases.agents import AWKWARD
from aggroot_conformance.cases.model import Reply, Scenario
from aggroot_conformance.cases.scripting import EPOCH_MS, OWN_TOOLS, reply, scenario
from aggroot_conformance.spec.agents import EXAMPLE_PARTS, MODES, PERSONA_LISTS, POLICIES, RISKS, Risk
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.spec.values import Json, call_key
from aggroot_conformance.strategies.agent import agents
from aggroot_conformance.strategies.run import Runs
from aggroot_conformance.strategies.sampling import one_in, pool, weighted
from aggroot_conformance.strategies.situations import SITUATIONS

_MARKERS = {"identity": "WHO"} | dict.fromkeys((*PERSONA_LISTS, *EXAMPLE_PARTS), "TRAIT")
_FIELDS = (*_MARKERS, "agent_type", "preferredModel")
_PERSONAS = {s: agents(syntax=s, fields=_FIELDS, texts=pool(AWKWARD), max_items=7) for s in get_args(Syntax)}
_ANSWERS = pool(reply(text=text) for text in ("{}", "{}", "{}", ""))
_ASIDES = weighted((4, st.just("")), (1, pool(f" {text} " for text in AWKWARD)))
_LISTINGS = pool(("all",) * 14 + ("some", "some", "some", "unstated", "unstated", "absent", "odd"))
_TOOLS, _STARTS, _FIRST_MARKERS = pool(RISKS), pool((0, EPOCH_MS)), pool(range(101, 1000, 100))


def _marked(value: Any, kind: str, numbers: Iterator[int]) -> Any:
    """The value with a marker of its own at both ends of each text."""
    if isinstance(value, list):
        return [_marked(item, kind, numbers) for item in value]
    if isinstance(value, dict):
        return {part: _marked(text, kind, numbers) for part, text in value.items()}
    number = next(numbers)
    return f"{kind}{number}Z {value} {kind}{number}0Z"


def _persona(draw: st.DrawFn, syntax: Syntax) -> Json:
    agent, numbers = draw(_PERSONAS[syntax]), count(draw(_FIRST_MARKERS))
    marked = {
        field: _marked(agent[field], kind, numbers) for field, kind in _MARKERS.items() if field in agent
    }
    return agent | marked | {"name": "a"}


def _tools(draw: st.DrawFn, called: list[str], level: Level) -> tuple[dict[str, Risk], list[str] | None]:
    """The host's tools and the agent's list. Mostly, both have the called tools and one more."""
    known = RISKS | OWN_TOOLS if level == "strict" else RISKS
    host = {name: known[name] for name in (*called, draw(_TOOLS)) if name in known}
    names, listing = list(host), draw(_LISTINGS)
    if listing == "some":
        names = draw(st.lists(st.sampled_from(names), unique=True))
    elif listing == "absent":
        del host[names[0]]
    elif listing == "odd" and level == "strict":
        names += [names[0], "Bash"]
    return host, None if listing == "unstated" else names


def _made_fair(sketch: Reply) -> Reply:
    """Same calls in one reply cannot be told apart, so they get one answer and never fail."""
    calls, keys = list(sketch.calls), [call_key(each.name, each.arguments) for each in sketch.calls]
    for place, key in enumerate(keys):
        if keys.count(key) > 1:
            approval = calls[keys.index(key)].approval
            calls[place] = replace(calls[place], approval=approval, failures=0, choices=())
    return replace(sketch, calls=tuple(calls))


@st.composite
def scenarios(
    draw: st.DrawFn,
    *,
    syntax: Syntax = "json",
    level: Level = "strict",
    modes: Sequence[str | None] = (*MODES, *MODES, *MODES[1:], None),
    policies: Sequence[str | None] = (*POLICIES, *POLICIES, "ask", None),
    runs: Runs | None = None,
    max_runs: int = 3,
) -> Scenario:
    """A fair scenario. Among the modes and the policies, None leaves the setting unstated."""
    situation = draw(SITUATIONS[level])
    most = 1 if situation.is_large else max_runs
    sketches = draw(st.lists(situation.runs if runs is None else runs, min_size=1, max_size=most))
    script = [[*map(_made_fair, run), draw(_ANSWERS)] for run in sketches]
    script[0][0] = replace(script[0][0], now_ms=draw(_STARTS))
    host, listed = _tools(draw, [call.name for run in script for each in run for call in each.calls], level)
    mode = "auto" if situation.needs_auto and "auto" in modes else draw(st.sampled_from(modes))
    settings: Json = {"approval_mode": mode, "tools": listed}
    if syntax == "json":
        settings["loop"] = draw(situation.loops) | {"on_error": draw(st.sampled_from(policies))}
    if syntax == "md" or draw(one_in(5)):
        settings |= _persona(draw, syntax)
    options: Json = {"steady_output": not draw(one_in(5)), "one_id": draw(one_in(14)), "aside": draw(_ASIDES)}
    return scenario(settings, *script, host=host, syntax=syntax, **options)
