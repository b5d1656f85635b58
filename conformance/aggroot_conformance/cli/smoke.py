"""`smoke`: a handful of cases that use every message once, and check it against the schema."""

from argparse import Namespace
from itertools import chain

from aggroot_conformance.cases.files import file_case
from aggroot_conformance.cases.json_spelling import JsonSpelling
from aggroot_conformance.cases.markdown_spelling import MarkdownSpelling
from aggroot_conformance.cases.model import Case, TreeCase
from aggroot_conformance.cases.scripting import call, reply, scenario
from aggroot_conformance.cases.variants import Variant, plain_text
from aggroot_conformance.cli.launching import launching
from aggroot_conformance.cli.views import wants_colour
from aggroot_conformance.connectors.schema import schema_problem
from aggroot_conformance.engine.attribution import fold, in_order
from aggroot_conformance.engine.baseline import NO_BASELINE
from aggroot_conformance.engine.batches import item_of
from aggroot_conformance.engine.handshake import PROBES, identify, try_methods
from aggroot_conformance.engine.runner import SIMPLEST
from aggroot_conformance.engine.running import run_cases
from aggroot_conformance.engine.tally import Tally
from aggroot_conformance.report import terminal
from aggroot_conformance.report.summary import shortened
from aggroot_conformance.report.text import without_ci_commands
from aggroot_conformance.spec.files import TreeFile
from aggroot_conformance.spec.requirements import REQUIREMENTS, includes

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
    tally = Tally()
    with launching(options, check=schema_problem) as (_, runner):
        implementation = identify(runner)
        results = list(try_methods(runner, SIMPLEST, NO_BASELINE))
        methods = runner.support.methods
        items = [item_of(case) for method in SIMPLEST if method in methods for case in _CASES[method]]
        for result in chain(results, run_cases(runner, [*items, *PROBES], NO_BASELINE)):
            tally.add(result)
    failures = {
        name: each
        for name, each in tally.findings().items()
        if includes(options.level, REQUIREMENTS[name].level)
    }
    broken = {name: each for name, each in failures.items() if REQUIREMENTS[name].area == "protocol"}
    folded = fold((name, each.suspects) for name in failures for each in failures[name])
    for name in in_order(broken or failures.keys() - folded.keys()):
        print(terminal.counterexample(name, failures[name][0].counterexample, wants_colour()))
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
    print(f"The adapter works, and {tally.counts.total} cases held at {options.level}. Now run `certify`.")
    return 0
