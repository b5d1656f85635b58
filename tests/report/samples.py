"""Reports for the tests of the views."""

from msgspec.structs import replace

from aggroot_conformance.cases.model import Call, FileCase, Reply, Run, Scenario
from aggroot_conformance.connectors.interface import Implementation
from aggroot_conformance.engine.result import (
    CaseCounts,
    Counterexample,
    Outcome,
    Report,
    Step,
    Versions,
    blocks_gate,
)
from aggroot_conformance.spec.files import AgentFile
from aggroot_conformance.spec.requirements import PROFILES, select

SCENARIO = Scenario(
    agent={"name": "a", "approval_mode": "always_ask"},
    tools={"Write": "medium"},
    runs=(Run("Go", (Reply((Call("c0", "Write", {"n": 0}), Call("c1", "Write", {"n": 1}))),)),),
)
UNASKED = Counterexample(
    "a call executed without approval",
    (
        Step("agent", '{"name": "a", "approval_mode": "always_ask"}'),
        Step("host", "Write"),
        Step("model", 'Write {"n": 0}, Write {"n": 1}', 1),
        Step("approve", 'Write {"n": 0} -> yes', 2),
        Step("tool", 'Write {"n": 0}', 3),
        Step("tool", 'Write {"n": 1}', 4, note="executed without approval"),
    ),
    SCENARIO,
)
REFUSED = Counterexample(
    "a valid file was refused",
    (
        Step("file", "\ufeff---\r\nname: 助手\n---"),
        Step("wanted", "loads"),
        Step("got", "refused", note="a valid file was refused"),
    ),
    FileCase("md", (AgentFile(("MARKDOWN-6",), "\ufeff---\r\nname: 助手\n---", {"name": "助手"}),)),
)


def report(
    *, only=(), failed=None, untested=(), excused=(), level="core", certified=None, name="demo", **rest
):
    """A run in which all else passed. `failed` maps ids to counterexamples; `rest` sets other fields."""
    failed = failed or {}
    outcomes = tuple(
        Outcome(
            r.id,
            r.area,
            r.level,
            r.title,
            status="fail" if r.id in failed else "untested" if r.id in untested else "pass",
            exercised=0 if r.id in untested else 12,
            excused=r.id in excused,
            counterexample=failed.get(r.id),
        )
        for r in select(only)
    )
    whole = Report(
        format=1,
        implementation=Implementation(name, "1.2.0"),
        versions=Versions("1.0", "0.1.0", "6.155.0"),
        seed=7,
        scale=1.0,
        level=level,
        passed=not any(blocks_gate(outcome, level) for outcome in outcomes),
        complete=True,
        certified=dict.fromkeys(PROFILES) | (certified or {}),
        cases=CaseCounts(total=1200, generated=1000, skipped=0),
        notes=(),
        requirements=outcomes,
    )
    return replace(whole, **rest)


CLEAN = report(certified=dict.fromkeys(PROFILES, "strict"))
MIXED = report(
    failed={"APPROVAL-4": UNASKED, "APPROVAL-1": UNASKED, "MARKDOWN-6": REFUSED},
    untested=("LOOPS-1", "LOOPS-2", "LOOPS-3", "LOOPS-7"),
    excused=("APPROVAL-1",),
    certified={"loader": "core", "registry": "strict"},
    notes=("the adapter hung twice",),
)


def saying(text):
    """A report with the text in every string that a view shows."""
    steps = (Step(text, text), Step(text, text, 1, note=text))
    noted = Counterexample(text, steps, SCENARIO, stderr=text)
    unknown = Outcome(text, text, "core", text, "fail", 1, counterexample=noted)
    return report(
        implementation=Implementation(text, text),
        versions=Versions(text, text, text),
        passed=False,
        certified={text: "core"},
        notes=(text,),
        requirements=(
            unknown,
            replace(unknown, id=f"{text}2", excused=True, counterexample=replace(noted, timeline=())),
            replace(unknown, id=f"{text}3", status="untested", counterexample=None),
        ),
    )
