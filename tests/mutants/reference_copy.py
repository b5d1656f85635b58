"""Imports an edited copy of the reference beside the real one."""

import sys
from functools import cache
from importlib import import_module
from itertools import count
from types import ModuleType

from tests.mutants.edited_reference import PACKAGE

_SHARED = ("kit", "diagnostics", "ports", "catalogue", "terminal", "agent")
"""They keep no state, and other code must see the same classes."""
_OWN = (
    *("keys", "json_format", "markdown_format", "loader", "registry"),
    *("approval", "loop_detector", "prompt", "runtime", "adapter"),
)
"""Each after those that it imports."""
_numbers = count()
_KEPT = 8


@cache
def _compiled(path, source):
    return compile(source or path.read_text("utf-8"), str(path), "exec")


def import_copy(sources):
    """Returns its `adapter`. Only the latest few copies stay importable."""
    package = ModuleType(name := f"edited_reference_{next(_numbers) % _KEPT}")
    package.__path__ = []
    sys.modules[name] = package
    for each in (*_SHARED, *_OWN):
        path = PACKAGE / f"{each}.py"
        if each in _SHARED and str(path) not in sources:
            module = sys.modules[f"{name}.{each}"] = import_module(f"aggroot_reference.{each}")
        else:
            module = sys.modules[f"{name}.{each}"] = ModuleType(f"{name}.{each}")
            module.__package__, module.__file__ = name, str(path)
            exec(_compiled(path, sources.get(str(path))), vars(module))
        setattr(package, each, module)
    return package.adapter
