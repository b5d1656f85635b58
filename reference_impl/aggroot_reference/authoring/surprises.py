"""Warnings: what loads, but may not mean what its author thinks."""

from collections.abc import Iterator
from typing import Any

from .. import keys
from ..agent import Example, ThinkingExample
from ..catalogue import RISKS
from ..diagnostics import Diagnostic, Trail, clipped, dotted
from ..loader import Document, split_tools

_ITEM_KEYS = {"examples": keys.keys_of(Example), "thinking_examples": keys.keys_of(ThinkingExample)}
# A comment after a tool or a mode is meant as one, and a value cut short there is reported anyway.
_PROSE_KEYS = keys.MARKDOWN.keys - {"tools", "approvalMode"}
_CUTS = {
    "#": "ends at ` #`, which starts a YAML comment",
    "&": "loses its first word: `&` starts a YAML anchor",
}


def surprises(document: Document, text: str) -> Iterator[Diagnostic]:
    markdown = document.body is not None
    yield from _ignored_keys(document.data, markdown)
    yield from _tools(document.data, markdown)
    if markdown:
        from . import header_places  # late: JSON has no need of YAML

        for trail, character, position in header_places.cut_values(text):
            if trail[0] in _PROSE_KEYS:
                yield Diagnostic("cut-value", f"`{dotted(trail)}` {_CUTS[character]}", trail, position)


def _ignored_keys(data: dict[str, Any], markdown: bool) -> Iterator[Diagnostic]:
    for trail in _unknown_keys(data, markdown):
        if trail != ("$schema",) and not str(trail[-1]).startswith("x-"):
            yield Diagnostic("ignored-key", f"`{dotted(trail)}` is not a field and is ignored", trail)


def _unknown_keys(data: dict[str, Any], markdown: bool) -> Iterator[Trail]:
    """The unknown keys that the loader passes over; it reports those that it refuses."""
    yield from _passed_over(data, keys.MARKDOWN if markdown else keys.JSON, ())
    if markdown:
        return
    for key, scope in keys.SECTIONS.items():
        if isinstance(section := data.get(key), dict):
            yield from _passed_over(section, scope, (key,))
    for key, known in _ITEM_KEYS.items():
        for index, item in enumerate(data[key] if isinstance(data.get(key), list) else ()):
            if isinstance(item, dict):
                yield from ((key, index, unknown) for unknown in item if unknown not in known)


def _passed_over(data: dict[str, Any], scope: keys.Scope, trail: Trail) -> Iterator[Trail]:
    return ((*trail, key) for key in data if key not in scope.keys and not scope.objection(key))


def _tools(data: dict[str, Any], markdown: bool) -> Iterator[Diagnostic]:
    if "tools" not in data:
        yield Diagnostic("no-tools", "without `tools`, the agent may use every tool that the host has")
    for index, name in enumerate(tool_names(data, markdown)):
        if isinstance(name, str) and name not in RISKS:
            yield Diagnostic("unknown-tool", f"`{clipped(name)}` is not in the catalogue", ("tools", index))


def tool_names(data: dict[str, Any], markdown: bool) -> list[Any]:
    tools = data.get("tools")
    if markdown and isinstance(tools, str):
        return split_tools(tools)
    return tools if isinstance(tools, list) else []
