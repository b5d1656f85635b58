"""The `aggroot-ref` command. Each sub-command is imported only when it runs: start-up is most of the time."""

import argparse
import gc
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] in (["run"], ["acp"]):  # they have a parser of their own
        from .live.command import main as run

        return run(words[0], words[1:])
    if words == ["--version"]:
        from importlib.metadata import version

        print("aggroot-ref", version("aggroot-conformance"))
        return 0
    options = _parser().parse_args(words)
    if options.command == "adapter":
        from . import adapter

        return adapter.main()
    gc.disable()  # imports make many objects and no garbage, so collecting now or at exit is wasted time
    from .authoring import commands

    gc.freeze()
    gc.enable()
    return commands.main(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="aggroot-ref", description="Check, inspect and run AggRoot agents.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    validate = command("validate", "check agent files; exit 0 valid, 1 not, 2 wrong use")
    validate.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files or folders (default: the project's and your own agents)",
    )
    validate.add_argument(
        "--format", choices=["text", "json", "github"], default="text", help="default: text"
    )
    validate.add_argument("--fail-on-warnings", action="store_true", help="exit 1 for a warning too")
    listing = command("list", "list the agents available in this folder")
    listing.add_argument("--format", choices=["text", "json"], default="text", help="default: text")
    for name, summary in [
        ("show", "print an agent as canonical JSON, with its defaults"),
        ("prompt", "print an agent's system prompt"),
    ]:
        command(name, summary).add_argument("agent", metavar="AGENT", help="a file, or a name from `list`")
    command("run", "run an agent against an OpenAI-compatible endpoint")
    command("acp", "serve the agents to an editor, over the Agent Client Protocol")
    command("adapter", "speak the conformance protocol on stdin and stdout")
    return parser
