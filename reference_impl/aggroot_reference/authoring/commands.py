"""`validate`, `list`, `show` and `prompt`."""

import argparse
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from ..agent import Agent
from ..loader import SUFFIXES
from ..registry import agent_folders, discover
from ..terminal import printable
from . import listing, output
from .checker import Checker
from .findings import Finding, examine

VALID, INVALID, WRONG_USE = 0, 1, 2


class Stop(Exception):
    """Ends a command with an exit status, and a message unless the cause has been printed."""

    def __init__(self, status: int, message: str = "") -> None:
        super().__init__(message)
        self.status = status


def main(options: argparse.Namespace) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the same bytes in every locale
            stream.reconfigure(encoding="utf-8")
    try:
        return {"validate": _validate, "list": _list, "show": _show, "prompt": _prompt}[options.command](
            options
        )
    except Stop as stop:
        if str(stop):
            print(f"aggroot-ref {options.command}: {printable(str(stop))}", file=sys.stderr)
        return stop.status


def _validate(options: argparse.Namespace) -> int:
    checker = Checker()
    missing = [word for word in options.paths if not os.path.lexists(word)]
    checker.check_files([Path(word) for word in options.paths if _is_file(word)])
    for folder in filter(os.path.isdir, options.paths):
        checker.check_folder(Path(folder))
    if not options.paths:
        checker.check_discovery(*_roots())
    findings = checker.findings()
    _print(output.report(findings, len(checker.files), options.format))
    if missing:
        raise Stop(WRONG_USE, f"no such file or folder: {', '.join(missing)}")
    if not checker.files:
        folders = options.paths or map(str, agent_folders(*_roots()).values())
        raise Stop(WRONG_USE, f"nothing to check: no *.md or *.json file in {' or '.join(folders)}")
    failed = any(options.fail_on_warnings or finding.severity == "error" for finding in findings)
    return INVALID if failed else VALID


def _list(options: argparse.Namespace) -> int:
    registry = discover(*_roots())
    described = listing.describe(registry)
    _print([output.as_json(described)] if options.format == "json" else listing.as_lines(described))
    for bad in registry.errors:
        print(printable(f"{bad.path}: error: {bad.message}"), file=sys.stderr)
    return VALID


def _show(options: argparse.Namespace) -> int:
    _print([output.as_json(_find(options.agent).canonical())])
    return VALID


def _prompt(options: argparse.Namespace) -> int:
    from ..prompt import system_prompt  # late: the other commands have no need of it

    text = system_prompt(_find(options.agent))
    _print([printable(text, keep="\n\t") if sys.stdout.isatty() else text])
    return VALID


def _find(word: str) -> Agent:
    """The agent in a file or with a name. What is found in its file goes to stderr."""
    if not (_is_file(word) and word.endswith(SUFFIXES)):
        registry = discover(*_roots())
        if entry := registry.agents.get(word):
            return entry.agent if entry.source == "builtin" else _load(entry.path)
        if bad := registry.withheld.get(word):
            checker = Checker()
            checker.check_files([bad.path])
            _complain(checker.findings())
            raise Stop(INVALID, f"`{word}` is withheld while {bad.path} is refused")
        if not _is_file(word):
            raise Stop(WRONG_USE, f"no file or agent `{word}`; `aggroot-ref list` shows the agents")
    return _load(Path(word))


def _load(path: Path) -> Agent:
    outcome, findings = examine(path)
    _complain(sorted(findings, key=lambda finding: finding[:3]))
    if not isinstance(outcome, Agent):
        raise Stop(INVALID)
    return outcome


def _is_file(word: str) -> bool:
    """A dangling link, a FIFO and a device count too: they are refused, not missing."""
    return os.path.lexists(word) and not os.path.isdir(word)  # noqa: PTH112 - never raises


def _roots() -> tuple[Path, Path]:
    return Path(), Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home raises for a user without a home


def _complain(findings: list[Finding]) -> None:
    sys.stderr.writelines(f"{output.as_text(finding)}\n" for finding in findings)


def _print(lines: Iterable[str]) -> None:
    try:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough; the exit status still stands
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
