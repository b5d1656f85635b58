"""The views that are written to a file: JUnit, Markdown, HTML and the badge."""

import json
from xml.etree.ElementTree import fromstring

import pytest
from msgspec.structs import replace

from aggroot_conformance.engine.result import Step
from aggroot_conformance.report import badge, html, junit, markdown
from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS
from tests.report.parsers import Page, as_html, tables
from tests.report.samples import CLEAN, MIXED, UNASKED, report


def test_junit_is_red_exactly_where_the_gate_is():
    root = fromstring(junit.render(MIXED))
    cases = {case.get("name").split()[0]: case for case in root.iter("testcase")}
    assert list(cases) == list(REQUIREMENTS)
    untested = "untested: no case exercised this requirement"
    assert {name: (mark.tag, mark.get("message")) for name, case in cases.items() for mark in case} == {
        "APPROVAL-4": ("failure", "a call executed without approval"),
        "APPROVAL-1": ("skipped", "excused by the baseline: a call executed without approval"),
        "MARKDOWN-6": ("skipped", "not gated at core: a valid file was refused"),
        "LOOPS-7": ("skipped", f"not gated at core: {untested}"),
        **dict.fromkeys(["LOOPS-1", "LOOPS-2", "LOOPS-3"], ("error", untested)),
    }
    for element in (root, root.find("testsuite")):
        totals = [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]
        assert totals == [len(REQUIREMENTS), 1, 3, 3]


@pytest.mark.parametrize("complete", [True, False])
def test_junit_shows_a_red_gate_that_no_requirement_explains(complete):
    root = fromstring(junit.render(report(passed=False, complete=complete, notes=("LOOPS-1 now passes",))))
    assert root.get("failures") == "1"
    assert root.find(".//testcase[@name='gate']/failure").text == "LOOPS-1 now passes"


def test_junit_of_a_green_gate_has_only_passes():
    cases = fromstring(junit.render(CLEAN)).findall(".//testcase")
    assert [len(case) for case in cases] == [0] * len(REQUIREMENTS)


def test_markdown_has_the_verdicts_and_folds_what_does_not_block():
    source = markdown.render(MIXED)
    verdicts = [row[:2] for row in tables(source)[0][1:]]
    assert verdicts == [["loader", "core"], ["registry", "strict"], ["runtime", "not certified"]]
    unfolded, *folded = as_html(source).split("<details>")
    assert "<- executed without approval" in Page(unfolded).text
    assert len(folded) == 2


def test_markdown_stays_within_a_job_summary_and_says_what_it_left_out():
    large = replace(UNASKED, timeline=(Step("file", "助" * 200_000),))
    failed = {"CONFIG-1": large, "CONFIG-2": large, "APPROVAL-4": UNASKED}
    source = markdown.render(report(failed=failed, name="n" * 2**20))
    assert len(source.encode()) < 2**20
    text = Page(as_html(source)).text
    for kept in ("Gate failed", "CONFIG-2", "<- executed without approval", "1 part did not fit"):
        assert kept in text


def test_html_has_each_statement_and_the_timelines():
    page = Page(html.render(MIXED))
    for requirement in REQUIREMENTS.values():
        assert requirement.statement.replace("`", "") in page.text
    for shown in ("Gate failed at core", "← executed without approval", r"\ufeff---\r", "hung twice"):
        assert shown in page.text


def test_html_shows_what_a_timeline_cannot():
    example = replace(UNASKED, timeline=(), flaky=True, stderr="Traceback\n")
    text = Page(html.render(report(failed={"PROTOCOL-2": example}))).text
    for shown in (example.message, "Flaky: it failed once", "Traceback"):
        assert shown in text


def test_html_fetches_nothing_and_its_links_lead_somewhere():
    source = html.render(MIXED)
    page = Page(source)
    assert not {"script", "link", "img", "iframe"} & {tag for tag, *_ in page.markup}
    assert "url(" not in source
    links = {value for name, value in page.attributes if name in ("href", "src")}
    assert links == {f"#{value}" for name, value in page.attributes if name == "id"}
    assert len(links) == 3


@pytest.mark.parametrize(
    ("result", "message", "colour"),
    [
        (CLEAN, "strict", "brightgreen"),
        (report(certified=dict.fromkeys(PROFILES, "core")), "core", "green"),
        (report(only=["loader"], certified={"loader": "strict"}), "loader strict", "green"),
        (replace(CLEAN, certified={"loader": "strict"}), "loader strict", "yellow"),
        (MIXED, "loader core, registry strict", "yellow"),
        (report(failed={"PROTOCOL-1": UNASKED}, excused=["PROTOCOL-1"]), "not certified", "red"),
        (replace(CLEAN, certified={}), "not certified", "red"),
    ],
)
def test_the_badge_claims_only_what_is_certified(result, message, colour):
    expected = {"schemaVersion": 1, "label": "aggroot-conformance 1.0", "message": message, "color": colour}
    assert json.loads(badge.render(result)) == expected
