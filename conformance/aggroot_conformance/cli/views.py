"""`report` and `compare`, and the reports of `certify`."""

import os
import shlex
import sys
from argparse import Namespace
from importlib import import_module

from aggroot_conformance.cli.outputs import view_paths, writing
from aggroot_conformance.engine.result import Report
from aggroot_conformance.report import compare as matrix
from aggroot_conformance.report import storage, terminal


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def write_views(report: Report, options: Namespace) -> None:
    for name, path in view_paths(options).items():
        render = (
            storage.as_json if name == "json" else import_module(f"aggroot_conformance.report.{name}").render
        )
        with writing(path):
            storage.write(path, render(report))


def report(options: Namespace) -> int:
    stored = storage.read(options.report, Report)
    if view_paths(options):
        write_views(stored, options)
        return 0

    def replay(requirement: str) -> str:
        return shlex.join(
            ["aggroot-conformance", "replay", str(options.report), requirement, "--", "ADAPTER"]
        )

    print(terminal.render(stored, replay=replay, colour=wants_colour()), end="")
    return 0


def compare(options: Namespace) -> int:
    print(matrix.render([storage.read(path, Report) for path in options.reports], every=options.all), end="")
    return 0
