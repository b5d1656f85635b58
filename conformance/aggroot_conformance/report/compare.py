"""Several reports side by side, as Markdown that also reads well in a terminal."""

from collections.abc import Sequence

from aggroot_conformance.engine.result import Report
from aggroot_conformance.report import summary
from aggroot_conformance.report.gfm import inline, table
from aggroot_conformance.spec.requirements import REQUIREMENTS

_NOT_RUN = "-"


def render(reports: Sequence[Report], *, every: bool) -> str:
    names = _names(reports)
    return f"{_certificates(reports, names)}\n\n{_matrix(reports, names, every)}\n"


def _names(reports: Sequence[Report]) -> list[str]:
    """If two share a name, all are numbered in the order given."""
    names = [inline(summary.shortened(report.implementation.name)) for report in reports]
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({place})" for place, name in enumerate(names, start=1)]


def _certificates(reports: Sequence[Report], names: Sequence[str]) -> str:
    words = [{verdict.profile: verdict.word for verdict in summary.verdicts(report)} for report in reports]
    profiles = list(dict.fromkeys(profile for word in words for profile in word))
    rows = [
        [
            name,
            inline(summary.shortened(report.implementation.version)),
            *(word.get(profile, "not run") for profile in profiles),
            summary.tally(report.requirements) + ("" if report.complete else " (interrupted)"),
            inline(summary.shortened(report.versions.spec)),
        ]
        for report, name, word in zip(reports, names, words, strict=True)
    ]
    return table(["implementation", "version", *map(inline, profiles), "requirements", "spec"], rows)


def _matrix(reports: Sequence[Report], names: Sequence[str], every: bool) -> str:
    columns = [{o.id: o.status.replace("fail", "FAIL") for o in report.requirements} for report in reports]
    described = {outcome.id: outcome for report in reports for outcome in report.requirements}
    places = {name: place for place, name in enumerate(REQUIREMENTS)}
    rows = []
    for outcome in sorted(described.values(), key=lambda outcome: places.get(outcome.id, len(places))):
        cells = [column.get(outcome.id, _NOT_RUN) for column in columns]
        if every or set(cells) - {"pass", _NOT_RUN}:
            rows.append([inline(outcome.id), outcome.level, *cells, inline(outcome.title)])
    if not rows:
        return "No requirement failed or went untested."
    matrix = table(["requirement", "level", *names, "title"], rows)
    if any(_NOT_RUN in row for row in rows):
        return f"{matrix}\n\nA dash means that the run did not include the requirement."
    return matrix
