import re

import pytest
from msgspec.structs import replace

from aggroot_conformance.engine.result import CaseCounts, Step, Versions
from aggroot_conformance.report import terminal
from aggroot_conformance.spec.requirements import REQUIREMENTS
from tests.report.samples import CLEAN, MIXED, REFUSED, SCENARIO, UNASKED, report


def shown(result, colour=False):
    return terminal.render(result, replay=lambda name: f"again {name}", colour=colour)


def body(example):
    return terminal.counterexample("APPROVAL-4", example, False).splitlines()[1:]


def test_a_blocking_failure_comes_first_and_in_full():
    assert shown(MIXED).split("\n\n")[0].splitlines() == [
        f"FAIL APPROVAL-4 (core)  {REQUIREMENTS['APPROVAL-4'].title}   spec/running.md#approval-4",
        '  agent  {"name": "a", "approval_mode": "always_ask"}',
        "  host   Write",
        '  1  model    Write {"n": 0}, Write {"n": 1}',
        '  2  approve  Write {"n": 0} -> yes',
        '  3  tool     Write {"n": 0}',
        '  4  tool     Write {"n": 1}   <- executed without approval',
        "  replay: again APPROVAL-4",
    ]


def test_the_rest_takes_a_line_each():
    assert "\n\n".join(shown(MIXED).split("\n\n")[1:-1]).splitlines() == [
        f"fail MARKDOWN-6 (strict)  {REQUIREMENTS['MARKDOWN-6'].title}   not gated at core",
        f"fail APPROVAL-1 (core)  {REQUIREMENTS['APPROVAL-1'].title}   excused by the baseline",
        "",
        "untested, blocking the gate: LOOPS-1..3",
        "untested, not gated at core: LOOPS-7",
        "",
        "note: the adapter hung twice",
    ]


def test_a_strict_gate_shows_a_strict_failure_in_full():
    assert "replay: again MARKDOWN-6" in shown(replace(MIXED, level="strict"))


def test_several_lines_get_a_margin_and_the_note_below():
    example = replace(REFUSED, timeline=(Step("file", "a:\r\n  b\n", note="here"),))
    assert body(example) == [r"  file  | a:\r", "        |   b", "        | ", "        <- here"]


def test_the_message_earlier_cases_flakiness_and_stderr_follow_the_timeline():
    example = replace(UNASKED, timeline=(), before=(SCENARIO,) * 2, flaky=True, stderr="one\r\ntwo\r\n")
    assert body(example) == [
        "  problem: a call executed without approval",
        "  it fails only after 2 earlier cases in the same process",
        "  flaky: it failed once, and not when it was tried again",
        "  stderr  | one",
        "          | two",
    ]


@pytest.mark.parametrize(
    ("result", "pattern"),
    [
        (CLEAN, r"runtime +strict +\d+ passed"),
        (MIXED, r"loader +core +\d+ passed, 1 failed; 1 failed at strict"),
        (MIXED, r"runtime +not certified .*; 2 failed, 3 untested at core \(1 excused\)"),
        (report(only=["loops"]), r"runtime +not certified +\d+ passed; ran in part"),
        (report(only=["loops"], versions=Versions("0.9", "", "")), r"runtime +not certified +\d+ passed"),
        (report(only=["loader"]), r"runtime +not run"),
        (report(complete=False), r"loader +not certified +\d+ passed; interrupted"),
        (report(failed={"PROTOCOL-1": UNASKED}), r"registry +not certified .*; 1 failed at core"),
    ],
)
def test_a_verdict_says_why(result, pattern):
    assert re.search(f"^  {pattern}$", shown(result), re.MULTILINE)


@pytest.mark.parametrize(
    ("result", "line"),
    [
        (CLEAN, "Gate passed at core."),
        (
            report(untested=["LOOPS-1"], excused=["LOOPS-1"]),
            "Gate passed at core, with 1 requirement excused by the baseline.",
        ),
        (MIXED, "Gate failed at core: 1 failed, 3 untested."),
        (report(passed=False, complete=False), "Gate failed at core: the run was interrupted."),
        (report(passed=False, level="strict", notes=("stale",)), "Gate failed at strict: see the notes."),
    ],
)
def test_the_last_line_is_the_gate(result, line):
    assert shown(result).splitlines()[-1] == line


def test_the_run_is_described():
    result = report(cases=CaseCounts(1200, 1000, 3), scale=0.5)
    assert "demo 1.2.0: 1,200 cases (1,000 generated), 3 skipped, seed 7, scale 0.5\n" in shown(result)


def test_colour_changes_nothing_else():
    coloured = shown(MIXED, colour=True)
    assert coloured != shown(MIXED) == re.sub(r"\x1b\[[0-9;]+m", "", coloured)
