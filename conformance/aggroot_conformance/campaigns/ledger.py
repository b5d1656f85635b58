"""The sum of all tallies."""

from collections import Counter

from aggroot_conformance.campaigns.patience import Skip
from aggroot_conformance.campaigns.survey import Failure, Suspects, Tally
from aggroot_conformance.report.result import CaseCounts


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
