"""Files together with what they mean, which both a case and its trace carry."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from aggroot_conformance.spec.requirements import REQUIREMENTS, Level
from aggroot_conformance.spec.values import Json

Syntax = Literal["json", "md"]

PLAIN: dict[Syntax, str] = {"json": "CONFIG-1", "md": "MARKDOWN-1"}
"""What a file that is valid at core tests."""
COMBINED: dict[Syntax, str] = {"json": "CONFIG-12", "md": "MARKDOWN-28"}
"""What a file with several variants tests."""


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
