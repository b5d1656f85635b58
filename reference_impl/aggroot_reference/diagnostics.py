"""What is wrong with an agent file, and where."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 32
MAX_PROBLEMS = 100  # errors listed for one file, and warnings likewise

# The keys and list indexes that lead from the top of a file to one value.
Trail = tuple[str | int, ...]


class Position(NamedTuple):
    """A place in a file. Both count from 1, and columns count characters."""

    line: int
    column: int

    @classmethod
    def after(cls, text: str) -> "Position":
        return cls(text.count("\n") + 1, len(text) - text.rfind("\n"))


class Diagnostic(NamedTuple):
    code: str
    message: str
    trail: Trail = ()
    position: Position | None = None  # set where a parser stopped; otherwise the trail says where

    @property
    def field(self) -> str | None:
        """The value at fault as the file spells it, such as `examples.0.user`."""
        return dotted(self.trail) if self.trail else None

    def __str__(self) -> str:
        return f"line {self.position.line}: {self.message}" if self.position else self.message


class InvalidAgent(ValueError):
    """A file was refused. `name` is the name that it states, if it got as far as stating one."""

    def __init__(self, diagnostics: Iterable[Diagnostic], name: str | None = None) -> None:
        self.diagnostics = capped(diagnostics, "errors")
        self.name = name
        super().__init__(self.diagnostics, name)

    def __str__(self) -> str:
        return "; ".join(map(str, self.diagnostics))


def capped(diagnostics: Iterable[Diagnostic], kind: str) -> tuple[Diagnostic, ...]:
    """The first problems and, if there are more, a last one that says so."""
    first = tuple(islice(diagnostics, MAX_PROBLEMS + 1))
    if len(first) <= MAX_PROBLEMS:
        return first
    return (*first[:-1], Diagnostic(f"too-many-{kind}", f"only the first {MAX_PROBLEMS} {kind} are listed"))


def has_room(problems: list[Diagnostic]) -> bool:
    """Whether one more problem would change what `capped` returns."""
    return len(problems) <= MAX_PROBLEMS


def clipped(text: str) -> str:
    """Bound text from a file, or one huge key would be repeated in the report of each problem below it."""
    return text if len(text) <= 200 else text[:200] + "..."


def dotted(trail: Trail) -> str:
    return clipped(".".join(clipped(str(step)) for step in trail))


def refusal(code: str, message: str, position: Position | None = None) -> InvalidAgent:
    """A problem after which the rest of the file cannot be read."""
    return InvalidAgent([Diagnostic(code, message, position=position)])


def too_deep(trail: Trail = (), position: Position | None = None) -> InvalidAgent:
    message = f"lists and objects are nested more than {MAX_DEPTH} deep"
    return InvalidAgent([Diagnostic("too-deep", message, trail, position)])


def duplicate_key(trail: Trail) -> Diagnostic:
    return Diagnostic("duplicate-key", f"`{dotted(trail)}` is set more than once", trail)
