"""One test for each requirement, in a user's own pytest run. docs/ci.md shows how."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from os import PathLike
from pathlib import Path

import pytest

from aggroot_conformance.engine.result import Report
from aggroot_conformance.report import storage, summary, terminal
from aggroot_conformance.spec.requirements import Level, includes, select

__all__ = ["requirement_tests"]

Word = str | PathLike[str]
_GATE = "gate"


def requirement_tests(
    adapter: Sequence[Word], *, level: Level = "core", only: Sequence[str] = (), options: Sequence[Word] = ()
) -> Callable[[str], None]:
    """A parametrised test, to assign to a name that starts with `test_`.

    The first of its tests starts `certify`, with any further `options`, and the others share the result.
    One more test, `gate`, fails for what no requirement shows, such as a stale baseline entry.
    """
    if any(isinstance(words, str) for words in (adapter, only, options)):
        raise TypeError("`adapter`, `only` and `options` are lists of words, not strings")
    arguments = ["--level", level, *(f"--only={name}" for name in only), *options]
    names = [requirement.id for requirement in select(only) if includes(level, requirement.level)]

    @cache
    def certified() -> Report | str:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "report.json")
            command = [sys.executable, "-Pm", "aggroot_conformance", "certify", *arguments, f"--json={path}"]
            done = subprocess.run(
                [*command, "--", *adapter], capture_output=True, text=True, errors="replace"
            )
            return storage.read(path, Report) if path.exists() else done.stderr

    @pytest.mark.parametrize("requirement", [*names, _GATE])
    def test(requirement: str) -> None:
        if isinstance(report := certified(), str):
            pytest.fail(report, pytrace=False)
        _assert_holds(report, requirement, names)

    return test


def _assert_holds(report: Report, requirement: str, names: Sequence[str]) -> None:
    if requirement == _GATE:
        shown_elsewhere = any(outcome.id in names for outcome in summary.blocking(report))
        if not report.passed and not shown_elsewhere:
            pytest.fail(
                terminal.render(report, replay=lambda _: "run `certify`", colour=False), pytrace=False
            )
        return
    outcome = next(outcome for outcome in report.requirements if outcome.id == requirement)
    if outcome.excused:
        pytest.xfail("excused by the baseline")
    if outcome.counterexample:
        pytest.fail(terminal.counterexample(requirement, outcome.counterexample, colour=False), pytrace=False)
    if outcome.status == "untested":
        pytest.fail("\n".join([f"no case exercised {requirement}", *report.notes]), pytrace=False)
