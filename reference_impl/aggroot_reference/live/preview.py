"""What a call would really do, for the question about it."""

import re
from pathlib import Path

from msgspec import Struct
from patiencediff import PatienceSequenceMatcher  # difflib takes quadratic time

from ..ports import Call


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
        shown = [f"--- {'(new file)' if self.before is None else self.name}", f"+++ {self.name}"]
        for hunk in PatienceSequenceMatcher(None, old, new).get_grouped_opcodes(3):
            shown.append(f"@@ line {hunk[0][1] + 1} @@")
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


def _marked(mark: str, line: str) -> str:
    return mark + (line[:-1].removesuffix("\r") if line.endswith("\n") else f"{line} [no line end]")
