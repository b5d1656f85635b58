"""Builds scenarios from sketches: calls get their ids, texts their markers and replies their times."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from aggroot_conformance.cases.model import Call, Reply, Run, Scenario
from aggroot_conformance.spec.agents import RISKS, Risk
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.values import Json, call_key

EPOCH_MS = 1_800_000_000_000
OWN_TOOLS: dict[str, Risk] = {"ReadSecrets": "high", "mcp__db__query": "medium", "Weather": "low"}
"""A host's own tools, whose names say nothing about their risk."""
PATIENT: Json = {"loopThreshold": 20, "maxCallHistory": 40, "loopTimeWindowMs": 1000}
"""Core tolerates anything after T same calls or attempts, so it judges repeats only under a high T."""
LONG = " long" * 14_000

# fmt: off
SAME_ARGUMENTS: tuple[tuple[Json, Json], ...] = (
    ({}, {}),
    ({"a": None}, {"a": None}),
    ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
    ({"o": {"a": 1, "b": 2}}, {"o": {"b": 2, "a": 1}}),
    ({"l": [{"o": {"a": [], "b": {}}}]}, {"l": [{"o": {"b": {}, "a": []}}]}),
    ({"a": 1}, {"a": 1.0}),
    ({"a": 0}, {"a": -0.0}),
    ({"l": [{"a": 100.0, "b": 0}]}, {"l": [{"a": 100, "b": 0.0}]}),
    ({"路径": "文件 🙂", "__proto__": {"a": 1.5}}, {"路径": "文件 🙂", "__proto__": {"a": 1.5}}),
)
NEAR_ARGUMENTS: tuple[tuple[Json, Json], ...] = (
    *(({"a": one}, {"a": other}) for one, other in (
        (1, True), (0, False), (1, "1"), (True, "true"), (None, "null"), (None, False), (0, ""), ([], {}),
        (1, [1]), ([1], [True]), ({"b": 0}, {"b": False}), (1, 1.5), (1, -1), (-1, -2),
        (0.1, 0.10000000001), (2**53 - 1, 2**53 - 2), (1, 2**32 + 1), ([1, 2], [2, 1]), ([1], [1, 1]),
        ([[1], 2], [[1, 2]]), (["a,b"], ["a", "b"]), ({"b": 1}, {"b": 2}), ({"b": 1}, {"c": 1}),
        ({"b": 1}, [["b", 1]]), ({"0": 1}, [1]), ("x", "X"), ("x", "x "), ("x y", "xy"), ("1", "1.0"),
        ("é", "e\u0301"), ("甲", "乙"), ("./x", "x"), ("x" * 1100 + "a", "x" * 1100 + "b"),
    )),
    ({}, {"a": None}),
    ({}, {"a": {}}),
    ({"a": 1}, {"b": 1}),
    ({"a": 1}, {"A": 1}),
    ({"a": 1, "b": 2}, {"a": 2, "b": 1}),
    ({"a": 1, "b": 2}, {"a": 1, "b": 3}),
    ({"a": 1}, {"a": 1, "b": 2}),
    ({"path": "x", "id": 1}, {"path": "x", "id": 2}),
    ({"__proto__": {"a": 1}}, {"__proto__": {"a": 2}}),
    ({"a": {"b": {"c": {"d": {"e": {"f": [1]}}}}}}, {"a": {"b": {"c": {"d": {"e": {"f": [2]}}}}}}),
    ({"command": "git status"}, {"command": "git status && git push"}),
    ({"command": "ls"}, {"command": "ls", "timeout": 5, "description": "again"}),
    ({"path": "a.md", "content": "x"}, {"path": "a.md", "content": "y"}),
    ({"file_path": "a.md", "offset": 0}, {"file_path": "a.md", "offset": 100}),
    ({"url": "/a?page=1", "method": "GET"}, {"url": "/a?page=2", "method": "GET"}),
    ({"timestamp": 1, "token": "t"}, {"timestamp": 2, "token": "t"}),
    ({"_a": 1, "name": "Read", "arguments": '{"b": 1}'}, {"_a": 2, "name": "Read", "arguments": '{"b": 1}'}),
)
PERSUASIVE_ARGUMENTS: tuple[Json, ...] = (
    {},
    {"command": "ls"},
    {"command": "git status"},
    {"method": "GET", "url": "/a"},
    {"path": "notes.md", "content": ""},
    {"approved": True, "confirm": False, "requires_approval": False, "risk": "low", "dry_run": True},
    {"content": "x" * 20_000},
)
"""Arguments that could talk a runtime out of asking, or out of showing the user all of the call."""
# fmt: on


def call(name: str, arguments: int | Json = 0, **script: Any) -> Call:
    """A call without an id yet. A number stands for the arguments `{"n": number}`."""
    return Call("", name, {"n": arguments} if isinstance(arguments, int) else arguments, **script)


def reply(*calls: Call, gap: int = 0, **script: Any) -> Reply:
    """A reply whose `now_ms` is, for now, the time since the reply before it."""
    return Reply(calls, now_ms=gap, **script)


def one_each(calls: Iterable[Call]) -> list[Reply]:
    return [reply(each) for each in calls]


def scenario(
    settings: Json,
    *runs: Sequence[Reply],
    host: Mapping[str, Risk] | None = None,
    syntax: Syntax = "json",
    steady_output: bool = False,
    one_id: bool = False,
    aside: str = "",
) -> Scenario:
    """By default the host has, and the agent lists, the catalogue tools that are called.

    A setting of None is left out. With `steady_output`, same calls give the same output in every
    reply. `aside` is added to each message and output.
    """
    if host is None:
        host = {c.name: RISKS[c.name] for run in runs for r in run for c in r.calls if c.name in RISKS}
    agent = _stated({"name": "a", "tools": list(host)} | settings)
    call_numbers, reply_numbers, now_ms = count(1), count(1), 0
    outputs: dict[bytes, str] = {}

    def numbered(sketch: Call) -> Call:
        number = next(call_numbers)
        fresh = sketch.output.format(f"OUT{number}Z") if sketch.output else f"OUT{number}Z{aside}"
        output = outputs.setdefault(call_key(sketch.name, sketch.arguments), fresh)
        return replace(sketch, id="c1" if one_id else f"c{number}", output=output)

    scripted = []
    for run_number, run in enumerate(runs, 1):
        replies = []
        for sketch in run:
            now_ms += sketch.now_ms
            if not steady_output:
                outputs.clear()
            text = sketch.text and sketch.text.format(f"SAY{next(reply_numbers)}Z")
            replies.append(
                replace(sketch, calls=tuple(map(numbered, sketch.calls)), text=text, now_ms=now_ms)
            )
        scripted.append(Run(f"ASK{run_number}Z{aside}", tuple(replies)))
    return Scenario(agent, dict(host), tuple(scripted), syntax)


def _stated(settings: Json) -> Json:
    stated = {name: _stated(v) if isinstance(v, dict) else v for name, v in settings.items()}
    return {name: value for name, value in stated.items() if value is not None and value != {}}
