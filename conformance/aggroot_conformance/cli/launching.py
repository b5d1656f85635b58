"""What the commands that start an adapter share."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aggroot_conformance.campaigns.greeting import NoAdapter
from aggroot_conformance.cli.arguments import WrongUse
from aggroot_conformance.cli.views import writing
from aggroot_conformance.report.text import without_ci_commands
from aggroot_conformance.world.process import Launch


@contextmanager
def launching(options: Namespace) -> Iterator[Launch]:
    """The adapter runs in the user's own folder and environment."""
    if log := options.wire_log:
        if log in (Path(word).absolute() for word in options.adapter):
            raise WrongUse(f"the wire log would overwrite {log}, which is part of the adapter's command")
        with writing(log):
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_bytes(b"")
    folder, environment = str(Path.cwd()), dict(os.environ)
    try:
        yield Launch(options.adapter, options.timeout, folder, environment, log and str(log))
    except NoAdapter as error:
        stderr = [f"stderr | {line}" for line in error.stderr.rstrip().splitlines()]
        raise WrongUse(without_ci_commands("\n".join([str(error).replace("\n", " "), *stderr]))) from error
