"""The first contact with an implementation: who it is, and which methods it has."""

from collections.abc import Iterable, Iterator
from typing import get_args

from msgspec.structs import replace

from aggroot_conformance.cases.model import Probe
from aggroot_conformance.connectors.interface import Implementation
from aggroot_conformance.engine.baseline import Baseline
from aggroot_conformance.engine.batches import item_of
from aggroot_conformance.engine.circuit_breaker import give_up
from aggroot_conformance.engine.runner import SIMPLEST, Runner
from aggroot_conformance.engine.running import CaseResult, run_cases
from aggroot_conformance.spec.features import Method
from aggroot_conformance.spec.values import Probing
from aggroot_conformance.world.incident import Incident

PROBES = [item_of(Probe(sends)) for sends in get_args(Probing)]


class NoAdapter(Exception):
    """The command never completed `initialize`."""

    def __init__(self, incident: Incident) -> None:
        hint = "; does it flush stdout after each line?" if incident.trouble == "hang" else ""
        super().__init__(f"the adapter did not complete `initialize`: {incident}{hint}")
        self.stderr = incident.stderr


def identify(runner: Runner) -> Implementation:
    try:
        return runner.connector.restart()
    except Incident as incident:
        raise NoAdapter(incident) from incident


def try_methods(runner: Runner, methods: Iterable[Method], baseline: Baseline) -> Iterator[CaseResult]:
    """Yields the result of the simplest case for each method that it has, and sets the runner's `support`."""
    found = set()
    for method in methods:
        for result in run_cases(runner, [item_of(SIMPLEST[method])], baseline):
            if "PROTOCOL-4" not in result.violated:
                found.add(method)
                yield result
        if not runner.connector.is_running:
            give_up(runner, method, "core")
    runner.support = replace(runner.support, methods=frozenset(found))
