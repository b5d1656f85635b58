"""Writes a document as JSON, in a chosen spelling."""

import json
from collections.abc import Callable
from itertools import cycle
from typing import NamedTuple


class Verbatim(NamedTuple):
    """A key or a value that is written exactly as given, in either syntax."""

    text: str


def _escape_all(text: str) -> str:
    units = text.encode("utf-16-be").hex().upper()
    return '"' + "".join("\\u" + units[at : at + 4] for at in range(0, len(units), 4)) + '"'


_bare = json.JSONEncoder(ensure_ascii=False).encode
ESCAPES: dict[str, Callable[[str], str]] = {
    "few": _bare,
    "ascii": json.dumps,
    "slashes": lambda text: _bare(text).replace("/", "\\/"),
    "all": _escape_all,
}
GAPS = ("", " ", "\n", "\n\t", "\r\n  ", "\r")


class JsonSpelling(NamedTuple):
    gap: str = ""
    """The white space between tokens; if empty, a space follows each colon and comma."""
    escapes: str = "few"
    comments: tuple[str, ...] = ("",)
    """Put before, between and after the tokens, in turn."""
    trailing_commas: str = ""
    """The closing brackets that a comma precedes."""


def tokens(value: object, spelling: JsonSpelling) -> list[str]:
    if isinstance(value, Verbatim):
        return [value.text]
    if isinstance(value, str):
        return [ESCAPES[spelling.escapes](value)]
    if isinstance(value, dict):
        brackets, items = "{}", [[*tokens(k, spelling), ":", *tokens(v, spelling)] for k, v in value.items()]
    elif isinstance(value, list):
        brackets, items = "[]", [tokens(item, spelling) for item in value]
    else:
        return [json.dumps(value)]
    inside = [token for item in items for token in (*item, ",")]
    return [brackets[0], *(inside if brackets[1] in spelling.trailing_commas else inside[:-1]), brackets[1]]


def write(document: object, spelling: JsonSpelling, edit: Callable[[list[str]], list[str]] = list) -> str:
    comments = cycle(spelling.comments)
    return next(comments) + "".join(
        token + (spelling.gap or (" " if token in (":", ",") else "")) + next(comments)
        for token in edit(tokens(document, spelling))
    )
