"""Running campaigns against one adapter, and tallying the verdicts. Nothing is shrunk yet."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import blake2b

import msgspec
from msgspec import Struct

from aggroot_conformance.campaigns.examiner import Examination, examine
from aggroot_conformance.cases.model import Case, FileCase, Probe, Scenario, TreeCase
from aggroot_conformance.cases.values import level_of, tree_level
from aggroot_conformance.report.result import Counterexample
from aggroot_conformance.rules import Breach
from aggroot_conformance.spec import Level
from aggroot_conformance.world.player import METHODS, Player
from aggroot_conformance.world.stage import CannotStage
from aggroot_conformance.world.transcript import Transcript

Suspects = tuple[str, ...]
Rank = tuple[bool, int, int]
"""Fixed cases before generated ones, so that every seed shows the same; then the smaller."""

_PATIENCE = 40
"""Restarts of the adapter that one method may cause at one level, in one job."""
_COST_OF_A_HANG = 20
_COST_IN_A_ROW = 4


class Stretch(Struct, frozen=True):
    """The distinct cases of a campaign from `start` up to `stop`."""

    campaign: str
    start: int
    stop: int


class Failure(Struct, frozen=True):
    suspects: Suspects
    rank: Rank
    campaign: str
    counterexample: Counterexample
    hung: bool
    served: tuple[Stretch, ...]
    """What the same process had served before."""


class Alike(Struct, frozen=True):
    """Cases with the same verdicts."""

    held: frozenset[str]
    broken: frozenset[Suspects]
    digests: list[int]


class Tally(Struct):
    campaign: str
    generated: bool
    groups: list[Alike] = []
    failures: list[Failure] = []
    """The smallest for each set of suspects."""
    skipped: dict[str, int] = {}
    """By reason."""


def distinct(cases: Iterable[Case]) -> dict[int, tuple[Case, int]]:
    """Each case and its size, by its digest."""
    found = {}
    for case in cases:
        encoded = msgspec.json.encode(case)
        padding = sum(file.size for file in case.files) if isinstance(case, FileCase) else 0
        found[int.from_bytes(blake2b(encoded, digest_size=7).digest())] = (case, len(encoded) + padding)
    return found


def _level(case: Case) -> Level:
    if isinstance(case, FileCase):
        return case.files[-1].level
    if isinstance(case, TreeCase):
        return tree_level(case)
    return level_of(case) if isinstance(case, Scenario) else "core"


class Survey:
    def __init__(self, player: Player, trouble: dict[str, int] | None = None) -> None:
        self.player = player
        self.trouble: Counter[str] = Counter(trouble)
        """How much patience each method has used up, as `METHOD LEVEL`."""
        self._in_a_row = False
        self._served: list[Stretch] = []
        self._process = 0

    def run(self, name: str, cases: Iterable[Case], *, generated: bool = False) -> Tally:
        groups: dict[tuple[frozenset[str], frozenset[Suspects]], list[int]] = defaultdict(list)
        smallest: dict[Suspects, tuple[Rank, Examination, Breach, tuple[Stretch, ...]]] = {}
        skipped: Counter[str] = Counter()
        start = index = 0
        for index, (digest, (case, size)) in enumerate(distinct(cases).items()):
            if not isinstance(found := self._examine(case), Examination):
                skipped[found] += 1
                continue
            if self._process != self.player.adapter.starts:
                self._process, self._served, start = self.player.adapter.starts, [], index
            held, breaches = found.verdicts
            groups[frozenset(held), frozenset([breach.suspects for breach in breaches])].append(digest)
            for breach in breaches:
                rank = (generated, size, digest)
                if breach.suspects not in smallest or rank < smallest[breach.suspects][0]:
                    smallest[breach.suspects] = (
                        rank,
                        found,
                        breach,
                        (*self._served, Stretch(name, start, index)),
                    )
        self._served.append(Stretch(name, start, index + 1))
        failures = [
            Failure(suspects, rank, name, found.counterexample(breach), hung(found.transcript), served)
            for suspects, (rank, found, breach, served) in smallest.items()
        ]
        return Tally(name, generated, [Alike(*key, each) for key, each in groups.items()], failures, skipped)

    def give_up(self, method: str) -> None:
        self.trouble[f"{method} core"] = _PATIENCE

    def _examine(self, case: Case) -> Examination | str:
        """Or the reason for skipping it."""
        method = METHODS.get(type(case))
        for level in ("core", "strict") if self.trouble else ():
            if self.trouble[f"{method} {level}"] >= _PATIENCE and level in ("core", _level(case)):
                return f"`{method}` kept hanging, crashing or breaking the protocol in {level} cases"
        try:
            found = examine(self.player, case)
        except CannotStage as error:
            return f"this system cannot make their files ({error})"
        restarts = found.transcript.incident is not None and not self.player.adapter.is_running
        if restarts and not isinstance(case, Probe):
            cost = _COST_OF_A_HANG if hung(found.transcript) else _COST_IN_A_ROW if self._in_a_row else 1
            self.trouble[f"{method} {found.transcript.level}"] += cost
        self._in_a_row = restarts
        return found


def hung(transcript: Transcript) -> bool:
    return transcript.incident is not None and transcript.incident.trouble == "hang"
