"""A rule reads a trace, and yields a verdict for each check that could have failed.

A rule that yields nothing did not apply. No rule says what a violation may follow from.
"""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from msgspec import Struct

from aggroot_conformance.trace.events import Event

T = TypeVar("T")


class Held(Struct, frozen=True, gc=False):
    requirement: str


class Violated(Struct, frozen=True):
    requirement: str
    event: Event
    why: str


Verdict = Held | Violated
Verdicts = Iterator[Verdict]
Rule = Callable[[T], Verdicts]


def verdict(requirement: str, event: Event, problem: str | None) -> Verdict:
    return Violated(requirement, event, problem) if problem else Held(requirement)


class RuleSet(Generic[T]):
    """Rules that read the same view of a trace, each with the requirements that it judges."""

    def __init__(self) -> None:
        self.rules: dict[Rule[T], tuple[str, ...]] = {}

    def rule(self, *requirements: str) -> Callable[[Rule[T]], Rule[T]]:
        def register(function: Rule[T]) -> Rule[T]:
            self.rules[function] = requirements
            return function

        return register

    def apply(self, view: T) -> list[Verdict]:
        return [each for rule in self.rules for each in rule(view)]
