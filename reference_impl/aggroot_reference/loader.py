"""Load an agent file: bytes to text, text to data, data to an agent, with its problems reported at once."""

import os
import re
import stat
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from . import json_format, keys
from .agent import Agent
from .diagnostics import MAX_BYTES, Diagnostic, InvalidAgent, Position, Trail, dotted, has_room, refusal

StrPath = str | os.PathLike[str]
SUFFIXES = (".md", ".json")

_CANONICAL_KEYS = {
    "approvalMode": "approval_mode",
    "behaviorGuidelines": "behavior_guidelines",
    "prohibitedActions": "prohibited_actions",
}
_MARKDOWN_KEYS = {canonical: key for key, canonical in _CANONICAL_KEYS.items()}

# pydantic's kind of error -> our code and message, filled from the error's context.
_MESSAGES = {
    "missing": ("missing-field", "{field} is required"),
    "string_type": ("wrong-type", "{field} must be text"),
    "int_type": ("wrong-type", "{field} must be a whole number"),
    "bool_type": ("wrong-type", "{field} must be true or false"),
    "tuple_type": ("wrong-type", "{field} must be a list"),
    "model_type": ("wrong-type", "{field} must be an object"),
    "literal_error": ("bad-choice", "{field} must be {expected}"),
    "greater_than_equal": ("out-of-range", "{field} must be at least {ge}"),
    "less_than_equal": ("out-of-range", "{field} must be at most {le}"),
    "string_pattern_mismatch": ("bad-version", "{field} must be a semantic version"),
    "blank": ("blank-name", "{field} must not be blank"),
    "short_history": (
        "short-history",
        "`maxCallHistory` ({history}) is below `loopThreshold` ({threshold}), so no loop could be detected",
    ),
}


class Document(NamedTuple):
    """A file that parsed, before its keys and values are judged."""

    data: dict[str, Any]
    body: str | None  # None in JSON
    problems: list[Diagnostic]


def load_agent(path: StrPath) -> Agent:
    """Load a `.json` or `.md` agent file, or raise InvalidAgent."""
    return build(parse(read_text(path), markdown=is_markdown(path)))


def is_markdown(path: StrPath) -> bool:
    return os.fspath(path).endswith(".md")


def read_text(path: StrPath) -> str:
    """The file's text, without a BOM and with CRLF read as LF."""
    try:
        status = os.stat(path)  # noqa: PTH116 - building a Path costs more than the call
        if not stat.S_ISREG(status.st_mode):  # a FIFO would block, and a device may never end
            raise refusal("unreadable", "not a regular file")
        if not os.fspath(path).endswith(SUFFIXES):
            raise refusal("wrong-suffix", "the file's name must end in lower-case `.md` or `.json`")
        if status.st_size > MAX_BYTES:
            raise refusal("too-large", f"the file has {status.st_size:,} bytes; the limit is {MAX_BYTES:,}")
        with open(path, "rb") as file:  # noqa: PTH123 - as above
            return file.read(status.st_size).decode("utf-8-sig").replace("\r\n", "\n")
    except OSError as error:
        raise refusal("unreadable", f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise refusal("not-utf8", "not UTF-8", Position.after(error.object[: error.start].decode())) from None


def parse(text: str, *, markdown: bool) -> Document:
    problems: list[Diagnostic] = []
    if markdown:
        from . import markdown_format  # late: JSON has no need of YAML

        data, body = markdown_format.parse(text, problems)
    else:
        data, body = json_format.parse(text, problems), None
    if not isinstance(data, dict):
        message = (
            "the header must be a mapping of keys to values" if markdown else "the file must hold one object"
        )
        raise InvalidAgent([*problems, Diagnostic("not-an-object", message)])
    return Document(data, body, problems)


def build(document: Document) -> Agent:
    data, body, problems = document.data, document.body, list(document.problems)
    fields = _json_fields(data, problems) if body is None else _markdown_fields(data, body, problems)
    try:
        agent = Agent.model_validate(fields)
    except ValidationError as invalid:
        spelling = {} if body is None else _MARKDOWN_KEYS
        problems += (_describe(error, spelling) for error in invalid.errors(include_url=False))
    if problems:
        name = fields.get("name")
        raise InvalidAgent(problems, name if isinstance(name, str) else None)
    return agent


def _json_fields(data: dict[str, Any], problems: list[Diagnostic]) -> dict[str, Any]:
    fields = _known(data, keys.JSON, (), problems)
    for key, scope in keys.SECTIONS.items():
        if isinstance(fields.get(key), dict):
            fields[key] = _known(fields[key], scope, (key,), problems)
    return fields


def _markdown_fields(header: dict[str, Any], body: str, problems: list[Diagnostic]) -> dict[str, Any]:
    fields: dict[str, Any] = {"identity": body} if body else {}
    for key, value in _known(header, keys.MARKDOWN, (), problems).items():
        if value == "":
            if key in ("tools", "approvalMode"):
                problems.append(Diagnostic("empty-value", f"an empty `{key}` is ambiguous", (key,)))
            continue
        if key in keys.MARKDOWN_LISTS and isinstance(value, str):
            value = split_tools(value) if key == "tools" else [value]
        fields[_CANONICAL_KEYS.get(key, key)] = value
    return fields


def split_tools(text: str) -> list[str]:
    return [name for piece in re.split("[,，]", text) if (name := piece.strip(" \t"))]


def _known(
    data: dict[str, Any], scope: keys.Scope, trail: Trail, problems: list[Diagnostic]
) -> dict[str, Any]:
    """Keep the known keys, and refuse the unknown ones that are not safe to ignore."""
    known = {}
    for key, value in data.items():
        if key in scope.keys:
            known[key] = value
        elif has_room(problems) and (objection := scope.objection(key)):
            message = f"unknown key `{dotted((*trail, key))}` cannot be ignored: {objection}"
            problems.append(Diagnostic("unknown-key", message, (*trail, key)))
    return known


def _describe(error: ErrorDetails, spelling: Mapping[str, str]) -> Diagnostic:
    key, *rest = error["loc"]
    trail = (spelling.get(str(key), key), *rest)
    if trail == ("loop", "max_call_history"):  # pydantic's name for the default: blame what the file states
        trail = ("loop", "loopThreshold")
    code, message = _MESSAGES.get(error["type"], ("bad-value", "{field} is not valid"))
    return Diagnostic(code, message.format(field=f"`{dotted(trail)}`", **error.get("ctx", {})), trail)
