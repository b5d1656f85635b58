"""Pieces of GitHub Flavored Markdown in which untrusted text stays text."""

import re
from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len

from aggroot_conformance.report.text import printable, without_ci_commands

# A word that starts no markup, link, mention or emoji. Others go in code spans, not behind backslashes,
# because GitHub finds addresses and mentions after it has removed the backslashes.
_HARMLESS = re.compile(r"\(?-?[^\W_]+(?:(?:[-_',]|(?<!www)\.\.?(?=[0-9]))[^\W_]+)*[),.:;]*")
_LIST_MARKER = re.compile(r"[0-9]+[.)](?: |$)")


def inline(text: str) -> str:
    """The text for a heading, a paragraph, a list item or a table cell. Runs of spaces collapse."""
    words = without_ci_commands(printable(text)).split()
    if _LIST_MARKER.match(line := " ".join(words)):
        return _code(line)
    runs = groupby(words, key=lambda word: bool(_HARMLESS.fullmatch(word)))
    return " ".join(" ".join(run) if harmless else _code(" ".join(run)) for harmless, run in runs)


def fenced(lines: str) -> str:
    """A code block of lines that are already printable."""
    fence = _backticks(lines, at_least=3)
    return f"{fence}text\n{without_ci_commands(lines)}\n{fence}"


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table of cells that are already Markdown, padded so that its source lines up."""
    cells = [[cell.replace("|", r"\|") for cell in row] for row in (head, *rows)]
    widths = [max(3, *map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    padded = ([c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)] for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def _code(text: str) -> str:
    ticks = _backticks(text, at_least=1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _backticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
