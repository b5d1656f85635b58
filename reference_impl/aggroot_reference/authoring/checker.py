"""Check files and folders by the rules of discovery, and collect what is found."""

import os
from contextlib import suppress
from pathlib import Path

from .. import loader, registry
from ..agent import Agent
from ..diagnostics import Diagnostic, InvalidAgent, clipped
from .findings import Finding, examine, explain

# Suffixes that suggest an agent file that discovery passes over, such as `a.MD` or `a.md.txt`.
_NEAR_SUFFIXES = (".md", ".json", ".markdown", ".jsonc", ".json5", ".yaml", ".yml", ".md.txt", ".json.txt")


class Checker:
    def __init__(self) -> None:
        self.files: dict[Path, list[Finding]] = {}  # every file that was examined, with or without findings
        self._others: list[Finding] = []

    def findings(self) -> list[Finding]:
        """Each finding once, by file and then by position. A note that more were left out comes last."""
        every = (finding for findings in (*self.files.values(), self._others) for finding in findings)
        return sorted(
            dict.fromkeys(every),
            key=lambda each: (each.file, each.code.startswith("too-many-"), each.line, each.column),
        )

    def check_discovery(self, project: Path, home: Path) -> registry.Registry:
        found = registry.discover(project, home, load=self._load)
        self._add_folder_errors(found.errors)
        for folder in registry.agent_folders(project, home).values():
            self._warn_of_unread(folder)
        for entry in found.hidden:
            if bad := found.withheld.get(entry.agent.name):
                message = (
                    f"this refused file withholds the {entry.source} agent `{clipped(entry.agent.name)}`"
                )
                self._add(bad.path, explain(bad.path, [Diagnostic("withheld-name", message)]))
        return found

    def check_folder(self, folder: Path) -> None:
        """A project stands for its agents folder."""
        if os.path.isdir(folder / registry.AGENTS_FOLDER):  # noqa: PTH112 - never raises
            folder /= registry.AGENTS_FOLDER
        self._add_folder_errors(registry.read_folder(folder, "project", self._load).errors)
        self._warn_of_unread(folder)

    def check_files(self, paths: list[Path]) -> None:
        """A file in an agents folder must also not share its name with a neighbour, named here or not."""
        for path in paths:
            self.files[path] = examine(path).findings
        for folder in {path.parent for path in paths}:
            if folder.absolute().parts[-2:] == registry.AGENTS_FOLDER.parts:
                errors = registry.read_folder(folder, "project").errors
                self._add_folder_errors([bad for bad in errors if bad.path in self.files])

    def _load(self, path: Path) -> Agent:
        outcome, self.files[path] = examine(path)
        if isinstance(outcome, InvalidAgent):
            raise outcome
        return outcome

    def _add(self, path: Path, findings: list[Finding]) -> None:
        self.files.get(path, self._others).extend(findings)

    def _add_folder_errors(self, errors: list[registry.BadFile]) -> None:
        """Add what no file shows by itself: a name used twice, or a folder that cannot be listed."""
        for path, error, _ in errors:
            if path not in self.files:
                self._add(path, explain(path, error.diagnostics))
            elif error.diagnostics[0].code == "duplicate-name":
                self._add(path, explain(path, error.diagnostics, loader.read_text(path)))

    def _warn_of_unread(self, folder: Path) -> None:
        with suppress(OSError):  # discovery has reported it
            for entry in list(os.scandir(folder)):
                if entry.name.startswith(".") or (
                    entry.name.endswith(loader.SUFFIXES) and not entry.is_dir()
                ):
                    continue
                if entry.is_dir() or entry.name.lower().endswith(_NEAR_SUFFIXES):
                    message = (
                        "sub-folders are not read" if entry.is_dir() else "only `*.md` and `*.json` are read"
                    )
                    self._others += explain(folder / entry.name, [Diagnostic("file-not-read", message)])
