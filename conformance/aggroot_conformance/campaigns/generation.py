"""Drawing and shrinking cases with Hypothesis, which is imported late because it is slow to import."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from aggroot_conformance.cases.model import Case


class _StillFails(Exception):
    pass


class Shard(NamedTuple):
    subject: str
    seed: str
    size: int

    def cases(self) -> list[Case]:
        drawn: list[Case] = []
        self._explore(drawn.append)
        return drawn

    def shrink(self, known: Case, fails: Callable[[Case], bool]) -> None:
        """Draw the shard again up to a failing case, and let Hypothesis put smaller ones to `fails`."""
        reached = False

        def test(case: Case) -> None:
            nonlocal reached
            reached = reached or case == known
            if reached and fails(case):
                raise _StillFails

        with suppress(_StillFails):
            self._explore(test)

    def _explore(self, test: Callable[[Case], None]) -> None:
        from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings

        from aggroot_conformance.strategies.defaults import GENERATED

        @seed(self.seed)
        @settings(
            settings.get_profile("default"),  # not the profile that Hypothesis picks by itself in CI
            max_examples=self.size,
            phases=(Phase.generate, Phase.shrink),
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(GENERATED[self.subject][0])
        def explore(case: Case) -> None:
            test(case)

        explore()
