"""What git ignores in a working folder."""

import codecs
import io
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dulwich.ignore import Pattern, read_ignore_patterns
from dulwich.wildmatch import MalformedPattern


class _Rule(NamedTuple):
    pattern: Pattern
    prefix: str = ""
    """The way from the pattern's own folder to the one that it is used in."""


class IgnoreRules:
    """Each file is read once, so make new rules for each call.

    dulwich's own manager loses a pattern after a byte order mark, and cannot open every repository.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._top = next((each for each in (root, *root.parents) if os.path.lexists(each / ".git")), root)
        self._ignores_case = _git(root, "config", "--bool", "core.ignorecase") == "true"
        self._rules: dict[Path, list[_Rule]] = {}
        # The user chose to work here, even in a home folder whose repository ignores `*`.
        for folder in (each for each in (root, *root.parents) if self._top in each.parents):
            waived = [
                rule.pattern for rule in self._rules_in(folder.parent) if _fits(rule, folder.name, True)
            ]
            self._rules[root] = [rule for rule in self._rules_in(root) if rule.pattern not in waived]

    def covers(self, path: Path) -> bool:
        """Whether it, or a folder between it and the working folder, is ignored."""
        return any(self.matches(each) for each in (path, *path.parents) if self._root in each.parents)

    def matches(self, path: Path) -> bool:
        is_folder = os.path.isdir(path)  # noqa: PTH112 - never raises
        fitting = (rule for rule in self._rules_in(path.parent) if _fits(rule, path.name, is_folder))
        return next((rule.pattern.is_exclude for rule in fitting), False)

    def _rules_in(self, folder: Path) -> list[_Rule]:
        """The first that fits decides."""
        if folder not in self._rules:
            if folder == self._top or os.path.lexists(folder / ".git"):
                above = [rule for file in _exclude_files(folder) for rule in self._read(file)]
            else:
                above = [_Rule(r.pattern, f"{r.prefix}{folder.name}/") for r in self._rules_in(folder.parent)]
            self._rules[folder] = self._read(folder / ".gitignore") + above
        return self._rules[folder]

    def _read(self, file: Path) -> list[_Rule]:
        if not os.path.isfile(file):  # noqa: PTH113 - never raises
            return []
        lines = read_ignore_patterns(io.BytesIO(file.read_bytes().removeprefix(codecs.BOM_UTF8)))
        rules = []
        for line in lines:
            with suppress(MalformedPattern):  # as git does
                rules.append(_Rule(Pattern(line, self._ignores_case)))
        return rules[::-1]


def _fits(rule: _Rule, name: str, is_folder: bool) -> bool:
    return rule.pattern.matches(os.fsencode(rule.prefix + name), is_folder)


def _exclude_files(top: Path) -> list[Path]:
    """The repository's own, and the user's."""
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    own = _git(top, "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude"
    return [top / own, top / (_git(top, "config", "--path", "core.excludesFile") or usual)]


def _git(folder: Path, *words: str) -> str:
    """Only git reads every form of its settings. These commands run no hook. Without git: nothing."""
    git = shutil.which("git")
    if not (git and Path(git).is_absolute()):  # Windows would also take one in the project
        return ""
    command = [git, "-c", "safe.directory=*", *words]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    return os.fsdecode(done.stdout).rstrip("\r\n")
