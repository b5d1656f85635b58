"""The report for a terminal or a CI log. The verdict comes last, where the eye lands."""

from collections.abc import Callable, Iterator

from aggroot_conformance.engine.result import Counterexample, Outcome, Report
from aggroot_conformance.report import summary
from aggroot_conformance.report.text import lines, printable, without_ci_commands
from aggroot_conformance.spec.requirements import REQUIREMENTS

_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "1;31", "1;32", "33"

Paint = Callable[[str, str], str]


def render(report: Report, *, replay: Callable[[str], str], colour: bool) -> str:
    paint = _painter(colour)
    failed = summary.failures(report)
    blocking = {outcome.id for outcome in failed if report.blocks_gate(outcome)}
    in_full = [
        outcome for outcome in failed if outcome.id in blocking and blocking.isdisjoint(outcome.follows)
    ]
    paragraphs = [
        *(_in_full(outcome, replay, paint) for outcome in in_full),
        (_in_brief(report, outcome, paint) for outcome in failed if outcome not in in_full),
        (f"{paint('untested', _YELLOW)}, {why}: {ids}" for why, ids in summary.untested(report).items()),
        (f"{paint('note:', _YELLOW)} {printable(note)}" for note in report.notes),
        _verdicts(report, paint),
    ]
    return without_ci_commands("\n\n".join(filter(None, map("\n".join, paragraphs)))) + "\n"


def counterexample(requirement_id: str, counterexample: Counterexample, colour: bool) -> str:
    paint = _painter(colour)
    known = REQUIREMENTS.get(requirement_id)
    headline = _headline(requirement_id, f"({known.level})  {known.title}" if known else "", paint)
    return without_ci_commands("\n".join([headline, *_timeline(counterexample, paint)])) + "\n"


def _painter(colour: bool) -> Paint:
    return lambda text, style: f"\x1b[{style}m{text}\x1b[0m" if colour and text else text


def _headline(requirement_id: str, description: str, paint: Paint) -> str:
    name = paint(f"FAIL {printable(requirement_id)}", _RED)
    return f"{name} {printable(description)}   {paint(summary.link(requirement_id), _DIM)}".rstrip()


def _timeline(example: Counterexample, paint: Paint) -> Iterator[str]:
    return (f"  {line.text}{paint(line.remark, _RED)}" for line in lines(example))


def _in_full(outcome: Outcome, replay: Callable[[str], str], paint: Paint) -> Iterator[str]:
    yield _headline(outcome.id, f"({outcome.level})  {outcome.title}", paint)
    if outcome.counterexample:
        yield from _timeline(outcome.counterexample, paint)
        yield f"  {paint('replay:', _DIM)} {printable(replay(outcome.id))}"


def _in_brief(report: Report, outcome: Outcome, paint: Paint) -> str:
    description = printable(f"{outcome.id} ({outcome.level})  {outcome.title}")
    if waiver := summary.waiver(report, outcome):
        return f"{paint('fail', _YELLOW)} {description}   {paint(waiver, _DIM)}"
    causes = printable(f"may follow from {', '.join(outcome.follows)}")
    return f"{paint('FAIL', _RED)} {description}   {paint(causes, _DIM)}"


def _verdicts(report: Report, paint: Paint) -> Iterator[str]:
    yield f"Result for {paint(summary.implementation(report), _BOLD)}: {summary.cases(report)}"
    verdicts = summary.verdicts(report)
    width = max(len(verdict.word) for verdict in verdicts)
    for verdict in verdicts:
        word = paint(verdict.word, _GREEN if verdict.level else _RED if verdict.ran else _DIM)
        detail = "; ".join(filter(None, (verdict.counts, verdict.obstacles)))
        yield f"  {verdict.profile:<8}  {word}{' ' * (width - len(verdict.word))}  {detail}".rstrip()
    yield paint(summary.gate(report), _GREEN if report.passed else _RED)
