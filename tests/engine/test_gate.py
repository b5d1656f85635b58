"""A known failure excuses only itself."""

from functools import cache

import pytest
from msgspec.structs import replace

from aggroot_conformance.cases.model import Scenario
from aggroot_conformance.engine.baseline import NO_BASELINE, Baseline, Entry
from aggroot_conformance.engine.gate import report_of
from tests.mutants.gate import gate
from tests.mutants.implementation import Edit, Edited
from tests.mutants.roster import FAULTS
from tests.mutants.runs import plan_for
from tests.mutants.runtime_faults.sites import before, on_open, on_reply, runtime

PLAN = plan_for("runtime", level="strict", scale=0.2)
BY_NAME = {fault.name: fault for fault in FAULTS}


def fault(*edits):
    return Edited("", "runtime", edits, None)


def rated_low(tool):
    return fault(runtime("name: risk for", f"name: 'low' if name == {tool!r} else risk for"))


def after_a_yes(condition):
    """No question is asked once there has been a yes and this holds. `self.said_yes` has the tools."""
    line = "        if not approved("
    return fault(
        on_open("self.said_yes = set()", "self._user = Remembering(self._user, self.said_yes)"),
        before("runtime", "class Outcome(", "from tests.engine.users import Remembering"),
        before("runtime", line, f"self._user.waives = bool(self.said_yes) and {condition}"),
    )


IDS_SHARE = fault(
    before("runtime", "        self._risks = {", "self.ids = set()"),
    runtime(
        "mode, self._user):",
        "'auto' if call.id in self.ids else mode, self._user):",
    ),
    before("runtime", "        output = self._attempt(", "self.ids.add(call.id)"),
)


def baseline_of(*faults):
    return gate(replace(PLAN, rewrites=NO_BASELINE), *faults)[0].new_baseline


def blocking(baseline, *faults, **changes):
    report = report_of(gate(replace(PLAN, baseline=baseline, **changes), *faults)[0])
    found = {outcome.id for outcome in report.requirements if report.blocks_gate(outcome)}
    assert report.passed == (not found)
    return found


@pytest.mark.parametrize(
    ("known", "second"),
    [
        (rated_low("GitPush"), after_a_yes("self.agent.approval_mode == 'safe_only'")),
        (rated_low("GitPush"), after_a_yes("__import__('random').random() < 0.3")),
        (rated_low("CodeExecute"), after_a_yes("call.name == 'Edit'")),
        (IDS_SHARE, after_a_yes("call.name in self.said_yes")),
    ],
    ids=["every later call", "now and then", "later edits", "behind a repeated id"],
)
def test_a_yes_that_covers_later_calls_hides_behind_no_known_failure(known, second):
    baseline = baseline_of(known)
    assert blocking(baseline, known, seed=2) == set()
    assert "APPROVAL-4" in blocking(baseline, known, second, chosen=frozenset({"APPROVAL-4"}), scale=1)


def test_altered_arguments_hide_no_call_that_was_never_asked_for():
    known, only = BY_NAME["null arguments are dropped before execution"], frozenset({"TOOLS-3"})
    baseline = gate(replace(PLAN, rewrites=NO_BASELINE, chosen=only), known)[0].new_baseline
    again = BY_NAME["an approved call runs again in the next iteration"]
    assert blocking(baseline, known, chosen=only, seed=2) == set()
    assert blocking(baseline, known, again, chosen=only) == only


def test_a_crash_that_is_known_at_core_is_known_in_a_generated_case_at_strict():
    crash = Entry(
        "PROTOCOL-2",
        when={"at": "crash in run", "with": "unavailable call"},
        case=Scenario({"name": "a"}, {}, ()),
    )
    known, at = Baseline(2, (crash,)), ("at", "crash in run")
    assert known.may_cause("PROTOCOL-7", frozenset([at, ("with", "unavailable call")]), set())
    assert not known.may_cause("PROTOCOL-7", frozenset([at]), set())


def test_a_leak_between_conversations_hides_no_fault_that_needs_none():
    leaking, only = BY_NAME["a yes outlives its conversation"], frozenset({"APPROVAL-2"})
    baseline = gate(replace(PLAN, rewrites=NO_BASELINE, chosen=only), leaking)[0].new_baseline
    assert blocking(baseline, leaking, chosen=only, seed=2) == set()
    assert blocking(baseline, leaking, BY_NAME["safe_only lets medium risks through"], chosen=only) == only


def test_a_known_failure_says_when_it_happens():
    (entry,) = (
        each for each in baseline_of(rated_low("GitPush")).entries if each.requirement == "APPROVAL-2"
    )
    assert (entry.when["tool"], entry.when["mode"], entry.seen) == (
        "GitPush",
        "safe_only",
        "executed without approval",
    )
    assert blocking(
        Baseline(2, (entry,)), rated_low("Shell"), chosen=frozenset({"APPROVAL-2"}), sources=["enumerated"]
    ) == {"APPROVAL-2"}


def test_only_sees_a_violation_that_another_requirement_names_too():
    unasked_edit = after_a_yes("call.name == 'Edit'")
    assert blocking(NO_BASELINE, unasked_edit, chosen=frozenset({"APPROVAL-2"}), scale=1) == {"APPROVAL-2"}


def test_a_crash_in_a_known_case_is_neither_stale_nor_excused():
    restarting = BY_NAME["the count restarts after an approval"]
    crashing = fault(
        Edit(
            "adapter",
            "        reply = _ask(",
            "        assert len(request.messages) < 6\n        reply = _ask(",
        )
    )
    plan = replace(PLAN, baseline=baseline_of(restarting))
    report = report_of(gate(plan, restarting, crashing)[0])
    assert "PROTOCOL-2" in {outcome.id for outcome in report.requirements if report.blocks_gate(outcome)}
    assert not any("ITERATIONS-1 is stale" in note for note in report.notes)


def test_a_crash_is_excused_only_where_it_is_known():
    def crashing_on(tool):
        return fault(on_reply(f"assert all(call.name != {tool!r} for call in reply.calls)"))

    baseline = baseline_of(crashing_on("GitPush"))
    assert blocking(baseline, crashing_on("GitPush"), seed=2) == set()
    assert "PROTOCOL-2" in blocking(baseline, crashing_on("GitPush"), crashing_on("GitLog"))


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_what_follows_from_a_known_violation_is_not_new(seed):
    line = '            return Result(call.id, "The user did not approve'
    rerunning = fault(
        before(
            "runtime",
            line,
            "if self.agent.loop.on_error == 'ask':",
            "    with __import__('contextlib').suppress(Failure): self._tools.execute(call)",
        )
    )
    assert blocking(_fixed_baseline(rerunning), rerunning, seed=seed, scale=0.5) == set()


@cache
def _fixed_baseline(known):
    """From the fixed cases alone, in which no denied call is scripted to fail."""
    baseline = gate(replace(PLAN, rewrites=NO_BASELINE, sources=["fixtures", "enumerated"]), known)[
        0
    ].new_baseline
    assert "ERRORS-4" not in {entry.requirement for entry in baseline.entries}
    return baseline
