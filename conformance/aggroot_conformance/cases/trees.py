"""Folder trees for discovery."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import get_args

from msgspec.structs import replace

from aggroot_conformance.cases.model import TreeCase
from aggroot_conformance.cases.variants import plain_text
from aggroot_conformance.spec.agents import BUILT_INS
from aggroot_conformance.spec.files import Layout, Made, Place, Syntax, TreeFile
from aggroot_conformance.spec.values import Json

LAYERS: tuple[Place, Place] = ("project", "global")
NEARBY: tuple[Place, ...] = ("beside", "inside", "above")
OWN_NAMES = ("a", "b", "coding-2", "Code Reviewer", "审查员", "constructor", "__proto__", "a.b", "10")
# fmt: off
STEMS = (
    "x", "my file.v2", "README", "审查员", "_draft", "a[1]", "-a", "index", "a.json", "explore", "coding",
)
"""What a file is called does not matter."""
UNREAD = (
    "{}.txt", "{}.md.bak", "{}.md~", ".{}.md", ".{}.json", "old/{}.md", "{}.md/a.md", "{}.yaml", "{}.jsonc",
    "{}.mdx", "{}md",
)
# fmt: on
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
MADE: tuple[Made, ...] = get_args(Made)

_STATED: dict[Place, Json] = {
    "project": {"description": "of the project", "tools": ["Read"]},
    "global": {"approval_mode": "auto", "personality": ["bold"], "identity": "From home."},
}
DEFECTS: dict[str, tuple[str, bool]] = {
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


def good(place: Place, stem: str, name: str, syntax: Syntax = "md", stated: Json | None = None) -> TreeFile:
    agent = {"name": name} | (_STATED.get(place, {}) if stated is None else stated)
    return TreeFile(place, f"{stem}.{syntax}", plain_text(agent, syntax), agent)


def bad(place: Place, stem: str, name: str, defect: str) -> TreeFile:
    text, has_name = DEFECTS[defect]
    return TreeFile(
        place,
        f"{stem}.{defect.rpartition('.')[2]}",
        text.replace("NAME", name),
        states=name if has_name else None,
        encoding="latin-1" if defect == "bytes.md" else "utf-8",
    )


def dangling(place: Place, stem: str, syntax: Syntax = "md") -> TreeFile:
    return TreeFile(place, f"{stem}.{syntax}", "", link="dangling")


def many_files(place: Place) -> list[TreeFile]:
    return [good(place, f"n{number}", f"n{number}") for number in range(120)]


def renamed(file: TreeFile, pattern: str) -> TreeFile:
    return replace(file, path=pattern.format(file.path.rpartition(".")[0]))


STATES: tuple[Callable[[Place, str], list[TreeFile]], ...] = (
    lambda place, name: [],
    lambda place, name: [good(place, "x", name)],
    lambda place, name: [good(place, "x", name, "json")],
    lambda place, name: [good(place, name, "other")],
    lambda place, name: [replace(good(place, "x", name), link="good")],
    lambda place, name: [dangling(place, name)],
    lambda place, name: [bad(place, name, "other", "syntax.md")],
    lambda place, name: [bad(place, name, "other", "key.json")],
    lambda place, name: [bad(place, "x", name, "mode.md")],
    lambda place, name: [good(place, "x", name), good(place, "x", name, "json")],
    lambda place, name: [good(place, "x", name), bad(place, name, name, "mode.json")],
    lambda place, name: [good(place, stem, name) for stem in ("plan", "y", "z")],
)
"""What one layer can hold about one name."""


def enumerated() -> Iterator[TreeCase]:
    yield from _core_trees()
    yield from _strict_trees()


def _core_trees() -> Iterator[TreeCase]:
    for made, layout in product(MADE, LAYOUTS[:2]):
        for places in ((), LAYERS[:1], LAYERS[1:], LAYERS):
            yield TreeCase(tuple(good(place, "x", place) for place in places), layout, made)
    for place, name in product(LAYERS, OWN_NAMES):
        yield TreeCase((good(place, "x", name),))
    for place, stem in product(LAYERS, STEMS):
        yield TreeCase((good(place, stem, "a"),))
    yield from (TreeCase((good(place, "a", "a"),)) for place in NEARBY)
    yield from (TreeCase(tuple(many_files(place))) for place in LAYERS)


def _strict_trees() -> Iterator[TreeCase]:
    for place in LAYERS:
        yield TreeCase((dangling(place, "plan", "json"),))
        yield TreeCase((replace(bad(place, "plan", "explore", "mode.json"), link="good"),))
        yield TreeCase((good(place, "x", "a"), good(place, "x", "b", "json")))
    for name, upper, lower in product(("a", "coding"), STATES, STATES):
        yield TreeCase((*upper("project", name), *lower("global", name)))
    for name, state in product(("a", "coding"), STATES):
        yield TreeCase(tuple(state("project", name)), "project is home")
    for place, name in product(LAYERS, BUILT_INS):
        yield from (TreeCase(tuple(state(place, name))) for state in (STATES[1], STATES[6]))
    for place, defect in product(LAYERS, DEFECTS):
        yield TreeCase((good(place, "a", "a"), bad(place, "plan", "explore", defect), good(place, "z", "z")))
    for place, pattern in product(LAYERS, UNREAD):
        files = (good(place, "a", "a"), bad(place, "plan", "plan", "mode.md"))
        yield TreeCase(tuple(renamed(file, pattern) for file in files))
    for stem, name in (("a.b", "a.b"), ("a.b", "a"), ("Plan", "plan"), ("审查员", "审查员")):
        yield TreeCase((bad("project", stem, "other", "syntax.json"), good("global", "x", name)))
    for names in (("a", "A", "a "), ("é", "e\u0301", "b")):
        yield TreeCase(
            tuple(good("project", stem, name) for stem, name in zip(("plan", "y", "z"), names, strict=True))
        )
