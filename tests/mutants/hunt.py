"""The first breach in the cases of a default run. Stopping there makes thousands of runs affordable."""

from contextlib import closing
from functools import cache

from aggroot_conformance.campaigns.catalogue import AREAS, campaigns
from aggroot_conformance.campaigns.examiner import examine
from aggroot_conformance.campaigns.survey import distinct
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS, includes
from aggroot_conformance.world.player import Player
from aggroot_conformance.world.process import Launch


@cache
def _cases(name, seed):
    return [case for case, _ in distinct(campaigns(seed, 1)[name].cases()).values()]


def cases(profile, sources, seed=1):
    """Those of the default run that can exercise the profile, from these sources in this order."""
    for source in sources:
        for name, campaign in campaigns(seed, 1).items():
            if campaign.source == source and set(AREAS[campaign.subject]) & set(PROFILES[profile]):
                yield from _cases(name, seed if source == "generated" else 1)


def first_breach(command, tried, level="strict", timeout=10):
    """The first breach that fails a gate at this level, or None. A new process serves all the cases."""
    with closing(Player(Launch(command, timeout))) as player:
        return first_breach_with(player, tried, level)


def first_breach_with(player, tried, level):
    for case in tried:
        for breach in examine(player, case).verdicts.breaches:
            if includes(level, REQUIREMENTS[breach.suspects[0]].level):
                return breach
    return None
