"""The reference loader and runtime for AggRoot agent files.

Names are imported on first use, so that a command pays only for the modules that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .agent import Agent as Agent
    from .catalogue import RISKS as RISKS
    from .diagnostics import Diagnostic as Diagnostic
    from .diagnostics import InvalidAgent as InvalidAgent
    from .loader import load_agent as load_agent
    from .prompt import system_prompt as system_prompt
    from .registry import Registry as Registry
    from .registry import discover as discover
    from .runtime import Conversation as Conversation
    from .runtime import Outcome as Outcome

_MODULES = {
    "Agent": "agent",
    "Conversation": "runtime",
    "Diagnostic": "diagnostics",
    "InvalidAgent": "diagnostics",
    "Outcome": "runtime",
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
