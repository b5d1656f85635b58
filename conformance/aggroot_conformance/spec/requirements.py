"""The requirements and profiles, read from `spec/`, their single source."""

import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Literal, NamedTuple, cast

Level = Literal["core", "strict"]

VERSION = "1.0"
PROTOCOL = 1
CHAPTERS = ("json.md", "markdown.md", "discovery.md", "running.md", "protocol.md")
PROFILES = {
    "loader": ("config", "markdown"),
    "registry": ("registry",),
    "runtime": ("prompt", "tools", "approval", "errors", "iterations", "loops"),
}


class Requirement(NamedTuple):
    id: str
    area: str
    level: Level
    title: str
    statement: str
    reason: str
    documented: str
    """The fact that a core requirement rests on; empty at strict."""
    link: str


_REQUIREMENT = re.compile(
    r"^### (?P<id>(?P<area>[A-Z]+)-\d+)\n\n\*\*(?P<title>[^\n]+)\*\* \((?P<level>core|strict)\)\n"
    r"(?P<statement>.+?)\n\n\*Why:\* (?P<reason>.+?)\n(?:\*Documented:\* (?P<documented>.+?)\n)?(?:\n|\Z)",
    re.MULTILINE | re.DOTALL,
)


def read_spec(name: str) -> str:
    return (files("aggroot_spec") / name).read_text(encoding="utf-8")


def _requirements() -> Iterator[Requirement]:
    for chapter in CHAPTERS:
        for match in _REQUIREMENT.finditer(read_spec(chapter)):
            part = {name: text.replace("\n", " ") for name, text in match.groupdict("").items()}
            yield Requirement(
                id=part["id"],
                area=part["area"].lower(),
                level=cast(Level, part["level"]),
                title=part["title"],
                statement=part["statement"],
                reason=part["reason"],
                documented=part["documented"],
                link=f"spec/{chapter}#{part['id'].lower()}",
            )


REQUIREMENTS = {requirement.id: requirement for requirement in _requirements()}
SAFETY = frozenset([*(f"TOOLS-{n}" for n in range(2, 5)), *(f"APPROVAL-{n}" for n in range(1, 6))])
"""The requirements that no tolerance overrides, and whose violation is never a mere consequence."""
DEFAULTS = {
    "APPROVAL-8": ("APPROVAL-7",),
    "ERRORS-12": ("ERRORS-9", "ERRORS-10", "ERRORS-11"),
    "ITERATIONS-4": ("ITERATIONS-1", "ITERATIONS-2", "ITERATIONS-3"),
    "LOOPS-10": ("LOOPS-4", "LOOPS-5", "LOOPS-6", "LOOPS-7"),
}
"""Each requirement about a default, with those that it stands for where the setting is left out."""


def includes(gate: Level, level: Level) -> bool:
    """Strict includes core."""
    return gate in ("strict", level)


def select(names: Iterable[str]) -> list[Requirement]:
    """The requirements meant by profile names, area names and ids; all of them if there are no names."""
    chosen: set[str] = set()
    for name in names:
        word = name.lower()
        areas = (*PROFILES[word], "protocol") if word in PROFILES else (word,)
        meant = {r.id for r in REQUIREMENTS.values() if r.area in areas or r.id.lower() == word}
        if not meant:
            raise LookupError(name)
        chosen |= meant
    return [r for r in REQUIREMENTS.values() if r.id in chosen or not chosen]
