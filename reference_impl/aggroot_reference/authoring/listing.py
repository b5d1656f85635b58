"""Describe a registry: which agent each name means, what it hides, and which names are withheld."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..registry import Entry, Registry
from ..terminal import printable


def describe(registry: Registry) -> dict[str, Any]:
    hidden = defaultdict(list)
    for entry in registry.hidden:
        hidden[entry.agent.name].append(_origin(entry))
    return {
        "default": registry.default,
        "agents": [
            {
                "name": name,
                **_origin(entry),
                "description": entry.agent.description,
                "whenToUse": entry.agent.when_to_use or (),
                "whenNotToUse": entry.agent.when_not_to_use or (),
                "hides": hidden[name],
            }
            for name, entry in registry.agents.items()
        ],
        "withheld": [
            {"name": name, "path": str(bad.path), "hides": hidden[name]}
            for name, bad in registry.withheld.items()
        ],
        "errors": [{"path": str(bad.path), "message": bad.message} for bad in registry.errors],
    }


def as_lines(listing: dict[str, Any]) -> Iterator[str]:
    return map(printable, _lines(listing))


def _lines(listing: dict[str, Any]) -> Iterator[str]:
    for agent in listing["agents"]:
        default = ", default" if agent["name"] == listing["default"] else ""
        yield f"{agent['name']}  ({_place(agent)}{default})"
        if agent["description"]:
            yield f"    {_one_line(agent['description'])}"
        yield from (f"    use: {_one_line(text)}" for text in agent["whenToUse"])
        yield from (f"    do not use: {_one_line(text)}" for text in agent["whenNotToUse"])
        yield from (f"    hides: {_place(other)}" for other in agent["hides"])
    for name in listing["withheld"]:
        yield f"{name['name']}  (withheld: {name['path']} is refused)"
        yield from (f"    hides: {_place(other)}" for other in name["hides"])


def _origin(entry: Entry) -> dict[str, str]:
    return {"source": entry.source, "path": str(entry.path)}


def _place(origin: dict[str, Any]) -> str:
    return "builtin" if origin["source"] == "builtin" else f"{origin['source']}: {origin['path']}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
