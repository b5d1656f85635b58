"""Progress on stderr: a bar on a terminal, and a plain line now and then elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from aggroot_conformance.campaigns.certification import Progress

_SECONDS_BETWEEN_LINES = 3


@contextmanager
def shown_progress() -> Iterator[Progress]:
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
        yield lambda activity, done, total: bar.update(
            task, description=activity, completed=done, total=total
        )


class _Lines:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, activity: str, done: int, total: int) -> None:
        if done == total or time.monotonic() - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            print(f"{done / total:4.0%}  {activity}", file=sys.stderr, flush=True)
