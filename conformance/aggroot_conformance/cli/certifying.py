"""`certify`."""

import os
import shlex
import sys
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path

from aggroot_conformance.campaigns import certification
from aggroot_conformance.campaigns.plan import SOURCES, Plan
from aggroot_conformance.cli.arguments import WrongUse
from aggroot_conformance.cli.launching import launching
from aggroot_conformance.cli.progress import shown_progress
from aggroot_conformance.cli.reading import chosen
from aggroot_conformance.cli.views import view_paths, wants_colour, write_views, writing
from aggroot_conformance.report import baseline, storage, terminal
from aggroot_conformance.report.baseline import Baseline, Entry
from aggroot_conformance.report.result import Report
from aggroot_conformance.spec.requirements import includes


def certify(options: Namespace) -> int:
    requirements = chosen(options.only)
    if not any(includes(options.level, requirement.level) for requirement in requirements):
        options.level = "strict"  # a gate on nothing would always pass
    _check_outputs(options)
    known = storage.read(options.baseline, Baseline) if options.baseline else Baseline(1, ())
    old_entries = _entries_to_keep(options)
    with launching(options) as launch, shown_progress() as progress:
        sources, jobs = options.cases or SOURCES, options.jobs or _cores()
        plan = Plan(
            launch, requirements, options.level, options.seed, options.scale, sources, jobs, options.tx, known
        )
        findings = certification.certify(plan, progress)
    report = findings.report()
    try:
        write_views(report, options)
        if options.write_baseline and report.complete:
            with writing(options.write_baseline):
                baseline.write(options.write_baseline, findings.baseline_entries(report, old_entries))
            print(f"wrote the baseline {options.write_baseline}", file=sys.stderr)
    finally:
        print(
            terminal.render(report, replay=partial(_replay, options, report), colour=wants_colour()), end=""
        )
    return 0 if report.passed else 1


def _entries_to_keep(options: Namespace) -> tuple[Entry, ...]:
    """A run in part adds to the file. If that cannot be read, we stop rather than lose what it holds."""
    path, in_part = options.write_baseline, options.only or options.cases or options.scale < 1
    has_entries = path and path.is_file() and path.stat().st_size
    return storage.read(path, Baseline).entries if in_part and has_entries else ()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _check_outputs(options: Namespace) -> None:
    """Before the run, so that its result is not lost."""
    baselines = {path.resolve() for path in (options.baseline, options.write_baseline) if path}
    outputs: list[Path] = [*view_paths(options).values(), *filter(None, [options.wire_log])]
    for path, uses in Counter([*baselines, *(path.resolve() for path in outputs)]).items():
        if path.is_dir():
            raise WrongUse(f"{path} is a folder; give a file's name")
        if uses > 1 and (path.is_file() or not path.exists()):
            raise WrongUse(f"{path} is given for two things; one would overwrite the other")


def _replay(options: Namespace, report: Report, requirement: str) -> str:
    if options.json:
        path = (
            options.json.relative_to(Path.cwd()) if options.json.is_relative_to(Path.cwd()) else options.json
        )
        words = ["replay", str(path), requirement]
    else:
        words = ["certify", "--level", report.level, "--only", requirement]
        words += ["--seed", str(report.seed)] * (report.seed != 1)
        words += ["--scale", f"{report.scale:g}"] * (report.scale != 1)
    return shlex.join(["aggroot-conformance", *words, "--", *options.adapter])
