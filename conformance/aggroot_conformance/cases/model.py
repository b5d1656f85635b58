"""Cases as plain data. Each is whole before it runs, and survives a trip through JSON."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from aggroot_conformance.spec import REQUIREMENTS, Level, Risk

Json = dict[str, Any]
Syntax = Literal["json", "md"]
Approval = Literal["yes", "no", "unreachable"]
Choice = Literal["retry", "skip", "abort", "unreachable"]


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Defaults are left out of the JSON, so changing one changes the format of stored cases."""


class AgentFile(Data, frozen=True):
    requirements: Annotated[tuple[str, ...], Meta(min_length=1)]
    """The requirement that this file tests, then those whose forms it combines."""
    text: str
    agent: Json | None
    """The canonical agent without its defaults, or None if the file must be refused."""
    fields: tuple[str, ...] = ()
    """A refusal must name one of these, if there are any."""
    encoding: str = "utf-8"
    size: Annotated[int, Meta(le=1 << 24)] = 0
    """Spaces are appended until the file has this many bytes."""

    @property
    def level(self) -> Level:
        known = REQUIREMENTS.get(self.requirements[0])
        return known.level if known else "strict"

    @property
    def content(self) -> bytes:
        return self.text.encode(self.encoding).ljust(self.size)


class FileCase(Data, frozen=True, tag_field="kind", tag="file"):
    syntax: Syntax
    files: tuple[AgentFile, ...]
    """A file that is valid at core, then variants. Each counts only if those it builds on loaded rightly."""


Place = Literal["project", "global", "beside", "inside", "above"]
Layout = Literal["apart", "project in home", "project is home"]
Made = Literal["", ".aggroot", ".aggroot/agents"]


class TreeFile(Data, frozen=True):
    place: Place
    """Whose agent folder: the project's, the home folder's, or that of a folder near the project."""
    path: str
    text: str
    agent: Json | None = None
    """The canonical agent without its defaults, or None for a bad file."""
    states: str | None = None
    """The name that can be read from a bad file."""
    link: Literal["no", "good", "dangling"] = "no"
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        # Stored cases come from other people's reports, and must not write outside their folder.
        if any(part in ("", ".", "..") or "\\" in part or ":" in part for part in self.path.split("/")):
            raise ValueError(f"not a plain relative path: {self.path!r}")


class TreeCase(Data, frozen=True, tag_field="kind", tag="tree"):
    files: tuple[TreeFile, ...] = ()
    layout: Layout = "apart"
    made: Made = ""
    """How much of an agent folder exists where it has no files."""


class Call(Data, frozen=True):
    id: str
    name: str
    arguments: Json
    output: str = ""
    approval: Approval = "yes"
    failures: int = 0
    """This many attempts fail before one succeeds."""
    choices: tuple[Choice, ...] = ()
    """The user's answers about those failures. After the last, it is `abort`."""
    hold_ms: int = 0
    """The answer to an execution is held back this long."""


class Reply(Data, frozen=True):
    calls: tuple[Call, ...] = ()
    text: str = ""
    now_ms: int = 0
    failures: int = 0
    """This many model requests fail before one gets this reply."""
    choices: tuple[Choice, ...] = ()


class Run(Data, frozen=True):
    message: str
    replies: tuple[Reply, ...] = ()
    """After the last of these, the model replies without calls."""


class Scenario(Data, frozen=True, tag_field="kind", tag="scenario"):
    agent: Json
    """The canonical agent without its defaults."""
    tools: dict[str, Risk]
    runs: tuple[Run, ...]
    syntax: Syntax = "json"

    @property
    def calls(self) -> list[Call]:
        return [call for run in self.runs for reply in run.replies for call in reply.calls]


Probing = Literal["unknown method", "unknown members", "end of input"]


class Probe(Data, frozen=True, tag_field="kind", tag="probe"):
    """A check of the protocol itself."""

    sends: Probing


Case = FileCase | TreeCase | Scenario | Probe
