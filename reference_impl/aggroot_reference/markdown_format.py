"""Parse a Markdown file: a YAML header, in which every scalar is the text as typed, and a body."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import BaseHandler

from .diagnostics import MAX_DEPTH, Diagnostic, Position, Trail, duplicate_key, has_room, refusal, too_deep

_FENCES = BaseHandler(re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE))
_BLANK = " \t\r\n"
_YAML_1_1_LINE_ENDS = "\x85\u2028\u2029"


class Parts(NamedTuple):
    header: str
    body: str
    header_line: int


def split(text: str) -> Parts:
    start = text.rfind("\n", 0, len(text) - len(text.lstrip(_BLANK))) + 1
    fence = Position.after(text[:start])
    if not _FENCES.detect(text[start:]):
        raise refusal("no-header", "the file does not start with a `---` line", fence)
    try:
        header, body = _FENCES.split(text[start:])
    except ValueError:
        raise refusal("unclosed-header", "the header has no closing `---` line", fence) from None
    return Parts(header, body.strip(_BLANK), fence.line + 1)


def parse(text: str, problems: list[Diagnostic]) -> tuple[object, str]:
    """Return the header's value and the body, and add to `problems` what does not stop the parser."""
    parts = split(text)
    reader = HeaderReader(parts, problems)
    try:
        return reader.document(), parts.body
    except yaml.MarkedYAMLError as error:
        reason = f"{error.problem} {error.context or ''}".rstrip()
        # A missing colon is noticed only on the next line, and an unclosed quote or bracket at the end.
        at_end = error.problem_mark and error.problem_mark.line >= parts.header.count("\n")
        noticed_late = at_end or "simple key" in reason
        position = reader.position((noticed_late and error.context_mark) or error.problem_mark)
        if "nesting depth" in reason:  # libyaml looks ahead, and can reach its own limit before ours
            raise too_deep(position=position) from None
    except yaml.reader.ReaderError as error:
        line, column = Position.after(reader.text.encode()[: error.position].decode(errors="ignore"))
        position = Position(parts.header_line + line - 1, column)
        reason = f"{error.reason} (U+{error.character:04X})"
    except UnicodeDecodeError:  # libyaml lets through a tag such as `!%ed%a0%80`, which PyYAML cannot decode
        position, reason = Position(parts.header_line, 1), "a tag is not UTF-8"
    raise refusal("yaml-syntax", f"the header is not valid YAML: {reason}", position)


class HeaderReader:
    """Builds text, lists and dicts from parser events: no alias is expanded and no type is guessed."""

    def __init__(self, parts: Parts, problems: list[Diagnostic]) -> None:
        self._first_line = parts.header_line
        self._problems = problems
        self.text, self._originals = _mask_line_ends(parts.header)
        self._next: Callable[[], Any] = yaml.CBaseLoader(self.text).get_event

    def position(self, mark: Any) -> Position:
        return Position(self._first_line + mark.line, mark.column + 1)

    def document(self) -> object:
        self._next()  # the start of the stream
        if isinstance(self._next(), yaml.StreamEndEvent):
            return {}
        value = self.value(self._next(), ())
        self._next()  # the end of the document
        if not isinstance(event := self._next(), yaml.StreamEndEvent):
            raise yaml.MarkedYAMLError(problem="found a second document", problem_mark=event.start_mark)
        return value

    def value(self, event: Any, trail: Trail) -> object:
        if isinstance(event, yaml.AliasEvent):
            self._refuse("yaml-alias", "YAML aliases are not allowed", event, trail)
            return f"*{event.anchor}"
        if event.tag is not None:
            self._refuse("yaml-tag", "YAML tags are not allowed", event, trail)
        if isinstance(event, yaml.ScalarEvent):
            return event.value.translate(self._originals) if self._originals else event.value
        if len(trail) >= MAX_DEPTH:
            raise too_deep(trail, self.position(event.start_mark))
        return self._list(trail) if isinstance(event, yaml.SequenceStartEvent) else self._dict(trail)

    def key(self, event: Any, trail: Trail) -> str:
        if isinstance(key := self.value(event, (*trail, "?")), str):
            return key
        self._refuse("yaml-key", "a list or mapping is used as a key", event, trail)
        return "?"

    def _list(self, trail: Trail) -> list[object]:
        items: list[object] = []
        while not isinstance(event := self._next(), yaml.SequenceEndEvent):
            items.append(self.value(event, (*trail, len(items))))
        return items

    def _dict(self, trail: Trail) -> dict[str, object]:
        members: dict[str, object] = {}
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            key = self.key(event, trail)
            if key in members and has_room(self._problems):
                self._problems.append(
                    duplicate_key((*trail, key))._replace(position=self.position(event.start_mark))
                )
            members[key] = self.value(self._next(), (*trail, key))
        return members

    def _refuse(self, code: str, message: str, event: Any, trail: Trail) -> None:
        if has_room(self._problems):
            self._problems.append(Diagnostic(code, message, trail, self.position(event.start_mark)))


def _mask_line_ends(header: str) -> tuple[str, dict[int, int]]:
    """Hide U+0085, U+2028 and U+2029 from libyaml behind unused characters; return the way back too.

    To editors and to YAML 1.2 they are text. libyaml would end a line there, even in a comment.
    """
    if not any(map(header.__contains__, _YAML_1_1_LINE_ENDS)):
        return header, {}
    used = {*map(ord, header), *(int(code, 16) for code in re.findall(r"\\U([0-9a-fA-F]{8})", header))}
    unused = (code for code in range(0x10000, 0x110000) if code not in used)
    masks = {ord(line_end): next(unused) for line_end in _YAML_1_1_LINE_ENDS}
    return header.translate(masks), {mask: line_end for line_end, mask in masks.items()}
