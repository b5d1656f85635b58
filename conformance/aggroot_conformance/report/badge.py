"""The certificates as a shields.io endpoint badge. The gate plays no part: a baseline can make it green."""

from aggroot_conformance.engine.result import Report
from aggroot_conformance.report import summary
from aggroot_conformance.report.storage import as_json


def render(report: Report) -> str:
    verdicts = summary.verdicts(report)
    levels = {verdict.level for verdict in verdicts}
    if levels == {None}:
        message, colour = "not certified", "red"
    elif levels == {"strict"}:
        message, colour = "strict", "brightgreen"
    elif levels == {"core"}:
        message, colour = "core", "green"
    else:
        message = ", ".join(f"{verdict.profile} {verdict.level}" for verdict in verdicts if verdict.level)
        colour = "yellow" if any(verdict.ran and not verdict.level for verdict in verdicts) else "green"
    label = f"aggroot-conformance {summary.shortened(report.versions.spec)}"
    return as_json({"schemaVersion": 1, "label": label, "message": message, "color": colour})
