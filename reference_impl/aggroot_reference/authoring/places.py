"""Find where keys and values stand in a file. The loader keeps no positions, so this reads it once more."""

import json
import re
from collections.abc import Collection, Iterator

from ..diagnostics import Position, Trail

# Enough to walk JSON that the parser has accepted: a comment, or a string, a bracket, a comma or a bare word.
_JSON_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:[^"\\]++|\\.)*+"|[{}\[\],]|[^\s"{}\[\],:/]+)', re.DOTALL)


class Places:
    """The positions of the trails that were asked for. Of a repeated key, the last is kept."""

    def __init__(self, text: str, trails: Collection[Trail], *, markdown: bool) -> None:
        wanted = {trail[:length] for trail in trails for length in range(len(trail) + 1)}
        self._found: dict[tuple[Trail, bool], Position] = {}
        if any(trails):
            if markdown:
                from . import header_places  # late: JSON has no need of YAML
            places = header_places.places(text, wanted) if markdown else _json_places(text)
            self._found = {(trail, is_key): at for trail, is_key, at in places if trail in wanted}

    def of(self, trail: Trail, *, key: bool = False) -> Position:
        """Where this key or value starts; for one that the file lacks, where its nearest parent does."""
        while (trail, key) not in self._found and trail:
            trail, key = trail[:-1], False
        return self._found.get((trail, key), Position(1, 1))


def _json_places(text: str) -> Iterator[tuple[Trail, bool, Position]]:
    """Yield the trail of each key and value, whether it is the key, and where it starts."""
    trail: list[str | int] = []
    key_is_next = False
    for token, position in _json_tokens(text):
        if token in ("}", "]"):
            trail.pop()
        elif token == ",":
            key_is_next = isinstance(trail[-1], str)
            if isinstance(trail[-1], int):
                trail[-1] += 1
        elif key_is_next:
            trail[-1], key_is_next = json.loads(token), False
            yield tuple(trail), True, position
        else:
            yield tuple(trail), False, position
            if token in ("{", "["):
                key_is_next = token == "{"
                trail.append("" if key_is_next else 0)


def _json_tokens(text: str) -> Iterator[tuple[str, Position]]:
    line, line_start, counted = 1, 0, 0
    for match in _JSON_TOKEN.finditer(text):
        if match[1]:
            start = match.start()
            if line_ends := text.count("\n", counted, start):
                line, line_start = line + line_ends, text.rfind("\n", counted, start) + 1
            counted = start
            yield match[1], Position(line, start - line_start + 1)
