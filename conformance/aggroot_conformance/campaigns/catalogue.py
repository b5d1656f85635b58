"""The campaigns: named lists of cases. They depend on the seed and the scale, and on nothing else."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from aggroot_conformance.campaigns import generation
from aggroot_conformance.cases import files, fixtures, small_scenarios, trees
from aggroot_conformance.cases.model import Case
from aggroot_conformance.spec.requirements import PROFILES

Source = Literal["fixtures", "enumerated", "generated"]
Subject = Literal["json", "markdown", "trees", "scenarios"]

AREAS: dict[Subject, tuple[str, ...]] = {
    "scenarios": PROFILES["runtime"],
    "json": ("config",),
    "markdown": ("markdown",),
    "trees": ("registry",),
}
METHODS: dict[Subject, str] = {"json": "load", "markdown": "load", "trees": "discover", "scenarios": "run"}

_FIXTURES: dict[Subject, Callable[[], Iterable[Case]]] = {
    "json": partial(fixtures.agent_files, "json"),
    "markdown": partial(fixtures.agent_files, "md"),
    "trees": partial(fixtures.scripted, "trees"),
    "scenarios": partial(fixtures.scripted, "scenarios"),
}
_ENUMERATIONS: dict[Subject, dict[str, Callable[[], Iterable[Case]]]] = {
    "json": {"json": partial(files.enumerated, "json")},
    "markdown": {"markdown": partial(files.enumerated, "md")},
    "trees": {"trees": trees.enumerated},
    "scenarios": {enumeration.__name__: enumeration for enumeration in small_scenarios.ENUMERATIONS},
}
_SHARD = 250
"""Small enough to spread over the jobs, and to keep memory flat at any scale."""


class Campaign(NamedTuple):
    name: str
    source: Source
    subject: Subject
    cases: Callable[[], Iterable[Case]]
    shard: generation.Shard | None = None


def campaigns(seed: int, scale: float) -> dict[str, Campaign]:
    """By name, the cheapest source first."""
    return {campaign.name: campaign for campaign in (*_fixed(), *_generated(seed, scale))}


def _fixed() -> Iterator[Campaign]:
    for subject, cases in _FIXTURES.items():
        yield Campaign(f"fixtures/{subject}", "fixtures", subject, cases)
    for subject, enumerations in _ENUMERATIONS.items():
        for name, cases in enumerations.items():
            yield Campaign(f"enumerated/{name}", "enumerated", subject, cases)


def _generated(seed: int, scale: float) -> Iterator[Campaign]:
    from aggroot_conformance.strategies.defaults import GENERATED

    for subject in AREAS:  # the slowest first, so that the jobs finish together
        _, default = GENERATED[subject]
        total = max(1, round(default * scale))
        for number, start in enumerate(range(0, total, _SHARD), 1):
            name = f"generated/{subject}/{number}"
            shard = generation.Shard(subject, f"{seed}/{name}", min(_SHARD, total - start))
            yield Campaign(name, "generated", subject, shard.cases, shard)
