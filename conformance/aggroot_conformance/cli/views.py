"""`report` and `compare`, and the report files of `certify`."""

import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from aggroot_conformance.cli.arguments import VIEWS, WrongUse
from aggroot_conformance.report import compare as matrix
from aggroot_conformance.report import storage, terminal
from aggroot_conformance.report.result import Report


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WrongUse(f"cannot write {path}: {error.strerror}") from error


def view_paths(options: Namespace) -> dict[str, Path]:
    return {name: path for name in VIEWS if (path := getattr(options, name))}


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
