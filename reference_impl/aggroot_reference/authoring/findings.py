"""Examine one file: the loader's verdict, plus warnings, each with its position and its fix."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .. import loader
from ..agent import Agent
from ..diagnostics import Diagnostic, InvalidAgent, capped
from .fixes import Fixes
from .places import Places
from .surprises import surprises

WARNINGS = frozenset(
    {
        "ignored-key",
        "unknown-tool",
        "no-tools",
        "cut-value",
        "file-not-read",
        "withheld-name",
        "too-many-warnings",
    }
)
_ABOUT_THE_KEY = frozenset({"unknown-key", "ignored-key", "duplicate-key", "empty-value"})


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    severity: Literal["error", "warning"]
    code: str
    field: str | None
    message: str
    fix: str


class Examined(NamedTuple):
    outcome: Agent | InvalidAgent
    findings: list[Finding]


def examine(path: Path) -> Examined:
    """Take the same steps as `load_agent`, keeping what lies between them."""
    text, document = "", None
    outcome: Agent | InvalidAgent
    try:
        text = loader.read_text(path)
        document = loader.parse(text, markdown=loader.is_markdown(path))
        outcome = loader.build(document)
    except InvalidAgent as error:
        outcome = error.with_traceback(None)
    problems = list(outcome.diagnostics) if isinstance(outcome, InvalidAgent) else []
    if document:
        problems += capped(surprises(document, text), "warnings")
    return Examined(outcome, explain(path, problems, text, document.data if document else None))


def explain(
    path: Path, problems: Sequence[Diagnostic], text: str = "", data: dict[str, Any] | None = None
) -> list[Finding]:
    """Give each problem a position and a fix. `data` is None for a file that did not parse."""
    if not problems:
        return []
    markdown = loader.is_markdown(path)
    unplaced = [problem.trail for problem in problems if not problem.position]
    places = Places(text, unplaced, markdown=markdown)
    fixes = Fixes(text, data or {}, markdown=markdown)
    file = str(path)
    return [
        Finding(
            file,
            *(problem.position or places.of(problem.trail, key=problem.code in _ABOUT_THE_KEY)),
            "warning" if problem.code in WARNINGS else "error",
            problem.code,
            problem.field,
            problem.message,
            fixes.of(problem),
        )
        for problem in problems
    ]
