"""The `mcpServers` file."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from .. import json_format
from ..catalogue import Risk
from ..diagnostics import Diagnostic, InvalidAgent
from .errors import CannotStart

USER_FILE = Path(".aggroot", "mcp.json")
PROJECT_FILE = Path(".mcp.json")

_MAX_BYTES = 1 << 20
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


class ServerConfig(Struct, frozen=True):
    """Other programs read the same file, so unknown members are passed over."""

    command: str = ""
    """Empty for a server that is not on stdio."""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = "."
    disabled: bool = False
    enabled: bool = True
    rename: dict[str, str] = {}
    risks: dict[str, Risk] = {}
    """Both go by the server's own names for its tools."""

    @property
    def command_line(self) -> str:
        line = shlex.join([*map("=".join, self.env.items()), self.command, *self.args])
        return line if self.cwd == "." else f"{line} (in {self.cwd})"


class _File(Struct, rename="camel"):
    mcp_servers: dict[str, Any]


def read_servers(file: Path) -> dict[str, ServerConfig]:
    place = str(file)
    try:
        if not file.is_file() or file.stat().st_size > _MAX_BYTES:
            raise ValueError("not a file of at most 1 MiB")
        problems: list[Diagnostic] = []
        value = json_format.parse(file.read_text("utf-8-sig"), problems)
        if problems:
            raise InvalidAgent(problems)
        stated = msgspec.convert(value, _File)
        servers = {}
        for name, each in stated.mcp_servers.items():
            place = f"{file}, server {name}"
            servers[name] = msgspec.convert(each, ServerConfig)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise CannotStart(f"{place}: {error}") from None
    return servers


def expanded(text: str) -> str:
    """With the values of `${NAME}` and `${NAME:-default}`. Raises `ValueError` for one that has none."""

    def value(match: re.Match[str]) -> str:
        if (found := os.environ.get(match[1]) or match[2]) is None and match[1] not in os.environ:
            raise ValueError(f"the variable {match[1]} is not set")
        return found or ""

    return _VARIABLE.sub(value, text)
