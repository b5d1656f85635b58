"""Known failures. An entry excuses one requirement, under the conditions that it states."""

from collections.abc import Iterator, Sequence, Set
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from aggroot_conformance.cases.model import Case
from aggroot_conformance.engine.conditions import (
    DETAILS,
    NAMES,
    ROUTES,
    Conditions,
    conditions_at,
    is_circumstance,
    values_of,
)
from aggroot_conformance.rules.verdicts import Violated
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS, SAFETY, select
from aggroot_conformance.trace.model import Trace

When = dict[str, str | tuple[str, ...]]


def is_grave(requirement: str) -> bool:
    """A violation of safety or of the protocol is never put down to another failure."""
    return requirement in SAFETY or REQUIREMENTS[requirement].area == "protocol"


class Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    requirement: str
    title: str = ""
    when: When | None = None
    """None in format 1, whose entries excuse their whole requirement."""
    seen: str = ""
    reason: str = ""
    case: Case | None = None
    """None if the requirement is excused for being untested."""
    before: tuple[Case, ...] = ()
    flaky: bool = False
    behind: tuple[str, ...] = ()
    """From format 1: the known failures that this requirement's violations were put down to."""

    def __post_init__(self) -> None:
        for name in self.when or ():
            if name not in (*NAMES, "with", "without"):
                raise ValueError(f"{name!r} is no condition; they are {', '.join(NAMES)}, with and without")
        for word in self.listed("with") | self.listed("without"):
            if not is_circumstance(word):
                raise ValueError(f"{word!r} is no circumstance; docs/ci.md lists them")

    def listed(self, name: str) -> set[str]:
        values = (self.when or {}).get(name, ())
        return {values} if isinstance(values, str) else set(values)

    def covers(self, conditions: Conditions) -> bool:
        is_excluded = not self.listed("without").isdisjoint(values_of(conditions, "with"))
        return not is_excluded and self._meets(conditions, NAMES, self.listed("with"))

    def is_triggered(self, requirement: str, conditions: Conditions) -> bool:
        """Whether what sets off this failure was there at a violation of that requirement."""
        loose = (*(ROUTES if requirement == self.requirement else DETAILS), "argument ")
        needed = {each for each in self.listed("with") if not each.startswith(loose)}
        return self._meets(conditions, ("tool", "risk", "mode", "policy", "syntax", "got"), needed)

    def _meets(self, conditions: Conditions, names: Sequence[str], needed: set[str]) -> bool:
        named = (
            (values_of(conditions, name), self.listed(name)) for name in self.when or () if name in names
        )
        return (
            bool(self.case or self.behind)
            and needed <= values_of(conditions, "with")
            and all(values and values <= allowed for values, allowed in named)
        )


class Baseline(Struct, frozen=True):
    """Format 2 only adds members, so a file in format 1 is read as it is."""

    format: Literal[1, 2]
    entries: tuple[Entry, ...]

    def entry_for(self, requirement: str, conditions: Conditions) -> Entry | None:
        return next((e for e in self.entries if e.requirement == requirement and e.covers(conditions)), None)

    @property
    def without_leaks(self) -> "Baseline":
        """Without the entries that fail only after earlier cases."""
        return replace(self, entries=tuple(entry for entry in self.entries if not entry.before))

    @property
    def knows_a_race(self) -> bool:
        return any(entry.flaky and "several calls" in entry.listed("with") for entry in self.entries)

    def may_cause(self, requirement: str, conditions: Conditions, builds_on: Set[str]) -> bool:
        """Whether a known failure that was set off there could show as a violation of this requirement."""
        own = REQUIREMENTS[requirement]
        if own.area == "protocol":  # one breach has another id in a case that only strict judges
            return any(self.entry_for(each.id, conditions) for each in select(["protocol"]))
        if requirement in SAFETY:
            return False
        if own.area in PROFILES["loader"]:
            related = {requirement, *builds_on}
        else:
            # Whatever goes wrong in a run makes it depart from the strict algorithm somewhere.
            is_step = own.level == "strict" and own.area in PROFILES["runtime"]
            related = {each.id for each in select(PROFILES["runtime"] if is_step else [own.area])}
        return any(e.requirement in related and e.is_triggered(requirement, conditions) for e in self.entries)


NO_BASELINE = Baseline(2, ())


class Observed(NamedTuple):
    """A violation, held against a baseline."""

    violation: Violated
    conditions: Conditions
    is_known: bool
    follows_known: bool
    """It is a known violation under another name, or comes after one and is not grave."""


def observe(trace: Trace, violations: Sequence[Violated], baseline: Baseline) -> Iterator[Observed]:
    conditions = conditions_at(trace, {violation.event for violation in violations})
    entries = {v: baseline.entry_for(v.requirement, conditions[v.event]) for v in violations}
    known = {violation: entry for violation, entry in entries.items() if entry}
    deeds = {(violation.event, violation.why) for violation in known}
    # Format 1 named only one of the requirements that a deed violates.
    excused_whole = {
        (violation.event, violation.why) for violation, entry in known.items() if entry.when is None
    }
    unsafe = {violation.event for violation in known if violation.requirement in SAFETY}
    events, is_after_known = {violation.event for violation in known}, False
    for violation in violations:
        deed = violation.event, violation.why
        is_after_known |= violation.event in events
        follows = (
            deed in deeds
            or violation.event in unsafe
            or (is_after_known and not is_grave(violation.requirement))
        )
        yield Observed(
            violation, conditions[violation.event], violation in known or deed in excused_whole, follows
        )
