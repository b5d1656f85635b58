"""An implementation to try the suite on: the reference, with edits made to its source as it is imported."""

import sys
from pathlib import Path
from typing import NamedTuple

from aggroot_conformance.connectors.adapter import AdapterConnector
from aggroot_conformance.connectors.in_process import InProcessConnector
from aggroot_conformance.connectors.process import Launch
from aggroot_reference import kit
from tests.mutants.edited_reference import edited_sources
from tests.mutants.reference_copy import import_copy


class Edit(NamedTuple):
    module: str
    """Within the reference, such as `runtime`."""
    old: str
    """Must stand there exactly once."""
    new: str


class Edited(NamedTuple):
    name: str
    profile: str
    edits: tuple[Edit, ...]
    certified: str | None
    """What its profile must be certified at: None, "core" or "strict"."""
    requirement: str = ""
    """A fault's own requirement, which must fail. Others may fail with it."""
    subtle: bool = False

    @property
    def gate(self):
        """The lowest level that a fault must fail."""
        return "strict" if self.certified else "core"


def words(*implementations):
    return [part for each in implementations for edit in each.edits for part in edit]


def command(*implementations):
    """The adapter with all their edits."""
    script = str(Path(__file__).with_name("edited_reference.py"))
    return (sys.executable, "-P", script, *words(*implementations))


def connector(*implementations, timeout=10):
    """In this process, unless an edit is to the way in which the adapter serves the protocol."""
    edits = [edit for each in implementations for edit in each.edits]
    if any(edit.module == "kit" or "kit.serve(" in edit.old for edit in edits):
        return AdapterConnector(Launch(command(*implementations), timeout))
    return in_process(edited_sources(words(*implementations)))


def in_process(sources):
    """The reference with these sources by path. Each start imports it afresh, under a name of its own."""

    def start(ask):
        adapter = import_copy(sources)
        callbacks = {"load": adapter.load, "discover": adapter.discover, "open": adapter.open_conversation}
        return kit.in_process(name="aggroot-ref", version="edited", **callbacks)(ask)

    return InProcessConnector(start)
