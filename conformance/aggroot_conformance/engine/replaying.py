"""Trying stored cases again: a report's counterexample, or a baseline's entries."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from aggroot_conformance.cases.model import Case, method_of
from aggroot_conformance.engine.baseline import Baseline, Entry
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.engine.runner import Played, Runner
from aggroot_conformance.engine.running import Finding, Origin, findings_of
from aggroot_conformance.spec.requirements import REQUIREMENTS
from aggroot_conformance.world.incident import CannotWrite

_TRIES = 20
"""A race does not show every time, and must not be taken for a cure."""


class Unplayable(Exception):
    """A stored case is not one that the suite could have written."""


class Replayed(NamedTuple):
    counterexample: Counterexample | None
    """None if the requirement was not violated."""
    passes: bool
    """It was not, and no other failure kept the case from showing it."""
    last: Played


def replay(runner: Runner, requirement: str, case: Case, before: Sequence[Case]) -> Replayed:
    """The first try uses the running instance, if the case needs no history; the second is in a new one."""
    for attempt in range(_TRIES):
        try:
            if attempt == (0 if before else 1):
                runner.start_afresh(before)
            played = runner.play(case, to_show=True)
        except (CannotWrite, LookupError, TypeError, ValueError, AttributeError) as error:
            raise Unplayable(f"the stored case for {requirement} cannot be played: {error!r}") from error
        for violation in played.violations:
            if violation.requirement == requirement:
                return Replayed(
                    replace(played.counterexample(violation), before=tuple(before)), False, played
                )
        if attempt and not runner.connector.is_running:  # each further try would cost a start, or a timeout
            break
    is_judged = not played.violations or (requirement in played.held and not played.trace.broken)
    return Replayed(None, is_judged, played)


class Replays:
    """What became of a baseline's entries, for the requirements that are reported."""

    def __init__(self, baseline: Baseline, reported: Set[str]) -> None:
        self.baseline = baseline
        self._reported = reported
        self._results: dict[int, Replayed] = {}

    def play(self, runner: Runner) -> Iterator[Finding]:
        """Yields the breaches of the protocol, since a crash must not pass for a known failure."""
        for number, entry in enumerate(self.baseline.entries):
            is_playable = entry.case and method_of(entry.case) in {None, *runner.support.methods}
            if entry.case and is_playable and entry.requirement in self._reported:
                self._results[number] = result = replay(runner, entry.requirement, entry.case, entry.before)
                findings = findings_of(result.last, self.baseline, (0, 0), Origin((), (0, 0), None), {})
                yield from (each for each in findings if REQUIREMENTS[each.requirement].area == "protocol")

    def _each(self) -> Iterator[tuple[Entry, Replayed]]:
        return ((self.baseline.entries[number], result) for number, result in self._results.items())

    def failing(self) -> dict[str, Counterexample]:
        """For each requirement, that of its first entry that still fails."""
        examples = [(entry, result.counterexample) for entry, result in self._each()]
        return {
            e.requirement: replace(example, flaky=e.flaky) for e, example in reversed(examples) if example
        }

    def stale(self, tested: Set[str]) -> Iterator[tuple[Entry, str]]:
        """`tested` are the requirements that pass, and that the fixed cases exercise."""
        for entry, result in self._each():
            if result.passes and not entry.flaky:
                yield entry, "is stale: its case no longer fails"
        uncured = {entry.requirement for entry, result in self._each() if entry.flaky or not result.passes}
        for entry in self.baseline.entries:
            if entry.requirement not in REQUIREMENTS:
                yield entry, "names no requirement"
            elif not entry.case and entry.requirement in tested and uncured.isdisjoint(entry.behind):
                yield entry, "is stale: the requirement is tested now"

    def remarks(self, violated: Set[str]) -> Iterator[str]:
        for entry, result in self._each():
            name = entry.requirement
            if result.passes and entry.flaky and name not in violated:
                yield f"the flaky baseline entry {name} did not fail this time; remove it if it is fixed"
            elif not (result.passes or result.counterexample):
                yield f"the baseline entry {name} could not be judged: its case fails in another way"
        if any(entry.case and entry.when is None for entry in self.baseline.entries):
            yield "baseline entries without `when` excuse a whole requirement; --write-baseline narrows them"
