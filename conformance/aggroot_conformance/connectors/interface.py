"""What the engine needs of a connector."""

from collections.abc import Callable, Mapping
from typing import Protocol

from msgspec import Struct

from aggroot_conformance.spec.agents import Risk
from aggroot_conformance.spec.features import Feature
from aggroot_conformance.spec.values import Probing
from aggroot_conformance.trace.events import Discovered, Loaded, Opened, RunStopped
from aggroot_conformance.world.responder import Responder


class Implementation(Struct, frozen=True):
    name: str
    version: str


class Connector(Protocol):
    """Starts the implementation when needed, and again after it breaks. A breach raises `Incident`."""

    features: frozenset[Feature]
    """Besides the methods, which the handshake finds out."""
    starts: int

    @property
    def is_running(self) -> bool: ...

    def restart(self) -> Implementation: ...

    def stop(self) -> None: ...

    def load(self, path: str) -> Loaded: ...

    def discover(self, project: str, home: str) -> Discovered: ...

    def open(self, path: str, host: Mapping[str, Risk]) -> Opened: ...

    def run(self, message: str, responder: Responder) -> RunStopped: ...

    def probe(self, sends: Probing, plays: Mapping[str, Callable[[], object]]) -> None:
        """Each of `plays` uses one method, and returns what cannot lawfully vary."""

    def stderr(self) -> str:
        """The end of what the running implementation has logged."""
