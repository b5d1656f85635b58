"""From the failure that a survey met to the smallest one that a fresh adapter shows again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

import msgspec
from msgspec.structs import replace

from aggroot_conformance.campaigns.catalogue import Campaign
from aggroot_conformance.campaigns.examiner import examine
from aggroot_conformance.campaigns.survey import Failure, distinct
from aggroot_conformance.cases.model import Case
from aggroot_conformance.cases.reducers import shorter, simpler
from aggroot_conformance.report.result import Counterexample
from aggroot_conformance.world.player import Player

_EXECUTIONS = 250
_RESTARTS = 12
"""What each of the two kinds of shrinking may spend. Starting an adapter can take seconds."""
_REPEATS = 5
"""A failure must show this often in a row, or it is called flaky."""
_REMEMBERED = (1, 16, 256, None)
"""How many of the earlier cases to try in front of one that passes by itself."""


class Shrinker:
    def __init__(self, player: Player, failure: Failure, campaigns: Mapping[str, Campaign]) -> None:
        self._player = player
        self._failure = failure
        self._campaigns = campaigns
        self._best = failure.counterexample
        self._known = {msgspec.json.encode(self._best.case): True}
        self._last_start = player.adapter.starts + _RESTARTS

    def counterexample(self) -> Counterexample:
        original = self._failure.counterexample
        if not self._failure.hung:
            self._shrink()
        for case in [original.case] if self._best is original else [self._best.case, original.case]:
            if confirmed := self._afresh((), case):
                return replace(confirmed, flaky=not self._is_steady(case))
        return self._with_earlier_cases(original.case) or replace(original, flaky=True)

    def _shrink(self) -> None:
        campaign = self._campaigns.get(self._failure.campaign)
        if campaign and campaign.shard:
            campaign.shard.shrink(self._best.case, lambda case: self._fails(case, _EXECUTIONS // 2))
        while any(self._is_new(case) and self._fails(case, _EXECUTIONS) for case in simpler(self._best.case)):
            pass

    def _is_new(self, case: Case) -> bool:
        return msgspec.json.encode(case) not in self._known

    def _fails(self, case: Case, budget: int) -> bool:
        """Once the budget is spent, cases not yet tried count as passing."""
        key = msgspec.json.encode(case)
        if key not in self._known:
            if len(self._known) > budget or self._player.adapter.starts > self._last_start:
                return False
            found = self._try(case)
            self._known[key] = found is not None
            self._best = found or self._best
        return self._known[key]

    def _try(self, case: Case, *, final: bool = False) -> Counterexample | None:
        found, suspects = examine(self._player, case, final=final), self._failure.suspects
        if found.transcript.hung and not self._failure.hung:
            self._last_start = 0  # too slow to go on
            return None
        for breach in found.verdicts.breaches:
            if breach.suspects[0] == suspects[0] and set(breach.suspects) <= set(suspects):
                return found.counterexample(breach)
        return None

    def _is_steady(self, case: Case) -> bool:
        """Not asked of a failure that ends the process, since each try would need a new one."""
        return all(not self._player.adapter.is_running or self._try(case) for _ in range(_REPEATS - 1))

    def _afresh(self, before: Sequence[Case], case: Case) -> Counterexample | None:
        serve_afresh(self._player, before)
        found = self._try(case, final=True)
        return found and replace(found, before=tuple(before))

    def _with_earlier_cases(self, case: Case) -> Counterexample | None:
        earlier: list[Case] = []
        for stretch in () if self._failure.hung else self._failure.served:
            if campaign := self._campaigns.get(stretch.campaign):
                cases = (each for each, _ in distinct(campaign.cases()).values())
                earlier += islice(cases, stretch.start, stretch.stop)
        counts = sorted({min(count or len(earlier), len(earlier)) for count in _REMEMBERED} - {0})
        histories = [[case], *(earlier[-count:] for count in counts)]
        found = _first(lambda before: self._afresh(before, case), histories)
        self._last_start = self._player.adapter.starts + _RESTARTS
        while found and (smaller := _first(self._within_budget, _reductions(found))):
            found = smaller
        # A race can show once by luck, whatever came before it.
        if found and (bare := self._afresh((), found.case)):
            return replace(bare, flaky=True)
        return found if found and all(self._afresh(found.before, found.case) for _ in range(2)) else None

    def _within_budget(self, candidate: tuple[Sequence[Case], Case]) -> Counterexample | None:
        return self._afresh(*candidate) if self._player.adapter.starts < self._last_start else None


def _reductions(found: Counterexample) -> Iterable[tuple[Sequence[Case], Case]]:
    yield from ((before, found.case) for before in shorter(found.before) if before)
    yield from ((found.before, case) for case in simpler(found.case))


def _first(attempt: Callable[..., Counterexample | None], inputs: Iterable[object]) -> Counterexample | None:
    return next(filter(None, map(attempt, inputs)), None)


def serve_afresh(player: Player, before: Iterable[Case]) -> None:
    """Leave the player with a new process that has served just these cases."""
    player.adapter.stop()
    for case in before:
        examine(player, case)
