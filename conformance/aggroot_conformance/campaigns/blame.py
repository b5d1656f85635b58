"""Which requirements the failures are blamed on."""

from collections import Counter
from collections.abc import Mapping, Set
from typing import NamedTuple

from aggroot_conformance.campaigns.survey import Failure, Suspects
from aggroot_conformance.spec.requirements import REQUIREMENTS

_ORDER = {requirement: position for position, requirement in enumerate(REQUIREMENTS)}


class Blame(NamedTuple):
    failures: dict[str, Failure]
    behind: dict[str, set[str]]
    """Requirements that fixed cases seem to break, each with the broken ones that would explain it."""


def blame(
    failures: Mapping[Suspects, Failure],
    chosen: Set[str],
    known: Set[str] = frozenset(),
    known_behind: Set[str] = frozenset(),
) -> Blame:
    """The fewest chosen requirements that explain all failures, besides those `known` to be broken.

    A failure is explained if one of its suspects is blamed. Otherwise its first suspect is. A known
    failure explains one in a fixed case only if it did so before: if not, that is a second fault.
    """

    def is_known(suspects: Suspects) -> bool:
        is_new = not failures[suspects].is_generated and suspects[0] not in known_behind
        return suspects[0] in known or not (is_new or known.isdisjoint(_excuses(suspects)))

    blamed: dict[str, Failure] = {}
    left = [suspects for suspects in failures if suspects[0] in chosen and not is_known(suspects)]
    while left := [suspects for suspects in left if blamed.keys().isdisjoint(_excuses(suspects))]:
        reach = Counter(requirement for suspects in left for requirement in suspects)
        clearest = min(left, key=lambda s: (len(s), -reach[s[0]], _ORDER[s[0]], failures[s].rank))
        blamed[clearest[0]] = failures[clearest]
    broken = blamed.keys() | known
    behind: dict[str, set[str]] = {}
    for suspects, failure in failures.items():
        if suspects[0] in chosen and suspects[0] not in broken and not failure.is_generated:
            behind.setdefault(suspects[0], set()).update(broken.intersection(suspects))
    return Blame(blamed, behind)


def _excuses(suspects: Suspects) -> Suspects:
    """A strict requirement explains no core failure, or core could be certified in spite of it."""
    if REQUIREMENTS[suspects[0]].level == "strict":
        return suspects
    return tuple(name for name in suspects if REQUIREMENTS[name].level == "core")
