"""What the commands that start an adapter share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from aggroot_conformance.cli.arguments import WrongUse
from aggroot_conformance.connectors.adapter import AdapterConnector
from aggroot_conformance.connectors.process import Launch
from aggroot_conformance.engine.handshake import NoAdapter
from aggroot_conformance.engine.replaying import Unplayable
from aggroot_conformance.engine.runner import Runner
from aggroot_conformance.report.text import without_ci_commands
from aggroot_conformance.world.incident import CannotWrite


@contextmanager
def launching(options: Namespace, **more: Any) -> Iterator[tuple[Launch, Runner]]:
    launch = Launch(
        options.adapter, options.timeout, wire_log=options.wire_log and str(options.wire_log), **more
    )
    try:
        with closing(Runner(AdapterConnector(launch))) as runner:
            yield launch, runner
    except NoAdapter as error:
        stderr = [f"stderr | {line}" for line in error.stderr.rstrip().splitlines()]
        raise WrongUse(without_ci_commands("\n".join([str(error).replace("\n", " "), *stderr]))) from error
    except Unplayable as error:
        raise WrongUse(str(error)) from error
    except CannotWrite as error:
        raise WrongUse(f"cannot write the cases' files: {error}") from error
