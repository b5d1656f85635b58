"""The command line."""

import argparse
import math
import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T", int, float)

VIEWS = {
    "json": "the whole result, which `replay`, `report` and `compare` read",
    "junit": "JUnit XML, with one test case for each requirement",
    "markdown": "a job summary",
    "html": "a self-contained page",
    "badge": "a shields.io endpoint",
}
_ADAPTER = " [options] -- ADAPTER COMMAND..."
_EXIT = (
    "Exit status: 0 if the gate passes, 1 if not, 2 for wrong use or an adapter that does not start, "
    "3 if the suite itself fails."
)


class WrongUse(Exception):
    """Ends the command with status 2."""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # late: it is slow to import

        print(parser.prog, version(parser.prog))
        parser.exit()


def _between(kind: Callable[[str], T], least: float, most: float) -> Callable[[str], T]:
    def number(text: str) -> T:
        if not (math.isfinite(value := kind(text)) and least <= value <= most):
            raise argparse.ArgumentTypeError(f"{text} is not from {least:g} to {most:g}")
        return value

    return number


def _seed(text: str) -> int:
    if text == "random":
        return random.randrange(10**9)
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither `random` nor a whole number of up to 15 digits"
        )
    return int(text)


def _workers(text: str) -> list[str]:
    if not (match := re.fullmatch(r"(?:([0-9]{1,4})\*)?((?:popen|ssh=.|socket=.).*)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is no worker; write ssh=HOST, socket=HOST:PORT or popen")
    return [match[2]] * int(match[1] or 1)


def _file(text: str) -> Path:
    return Path(text).absolute()


def _add_adapter(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(needs_adapter=parser)
    add = parser.add_argument
    add("--timeout", type=_between(float, 0.01, 86_400), default=10, metavar="SECONDS",
        help="how long the adapter may stay silent; starting may take thrice that (default: 10)")  # fmt: skip
    add("--wire-log", type=_file, metavar="FILE", help="write every message to this file")


def _add_level(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--level", choices=("core", "strict"), default="core", help="the gate (default: core)"
    )


def _add_views(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reports")
    for name, description in VIEWS.items():
        group.add_argument(f"--{name}", type=_file, metavar="FILE", help=description)


def _add_certify(parser: argparse.ArgumentParser) -> None:
    _add_level(parser)
    add = parser.add_argument
    add("--only", action="append", default=[], metavar="PROFILE|AREA|ID", help="judge only these; repeatable")
    add("--seed", type=_seed, default=1, metavar="N|random", help="of the generated cases (default: 1)")
    add("--scale", type=_between(float, 0.001, 1000), default=1.0, metavar="FACTOR",
        help="multiply the number of generated cases")  # fmt: skip
    add("--cases", action="append", choices=("fixtures", "enumerated", "generated"),
        help="run only these sources of cases, which certifies nothing; repeatable")  # fmt: skip
    add("--jobs", type=_between(int, 1, 1024), metavar="N", help="adapters at once (default: the cores)")
    add("--tx", type=_workers, action="extend", default=[], metavar="SPEC", help="add a worker; repeatable")
    add("--baseline", type=_file, metavar="FILE", help="excuse the known failures in this file")
    add("--write-baseline", type=_file, metavar="FILE", help="store this run's failures as known")
    _add_adapter(parser)
    _add_views(parser)


def _parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="aggroot-conformance", description="Certify an implementation of AggRoot agent files."
    )
    top.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, handler: str, summary: str, usage: str = "", **more: Any
    ) -> argparse.ArgumentParser:
        parser = commands.add_parser(
            name,
            help=summary,
            description=summary,
            usage=f"%(prog)s{usage}" if usage else None,
            allow_abbrev=False,
            **more,
        )
        parser.set_defaults(handler=handler, needs_adapter=None)
        return parser

    _add_certify(
        command("certify", "certifying:certify", "run the suite on an adapter", _ADAPTER, epilog=_EXIT)
    )
    smoke = command(
        "smoke", "smoke:smoke", "tell a broken adapter (2) from a wrong implementation (1)", _ADAPTER
    )
    _add_level(smoke)
    _add_adapter(smoke)
    replay = command(
        "replay", "replaying:replay", "run a report's counterexample again", f" REPORT ID{_ADAPTER}"
    )
    replay.add_argument("report", type=Path, metavar="REPORT", help="a file written by --json")
    replay.add_argument("id", type=str.upper, metavar="ID", help="a requirement that failed in it")
    _add_adapter(replay)
    explain = command("explain", "reading:explain", "print requirements with their reasons")
    explain.add_argument("only", nargs="+", metavar="ID")
    listing = command("list", "reading:list_requirements", "list the requirements")
    listing.add_argument("only", nargs="*", metavar="PROFILE|AREA|ID")
    listing.add_argument("--level", choices=("core", "strict"), default="strict", help="strict includes core")
    report = command("report", "views:report", "print a stored report, or write it in other formats")
    report.add_argument("report", type=Path, metavar="REPORT")
    _add_views(report)
    compare = command("compare", "views:compare", "print a matrix of implementations by requirement")
    compare.add_argument("reports", type=Path, nargs="+", metavar="REPORT")
    compare.add_argument("--all", action="store_true", help="include the requirements that all pass")
    return top


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """What follows the first `--` is the adapter's command, options and all."""
    cut = argv.index("--") if "--" in argv else len(argv)
    parser = _parser()
    options, unknown = parser.parse_known_args(argv[:cut])
    options.adapter = tuple(argv[cut + 1 :])
    if options.needs_adapter and not options.adapter:
        options.needs_adapter.error("give the adapter's command after `--`, as in: -- node adapter.js")
    if unknown := [*unknown, *(() if options.needs_adapter else options.adapter)]:
        (options.needs_adapter or parser).error(f"unrecognized arguments: {' '.join(unknown)}")
    return options
