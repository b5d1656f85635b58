"""The report as one HTML page, with no scripts and nothing to fetch."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from aggroot_conformance.engine.result import Outcome, Report
from aggroot_conformance.report import summary
from aggroot_conformance.report.text import caveats, counted, printable, stderr_tail
from aggroot_conformance.spec.requirements import REQUIREMENTS


def render(report: Report) -> str:
    environment = Environment(
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    source = (files("aggroot_conformance.report") / "page.html.jinja").read_text(encoding="utf-8")
    areas: dict[str, list[Outcome]] = {}
    for outcome in report.requirements:
        areas.setdefault(outcome.area, []).append(outcome)
    return environment.from_string(source).render(
        report=report,
        areas=areas,
        spec=REQUIREMENTS,
        summary=summary,
        caveats=caveats,
        counted=counted,
        stderr_tail=stderr_tail,
    )


def _visible(value: object) -> object:
    """Jinja passes every value through this before it escapes it, so the template cannot forget one."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
