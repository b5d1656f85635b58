"""Writes a header and a body as Markdown, in a chosen spelling that YAML 1.1 and 1.2 read alike."""

import re
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any, NamedTuple

from aggroot_conformance.cases.json_spelling import Verbatim
from aggroot_conformance.spec.agents import HEADER_KEYS
from aggroot_conformance.spec.values import Json

BODY = "(body)"
SCALAR_STYLES = ("plain", "double", "single", "escaped", "literal", "folded", "wrapped", "next line")
_FLOW_LISTS = {
    "flow": ("[", ", ", "]"),
    "tight": ("[", ",", "]"),
    "last comma": ("[ ", ", ", ", ]"),
    "flow lines": ("[\n  ", ",\n  ", "\n  ]"),
}
_DASHES = {"block": "\n  -", "flush": "\n-", "deep": "\n    -", "airy": "\n\n  -", "noted": "\n  # note\n  -"}
LIST_STYLES = (*_DASHES, *_FLOW_LISTS)
REMARKS = ("", "\n", "\n# name: other", "  # note: 'x", "  ")
TOPS = ("", "# note\n", "\n")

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
_BETWEEN_WORDS = re.compile("(?<=[^ \n]) (?=[^ \n])")
_SHORT_ESCAPES = {"\n": "\\n", "\t": "\\t", '"': '\\"', "\\": "\\\\"}


class MarkdownSpelling(NamedTuple):
    scalars: tuple[str, ...] = ("plain",)
    """Tried in turn; text that a style cannot hold is double-quoted."""
    lists: tuple[str, ...] = ("flow",)
    key: str = "{}"
    remark: str = ""
    """Follows each entry of the header, where it can."""
    top: str = ""
    """Precedes the header's first entry."""
    before: str = ""
    opening: str = "---\n"
    closing: str = "---\n"
    around_body: tuple[str, str] = ("", "")
    line_end: str = "\n"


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


def _indented(lines: str, margin: str = "    ") -> str:
    return re.sub("\n(?=[^\n])", "\n" + margin, lines)


def _scalar(text: str, style: str, is_last: bool) -> str:
    lines = text.removesuffix("\n")
    # Whether the header's own last line end belongs to it is a strict matter.
    if style in ("literal", "folded") and _LINES.fullmatch(text) and (lines == text or not is_last):
        chomping = "-" * (lines == text)
        if style == "literal" or "\n " in lines or " \n" in lines:
            return _indented(f" |{chomping}\n{lines}")
        paragraphs = re.sub("\n+", "\\g<0>\n", lines)  # folding takes one line end from each run
        return _indented(f" >{chomping}\n" + _BETWEEN_WORDS.sub("\n", paragraphs))
    if style == "wrapped":
        written = _inline(text, "plain" if _WORDS.fullmatch(text) else "single")
        return " " + _indented(_BETWEEN_WORDS.sub("\n", written))
    return "\n    " + _inline(text, "plain") if style == "next line" else " " + _inline(text, style)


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
        return _scalar(value, next(scalars), is_last)
    style = next(lists)
    if not value:
        return " []"
    if style in _FLOW_LISTS:
        opening, comma, closing = _FLOW_LISTS[style]
        return " " + opening + comma.join(_flow(item, scalars) for item in value) + closing
    items = (_value(item, scalars, lists, is_last) for item in value)
    return "".join(_DASHES[style] + (_indented(item, "  ") if style == "deep" else item) for item in items)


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
    text = spelling.before + spelling.opening + spelling.top + "".join(edit(entries))
    text += spelling.closing + body
    return text.replace("\n", spelling.line_end)
