"""What a call would really do, for the question about it."""

import difflib
import re
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from ..ports import Call

_CONTEXT_LINES = 3
_MOST_COMPARED_LINES = 4000
"""difflib takes quadratic time."""


class Change(Struct, frozen=True):
    file: Path
    name: str
    """Of the file that really changes, in the working folder."""
    before: str | None
    """None for a new file."""
    after: str

    def diff(self) -> list[str]:
        """A unified diff, without line ends."""
        old, new = lines_with_ends(self.before or ""), lines_with_ends(self.after)
        start = max(_alike(old, new) - _CONTEXT_LINES, 0)
        end = _alike(old[start:][::-1], new[start:][::-1]) - _CONTEXT_LINES
        old, new = (lines[start : -end if end > 0 else None] for lines in (old, new))
        shown = [f"--- {'(new file)' if self.before is None else self.name}", f"+++ {self.name}"]
        for hunk in _hunks(old, new):
            shown.append(f"@@ line {start + hunk[0][1] + 1} @@")
            for kind, old_from, old_to, new_from, new_to in hunk:
                shown += (_marked(" " if kind == "equal" else "-", line) for line in old[old_from:old_to])
                shown += (_marked("+", line) for line in new[new_from:new_to] if kind != "equal")
        return shown


class Preview(Struct, frozen=True):
    notes: tuple[str, ...] = ()
    is_private: bool = False
    """The call needs the user's yes, whatever the mode and the tool's risk."""
    change: Change | None = None

    def failing(self, cause: str) -> "Preview":
        return Preview((*self.notes, f"this will fail: {cause}"), self.is_private)


class Question(Call, frozen=True):
    """A call as `host.start` passes it to `User.approve`."""

    preview: Preview


def preview_of(call: Call) -> Preview:
    return call.preview if isinstance(call, Question) else Preview()


def lines_with_ends(text: str) -> list[str]:
    """Lines as an editor numbers them; `splitlines` would also split at form feeds and the like."""
    return re.findall(r".*\n|.+", text)


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines they share at the start."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _hunks(old: list[str], new: list[str]) -> list[list[tuple[str, int, int, int, int]]]:
    if min(len(old), len(new)) <= _MOST_COMPARED_LINES:
        return list(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES))
    if len(old) == len(new):
        return [[("replace", n, n + 1, n, n + 1)] for n in range(len(old)) if old[n] != new[n]]
    return [[("replace", 0, len(old), 0, len(new))]]


def _marked(mark: str, line: str) -> str:
    return mark + (line[:-1].removesuffix("\r") if line.endswith("\n") else f"{line} [no line end]")
