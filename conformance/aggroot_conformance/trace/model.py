"""The four kinds of trace: what the implementation was given, and the events that followed."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any, TypeVar, get_args

from msgspec import Struct

from aggroot_conformance.spec.agents import Risk
from aggroot_conformance.spec.features import Feature
from aggroot_conformance.spec.files import AgentFile, Layout, Syntax, TreeFile
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.spec.values import Json, Probing
from aggroot_conformance.trace.events import Event, Loaded, ProtocolBroken

E = TypeVar("E", bound=Event)


class Trace(Struct, frozen=True, kw_only=True, dict=True):
    events: tuple[Event, ...] = ()
    level: Level = "core"
    """That of the last thing sent."""
    features: frozenset[Feature] = frozenset(get_args(Feature))

    def of(self, kind: type[E]) -> Sequence[E]:
        return self._by_kind[kind]

    @cached_property
    def _by_kind(self) -> dict[type, list[Any]]:
        found: dict[type, list[Any]] = defaultdict(list)
        for event in self.events:
            found[type(event)].append(event)
        return found

    @property
    def broken(self) -> ProtocolBroken | None:
        return self.events[-1] if self.events and isinstance(self.events[-1], ProtocolBroken) else None


class ConversationTrace(Trace, frozen=True):
    agent: Json
    """The settings that the file states."""
    host: dict[str, Risk]
    syntax: Syntax = "json"


class FileTrace(Trace, frozen=True):
    syntax: Syntax
    files: tuple[AgentFile, ...]
    """In the order of the `Loaded` events."""

    def load_at(self, event: Event) -> tuple[AgentFile, Loaded | None]:
        """The file that an event is about, and its result if it got one."""
        return list(zip_longest(self.files, self.of(Loaded)))[: self.events.index(event) + 1][-1]


class TreeTrace(Trace, frozen=True):
    files: tuple[TreeFile, ...]
    layout: Layout = "apart"


class ProbeTrace(Trace, frozen=True):
    sends: Probing
