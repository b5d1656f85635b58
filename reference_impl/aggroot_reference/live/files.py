"""Read, Write and Edit."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec.structs import replace
from patiencediff import PatienceSequenceMatcher
from pydantic import Field, PositiveInt

from ..ports import Failure
from . import api_key
from .preview import Change, Preview
from .privacy import folded
from .toolbox import MAX_OUTPUT, clip
from .workspace import MAX_FILE_BYTES, Workspace

_BOM = "\ufeff"
_LINE_END = re.compile(r"(?:\r\n|(?<!\r)\n)")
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
            numbered = f"{number}\t{clip(api_key.hidden_in(line), _PAGE - 100)}"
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
        return self._make(self._written(path, content), f"Wrote {path}.")

    def edit(
        self,
        path: str,
        old_string: Annotated[str, Field(min_length=1)],
        new_string: str,
        replace_all: bool = False,
    ) -> str:
        """Replace exact text, which must occur once unless `replace_all`. Leave out Read's line numbers."""
        change, count = self._edited(path, old_string, new_string, replace_all)
        return self._make(change, f"Edited {path}; replacements: {count}.")

    def preview_write(self, path: str, content: str) -> Preview:
        """The model has not seen a private file, so replacing one needs a yes too."""
        change = self._written(path, content)
        is_new = change.before is None
        return _of_change(
            Preview(self.workspace.detour(path)) if is_new else self.workspace.preview_reading(path), change
        )

    def preview_edit(self, path: str, **arguments: Any) -> Preview:
        """Whether an edit fails tells what the file holds, so it counts as reading."""
        reading = self.workspace.preview_reading(path)
        try:
            return _of_change(reading, self._edited(path, **arguments)[0])
        except (Failure, OSError) as error:
            return reading.failing(str(error))

    def _make(self, change: Change, result: str) -> str:
        if change.after == change.before:
            return f"Nothing changed in {change.name}. This tool keeps a file's line ends as they are."
        self.workspace.write(change.file, change.after)
        return result

    def _written(self, path: str, content: str) -> Change:
        if path.endswith(("/", "\\")):
            raise Failure(f"{path} names a folder")
        file = self.workspace.locate(path)
        self.workspace.check_writable(file)
        if not file.exists():
            return Change(file, self.workspace.name(file), None, content)
        try:
            before = self.workspace.read(file)
        except Failure as failure:
            raise Failure(f"{failure}, so Write would not keep its form") from None
        _check_key_is_kept(before, content)
        mark = _BOM if before.startswith(_BOM) else ""
        after = _with_line_ends_of(before.removeprefix(mark), content.removeprefix(mark), _usual_end(before))
        return Change(file, self.workspace.name(file), before, mark + after)

    def _edited(self, path: str, old_string: str, new_string: str, replace_all: bool) -> tuple[Change, int]:
        file = self.workspace.locate(path)
        self.workspace.check_writable(file)
        before = self.workspace.read(file)
        _check_key_is_kept(before, new_string)
        # Read hides the kind of line end, so either kind matches.
        old = re.compile(_LINE_END.pattern.join(map(re.escape, _LINE_END.split(old_string))))
        first = old.search(before)
        if not first:
            raise Failure(f"old_string does not occur in {path}")
        if not replace_all and old.search(before, first.start() + 1):
            raise Failure(f"old_string occurs more than once in {path}; add context or set replace_all")
        count = sum(1 for _ in old.finditer(before))
        if len(before) + count * (len(new_string) - len(old_string)) > MAX_FILE_BYTES:
            raise Failure(f"{path} would grow beyond {MAX_FILE_BYTES >> 20} MiB")
        usual = _usual_end(before)
        after = old.sub(lambda match: _with_line_ends_of(match[0], new_string, usual), before)
        return Change(file, self.workspace.name(file), before, after), count


def lines_of(text: str) -> list[str]:
    """Lines as an editor numbers them; `splitlines` would also split at form feeds and the like."""
    lines = text.removeprefix(_BOM).replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def _of_change(preview: Preview, change: Change) -> Preview:
    if folded(change.file.name) == ".gitignore":
        old, new = lines_of(change.before or ""), lines_of(change.after)
        if new[: len(old)] != old or any(line.startswith("!") for line in new[len(old) :]):
            return Preview(
                (*preview.notes, "this may let the model read files that git ignores now"), True, change
            )
    return replace(preview, change=change)


def _check_key_is_kept(before: str, new: str) -> None:
    if api_key.PLACEHOLDER in new and api_key.hidden_in(before) != before:
        raise Failure(
            f"{api_key.PLACEHOLDER} only hides the key in this file; use Edit on the text around it"
        )


def _usual_end(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def _with_line_ends_of(original: str, text: str, usual: str) -> str:
    """A line that stays, or takes another's place, keeps its end. Any other gets the usual one."""
    if set(ends := _LINE_END.findall(original)) <= {usual}:
        return text if usual == "\n" else _LINE_END.sub(usual, text)
    old, new = _LINE_END.split(original), _LINE_END.split(text)
    kept: dict[int, str] = {}
    for _, old_from, old_to, new_from, new_to in PatienceSequenceMatcher(None, old, new).get_opcodes():
        kept.update(zip(range(new_from, new_to), ends[old_from:old_to], strict=False))
    return "".join(line + kept.get(number, usual) for number, line in enumerate(new[:-1])) + new[-1]
