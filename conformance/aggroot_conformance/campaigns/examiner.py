"""One case, from the world to its verdicts."""

import time
from typing import NamedTuple

from msgspec.structs import replace

from aggroot_conformance.cases.model import Case, Scenario
from aggroot_conformance.report.result import Counterexample
from aggroot_conformance.report.timeline import timeline
from aggroot_conformance.rules import judge
from aggroot_conformance.rules.book import Breach, Verdicts
from aggroot_conformance.rules.strict import DEFAULTS
from aggroot_conformance.spec.agents import with_defaults
from aggroot_conformance.world.player import Player
from aggroot_conformance.world.transcript import Transcript


class Examination(NamedTuple):
    transcript: Transcript
    verdicts: Verdicts

    def breach_of(self, requirement: str) -> Breach | None:
        return next((each for each in self.verdicts.breaches if each.suspects[0] == requirement), None)

    def counterexample(self, breach: Breach) -> Counterexample:
        seen = self.transcript
        stderr = seen.incident.stderr if seen.incident and breach.at is seen.incident else ""
        return Counterexample(
            breach.message, timeline(seen, breach.at, breach.message), seen.case, stderr=stderr
        )


def examine(player: Player, case: Case, *, final: bool = False) -> Examination:
    """A `final` one is for showing, so it waits for the stderr that explains an incident."""
    transcript = player.play(case)
    if final and transcript.incident and player.adapter.is_running:
        time.sleep(0.1)
        transcript.incident.stderr = player.adapter.stderr()
    verdicts = judge(transcript)
    for breach in tuple(verdicts.breaches):
        if breach.suspects[0] in DEFAULTS and isinstance(case, Scenario) and not transcript.incident:
            verdicts.breaches.extend(_settled(player, case, breach))
    return Examination(transcript, verdicts)


def _settled(player: Player, case: Scenario, breach: Breach) -> list[Breach]:
    """The same breach with fewer suspects: a default is to blame if stating it cures the fault.

    With several calls in a reply a race might cure it, so then nothing is settled.
    """
    if any(len(reply.calls) > 1 for run in case.runs for reply in run.replies):
        return []
    stated = {name: value for name, value in with_defaults(case.agent).items() if name != "preferredModel"}
    stated["loop"] = {name: value for name, value in stated["loop"].items() if name != "hooks"}
    twin = player.play(replace(case, agent=stated, syntax="json"))
    default, *others = breach.suspects

    def shows_it(seen: Transcript) -> bool:
        return bool(seen.incident) or any(set(others) & set(each.suspects) for each in judge(seen).breaches)

    is_cured = not shows_it(twin) and shows_it(player.play(case))  # or it was merely the second try
    return [breach._replace(suspects=(default,) if is_cured else tuple(others))]
