"""An implementation to try the suite on: the reference, with edits made to its source as it is imported."""

import sys
from pathlib import Path
from typing import NamedTuple


class Edit(NamedTuple):
    module: str
    """Within the reference, such as `runtime`."""
    old: str
    """Must stand there exactly once."""
    new: str


class Variant(NamedTuple):
    name: str
    profile: str
    edits: tuple[Edit, ...]
    certified: str | None
    """What its profile must be certified at: None, "core" or "strict"."""
    blamed: frozenset[str] = frozenset()
    """Exactly the requirements that must fail."""
    subtle: bool = False


def command(*variants):
    """The adapter with all these variants' edits."""
    edits = [part for variant in variants for edit in variant.edits for part in edit]
    return (sys.executable, "-P", str(Path(__file__).with_name("edited_reference.py")), *edits)
