"""The files that a command writes. They are checked before it runs, so that no result or input is lost."""

import os
import re
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from aggroot_conformance.cli.arguments import VIEWS, WrongUse
from aggroot_conformance.report.storage import is_stream

_BASELINES = {"baseline", "write_baseline"}
"""The one input that may also be an output."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WrongUse(f"cannot write {path}: {error.strerror}") from error


def view_paths(options: Namespace) -> dict[str, Path]:
    return {name: path for name in VIEWS if (path := getattr(options, name, None))}


def prepare_outputs(options: Namespace) -> None:
    """Also removes the last run's reports, so that they cannot pass for this one's."""
    named = {
        name: getattr(options, name, None) for name in ("report", "baseline", "write_baseline", "wire_log")
    }
    paths = {
        name: path for name, path in (view_paths(options) | named).items() if path and not is_stream(path)
    }
    inputs: dict[str, Path] = {name: paths.pop(name) for name in ("report", "baseline") if name in paths}
    problems = {name: _problem(name, paths, inputs, options.adapter) for name in paths}
    for name, path in paths.items():
        try:
            if not problems[name]:
                _make_ready(path, is_kept=name == "write_baseline")
        except OSError as error:
            problems[name] = f"cannot write {path}: {error.strerror}"
    if problem := next(filter(None, problems.values()), ""):
        raise WrongUse(problem)


def _problem(name: str, outputs: dict[str, Path], inputs: dict[str, Path], command: Sequence[str]) -> str:
    path = outputs[name]
    if os.path.isdir(path):  # noqa: PTH112  # unlike Path's, it never raises
        return f"{path} is a folder; give a file's name"
    others = [
        each for other, each in (outputs | inputs).items() if other != name and {name, other} != _BASELINES
    ]
    if any(_is_same(path, other) for other in others):
        return f"{path} is given for two things; one would overwrite the other"
    # A word may be a shell's whole command line, or an option with its value.
    parts = (part for word in command for part in re.split(r"""[\s='";&|<>()]+""", word))
    words = [*command, *filter(os.path.exists, parts), *filter(None, map(shutil.which, command[:1]))]
    if any(_is_same(path, Path(word)) for word in words):
        return f"--{name.replace('_', '-')} would overwrite {path}, which is part of the adapter's command"
    return ""


def _is_same(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _make_ready(path: Path, *, is_kept: bool) -> None:
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    if not is_kept:
        path.unlink(missing_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()
