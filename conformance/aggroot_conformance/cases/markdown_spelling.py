"""Writes a header and a body as Markdown, in a chosen spelling that YAML 1.1 and 1.2 read alike."""

import re
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any, NamedTuple

from aggroot_conformance.cases.choices import Choices
from aggroot_conformance.cases.json_spelling import Verbatim
from aggroot_conformance.cases.model import Json
from aggroot_conformance.cases.values import HEADER_KEYS

BODY = "(body)"
SCALAR_STYLES = ("plain", "double", "single", "escaped", "literal", "folded", "wrapped")
LIST_STYLES = ("block", "flow", "flush", "flow lines")
REMARKS = ("", "\n", "\n# name: other", "  # note: 'x")

_PRINTABLE = r" -~\u00a1-\u2027\u2030-\ud7ff\uf900-\ufdcf\uff01-\uffee\U00010000-\U0002fffd"
_ONE_LINE = re.compile(f"[{_PRINTABLE}]*")
_LINES = re.compile(f"[^ \n](?<=[{_PRINTABLE}])[{_PRINTABLE}\n]*(?<![ \n])\n?")
_MUST_ESCAPE = re.compile(f'[^{_PRINTABLE}]|["\\\\]')
_NOT_ASCII = re.compile(r'[^ -~]|["\\]')
_NOT_PLAIN = re.compile(
    r"^[^A-Za-z\u4e00-\u9fa5]|: | #|[: ]$|^(?i:y|n|yes|no|on|off|true|false|null|nan|e\d*)$|^$"
)
_NOT_PLAIN_IN_FLOW = re.compile(r"[,\[\]{}:?]")
_WORDS = re.compile(r"\w+( \w+)+")
_SHORT_ESCAPES = {"\n": "\\n", "\t": "\\t", '"': '\\"', "\\": "\\\\"}


class MarkdownSpelling(NamedTuple):
    scalars: tuple[str, ...] = ("plain",)
    """Tried in turn; text that a style cannot hold is double-quoted."""
    lists: tuple[str, ...] = ("flow",)
    key: str = "{}"
    remark: str = ""
    """Follows each entry of the header, where it can."""
    before: str = ""
    opening: str = "---\n"
    closing: str = "---\n"
    around_body: tuple[str, str] = ("", "")
    line_end: str = "\n"


def drawn(choose: Choices) -> MarkdownSpelling:
    return MarkdownSpelling(
        scalars=tuple(choose.some(SCALAR_STYLES, 3, 1)),
        lists=tuple(choose.some(LIST_STYLES, 2, 1)),
        key=choose.one(("{}", "{}", "{}", '"{}"', "'{}'")),
        remark=choose.one(("", *REMARKS)),
        around_body=(choose.one(("", "\n", "\n\n")), choose.one(("", "\n", "\n\n"))),
    )


def document_of(agent: Json) -> Json:
    """The header's keys, and the body under the key `BODY`."""
    return {HEADER_KEYS.get(field, BODY): value for field, value in agent.items()}


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return _SHORT_ESCAPES.get(match[0]) or (f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08X}")


def _inline(text: str, style: str, in_flow: bool = False) -> str:
    if _ONE_LINE.fullmatch(text):
        if style == "single":
            return "'" + text.replace("'", "''") + "'"
        if (
            style == "plain"
            and not _NOT_PLAIN.search(text)
            and not (in_flow and _NOT_PLAIN_IN_FLOW.search(text))
        ):
            return text
    return '"' + (_NOT_ASCII if style == "escaped" else _MUST_ESCAPE).sub(_escape, text) + '"'


def _scalar(text: str, style: str, is_last: bool) -> str:
    keeps_line_end = text.endswith("\n")
    # Whether the header's own last line end belongs to it is a strict matter.
    if style == "literal" and _LINES.fullmatch(text) and not (keeps_line_end and is_last):
        lines = text.removesuffix("\n").split("\n")
        return ("|" if keeps_line_end else "|-") + "".join(
            f"\n    {line}" if line else "\n" for line in lines
        )
    if style == "folded" and _WORDS.fullmatch(text):
        return ">-\n    " + text.replace(" ", "\n    ")
    if style == "wrapped" and _WORDS.fullmatch(text):
        return _inline(text, "plain").replace(" ", "\n    ")
    return _inline(text, style)


def _flow(value: Any, scalars: Iterator[str]) -> str:
    if isinstance(value, Verbatim):
        return value.text
    if isinstance(value, list):
        return "[" + ", ".join(_flow(item, scalars) for item in value) + "]"
    return _inline(value, next(scalars), in_flow=True)


def _value(value: Any, scalars: Iterator[str], lists: Iterator[str], is_last: bool) -> str:
    """What follows a key's colon or an item's dash."""
    if isinstance(value, Verbatim):
        return f" {value.text}" if value.text else ""
    if isinstance(value, str):
        return " " + _scalar(value, next(scalars), is_last)
    style = next(lists)
    if style == "flow" or not value:
        return " " + _flow(value, scalars)
    if style == "flow lines":
        return " [\n  " + ",\n  ".join(_flow(item, scalars) for item in value) + "\n  ]"
    dash = "\n-" if style == "flush" else "\n  -"
    return "".join(dash + _value(item, scalars, lists, is_last) for item in value)


def write(document: Any, spelling: MarkdownSpelling, edit: Callable[[list[str]], list[str]] = list) -> str:
    """`edit` gets the header's entries."""
    scalars, lists = cycle(spelling.scalars), cycle(spelling.lists)
    keys = [key for key in document if key != BODY]
    entries = []
    for key in keys:
        name = key.text if isinstance(key, Verbatim) else spelling.key.format(key)
        entry = f"{name}:{_value(document[key], scalars, lists, key == keys[-1])}"
        takes_remark = "\n" not in entry and not isinstance(document[key], Verbatim)
        entries.append(entry + (spelling.remark if takes_remark else "") + "\n")
    body: str = document.get(BODY, "").join(spelling.around_body)
    text = spelling.before + spelling.opening + "".join(edit(entries)) + spelling.closing + body
    return text.replace("\n", spelling.line_end)
