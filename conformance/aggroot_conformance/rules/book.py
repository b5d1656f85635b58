"""What a rule is, and the list of all rules.

A rule reads what was seen and yields one result for each check that could have failed:
`True` or a requirement's id if it held, a `Breach` if not. A rule that yields nothing did not apply.
"""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Breach(NamedTuple):
    at: object
    """The event, or the index of the file, at which it shows."""
    message: str
    suspects: tuple[str, ...] = ()
    """The requirement to blame, by default the rule's own; then others whose breach would explain it."""


Checks = Iterator[bool | str | Breach]
Rule = Callable[[T], Checks]


class Verdicts(NamedTuple):
    held: set[str]
    breaches: list[Breach]


class Chapter(Generic[T]):
    """Rules that read the same kind of evidence."""

    def __init__(self) -> None:
        self.rules: list[tuple[tuple[str, ...], Rule[T]]] = []

    def rule(self, *requirements: str) -> Callable[[Rule[T]], Rule[T]]:
        def register(function: Rule[T]) -> Rule[T]:
            self.rules.append((requirements, function))
            return function

        return register

    def apply(self, evidence: T, verdicts: Verdicts) -> None:
        held = verdicts.held
        for requirements, function in self.rules:
            for result in function(evidence):
                if result is True:
                    held.add(requirements[0])
                elif isinstance(result, Breach):
                    verdicts.breaches.append(result._replace(suspects=result.suspects or requirements[:1]))
                elif result:
                    held.add(result)


def suspects(*requirements: str) -> tuple[str, ...]:
    """Each once, without the empty ones."""
    return tuple(dict.fromkeys(filter(None, requirements)))
