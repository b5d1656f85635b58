"""Running campaigns against one adapter, and tallying the verdicts. Nothing is shrunk yet."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import blake2b

import msgspec
from msgspec import Struct

from aggroot_conformance.campaigns.examiner import Examination, examine
from aggroot_conformance.campaigns.patience import Patience, Skip, level
from aggroot_conformance.cases.model import Case, FileCase
from aggroot_conformance.report.result import Counterexample
from aggroot_conformance.rules.book import Breach
from aggroot_conformance.world.player import METHODS, Player
from aggroot_conformance.world.stage import CannotStage

Suspects = tuple[str, ...]
Rank = tuple[bool, int, int]
"""Fixed cases before generated ones, so that every seed shows the same; then the smaller."""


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

    @property
    def is_generated(self) -> bool:
        return self.rank[0]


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
    skipped: list[tuple[Skip, int]] = []


def distinct(cases: Iterable[Case]) -> dict[int, tuple[Case, int]]:
    """Each case and its size, by its digest."""
    found = {}
    for case in cases:
        encoded = msgspec.json.encode(case)
        padding = sum(file.size for file in case.files) if isinstance(case, FileCase) else 0
        found[int.from_bytes(blake2b(encoded, digest_size=7).digest())] = (case, len(encoded) + padding)
    return found


class Survey:
    def __init__(self, player: Player, patience: Patience | None = None) -> None:
        self.player = player
        self.patience = patience or Patience()
        self._served: list[Stretch] = []
        self._process = 0

    def run(self, name: str, cases: Iterable[Case], *, generated: bool = False) -> Tally:
        groups: dict[tuple[frozenset[str], frozenset[Suspects]], list[int]] = defaultdict(list)
        smallest: dict[Suspects, tuple[Rank, Examination, Breach, tuple[Stretch, ...]]] = {}
        skipped: Counter[Skip] = Counter()
        start = index = 0
        for index, (digest, (case, size)) in enumerate(distinct(cases).items()):
            if (found := self._examine(case, skipped)) is None:
                continue
            if self._process != self.player.adapter.starts:
                self._process, self._served, start = self.player.adapter.starts, [], index
            held, breaches = found.verdicts
            groups[frozenset(held), frozenset([breach.suspects for breach in breaches])].append(digest)
            for breach in breaches:
                rank = (generated, size, digest)
                if breach.suspects not in smallest or rank < smallest[breach.suspects][0]:
                    served = (*self._served, Stretch(name, start, index))
                    smallest[breach.suspects] = (rank, found, breach, served)
        self._served.append(Stretch(name, start, index + 1))
        failures = [
            Failure(suspects, rank, name, found.counterexample(breach), found.transcript.hung, served)
            for suspects, (rank, found, breach, served) in smallest.items()
        ]
        alike = [Alike(*verdicts, digests) for verdicts, digests in groups.items()]
        return Tally(name, generated, alike, failures, list(skipped.items()))

    def _examine(self, whole: Case, skipped: Counter[Skip]) -> Examination | None:
        case, skip = self.patience.spare(whole)
        if skip:
            skipped[skip] += 1
        if case is None:
            return None
        try:
            found = examine(self.player, case)
        except CannotStage as error:
            skipped[Skip(METHODS[type(case)], level(case), str(error))] += 1
            return None
        if found.transcript.open_withheld:
            skipped[Skip("open", "strict")] += 1
        if found.transcript.incident:
            self.patience.note(found.transcript, self.player.adapter)
            if self.patience.is_spent("open", "strict"):
                self.player.given_up.add("open")
        return found
