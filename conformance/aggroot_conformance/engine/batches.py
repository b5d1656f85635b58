"""The cases of a run, cut into batches. They depend on the seed and the scale, and on nothing else.

One instance of the implementation serves one batch, so its lifetime does not depend on the number of jobs.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from itertools import chain, islice
from math import ceil
from typing import Literal, NamedTuple, get_args

import msgspec
from msgspec import Struct

from aggroot_conformance.cases import files, fixtures, small_scenarios, trees
from aggroot_conformance.cases.model import Case, FileCase
from aggroot_conformance.spec.features import METHODS, Method
from aggroot_conformance.spec.requirements import PROFILES

Source = Literal["fixtures", "enumerated", "generated"]
SOURCES: tuple[Source, ...] = get_args(Source)
_SHARD = 250
"""The examples of one run of Hypothesis, which a shrinker has to draw again."""
_SHARDS_IN_A_BATCH = 4


class Subject(NamedTuple):
    areas: tuple[str, ...]
    method: Method
    fixtures: Callable[[], Iterable[Case]]
    enumerated: Callable[[], Iterable[Case]]
    generated: int
    stripes: int = 1


def _small_scenarios() -> Iterator[Case]:
    return chain.from_iterable(enumeration() for enumeration in small_scenarios.ENUMERATIONS)


# The slowest first, so that the jobs finish together.
SUBJECTS = {
    "scenarios": Subject(
        PROFILES["runtime"],
        METHODS["runtime"],
        partial(fixtures.scripted, "scenarios"),
        _small_scenarios,
        2250,
        4,
    ),
    "json": Subject(
        ("config",),
        METHODS["loader"],
        partial(fixtures.agent_files, "json"),
        partial(files.enumerated, "json"),
        1100,
    ),
    "markdown": Subject(
        ("markdown",),
        METHODS["loader"],
        partial(fixtures.agent_files, "md"),
        partial(files.enumerated, "md"),
        800,
    ),
    "trees": Subject(
        ("registry",), METHODS["registry"], partial(fixtures.scripted, "trees"), trees.enumerated, 250
    ),
}


class Item(NamedTuple):
    case: Case
    digest: int
    size: int
    shard: "Shard | None" = None


def item_of(case: Case, shard: "Shard | None" = None) -> Item:
    encoded = msgspec.json.encode(case)
    padding = sum(file.size for file in case.files) if isinstance(case, FileCase) else 0
    return Item(case, int.from_bytes(blake2b(encoded, digest_size=7).digest()), len(encoded) + padding, shard)


class Stripe(Struct, frozen=True, tag=True):
    """Every `step`-th fixed case."""

    subject: str
    sources: tuple[Source, ...]
    start: int
    step: int

    def items(self) -> list[Item]:
        subject = SUBJECTS[self.subject]
        fixed = (subject.fixtures() if each == "fixtures" else subject.enumerated() for each in self.sources)
        return [item_of(case) for case in islice(chain.from_iterable(fixed), self.start, None, self.step)]


class Shard(Struct, frozen=True, tag=True):
    subject: str
    seed: str
    size: int

    def items(self) -> list[Item]:
        drawn: list[Case] = []
        self.explore(drawn.append)
        return [item_of(case, self) for case in drawn]

    def explore(self, test: Callable[[Case], None]) -> None:
        """Hypothesis gives `test` each case, and smaller ones once it has raised."""
        # Late: both are slow to import, and most commands draw nothing.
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
        @given(GENERATED[self.subject])
        def explore(case: Case) -> None:
            test(case)

        with warnings.catch_warnings(action="ignore"):  # about the size of a report that nobody reads
            explore()


Batch = tuple[Stripe | Shard, ...]
ItemsOf = Callable[[Stripe | Shard], list[Item]]


def distinct_items(batch: Batch, items_of: ItemsOf) -> Iterator[Item]:
    seen = set()
    for item in chain.from_iterable(map(items_of, batch)):
        if item.digest not in seen:
            seen.add(item.digest)
            yield item


def batches(subject: str, sources: Sequence[Source], seed: int, scale: float) -> list[Batch]:
    """The fixed cases come first in each, so that what precedes them is the same on every seed."""
    fixed = tuple(source for source in SOURCES[:2] if source in sources)
    step = SUBJECTS[subject].stripes if "enumerated" in fixed else len(fixed)
    stripes = [Stripe(subject, fixed, start, step) for start in range(step)]
    total = max(1, round(SUBJECTS[subject].generated * scale)) if "generated" in sources else 0
    starts = enumerate(range(0, total, _SHARD), 1)
    shards = [Shard(subject, f"{seed}/generated/{subject}/{n}", min(_SHARD, total - at)) for n, at in starts]
    count = max(step, ceil(len(shards) / _SHARDS_IN_A_BATCH))
    return [(*stripes[n : n + 1], *shards[n::count]) for n in range(count)]
