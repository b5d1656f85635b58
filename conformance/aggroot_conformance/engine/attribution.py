"""Which failures to show in full. This comes after the verdicts, and changes neither them nor the gate."""

from collections import Counter
from collections.abc import Iterable, Set

from aggroot_conformance.cases.files import loading_forms
from aggroot_conformance.rules.verdicts import Violated
from aggroot_conformance.spec.files import COMBINED, PLAIN
from aggroot_conformance.spec.requirements import DEFAULTS, REQUIREMENTS
from aggroot_conformance.trace.events import ModelReplied
from aggroot_conformance.trace.model import FileTrace, Trace, TreeTrace

_ORDER = {requirement: position for position, requirement in enumerate(REQUIREMENTS)}
_BROAD = ("APPROVAL-1", "APPROVAL-2", "REGISTRY-7", "LOOPS-5")
"""Each is also violated by whatever violates a narrower neighbour, which then says more."""


def suspects(violation: Violated, trace: Trace, earlier: Set[str]) -> frozenset[str]:
    """The requirements whose failure could explain this violation, given those violated up to its event."""
    requirement, found = violation.requirement, {*earlier, *DEFAULTS.get(violation.requirement, ())}
    is_strict = REQUIREMENTS[requirement].level == "strict"
    if isinstance(trace, FileTrace):
        found |= {PLAIN[trace.syntax], *trace.load_at(violation.event)[0].requirements}
        if requirement == COMBINED[trace.syntax]:  # a fixture does not say which forms it combines
            found.update(loading_forms(trace.syntax))
    elif isinstance(trace, TreeTrace):
        found |= {"REGISTRY-1", "REGISTRY-2", "REGISTRY-5", "REGISTRY-7"}
    elif is_strict and any(len(reply.calls) > 1 for reply in trace.of(ModelReplied)):
        found.add("TOOLS-9")
    # A core failure is never shown as the mere result of a strict one.
    return frozenset(
        each for each in found - {requirement} if is_strict or REQUIREMENTS[each].level == "core"
    )


def fold(failures: Iterable[tuple[str, frozenset[str]]]) -> dict[str, tuple[str, ...]]:
    """Given each violation's requirement and suspects, the failures that others explain, with those."""
    every = set(failures)
    failed = {requirement for requirement, _ in every}
    shown: set[str] = set()
    while left := [
        (name, others) for name, others in every if name not in shown and shown.isdisjoint(others)
    ]:
        reach = Counter(each for name, others in left for each in (name, *others))
        ranks = (
            (len(others & failed), REQUIREMENTS[name].level, -reach[name], name in _BROAD, _ORDER[name], name)
            for name, others in left
        )
        shown.add(min(ranks)[-1])
    causes = {
        name: {each for n, others in every if n == name for each in others & shown} for name in failed - shown
    }
    return {name: in_order(others) for name, others in causes.items()}


def in_order(requirements: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(requirements, key=_ORDER.__getitem__))
