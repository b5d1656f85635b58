"""Read a Markdown header again, this time noting where each node stands and how it was typed."""

import re
from collections.abc import Iterator
from typing import Any

from ..diagnostics import Position, Trail
from ..markdown_format import HeaderReader, split

_COMMENT = re.compile(r"[ \t]+#")


class _Recorder(HeaderReader):
    def __init__(self, text: str) -> None:
        super().__init__(split(text), [])
        self.nodes: list[tuple[Trail, bool, Any]] = []
        self.document()

    def value(self, event: Any, trail: Trail) -> object:
        self.nodes.append((trail, False, event))
        return super().value(event, trail)

    def key(self, event: Any, trail: Trail) -> str:
        key = super().key(event, trail)
        self.nodes[-1] = ((*trail, key), True, event)
        return key


def places(text: str) -> Iterator[tuple[Trail, bool, Position]]:
    """Yield the trail of each key and value, whether it is the key, and where it starts."""
    header = _Recorder(text)
    return ((trail, is_key, header.position(event.start_mark)) for trail, is_key, event in header.nodes)


def cut_values(text: str) -> Iterator[tuple[Trail, str, Position]]:
    """Yield each unquoted value of which YAML drops a part, the character that makes it do so, and where."""
    typed = split(text).header
    if "#" not in typed and "&" not in typed:
        return
    header = _Recorder(text)
    lines = re.split("[\r\n]", typed)
    for trail, is_key, event in header.nodes:
        if is_key or getattr(event, "style", None) != "":  # libyaml's style for a plain scalar
            continue
        if event.anchor:
            yield trail, "&", header.position(event.start_mark)
        if comment := _COMMENT.match(lines[event.end_mark.line], event.end_mark.column):
            yield trail, "#", Position(header.position(event.end_mark).line, comment.end())
