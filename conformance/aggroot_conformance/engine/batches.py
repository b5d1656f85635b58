"""The cases of a run, cut into batches. They depend on the seed and the scale, and on nothing else.

One instance of the implementation serves one batch, so its lifetime does not depend on the number of jobs.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from itertools import chain, islice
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
_BATCH = 1000
"""Enough to be worth a start, and few enough to keep memory flat at any scale."""


class Subject(NamedTuple):
    areas: tuple[str, ...]
    method: Method
    fixtures: Callable[[], Iterable[Case]]
    enumerated: Callable[[], Iterable[Case]]
    generated: int
    fixed_batches: int = 1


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
        1000,
    ),
    "markdown": Subject(
        ("markdown",),
        METHODS["loader"],
        partial(fixtures.agent_files, "md"),
        partial(files.enumerated, "md"),
        750,
    ),
    "trees": Subject(
        ("registry",), METHODS["registry"], partial(fixtures.scripted, "trees"), trees.enumerated, 250
    ),
}


class Shard(Struct, frozen=True):
    subject: str
    seed: str
    size: int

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
        @given(GENERATED[self.subject][0])
        def explore(case: Case) -> None:
            test(case)

        explore()


class Item(NamedTuple):
    case: Case
    digest: int
    size: int
    shard: Shard | None = None


class Batch(Struct, frozen=True):
    """Some generated shards, or every `parts`-th fixed case."""

    subject: str
    shards: tuple[Shard, ...] = ()
    sources: tuple[Source, ...] = ()
    part: int = 0
    parts: int = 1

    def items(self) -> list[Item]:
        """Each distinct case."""
        subject = SUBJECTS[self.subject]
        fixed = (subject.fixtures() if each == "fixtures" else subject.enumerated() for each in self.sources)
        found = [item_of(case) for case in islice(chain.from_iterable(fixed), self.part, None, self.parts)]
        for shard in self.shards:
            drawn: list[Case] = []
            shard.explore(drawn.append)
            found += [item_of(case, shard) for case in drawn]
        return list({item.digest: item for item in found}.values())


def item_of(case: Case, shard: Shard | None = None) -> Item:
    encoded = msgspec.json.encode(case)
    padding = sum(file.size for file in case.files) if isinstance(case, FileCase) else 0
    return Item(case, int.from_bytes(blake2b(encoded, digest_size=7).digest()), len(encoded) + padding, shard)


def batches(subjects: Sequence[str], sources: Sequence[Source], seed: int, scale: float) -> Iterator[Batch]:
    fixed = tuple(source for source in SOURCES[:2] if source in sources)
    for name in subjects if fixed else ():
        parts = SUBJECTS[name].fixed_batches if "enumerated" in fixed else 1
        yield from (Batch(name, sources=fixed, part=part, parts=parts) for part in range(parts))
    for name in subjects if "generated" in sources else ():
        total = max(1, round(SUBJECTS[name].generated * scale))
        starts = enumerate(range(0, total, _SHARD), 1)
        shards = [
            Shard(name, f"{seed}/generated/{name}/{n}", min(_SHARD, total - start)) for n, start in starts
        ]
        step = _BATCH // _SHARD
        yield from (Batch(name, tuple(shards[at : at + step])) for at in range(0, len(shards), step))
