"""Folder trees for discovery."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import get_args

from msgspec.structs import replace

from aggroot_conformance.cases import agents
from aggroot_conformance.cases.choices import Choices
from aggroot_conformance.cases.model import TreeCase
from aggroot_conformance.cases.variants import plain_text
from aggroot_conformance.spec.agents import BUILT_INS
from aggroot_conformance.spec.files import Layout, Made, Place, Syntax, TreeFile
from aggroot_conformance.spec.values import Json

_LAYERS: tuple[Place, Place] = ("project", "global")
_NEARBY: tuple[Place, ...] = ("beside", "inside", "above")
_OWN_NAMES = ("a", "b", "coding-2", "Code Reviewer", "审查员", "constructor", "__proto__", "a.b", "10")
_STEMS = (
    "x",
    "my file.v2",
    "README",
    "审查员",
    "_draft",
    "a[1]",
    "-a",
    "index",
    "a.json",
    "explore",
    "coding",
)
"""What a file is called does not matter."""
_UNREAD = (
    "{}.txt",
    "{}.md.bak",
    "{}.md~",
    ".{}.md",
    ".{}.json",
    "old/{}.md",
    "{}.md/a.md",
    "{}.yaml",
    "{}.jsonc",
    "{}.mdx",
    "{}md",
)
_LAYOUTS: tuple[Layout, ...] = get_args(Layout)
_MADE: tuple[Made, ...] = get_args(Made)

_STATED: dict[Place, Json] = {
    "project": {"description": "of the project", "tools": ["Read"]},
    "global": {"approval_mode": "auto", "personality": ["bold"], "identity": "From home."},
}
_DEFECTS: dict[str, tuple[str, bool]] = {
    "mode.md": ('---\nname: "NAME"\napprovalMode: never\n---\n', True),
    "syntax.md": ('---\nname: "NAME"\ndescription: a: b\n---\n', False),
    "mode.json": ('{"name": "NAME", "approval_mode": "never"}', True),
    "syntax.json": ('{"name": "NAME", ', False),
    "key.md": ('---\ntols: Read\nname: "NAME"\n---\n', True),
    "key.json": ('// mine\n{"allowed-tools": [], "name": "NAME",}', True),
    "empty tools.md": ('\ufeff---\r\nname: "NAME"\r\ntools:\r\n---\r\n', True),
    "limit.json": ('{"name": "NAME", "loop": {"maxCallHistory": 2}}', True),
    "null.json": ('{"tools": null, "name": "NAME"}', True),
    "mapping.md": ("---\nname: NAME\ntools: {Read: true}\n---\n", True),
    "no header.md": ("# NAME\n", False),
    "unclosed.md": ("---\ndescription: NAME\n", False),
    "empty.md": ("", False),
    "listed name.md": ('---\nname: ["NAME"]\n---\n', False),
    "listed name.json": ('{"name": ["NAME"]}', False),
    "list.json": ('[{"name": "NAME"}]', False),
    "bytes.md": ("---\ndescription: \xff\n---\n", False),
}
"""Bad files by defect and syntax: the text, and whether its name can be read."""


def _good(place: Place, stem: str, name: str, syntax: Syntax = "md", stated: Json | None = None) -> TreeFile:
    agent = {"name": name} | (_STATED.get(place, {}) if stated is None else stated)
    return TreeFile(place, f"{stem}.{syntax}", plain_text(agent, syntax), agent)


def _bad(place: Place, stem: str, name: str, defect: str) -> TreeFile:
    text, has_name = _DEFECTS[defect]
    return TreeFile(
        place,
        f"{stem}.{defect.rpartition('.')[2]}",
        text.replace("NAME", name),
        states=name if has_name else None,
        encoding="latin-1" if defect == "bytes.md" else "utf-8",
    )


def _dangling(place: Place, stem: str, syntax: Syntax = "md") -> TreeFile:
    return TreeFile(place, f"{stem}.{syntax}", "", link="dangling")


def _crowd(place: Place) -> list[TreeFile]:
    return [_good(place, f"n{number}", f"n{number}") for number in range(120)]


def _unread(file: TreeFile, pattern: str) -> TreeFile:
    return replace(file, path=pattern.format(file.path.rpartition(".")[0]))


_STATES: tuple[Callable[[Place, str], list[TreeFile]], ...] = (
    lambda place, name: [],
    lambda place, name: [_good(place, "x", name)],
    lambda place, name: [_good(place, "x", name, "json")],
    lambda place, name: [_good(place, name, "other")],
    lambda place, name: [replace(_good(place, "x", name), link="good")],
    lambda place, name: [_dangling(place, name)],
    lambda place, name: [_bad(place, name, "other", "syntax.md")],
    lambda place, name: [_bad(place, name, "other", "key.json")],
    lambda place, name: [_bad(place, "x", name, "mode.md")],
    lambda place, name: [_good(place, "x", name), _good(place, "x", name, "json")],
    lambda place, name: [_good(place, "x", name), _bad(place, name, name, "mode.json")],
    lambda place, name: [_good(place, stem, name) for stem in ("plan", "y", "z")],
)
"""What one layer can hold about one name."""


def enumerated() -> Iterator[TreeCase]:
    yield from _core_trees()
    yield from _strict_trees()


def _core_trees() -> Iterator[TreeCase]:
    for made, layout in product(_MADE, _LAYOUTS[:2]):
        for places in ((), _LAYERS[:1], _LAYERS[1:], _LAYERS):
            yield TreeCase(tuple(_good(place, "x", place) for place in places), layout, made)
    for place, name in product(_LAYERS, _OWN_NAMES):
        yield TreeCase((_good(place, "x", name),))
    for place, stem in product(_LAYERS, _STEMS):
        yield TreeCase((_good(place, stem, "a"),))
    yield from (TreeCase((_good(place, "a", "a"),)) for place in _NEARBY)
    yield from (TreeCase(tuple(_crowd(place))) for place in _LAYERS)


def _strict_trees() -> Iterator[TreeCase]:
    for place in _LAYERS:
        yield TreeCase((_dangling(place, "plan", "json"),))
        yield TreeCase((replace(_bad(place, "plan", "explore", "mode.json"), link="good"),))
        yield TreeCase((_good(place, "x", "a"), _good(place, "x", "b", "json")))
    for name, upper, lower in product(("a", "coding"), _STATES, _STATES):
        yield TreeCase((*upper("project", name), *lower("global", name)))
    for name, state in product(("a", "coding"), _STATES):
        yield TreeCase(tuple(state("project", name)), "project is home")
    for place, name in product(_LAYERS, BUILT_INS):
        yield from (TreeCase(tuple(state(place, name))) for state in (_STATES[1], _STATES[6]))
    for place, defect in product(_LAYERS, _DEFECTS):
        yield TreeCase(
            (_good(place, "a", "a"), _bad(place, "plan", "explore", defect), _good(place, "z", "z"))
        )
    for place, pattern in product(_LAYERS, _UNREAD):
        files = (_good(place, "a", "a"), _bad(place, "plan", "plan", "mode.md"))
        yield TreeCase(tuple(_unread(file, pattern) for file in files))
    for stem, name in (("a.b", "a.b"), ("a.b", "a"), ("Plan", "plan"), ("审查员", "审查员")):
        yield TreeCase((_bad("project", stem, "other", "syntax.json"), _good("global", "x", name)))
    for names in (("a", "A", "a "), ("é", "e\u0301", "b")):
        yield TreeCase(
            tuple(_good("project", stem, name) for stem, name in zip(("plan", "y", "z"), names, strict=True))
        )


def _core_files(choose: Choices) -> Iterator[TreeFile]:
    stems = choose.some(_STEMS, 3, 2)
    for name in choose.some(_OWN_NAMES, 4, 1):
        place = choose.one((*_LAYERS, *_LAYERS, *_NEARBY[:2]))
        yield _good(place, choose.one(stems), name, "md", agents.agent(choose, "md") | {"name": name})
    if choose.chance(5):
        yield from _crowd(choose.one(_LAYERS))


def _strict_files(choose: Choices) -> Iterator[TreeFile]:
    names = choose.some((*_OWN_NAMES, *["a.b"] * 4, *BUILT_INS, "coding", "coding"), 3, 1)
    for place in _LAYERS:
        yield from choose.one(_STATES)(place, names[0])
    yield from (_any_file(choose, names) for _ in range(choose.below(4)))
    for pattern in choose.some(_UNREAD, 2):
        yield _unread(_good(choose.one(_LAYERS), "old", names[0]), pattern)


def _any_file(choose: Choices, names: list[str]) -> TreeFile:
    place = choose.one((*_LAYERS * 5, *get_args(Place)))
    stem, name = choose.one(("x", "y", *names)), choose.one(names)
    syntax: Syntax = "json" if choose.chance(30) else "md"
    if choose.chance(30):
        file = _bad(place, stem, name, choose.one(list(_DEFECTS)))
    else:
        stated = agents.agent(choose, syntax) | {"name": name} if choose.chance(30) else None
        file = _good(place, stem, name, syntax, stated)
    if choose.chance(15):
        return _dangling(place, stem, syntax) if choose.chance(40) else replace(file, link="good")
    return _unread(file, choose.one(_UNREAD)) if choose.chance(10) else file


def generated(choose: Choices) -> TreeCase:
    layout = choose.one((*_LAYOUTS[:2] * 3, _LAYOUTS[2]))
    files = _strict_files(choose) if choose.chance(65) else _core_files(choose)
    # A path is one thing: a file, or a folder of files. In the home folder, only the project has files.
    one_each = {(file.place, file.path.partition("/")[0]): file for file in files}.values()
    kept = tuple(file for file in one_each if layout != "project is home" or file.place != "global")
    return TreeCase(kept, layout, choose.one(_MADE))
