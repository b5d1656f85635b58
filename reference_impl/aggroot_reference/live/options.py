"""The options of `aggroot-ref run` and `aggroot-ref acp`."""

import argparse
import math
from contextlib import suppress
from pathlib import Path

import msgspec

from ..registry import DEFAULT_AGENT

_SUMMARIES = {
    "run": "Run an agent in this folder",
    "acp": "Serve the agents to an editor on stdin and stdout",
}


def parse(command: str, argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog=f"aggroot-ref {command}",
        description=f"{_SUMMARIES[command]}, with the endpoint in OPENAI_BASE_URL and OPENAI_API_KEY.",
        epilog="Exit status: 0 completed, 1 stopped otherwise, 2 could not start, 130 interrupted.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    if command == "run":
        add("task", nargs="?", metavar="TASK", help="without one, hold a conversation")
    add("--agent", default=DEFAULT_AGENT, metavar="NAME", help="default: %(default)s")
    add("--model", metavar="M", help="default: the agent's preferredModel")
    add(
        "--param",
        type=_parameter,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a further member of each request, as JSON or plain text; null takes one out",
    )
    add(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="the longest silence of the endpoint (default 600) or of an MCP server (60)",
    )
    add(
        "--mcp-config",
        type=lambda text: Path(text).absolute(),
        action="append",
        default=[],
        metavar="FILE",
        help="a further file of mcpServers",
    )
    add("--embedding-model", metavar="M", help="for agents that set memory.enableVectorSearch")
    add("--trust-project", action="store_true", help="trust this project's agents and MCP servers")
    return parser.parse_args(argv)


def _parameter(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("write it as NAME=VALUE, such as temperature=0.2")
    if name in ("model", "messages", "tools"):
        raise argparse.ArgumentTypeError(f"{name} comes from the agent and the other options")
    try:
        return name, msgspec.json.decode(value)
    except (msgspec.DecodeError, UnicodeError) as error:
        if value.lstrip().startswith(("{", "[")) or value in ("True", "False", "None"):
            raise argparse.ArgumentTypeError(f"the value of {name} is not JSON: {error}") from None
        return name, value


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError("must be a number above 0")
