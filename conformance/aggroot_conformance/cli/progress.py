"""Progress on stderr: a bar on a terminal, and a plain line now and then elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aggroot_conformance.engine.certification import Certification
from aggroot_conformance.engine.tasks import BatchDone, Derived, Result, Shrunk

_SECONDS_BETWEEN_LINES = 3


@contextmanager
def shown_progress(batches: int) -> Iterator[Callable[[Certification, Result], None]]:
    done = 0
    with _display() as update:

        def show(run: Certification, result: Result) -> None:
            nonlocal done
            done += isinstance(result, BatchDone)
            if isinstance(result, Shrunk | Derived):
                update("shrinking failures", 1)
            else:
                update(f"{run.tally.counts.total:,} cases", done / batches)

        yield show


@contextmanager
def _display() -> Iterator[Callable[[str, float], None]]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress  # late: it is slow to import
    from rich.console import Console

    columns = (progress.BarColumn(), progress.TimeElapsedColumn(), "{task.description}")
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("starting the adapter", total=None)
        yield lambda activity, share: bar.update(task, description=activity, completed=share, total=1)


class _Lines:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, activity: str, share: float) -> None:
        if time.monotonic() - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            print(f"{share:4.0%}  {activity}", file=sys.stderr, flush=True)
