"""A variant changes a file that is valid at core into one that tests one requirement."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec

from aggroot_conformance.cases import json_spelling, markdown_spelling
from aggroot_conformance.cases.agents import SAMPLE
from aggroot_conformance.cases.json_spelling import JsonSpelling
from aggroot_conformance.cases.markdown_spelling import MarkdownSpelling
from aggroot_conformance.spec.files import PLAIN, AgentFile, Syntax
from aggroot_conformance.spec.values import Json

Spelling = JsonSpelling | MarkdownSpelling
Path = tuple[Any, ...]
Changes = Mapping[Path, Any]

GONE = object()
"""In `Changes`: remove the member."""
_NOTHING: Mapping[Any, Any] = MappingProxyType({})


class Variant(NamedTuple):
    requirement: str
    writes: Changes = _NOTHING
    """Changes to the document."""
    means: Changes | None = None
    """What that changes in the agent; None if the file must be refused."""
    fields: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """Fields that get their sample value first, in the twin too."""
    spelling: Mapping[str, Any] = _NOTHING
    edit: Callable[[list[str]], list[str]] | None = None
    """Changes the JSON tokens, or the header's entries."""
    prefix: str = ""
    suffix: str = ""
    encoding: str = "utf-8"
    size: int = 0


def _changed(node: Any, path: Path, value: Any) -> Any:
    copy = node.copy()
    if len(path) > 1:
        copy[path[0]] = _changed(node[path[0]], path[1:], value)
    elif value is not GONE:
        copy[path[0]] = value
    else:
        copy.pop(path[0], None)
    return copy


def _apply(root: Json, changes: Changes) -> Json:
    for path, value in changes.items():
        root = _changed(root, path, value)
    return root


def prepared(agent: Json, variants: Sequence[Variant]) -> Json:
    return agent | {field: SAMPLE[field] for variant in variants for field in variant.needs}


def agent_file(
    agent: Json, spelling: Spelling, variants: Sequence[Variant] = (), tests: str = ""
) -> AgentFile:
    """The agent's file with all the variants. It tests the last of them, unless `tests` names another."""
    is_json = isinstance(spelling, JsonSpelling)
    document = agent if is_json else markdown_spelling.document_of(agent)
    meaning: Json | None = agent
    for variant in variants:
        document = _apply(document, variant.writes)
        meaning = None if meaning is None or variant.means is None else _apply(meaning, variant.means)
        spelling = spelling._replace(**variant.spelling)
    last = variants[-1] if variants else Variant(PLAIN["json" if is_json else "md"])
    if isinstance(spelling, JsonSpelling):
        text = json_spelling.write(document, spelling, last.edit or list)
    else:
        text = markdown_spelling.write(document, spelling, last.edit or list)
    text = "".join(
        [*(variant.prefix for variant in variants), text, *(variant.suffix for variant in variants)]
    )
    if last.encoding == "latin-1":  # stray bytes, written U+E080 to U+E0FF, in text that is otherwise UTF-8
        text = text.translate(_STRAY).encode("utf-8", "surrogateescape").decode("latin-1")
    elif last.encoding != "utf-8":
        text = text.encode(last.encoding, "ignore").decode(last.encoding)
    requirements = (tests, *(variant.requirement for variant in variants)) if tests else (last.requirement,)
    return AgentFile(requirements, text, meaning, last.fields, last.encoding, last.size)


def plain_text(agent: Json, syntax: Syntax) -> str:
    if syntax == "json":
        return msgspec.json.encode(agent).decode()
    return markdown_spelling.write(markdown_spelling.document_of(agent), MarkdownSpelling())


_STRAY = {0xE000 + byte: 0xDC00 + byte for byte in range(0x80, 0x100)}
STRAY_BYTES = ("\ue0ff", "\ue0e9", "\ue0e4\ue0b8", "\ue0c0\ue0af", "\ue0ed\ue0a0\ue080")
"""No UTF-8 at all, a Latin-1 letter, a cut character, an overlong form and an encoded surrogate."""
