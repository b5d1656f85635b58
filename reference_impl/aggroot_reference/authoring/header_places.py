"""Read a Markdown header again, this time noting where each node stands and how it was typed."""

import re
from collections.abc import Callable, Container, Iterator
from typing import Any

from ..diagnostics import Position, Trail
from ..markdown_format import HeaderReader, split

_COMMENT = re.compile(r"[ \t]+#")


class _Recorder(HeaderReader):
    """Keeps only the nodes that are asked for: a header may have half a million."""

    def __init__(self, text: str, keeps: Callable[[Trail, Any], bool]) -> None:
        super().__init__(split(text), [])
        self._keeps = keeps
        self.nodes: list[tuple[Trail, bool, Any]] = []
        self.document()

    def value(self, event: Any, trail: Trail) -> object:
        if self._keeps(trail, event):
            self.nodes.append((trail, False, event))
        return super().value(event, trail)

    def key(self, event: Any, trail: Trail) -> str:
        before = len(self.nodes)
        key = super().key(event, trail)  # reads it as a value
        self.nodes[before:] = [((*trail, key), True, event)] if self._keeps((*trail, key), event) else []
        return key


def places(text: str, wanted: Container[Trail]) -> Iterator[tuple[Trail, bool, Position]]:
    """Yield the trail of each wanted key and value, whether it is the key, and where it starts."""
    header = _Recorder(text, lambda trail, _: trail in wanted)
    return ((trail, is_key, header.position(event.start_mark)) for trail, is_key, event in header.nodes)


def cut_values(text: str) -> Iterator[tuple[Trail, str, Position]]:
    """Yield each unquoted value of which YAML drops a part, the character that makes it do so, and where."""
    typed = split(text).header
    if "#" not in typed and "&" not in typed:
        return
    lines = re.split("[\r\n]", typed)

    def comment_after(event: Any) -> re.Match[str] | None:
        return _COMMENT.match(lines[event.end_mark.line], event.end_mark.column)

    def is_cut(_: Trail, event: Any) -> bool:
        is_plain = getattr(event, "style", None) == ""  # libyaml's style for a plain scalar
        return is_plain and bool(event.anchor or comment_after(event))

    header = _Recorder(text, is_cut)
    for trail, is_key, event in header.nodes:
        if is_key:
            continue
        if event.anchor:
            yield trail, "&", header.position(event.start_mark)
        if comment := comment_after(event):
            yield trail, "#", Position(header.position(event.end_mark).line, comment.end())
