"""What the user asked `certify` to do."""

from collections.abc import Sequence

from msgspec import Struct

from aggroot_conformance.engine.baseline import NO_BASELINE, Baseline
from aggroot_conformance.engine.batches import SOURCES, SUBJECTS, Batch, Source, batches
from aggroot_conformance.spec.features import Method
from aggroot_conformance.spec.requirements import REQUIREMENTS, Level, select


class Plan(Struct, frozen=True):
    chosen: frozenset[str]
    level: Level = "core"
    seed: int = 1
    scale: float = 1
    sources: Sequence[Source] = SOURCES
    baseline: Baseline = NO_BASELINE
    rewrites: Baseline | None = None
    """What the file holds that a new baseline is to replace; None if none is to be written."""

    @property
    def areas(self) -> set[str]:
        return {REQUIREMENTS[name].area for name in self.chosen}

    @property
    def reported(self) -> frozenset[str]:
        """The protocol is reported if it breaks, chosen or not: a crash must never read as a pass."""
        return self.chosen | {requirement.id for requirement in select(["protocol"])}

    @property
    def subjects(self) -> list[str]:
        """Those that can exercise a chosen requirement. Any case exercises the protocol."""
        areas = self.areas - {"protocol"}
        return [name for name, subject in SUBJECTS.items() if not areas or areas.intersection(subject.areas)]

    @property
    def methods(self) -> set[Method]:
        return {SUBJECTS[name].method for name in self.subjects}

    @property
    def batches(self) -> list[Batch]:
        return [each for name in self.subjects for each in batches(name, self.sources, self.seed, self.scale)]

    @property
    def has_all_cases(self) -> bool:
        return self.scale >= 1 and set(self.sources) == set(SOURCES)
