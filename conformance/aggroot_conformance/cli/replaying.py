"""`replay`."""

from argparse import Namespace
from contextlib import closing

from aggroot_conformance.campaigns import replaying
from aggroot_conformance.campaigns.greeting import greet
from aggroot_conformance.cli.arguments import WrongUse
from aggroot_conformance.cli.launching import launching
from aggroot_conformance.cli.views import wants_colour
from aggroot_conformance.report import storage, terminal
from aggroot_conformance.report.result import Report
from aggroot_conformance.report.text import printable
from aggroot_conformance.world.player import Player


def replay(options: Namespace) -> int:
    outcomes = storage.read(options.report, Report).requirements
    examples = {outcome.id: outcome.counterexample for outcome in outcomes if outcome.counterexample}
    if (stored := examples.get(name := options.id)) is None:
        others = f"it has one for {', '.join(examples)}" if examples else "nothing failed in it"
        raise WrongUse(f"{options.report} has no counterexample for {name}; {others}")
    with launching(options) as launch, closing(Player(launch)) as player:
        greet(player)
        example, last = replaying.replay(player, name, stored.case, stored.before)
    if (
        not example
        and last.verdicts.breaches
        and (name not in last.verdicts.held or last.transcript.incident)
    ):
        breach = last.verdicts.breaches[0]
        print(f"{printable(name)} could not be judged, because the case now fails in another way:")
        name, example = breach.suspects[0], last.counterexample(breach)
    if example:
        print(terminal.counterexample(name, example, wants_colour()), end="")
        return 1
    print(f"{printable(name)} no longer fails in this case.")
    return 0
