"""The report as JUnit XML: one test case for each requirement, red exactly where the gate is."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from aggroot_conformance.engine.result import Outcome, Report
from aggroot_conformance.report import summary
from aggroot_conformance.report.text import as_text, printable

_TOTALS = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}


def render(report: Report) -> str:
    root = Element("testsuites", name="aggroot-conformance")
    suite = SubElement(root, "testsuite", name=summary.implementation(report))
    properties = SubElement(suite, "properties")
    for name, value in _properties(report).items():
        SubElement(properties, "property", name=name, value=value)
    suite.extend([_test_case(report, outcome) for outcome in report.requirements])
    if not report.passed and not summary.blocking(report):
        gate = SubElement(suite, "testcase", classname="aggroot", name="gate")
        SubElement(gate, "failure", message=summary.gate(report)).text = "\n".join(
            map(printable, report.notes)
        )
    for element in (root, suite):
        element.attrib |= {total: str(len(suite.findall(path))) for total, path in _TOTALS.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _properties(report: Report) -> dict[str, str]:
    run = {"level": report.level, "seed": str(report.seed), "versions": summary.versions(report)}
    certified = {f"certified.{verdict.profile}": verdict.word for verdict in summary.verdicts(report)}
    notes = {f"note.{place}": printable(note) for place, note in enumerate(report.notes, start=1)}
    return run | certified | notes


def _test_case(report: Report, outcome: Outcome) -> Element:
    name = printable(f"{outcome.id} {outcome.title}")
    case = Element("testcase", classname=printable(f"aggroot.{outcome.area}"), name=name)
    if outcome.status == "pass":
        return case
    example = outcome.counterexample
    if outcome.status != "fail":
        kind, message = "error", "untested: no case exercised this requirement"
    else:
        kind, message = "failure", printable(example.message) if example else "failed"
    if waiver := summary.waiver(report, outcome):
        kind, message = "skipped", f"{waiver}: {message}"
    details = (as_text(example) if example else "", summary.link(outcome.id))
    SubElement(case, kind, message=message).text = "\n".join(filter(None, details))
    return case
