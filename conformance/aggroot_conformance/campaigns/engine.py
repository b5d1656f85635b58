"""Runs the campaigns with pytest, in this process or in pytest-xdist's workers."""

import io
import os
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

import msgspec
import pytest
from msgspec.structs import replace

from aggroot_conformance.campaigns import plugin
from aggroot_conformance.campaigns.plugin import Assignment, Job
from aggroot_conformance.campaigns.survey import Survey, Tally

_UNUSED = (
    "cacheprovider",
    "doctest",
    "faulthandler",
    "junitxml",
    "logging",
    "pastebin",
    "stepwise",
    "unittest",
)
_OPTIONS = (
    f"--config-file={os.devnull}",
    *(
        "--rootdir=.",
        "--noconftest",
        "--disable-plugin-autoload",
        "--assert=plain",
        "--capture=no",
        "--tb=short",
        "--quiet",
    ),
    *(f"-pno:{name}" for name in _UNUSED),
    f"-p{plugin.__name__}",
)


class EngineFailure(Exception):
    """A job was lost, or the suite itself has a fault."""


class _Collector:
    def __init__(
        self, assignment: Assignment, on_tally: Callable[[Tally], None], halt: Callable[[], None]
    ) -> None:
        self._assignment = assignment
        self._on_tally = on_tally
        self._halt = halt
        self.interrupted = False
        self.awaited = set(assignment.campaigns)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, config: Any, specs: Sequence[Any]) -> None:
        """A remote worker has the suite installed, so copy nothing there, and let it stay in its folder."""
        config.pluginmanager.getplugin("dsession").nodemanager.roots.clear()
        for spec in specs:
            if spec.chdir == "pyexecnetcache":
                spec.chdir = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        assignment = self._assignment
        if not node.gateway.spec.popen:  # another machine has its own folders, and no claim to our secrets
            launch = replace(assignment.launch, folder=None, environment=None, wire_log=None)
            assignment = replace(assignment, launch=launch)
        node.workerinput["assignment"] = msgspec.json.encode(assignment)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for _, encoded in report.user_properties if report.when == "call" else ():
            assert isinstance(encoded, bytes)
            self._on_tally(tally := msgspec.json.decode(encoded, type=Tally))
            self.awaited.remove(tally.campaign)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt  # pytest's own stops are subclasses
        self._halt()


def run(
    assignment: Assignment,
    *,
    workers: Sequence[str],
    survey: Survey,
    on_tally: Callable[[Tally], None],
    halt: Callable[[], None],
) -> None:
    """`workers` are pytest-xdist's specifications. Without any, `survey` does the work here."""
    collector = _Collector(assignment, on_tally, halt)
    options, plugins = list(_OPTIONS), list[object]([collector])
    if workers:
        options += ["-pxdist.plugin", "--dist=load", "--maxschedchunk=1", "--max-worker-restart=0"]
        options += [f"--tx={worker}" for worker in workers]
    else:
        plugins.append(Job(assignment, survey))
    with redirect_stdout(io.StringIO()) as output:
        status = pytest.main(options, plugins)
    if collector.interrupted:
        raise KeyboardInterrupt
    if status != pytest.ExitCode.OK or collector.awaited:
        raise EngineFailure(output.getvalue().strip()[-500:])
