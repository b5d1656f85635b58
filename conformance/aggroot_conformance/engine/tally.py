"""The sum of the cases' results. The order in which they arrive makes no difference."""

from collections import Counter
from collections.abc import Hashable

from aggroot_conformance.engine.circuit_breaker import Skip
from aggroot_conformance.engine.result import CaseCounts
from aggroot_conformance.engine.running import CaseResult, Finding
from aggroot_conformance.spec.requirements import Level


class Tally:
    def __init__(self) -> None:
        self.exercised: Counter[str] = Counter()
        self.exercised_on_any_seed: set[str] = set()
        self.skipped: Counter[Skip] = Counter()
        self._findings: dict[Hashable, Finding] = {}
        self._digests: set[int] = set()
        self._fixed: set[int] = set()

    def add(self, result: CaseResult) -> None:
        if result.skip:
            self.skipped[result.skip] += 1
        for finding in result.findings:
            if finding.rank < self._findings.setdefault(finding.kind, finding).rank:
                self._findings[finding.kind] = finding
        if result.digest is None:
            return
        exercised = result.held | result.violated
        if result.digest not in self._digests:
            self._digests.add(result.digest)
            self.exercised.update(exercised)
        if not result.is_generated:
            self._fixed.add(result.digest)
            self.exercised_on_any_seed |= exercised

    def findings(self) -> dict[str, list[Finding]]:
        """By requirement, the smallest first."""
        found: dict[str, list[Finding]] = {}
        for finding in sorted(self._findings.values(), key=lambda f: (f.rank, sorted(f.conditions))):
            found.setdefault(finding.requirement, []).append(finding)
        return found

    @property
    def counts(self) -> CaseCounts:
        return CaseCounts(len(self._digests), len(self._digests) - len(self._fixed), self.skipped.total())

    @property
    def given_up(self) -> frozenset[tuple[str, Level]]:
        return frozenset((skip.method, skip.level) for skip in self.skipped if not skip.obstacle)
