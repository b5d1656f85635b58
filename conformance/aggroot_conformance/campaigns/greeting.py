"""The first contact with an adapter: who it is, and which methods it has."""

from collections.abc import Iterable

from aggroot_conformance.campaigns.survey import Survey, Tally
from aggroot_conformance.report.result import Implementation
from aggroot_conformance.world.player import SIMPLEST, Player
from aggroot_conformance.world.transcript import Incident


class NoAdapter(Exception):
    """The command never completed `initialize`."""

    def __init__(self, incident: Incident) -> None:
        hint = "; does it flush stdout after each line?" if incident.trouble == "hang" else ""
        super().__init__(f"the adapter did not complete `initialize`: {incident}{hint}")
        self.stderr = incident.stderr


def greet(player: Player) -> Implementation:
    try:
        greeting = player.adapter.start()
    except Incident as incident:
        raise NoAdapter(incident) from incident
    return Implementation(greeting.name, greeting.version)


def try_methods(survey: Survey, methods: Iterable[str]) -> dict[str, Tally]:
    """The tally of the simplest case, for each of these methods that the adapter has."""
    tallies = {}
    for method in methods:
        tally = survey.run(f"simplest/{method}", [SIMPLEST[method]])
        if not any(failure.suspects == ("PROTOCOL-4",) for failure in tally.failures):
            tallies[method] = tally
        if not survey.player.adapter.is_running:
            survey.patience.give_up(method)
            survey.player.given_up.add(method)
    survey.player.lacking = SIMPLEST.keys() - tallies.keys()
    return tallies
