"""The pieces of a certification that can run side by side, and the simplest way to run them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from aggroot_conformance.engine.baseline import Baseline, Entry
from aggroot_conformance.engine.batches import Batch, distinct_items
from aggroot_conformance.engine.deriving import derive
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.engine.runner import Runner, Support
from aggroot_conformance.engine.running import CaseResult, Finding, run_cases
from aggroot_conformance.engine.triage import new_failure, without_earlier_cases


class Shrunk(Struct, frozen=True, tag=True):
    requirement: str
    counterexample: Counterexample | None
    """None if each of its violations turned out to be a known failure."""


class Derived(Struct, frozen=True, tag=True):
    entry: Entry
    counterexample: Counterexample


class BatchDone(Struct, frozen=True, tag=True):
    pass


Result = CaseResult | BatchDone | Shrunk | Derived


class Task(Struct, frozen=True):
    support: Support
    baseline: Baseline

    def perform(self, runner: Runner) -> Iterator[Result]:
        runner.support = self.support
        return self._results(runner)

    def _results(self, runner: Runner) -> Iterator[Result]:
        raise NotImplementedError


class RunBatch(Task, frozen=True):
    batch: Batch

    def _results(self, runner: Runner) -> Iterator[Result]:
        runner.start_afresh()
        yield from run_cases(runner, distinct_items(self.batch, runner.items_of), self.baseline, self.batch)
        yield BatchDone()


class Shrink(Task, frozen=True):
    findings: Sequence[Finding]
    """Of one requirement, and outside the baseline."""
    in_brief: bool

    def _results(self, runner: Runner) -> Iterator[Result]:
        witness = next(
            filter(
                None,
                (new_failure(runner, each, self.baseline, in_brief=self.in_brief) for each in self.findings),
            ),
            None,
        )
        yield Shrunk(self.findings[0].requirement, witness.counterexample if witness else None)


class Recheck(Task, frozen=True):
    findings: Sequence[Finding]
    """Of one safety requirement, and excused only as the work of earlier cases."""

    def _results(self, runner: Runner) -> Iterator[Result]:
        for finding in without_earlier_cases(runner, self.findings):
            if witness := new_failure(runner, replace(finding, follows_known=False), self.baseline):
                yield Shrunk(finding.requirement, witness.counterexample)
                return


class Derive(Task, frozen=True):
    findings: Sequence[Finding]

    def _results(self, runner: Runner) -> Iterator[Result]:
        return (Derived(*each) for each in derive(runner, self.findings, self.baseline))


class Executor(Protocol):
    def __call__(self, tasks: Iterable[Task]) -> Iterator[Result]:
        """It takes each task only when it can begin it, so a task may depend on earlier results."""


def serially(runner: Runner) -> Executor:
    return lambda tasks: (result for task in tasks for result in task.perform(runner))
