"""Glob, Grep and DirectoryTree. Patterns only filter `Workspace.walk`, so none can lead out of the folder."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import PositiveInt
from pydantic_core import SchemaError, SchemaValidator, core_schema

from ..ports import Failure
from . import api_key
from .files import lines_of
from .toolbox import MAX_OUTPUT
from .workspace import Workspace

_MAX_LINE = 500
_GLOB_TOKEN = re.compile(r"\*\*/?|\[[^][]+\]|\{[^{}]*\}|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@dataclass
class Search:
    workspace: Workspace

    def glob(self, pattern: str, path: str = ".") -> str:
        """List the files below the folder `path` that match a pattern such as `src/**/*.{js,ts}`."""
        private: list[Path] = []
        return _listing(
            map(self.workspace.name, self._files(self.workspace.locate(path), pattern, private)), private
        )

    def grep(self, pattern: str, path: str = ".", glob: str = "*") -> str:
        """Find the lines that match a regular expression, in a file or below a folder.

        There is no look-around and no back-reference; `(?i)` ignores case. `glob` picks files: `*.py`.
        """
        matches = _matcher(pattern)
        start = self.workspace.locate(path)
        private: list[Path] = []
        files = (
            self._files(start, glob if "/" in glob else f"**/{glob}", private) if start.is_dir() else [start]
        )

        def found() -> Iterator[str]:
            unread = 0
            for file in files:
                try:
                    lines = lines_of(api_key.hidden_in(self.workspace.read(file)))
                except (Failure, OSError):
                    if file == start:
                        raise
                    unread += 1
                    continue
                for number, line in enumerate(lines, 1):
                    if matches(line):
                        shown = line if len(line) <= _MAX_LINE else f"{line[:_MAX_LINE]} [...]"
                        yield f"{self.workspace.name(file)}:{number}:{shown}"
            if unread:
                yield f"[files not searched, being too large, unreadable or not UTF-8 text: {unread}]"

        return _listing(found(), private)

    def tree(self, path: str = ".", depth: PositiveInt = 3) -> str:
        """Show the files and folders below `path`, `depth` levels down."""
        start = self.workspace.locate(path)
        private: list[Path] = []
        lines = (
            "  " * (len(each.parts) - len(start.parts) - 1) + each.name + ("/" if _is_folder(each) else "")
            for each in self.workspace.walk(start, private, depth)
        )
        return _listing(lines, private)

    def _files(self, start: Path, pattern: str, private: list[Path]) -> Iterator[Path]:
        if Path(pattern).anchor or ".." in Path(pattern).parts:
            raise Failure("a file pattern is relative to `path` and cannot contain `..`")
        matches = _matcher(f"(?s)^{_glob_regex(pattern.removeprefix('./'))}$")
        for each in self.workspace.walk(start, private):
            name = each.relative_to(start).as_posix().encode(errors="replace").decode()
            if matches(name) and not _is_folder(each):
                yield each


_is_folder = os.path.isdir  # unlike Path.is_dir, it never raises


def _matcher(pattern: str) -> Callable[[str], bool]:
    """pydantic's Rust engine takes linear time, where `re` can take for ever over `(a+)+$`."""
    try:
        schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
        return SchemaValidator(schema).isinstance_python
    except SchemaError as error:
        raise Failure(f"bad pattern: {str(error).rpartition('SchemaError: ')[2]}") from error


def _glob_regex(pattern: str) -> str:
    def translate(match: re.Match[str]) -> str:
        token = match[0]
        if token in _WILDCARDS or len(token) == 1:
            return _WILDCARDS.get(token, re.escape(token))
        if token.startswith("{"):
            return f"(?:{'|'.join(map(_glob_regex, token[1:-1].split(',')))})"
        return token.replace("[!", "[^/", 1)

    return _GLOB_TOKEN.sub(translate, pattern)


def _listing(lines: Iterable[str], private: list[Path]) -> str:
    """Join lines, and stop the search as soon as the result is full. The search fills in `private`."""
    kept = []
    room = MAX_OUTPUT - 200
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            kept.append("[more left out; narrow the search]")
            break
        kept.append(line)
    count = sum(each.name != ".git" for each in private)
    note = f"\n[files and folders passed over, being ignored by git or likely to be secret: {count}]"
    return ("\n".join(kept) or "[nothing found]") + (note if count else "")
