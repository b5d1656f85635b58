"""The written-out cases in `fixtures/`, whose README describes the layout."""

from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import msgspec

from aggroot_conformance.cases.model import Case, FileCase
from aggroot_conformance.spec.files import PLAIN, AgentFile, Syntax
from aggroot_conformance.spec.values import Json


class _Expected(msgspec.Struct, forbid_unknown_fields=True):
    about: str
    requirement: str
    also: tuple[str, ...] = ()
    stated: Json | None = None
    canonical: Json | None = None
    fields: tuple[str, ...] = ()
    twin: Json | None = None
    pad_to: int = 0


class _Scripted(msgspec.Struct, forbid_unknown_fields=True):
    about: str
    requirements: list[str]
    case: Case
    expected: Any


def _entries(folder: str) -> list[Traversable]:
    return sorted((files("aggroot_fixtures") / folder).iterdir(), key=lambda entry: entry.name)


def agent_files(syntax: Syntax) -> Iterator[FileCase]:
    for folder in (*_entries("valid"), *_entries("invalid")):
        if not (path := folder / f"agent.{syntax}").is_file():
            continue
        expected = msgspec.json.decode((folder / "expected.json").read_bytes(), type=_Expected)
        # Latin-1 keeps the bytes of the few files that are not UTF-8 on purpose.
        content = path.read_bytes()
        encoding = "utf-8" if content.decode(errors="ignore").encode() == content else "latin-1"
        text = content.decode(encoding)
        file = AgentFile(
            (expected.requirement,), text, expected.stated, expected.fields, encoding, expected.pad_to
        )
        if expected.twin is None:
            yield FileCase(syntax, (file,))
        else:
            twin = AgentFile(
                (PLAIN[syntax],), (folder / f"twin.{syntax}").read_bytes().decode(), expected.twin
            )
            yield FileCase(syntax, (twin, file))


def scripted(folder: str) -> Iterator[Case]:
    for entry in _entries(folder):
        yield msgspec.json.decode(entry.read_bytes(), type=_Scripted).case
