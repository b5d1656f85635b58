"""`aggroot-ref run`."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ..agent import Agent
from ..registry import DEFAULT_AGENT, agent_folders, discover
from ..runtime import Conversation
from . import api_key, host
from .console import Console
from .session import Session
from .toolbox import Tool, Toolbox
from .workspace import Workspace


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
    console = Console()
    with ExitStack() as restore:
        # Unwind, rather than die, so that a running Shell command is killed too.
        for number in (each for each in signal.Signals if each.name in {"SIGTERM", "SIGHUP"}):
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                restore.callback(signal.signal, number, signal.SIG_DFL)
        try:
            return 0 if _run(options, console) else 1
        except host.CannotStart as refusal:
            console.note(f"aggroot-ref run: {refusal}")
            return 2
        except KeyboardInterrupt:
            console.note("interrupted")
            return 130
        except BrokenPipeError:  # as after `| head`; the flush at exit would fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="aggroot-ref run",
        description="Run an agent in this folder, with the endpoint in OPENAI_BASE_URL and OPENAI_API_KEY.",
        epilog="Exit status: 0 completed, 1 stopped otherwise, 2 could not start, 130 interrupted.",
        allow_abbrev=False,
    )
    parser.add_argument("task", nargs="?", metavar="TASK", help="without one, hold a conversation")
    parser.add_argument("--agent", default=DEFAULT_AGENT, metavar="NAME", help="default: %(default)s")
    parser.add_argument("--model", metavar="M", help="default: the agent's preferredModel")
    parser.add_argument(
        "--embedding-model", metavar="M", help="for agents that set memory.enableVectorSearch"
    )
    parser.add_argument(
        "--trust-project", action="store_true", help="let this project's agents use auto mode"
    )
    return parser


def _run(options: argparse.Namespace, console: Console) -> bool:
    _check_setup(options)
    from .endpoint import Endpoint  # needs the extra, and takes a second to import

    project, home = Path.cwd(), Path.home()
    workspace = Workspace(project, protected=_agent_files(project, home))
    toolbox = Toolbox(*host.standard_tools(workspace), Tool("AskUser", console.ask_user))
    try:
        endpoint = Endpoint(toolbox, options.model)
    except Exception as error:  # the HTTP library's own, of many types
        raise host.CannotStart(f"check OPENAI_BASE_URL and the proxy settings: {error}") from None

    def start(agent: Agent) -> Conversation:
        if not (options.model or agent.preferred_model):
            raise host.CannotStart(f"{agent.name} has no preferredModel, so choose one with --model")
        return host.start(
            agent,
            model=endpoint.chat,
            tools=toolbox,
            user=console,
            hooks={"trace": console.trace},
            embed=partial(endpoint.embed, options.embedding_model) if options.embedding_model else None,
            observe=console.show,
        )

    registry = discover(project, home)
    for bad in registry.errors:
        console.note(f"warning: {bad.path}: {bad.message}")
    session = Session(registry, start, console, options.trust_project)
    session.switch(options.agent)
    return session.converse() if options.task is None else session.run(options.task)


def _check_setup(options: argparse.Namespace) -> None:
    if not find_spec("openai"):
        raise host.CannotStart("the `live` extra is missing: pip install 'aggroot-conformance[live]'")
    key = api_key.read()
    if not key:
        raise host.CannotStart(f"set {api_key.VARIABLE} (to anything, if your endpoint needs no key)")
    if not (key.isascii() and key.isprintable()):  # the HTTP library would quote it in its error
        raise host.CannotStart(f"{api_key.VARIABLE} holds a line break or a character that is not ASCII")
    if options.task is not None and not options.task.strip():
        raise host.CannotStart("the task is empty")


def _agent_files(project: Path, home: Path) -> Iterator[Path]:
    """The agent folders and their files, any of which may be a link to an ordinary place in the project."""
    for folder in agent_folders(project, home).values():
        yield folder
        with suppress(OSError):
            yield from folder.iterdir()
