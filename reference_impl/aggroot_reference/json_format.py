"""Parse JSON with comments and trailing commas."""

import re
from typing import Any

import rapidjson

from .diagnostics import MAX_DEPTH, Diagnostic, Position, Trail, duplicate_key, has_room, refusal, too_deep

_PARSE_ERROR = re.compile(r"Parse error at offset ([0-9]+): (.*?)[.!]?")
_CONTAINERS = (list, tuple)
# A string, a block comment, or a line comment with the text that follows a CR in it. Each may be unclosed.
_STRING_OR_COMMENT = re.compile(
    r'"(?:[^"\\]++|\\.)*+"?|/\*.*?(?:\*/|\Z)|//[^\r\n]*+(\r[ \t\r]*+[^\n])?', re.DOTALL
)


class _PairDecoder(rapidjson.Decoder):
    """Reads each object as a tuple of pairs, because a dict would hide a repeated key."""

    def start_object(self) -> list[Any]:
        return []

    def end_object(self, pairs: list[Any]) -> tuple[Any, ...]:
        return tuple(pairs)


_decode = _PairDecoder(
    parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS, number_mode=rapidjson.NM_NONE
)


def parse(text: str, problems: list[Diagnostic]) -> object:
    """Return the value in `text`, and add to `problems` what does not stop the parser."""
    if "\r" in text:
        _refuse_swallowed_line(text)
    try:
        value = _decode(text)
    except (ValueError, RecursionError) as error:
        stop = _PARSE_ERROR.fullmatch(str(error))
        position = Position.after(text.encode()[: int(stop[1])].decode(errors="ignore")) if stop else None
        if isinstance(error, RecursionError):
            raise too_deep(position=position) from None
        raise refusal("json-syntax", f"not valid JSON: {stop[2] if stop else error}", position) from None
    return _plain(value, (), problems) if isinstance(value, _CONTAINERS) else value


def _refuse_swallowed_line(text: str) -> None:
    """An editor shows a new line after a bare CR, but the parser would take that line for more comment."""
    for match in _STRING_OR_COMMENT.finditer(text):
        if match[1]:
            message = "a `//` comment ends in a CR without LF, which would hide the next line"
            raise refusal("json-syntax", message, Position.after(text[: match.start(1)]))


def _plain(container: list[Any] | tuple[Any, ...], trail: Trail, problems: list[Diagnostic]) -> object:
    """Turn pairs into dicts at every depth."""
    if len(trail) >= MAX_DEPTH:
        raise too_deep(trail)
    if isinstance(container, list):
        return [
            _plain(item, (*trail, index), problems) if isinstance(item, _CONTAINERS) else item
            for index, item in enumerate(container)
        ]
    members = {}
    for key, item in container:
        if key in members and has_room(problems):
            problems.append(duplicate_key((*trail, key)))
        members[key] = _plain(item, (*trail, key), problems) if isinstance(item, _CONTAINERS) else item
    return members
