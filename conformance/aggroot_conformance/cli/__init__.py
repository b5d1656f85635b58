"""The `aggroot-conformance` command. Each subcommand's module is imported only when it runs."""

import io
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from importlib import import_module

from aggroot_conformance.cli.arguments import WrongUse, parse
from aggroot_conformance.cli.outputs import prepare_outputs
from aggroot_conformance.report.storage import Unreadable
from aggroot_conformance.report.text import printable


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for terminals that cannot show Chinese
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled CI job is a Ctrl-C
    sys.unraisablehook = _interrupt_again
    options = parse(sys.argv[1:] if argv is None else argv)
    module, _, function = options.handler.partition(":")
    try:
        prepare_outputs(options)
        status: int = getattr(import_module(f"{__name__}.{module}"), function)(options)
        sys.stdout.flush()
    except (WrongUse, Unreadable) as error:
        print("error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 1
    except BrokenPipeError:
        sys.stdout = io.StringIO()  # or Python would try the pipe again when it exits
        return 1
    except Exception as error:
        details = "".join(traceback.format_exception(error)).splitlines()
        print("error: the suite itself failed, so there is no verdict", file=sys.stderr)
        print(*(f"  | {printable(line)}" for line in details), sep="\n", file=sys.stderr)
        return 3
    return status


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that comes while it runs a finaliser."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(unraisable)
