"""Read, Write and Edit."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, PositiveInt

from ..ports import Failure
from .toolbox import MAX_OUTPUT
from .workspace import MAX_FILE_BYTES, Workspace

_BOM = "\ufeff"
_LINE_END = r"(?:\r\n|(?<!\r)\n)"
_PAGE = MAX_OUTPUT - 100  # leaves room to say where the next page starts


@dataclass
class Files:
    workspace: Workspace

    def read(self, path: str, offset: PositiveInt = 1, limit: PositiveInt = 2000) -> str:
        """Read up to `limit` lines of a text file from line `offset`, each after its number and a tab."""
        lines = lines_of(self.workspace.read(self.workspace.locate(path)))
        page: list[str] = []
        size = 0
        for number, line in enumerate(lines[offset - 1 : offset - 1 + limit], offset):
            numbered = f"{number}\t{line}"
            size += len(numbered) + 1
            if page and size > _PAGE:
                break
            page.append(numbered)
        if not page:
            return f"[{path} has {len(lines)} lines]"
        if (following := offset + len(page)) <= len(lines):
            page.append(f"[{len(lines)} lines in all; go on with offset {following}]")
        return "\n".join(page)

    def write(self, path: str, content: str) -> str:
        """Create a file, and its folders, or replace the whole of one. To change a part, use Edit."""
        file = self.workspace.locate(path)
        with suppress(FileNotFoundError, Failure):  # no earlier text whose form could be kept
            before = self.workspace.read(file)
            content = _with_line_ends_of(before, content)
            if before.startswith(_BOM):
                content = _BOM + content.removeprefix(_BOM)
        self.workspace.write(file, content)
        return f"Wrote {path}."

    def edit(
        self,
        path: str,
        old_string: Annotated[str, Field(min_length=1)],
        new_string: str,
        replace_all: bool = False,
    ) -> str:
        """Replace exact text, which must occur once unless `replace_all`. Leave out Read's line numbers."""
        file = self.workspace.locate(path)
        before = self.workspace.read(file)
        # Read hides the kind of line end, so either kind matches.
        old = re.compile(_LINE_END.join(map(re.escape, re.split(_LINE_END, old_string))))
        first = old.search(before)
        if not first:
            raise Failure(f"old_string does not occur in {path}")
        if not replace_all and old.search(before, first.start() + 1):
            raise Failure(f"old_string occurs more than once in {path}; add context or set replace_all")
        new = _with_line_ends_of(before, new_string)
        count = sum(1 for _ in old.finditer(before))
        if len(before) + count * (len(new) - len(old_string)) > MAX_FILE_BYTES:
            raise Failure(f"{path} would grow beyond {MAX_FILE_BYTES >> 20} MiB")
        self.workspace.write(file, old.sub(lambda _: new, before))
        return f"Edited {path}; replacements: {count}."


def lines_of(text: str) -> list[str]:
    """Lines as an editor numbers them; `splitlines` would also split at form feeds and the like."""
    lines = text.removeprefix(_BOM).replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def _with_line_ends_of(original: str, text: str) -> str:
    mostly_crlf = 2 * original.count("\r\n") > original.count("\n")
    return re.sub(_LINE_END, "\r\n", text) if mostly_crlf else text
