"""What the user asked `certify` to do."""

from collections.abc import Sequence
from functools import cached_property
from typing import get_args

from msgspec import Struct

from aggroot_conformance.campaigns.catalogue import AREAS, METHODS, Campaign, Source, campaigns
from aggroot_conformance.report.baseline import Baseline
from aggroot_conformance.spec.requirements import Level, Requirement
from aggroot_conformance.world.process import Launch

SOURCES: tuple[Source, ...] = get_args(Source)


class Plan(Struct, frozen=True, dict=True):
    launch: Launch
    chosen: Sequence[Requirement]
    level: Level = "core"
    seed: int = 1
    scale: float = 1
    sources: Sequence[Source] = SOURCES
    jobs: int = 1
    remote_workers: Sequence[str] = ()
    baseline: Baseline = Baseline(1, ())

    @cached_property
    def campaigns(self) -> dict[str, Campaign]:
        """Those that can exercise a chosen requirement. Any case exercises the protocol."""
        areas = {requirement.area for requirement in self.chosen} - {"protocol"}
        return {
            name: campaign
            for name, campaign in campaigns(self.seed, self.scale).items()
            if campaign.source in self.sources and (not areas or areas.intersection(AREAS[campaign.subject]))
        }

    @property
    def methods(self) -> set[str]:
        return {METHODS[campaign.subject] for campaign in self.campaigns.values()}

    @property
    def has_all_cases(self) -> bool:
        return self.scale >= 1 and set(self.sources) == set(SOURCES)
