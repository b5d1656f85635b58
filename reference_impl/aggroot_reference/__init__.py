"""The reference loader and runtime for AggRoot agent files.

Names are imported on first use, so that a command pays only for the modules that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aggroot_reference.agent import Agent as Agent
    from aggroot_reference.catalogue import RISKS as RISKS
    from aggroot_reference.diagnostics import Diagnostic as Diagnostic
    from aggroot_reference.diagnostics import InvalidAgent as InvalidAgent
    from aggroot_reference.loader import load_agent as load_agent
    from aggroot_reference.prompt import system_prompt as system_prompt
    from aggroot_reference.registry import Registry as Registry
    from aggroot_reference.registry import discover as discover

_MODULES = {
    "Agent": "agent",
    "Diagnostic": "diagnostics",
    "InvalidAgent": "diagnostics",
    "RISKS": "catalogue",
    "Registry": "registry",
    "discover": "registry",
    "load_agent": "loader",
    "system_prompt": "prompt",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:  # or type checkers would accept any misspelt name

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
