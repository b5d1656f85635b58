"""The report as Markdown, for a CI job summary."""

from collections.abc import Iterator

from aggroot_conformance.engine.result import Outcome, Report
from aggroot_conformance.report import summary
from aggroot_conformance.report.gfm import fenced, inline, table
from aggroot_conformance.report.text import as_text, counted

# GitHub drops a step's whole summary above 1 MiB. The rest is room for the closing line and the step's own.
_BUDGET = 1_000_000


def render(report: Report) -> str:
    kept, room, left_out = [], _BUDGET, 0
    for block in _blocks(report):
        size = len(block.encode()) + len("\n\n")
        if size <= room:
            kept.append(block)
            room -= size
        else:
            left_out += 1
    if left_out:
        kept.append(f"**{counted(left_out, 'part')} did not fit here.** The JSON report has everything.")
    return "\n\n".join(kept) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    """In order of importance, since the last are the first to be left out."""
    yield f"## AggRoot conformance: {inline(summary.implementation(report))}"
    yield f"**{summary.gate(report)}**"
    rows = [(inline(v.profile), f"**{v.word}**", v.counts, v.obstacles) for v in summary.verdicts(report)]
    yield table(("profile", "verdict", "requirements", "held back by"), rows)
    yield f"{summary.cases(report)}; {inline(summary.versions(report))}"
    yield from (f"- Note: {inline(note)}" for note in report.notes)
    yield from (f"- Untested, {why}: {inline(ids)}" for why, ids in summary.untested(report).items())
    for outcome in summary.failures(report):
        yield from _failure(report, outcome)


def _failure(report: Report, outcome: Outcome) -> Iterator[str]:
    name = inline(f"{outcome.id} ({outcome.level}) {outcome.title}")
    waiver = summary.waiver(report, outcome)
    heading = f"#### Failed, {waiver}: {name}" if waiver else f"### Failed: {name}"
    link = summary.link(outcome.id)
    yield f"{heading}\n\n`{link}`" if link else heading
    if outcome.counterexample:
        timeline = fenced(as_text(outcome.counterexample))
        yield (
            f"<details><summary>Counterexample</summary>\n\n{timeline}\n\n</details>" if waiver else timeline
        )
