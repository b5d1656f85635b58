"""`smoke`: a handful of cases that use every message once."""

from argparse import Namespace
from contextlib import closing
from typing import get_args

from aggroot_conformance.campaigns.blame import blame
from aggroot_conformance.campaigns.greeting import greet, try_methods
from aggroot_conformance.campaigns.ledger import Ledger
from aggroot_conformance.campaigns.survey import Survey
from aggroot_conformance.cases.files import file_case
from aggroot_conformance.cases.json_spelling import JsonSpelling
from aggroot_conformance.cases.markdown_spelling import MarkdownSpelling
from aggroot_conformance.cases.model import Case, Probe, Probing, TreeCase
from aggroot_conformance.cases.scripting import call, reply, scenario
from aggroot_conformance.cases.variants import Variant, plain_text
from aggroot_conformance.cli.launching import launching
from aggroot_conformance.cli.views import wants_colour
from aggroot_conformance.report import terminal
from aggroot_conformance.report.summary import shortened
from aggroot_conformance.report.text import without_ci_commands
from aggroot_conformance.spec.files import TreeFile
from aggroot_conformance.spec.requirements import REQUIREMENTS, includes
from aggroot_conformance.world.player import SIMPLEST, Player

_AGENT = {"name": "审查员", "tools": ["Read"], "identity": "WHO1Z"}
_ASKING = {"identity": "WHO1Z", "approval_mode": "always_ask", "loop": {"on_error": "ask"}}
_CASES: dict[str, list[Case]] = {
    "load": [
        file_case("json", _AGENT, JsonSpelling(), [Variant("CONFIG-7", {("approval_mode",): "never"})]),
        file_case("md", _AGENT, MarkdownSpelling()),
    ],
    "discover": [TreeCase((TreeFile("project", "a.md", plain_text(_AGENT, "md"), _AGENT),))],
    "run": [
        scenario(_ASKING, [reply(call("Write"), call("Write", 1, approval="no"))], []),
        scenario({"identity": "WHO1Z"}, [reply(call("Read"))], syntax="md"),
        scenario(_ASKING, [reply(call("Read", failures=1, choices=("retry",)))]),
    ],
}


def smoke(options: Namespace) -> int:
    ledger = Ledger()
    with launching(options) as launch, closing(Player(launch)) as player:
        implementation = greet(player)
        survey = Survey(player)
        methods = try_methods(survey, SIMPLEST)
        for method, tally in methods.items():
            ledger.add(tally)
            ledger.add(survey.run(method, _CASES[method]))
        ledger.add(survey.run("probes", map(Probe, get_args(Probing))))
    gated = {r.id for r in REQUIREMENTS.values() if includes(options.level, r.level)}
    failures = blame(ledger.failures, gated).failures
    broken = {name: failure for name, failure in failures.items() if REQUIREMENTS[name].area == "protocol"}
    for name, failure in (broken or failures).items():
        print(terminal.counterexample(name, failure.counterexample, wants_colour()))
    print(
        without_ci_commands(f"adapter  {shortened(implementation.name)} {shortened(implementation.version)}")
    )
    print("methods ", ", ".join(f"{method} {'yes' if method in methods else 'no'}" for method in SIMPLEST))
    if broken or not methods:
        print(f"The adapter is broken: it {'breaks the protocol' if broken else 'has no method to test'}.")
        return 2
    if failures:
        print("The adapter works, and the implementation behind it is wrong.")
        return 1
    print(f"The adapter works, and {ledger.counts.total} cases held at {options.level}. Now run `certify`.")
    return 0
