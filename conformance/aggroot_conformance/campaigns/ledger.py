"""The sum of all tallies, and who is to blame."""

from collections import Counter
from collections.abc import Iterable, Set

from aggroot_conformance.campaigns.patience import Skip
from aggroot_conformance.campaigns.survey import Failure, Suspects, Tally
from aggroot_conformance.report.result import CaseCounts
from aggroot_conformance.spec import REQUIREMENTS

_ORDER = {requirement: position for position, requirement in enumerate(REQUIREMENTS)}


class Ledger:
    """The order in which tallies arrive makes no difference."""

    def __init__(self) -> None:
        self.finished: set[str] = set()
        self.held: Counter[str] = Counter()
        self.held_on_any_seed: set[str] = set()
        self.broken: Counter[str] = Counter()
        self.failures: dict[Suspects, Failure] = {}
        self.skipped: Counter[Skip] = Counter()
        self._digests: set[int] = set()
        self._fixed: set[int] = set()

    def add(self, tally: Tally) -> None:
        self.finished.add(tally.campaign)
        self.skipped.update(dict(tally.skipped))
        for group in tally.groups:
            known = len(self._digests)
            self._digests.update(group.digests)
            new = len(self._digests) - known
            for requirement in group.held:
                self.held[requirement] += new
            for requirement in {suspects[0] for suspects in group.broken}:
                self.broken[requirement] += new
            if not tally.generated:
                self._fixed.update(group.digests)
                self.held_on_any_seed |= group.held
        for failure in tally.failures:
            if failure.rank < self.failures.setdefault(failure.suspects, failure).rank:
                self.failures[failure.suspects] = failure

    @property
    def counts(self) -> CaseCounts:
        return CaseCounts(len(self._digests), len(self._digests) - len(self._fixed), self.skipped.total())

    def blame(self, chosen: Set[str], known: Iterable[str] = ()) -> dict[str, Failure]:
        """The fewest chosen requirements that explain all failures, besides those `known` to be broken.

        A failure is explained if any of its suspects is blamed. Otherwise its first suspect is.
        """
        blamed: dict[str, Failure] = {}
        explained = set(known)
        left = [suspects for suspects in self.failures if suspects[0] in chosen]
        while left := [suspects for suspects in left if explained.isdisjoint(_excuses(suspects))]:
            reach = Counter(requirement for suspects in left for requirement in suspects)
            clearest = min(left, key=lambda s: (len(s), -reach[s[0]], _ORDER[s[0]], self.failures[s].rank))
            blamed[clearest[0]] = self.failures[clearest]
            explained.add(clearest[0])
        return blamed


def _excuses(suspects: Suspects) -> Suspects:
    """A strict requirement explains no core failure, or core could be certified in spite of it."""
    if REQUIREMENTS[suspects[0]].level == "strict":
        return suspects
    return tuple(name for name in suspects if REQUIREMENTS[name].level == "core")
