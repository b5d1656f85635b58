"""What `aggroot-ref run` and `aggroot-ref acp` share: the streams, the signals and the exit status."""

import io
import os
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack
from importlib.util import find_spec

from .errors import CannotStart
from .options import parse

_EXTRA = ("acp", "dulwich", "mcp", "openai", "patiencediff")


def main(command: str, argv: list[str]) -> int:
    try:
        return _main(command, parse(command, argv))
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130


def _main(command: str, options: Namespace) -> int:
    if not all(map(find_spec, _EXTRA)):
        print(
            f"aggroot-ref {command}: the `live` extra is missing: pip install 'aggroot-conformance[live]'",
            file=sys.stderr,
        )
        return 2
    # These need the extra, and take a second or two to import.
    from .console import Console

    if command == "acp":
        from .acp_agent import run
    else:
        from .dialogue import run

    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            piped = "utf-8-sig" if stream is sys.stdin else "utf-8"
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else piped, errors="replace")
    console = Console()
    with ExitStack() as restore:
        # Unwind, rather than die, so that a running Shell command is killed too.
        for number in (each for each in signal.Signals if each.name in {"SIGTERM", "SIGHUP"}):
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                restore.callback(signal.signal, number, signal.SIG_DFL)
        try:
            return 0 if run(options, console) else 1
        except CannotStart as refusal:
            console.note(f"aggroot-ref {command}: {refusal}")
            return 2
        except BrokenPipeError:  # as after `| head`; the flush at exit would fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            return 1
