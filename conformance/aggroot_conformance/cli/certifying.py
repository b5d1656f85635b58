"""`certify`."""

import os
import shlex
import sys
from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from aggroot_conformance.cli.launching import launching
from aggroot_conformance.cli.outputs import writing
from aggroot_conformance.cli.progress import shown_progress
from aggroot_conformance.cli.reading import chosen
from aggroot_conformance.cli.views import wants_colour, write_views
from aggroot_conformance.engine.baseline import NO_BASELINE, Baseline
from aggroot_conformance.engine.batches import SOURCES
from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.engine.gate import report_of
from aggroot_conformance.engine.plan import Plan
from aggroot_conformance.engine.result import Report
from aggroot_conformance.engine.workers import workers
from aggroot_conformance.report import storage, terminal
from aggroot_conformance.spec.requirements import includes


def certify(options: Namespace) -> int:
    requirements = chosen(options.only)
    if not any(includes(options.level, requirement.level) for requirement in requirements):
        options.level = "strict"  # a gate on nothing would always pass
    sources = options.cases or SOURCES
    known = storage.read(options.baseline, Baseline) if options.baseline else NO_BASELINE
    chosen_ids = frozenset(requirement.id for requirement in requirements)
    plan = Plan(chosen_ids, options.level, options.seed, options.scale, sources, known, _rewritten(options))
    run = _run(plan, options)
    report = report_of(run)
    try:
        write_views(report, options)
        _write_baseline(run, options.write_baseline)
    finally:
        replay = partial(_replay, options, report)
        print(terminal.render(report, replay=replay, colour=wants_colour()), end="")
    return 0 if report.passed else 1


def _run(plan: Plan, options: Namespace) -> Certification:
    """An interrupt gives what was found so far."""
    specs = ["popen"] * min(options.jobs or _cores(), len(plan.batches)) + options.tx
    with launching(options) as (launch, runner), shown_progress(len(plan.batches)) as show:
        run = Certification(plan, runner)
        with suppress(KeyboardInterrupt), workers(launch, specs, str(runner.workspace.root)) as execute:
            for result in run.run(execute):
                show(run, result)
        return run


def _rewritten(options: Namespace) -> Baseline | None:
    """If the file cannot be read, we stop rather than lose what it holds."""
    if not (path := options.write_baseline):
        return None
    return storage.read(path, Baseline) if path.is_file() and path.stat().st_size else NO_BASELINE


def _write_baseline(run: Certification, path: Path | None) -> None:
    if not (path and run.is_complete and run.new_baseline and run.plan.rewrites):
        return
    if run.tally.given_up and run.plan.rewrites.entries:
        print(f"kept the baseline {path} as it was, since cases were given up", file=sys.stderr)
        return
    with writing(path):
        storage.write(path, storage.as_reviewable_json(run.new_baseline))
    print(f"wrote the baseline {path}", file=sys.stderr)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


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
        words += ["--baseline", str(options.baseline)] * bool(options.baseline)
    return shlex.join(["aggroot-conformance", *words, "--", *options.adapter])
