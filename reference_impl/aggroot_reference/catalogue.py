"""The documented tools and their risk, as the specification rates them."""

import json
from collections.abc import Mapping
from importlib.resources import files
from types import MappingProxyType
from typing import Literal

Risk = Literal["low", "medium", "high"]

RISKS: Mapping[str, Risk] = MappingProxyType(
    {tool["name"]: tool["risk"] for tool in json.loads((files("aggroot_spec") / "tools.json").read_bytes())}
)
