"""The file of known failures."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from aggroot_conformance.cases.model import Case
from aggroot_conformance.report import storage
from aggroot_conformance.spec.requirements import REQUIREMENTS


class Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    requirement: str
    title: str = ""
    """For the reviewer only."""
    case: Case | None = None
    """None if the requirement is excused for being untested."""
    before: tuple[Case, ...] = ()
    flaky: bool = False
    behind: tuple[str, ...] = ()
    """The failures that keep an untested requirement from being judged."""


class Baseline(Struct, frozen=True):
    format: Literal[1]
    entries: tuple[Entry, ...]

    def __post_init__(self) -> None:
        for requirement, count in Counter(entry.requirement for entry in self.entries).items():
            if count > 1:
                raise ValueError(f"{requirement} has {count} entries")


def write(path: Path, entries: Iterable[Entry]) -> None:
    """Of two entries for one requirement, the later is kept."""
    by_requirement = {entry.requirement: entry for entry in entries}
    ordered = tuple(by_requirement[name] for name in REQUIREMENTS if name in by_requirement)
    storage.write(path, storage.as_json(Baseline(1, ordered)))
