"""The pytest plugin that makes each campaign an item. It runs in every job."""

from functools import cached_property

import msgspec
import pytest

from aggroot_conformance.campaigns.catalogue import Campaign, campaigns
from aggroot_conformance.campaigns.patience import Patience
from aggroot_conformance.campaigns.sealing import seal_hypothesis
from aggroot_conformance.campaigns.survey import Survey
from aggroot_conformance.world.player import Player
from aggroot_conformance.world.process import Launch


class Assignment(msgspec.Struct, frozen=True):
    launch: Launch
    seed: int
    scale: float
    campaigns: tuple[str, ...]
    lacking: frozenset[str]
    patience: Patience


class Job:
    def __init__(self, assignment: Assignment, survey: Survey | None = None) -> None:
        self._assignment = assignment
        if survey:
            self.survey = survey

    @cached_property
    def survey(self) -> Survey:
        return Survey(Player(self._assignment.launch, self._assignment.lacking), self._assignment.patience)

    def pytest_ignore_collect(self) -> bool:
        return True

    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        known = campaigns(self._assignment.seed, self._assignment.scale)
        items[:] = [
            CampaignItem.from_parent(session, name=name, job=self, campaign=known[name])
            for name in self._assignment.campaigns
        ]

    def pytest_sessionfinish(self) -> None:
        if "survey" in vars(self):
            self.survey.player.close()


class CampaignItem(pytest.Item):
    """It passes whatever the verdicts are: they travel in its tally."""

    def __init__(self, *, name: str, parent: pytest.Session, job: Job, campaign: Campaign) -> None:
        super().__init__(name, parent)
        self._job = job
        self._campaign = campaign

    def runtest(self) -> None:
        campaign = self._campaign
        tally = self._job.survey.run(
            campaign.name, campaign.cases(), generated=campaign.source == "generated"
        )
        self.user_properties.append(("tally", msgspec.json.encode(tally)))

    def teardown(self) -> None:
        self.user_properties.clear()


def pytest_configure(config: pytest.Config) -> None:
    if worker_input := getattr(config, "workerinput", None):
        seal_hypothesis()  # a remote worker inherits nothing from us
        config.pluginmanager.register(Job(msgspec.json.decode(worker_input["assignment"], type=Assignment)))
