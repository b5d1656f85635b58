"""`replay`."""

from argparse import Namespace

from aggroot_conformance.cli.arguments import WrongUse
from aggroot_conformance.cli.launching import launching
from aggroot_conformance.cli.views import wants_colour
from aggroot_conformance.engine import replaying
from aggroot_conformance.engine.handshake import identify
from aggroot_conformance.engine.result import Report
from aggroot_conformance.report import storage, terminal
from aggroot_conformance.report.text import printable


def replay(options: Namespace) -> int:
    outcomes = storage.read(options.report, Report).requirements
    examples = {outcome.id: outcome.counterexample for outcome in outcomes if outcome.counterexample}
    if (stored := examples.get(name := options.id)) is None:
        others = f"it has one for {', '.join(examples)}" if examples else "nothing failed in it"
        raise WrongUse(f"{options.report} has no counterexample for {name}; {others}")
    with launching(options) as (_, runner):
        identify(runner)
        example, passes, last = replaying.replay(runner, name, stored.case, stored.before)
    if not (example or passes):
        print(f"{printable(name)} could not be judged, because the case now fails in another way:")
        name, example = last.violations[0].requirement, last.counterexample(last.violations[0])
    if example:
        print(terminal.counterexample(name, example, wants_colour()), end="")
        return 1
    print(f"{printable(name)} no longer fails in this case.")
    return 0
