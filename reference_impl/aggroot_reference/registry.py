"""Find the agents of a project, of the user and of this package, and decide which one each name means."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from .agent import Agent
from .diagnostics import Diagnostic, InvalidAgent, clipped, refusal
from .loader import SUFFIXES, StrPath, load_agent
from .terminal import printable

Source = Literal["project", "global", "builtin"]
Load = Callable[[Path], Agent]

AGENTS_FOLDER = Path(".aggroot", "agents")
DEFAULT_AGENT = "coding"


class Entry(NamedTuple):
    source: Source
    agent: Agent
    path: Path


class BadFile(NamedTuple):
    path: Path
    error: InvalidAgent
    claims: tuple[str, ...]  # the names that it withholds from the layers below

    @property
    def message(self) -> str:
        return str(self.error)


class Layer(NamedTuple):
    """What one folder holds. No two entries have the same name."""

    entries: list[Entry]
    errors: list[BadFile]


@dataclass
class Registry:
    agents: dict[str, Entry] = field(default_factory=dict)
    errors: list[BadFile] = field(default_factory=list)
    hidden: list[Entry] = field(default_factory=list)  # good agents that lost their name to a higher layer
    withheld: dict[str, BadFile] = field(
        default_factory=dict
    )  # names that mean no agent until a file is mended

    @property
    def default(self) -> str | None:
        return DEFAULT_AGENT if DEFAULT_AGENT in self.agents else None

    def add_below(self, layer: Layer) -> None:
        for entry in layer.entries:
            if entry.agent.name in self.agents or entry.agent.name in self.withheld:
                self.hidden.append(entry)
            else:
                self.agents[entry.agent.name] = entry
        self.errors += layer.errors
        for bad in layer.errors:
            for name in bad.claims:
                if name not in self.agents:
                    self.withheld.setdefault(name, bad)


def discover(project: StrPath, home: StrPath, *, load: Load = load_agent) -> Registry:
    """Project agents hide global ones, which hide the built-in ones. A bad file is reported, never raised."""
    registry = Registry()
    for source, folder in agent_folders(project, home).items():
        registry.add_below(read_folder(folder, source, load))
    registry.add_below(_builtins())
    return registry


def agent_folders(project: StrPath, home: StrPath) -> dict[Source, Path]:
    local, shared = Path(project, AGENTS_FOLDER), Path(home, AGENTS_FOLDER)
    try:
        if local.samefile(shared):
            return {"project": local}
    except OSError:
        pass  # reading the folder will tell whether it is missing or unreadable
    return {"project": local, "global": shared}


def read_folder(folder: Path, source: Source, load: Load = load_agent) -> Layer:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 - only the chosen names become paths
    except (FileNotFoundError, NotADirectoryError):
        return Layer([], [])
    except OSError as error:
        return Layer([], [BadFile(folder, refusal("unreadable", f"cannot be read: {error.strerror}"), ())])
    paths = (folder / name for name in names if name.endswith(SUFFIXES) and not name.startswith("."))
    return _read_files((path for path in paths if not os.path.isdir(path)), source, load)  # noqa: PTH112 - never raises


def _read_files(paths: Iterable[Path], source: Source, load: Load) -> Layer:
    layer = Layer([], [])
    by_name: defaultdict[str, list[Entry]] = defaultdict(list)
    for path in paths:
        try:
            agent = load(path)
        except InvalidAgent as error:
            layer.errors.append(BadFile(path, error, (path.stem, error.name) if error.name else (path.stem,)))
        else:
            by_name[agent.name].append(Entry(source, agent, path))
    for name, entries in by_name.items():
        if len(entries) == 1:
            layer.entries.append(entries[0])
            continue
        for entry, other in zip(entries, [*entries[1:], entries[0]], strict=True):
            message = f"the name `{clipped(name)}` is also used by {printable(other.path.name)}"
            clash = InvalidAgent([Diagnostic("duplicate-name", message, ("name",))], name)
            layer.errors.append(BadFile(entry.path, clash, (name,)))
    return layer


@cache
def _builtins() -> Layer:
    return read_folder(Path(__file__).with_name("builtin"), "builtin")
