"""Unknown keys on both sides of the line between harmless and hiding a setting."""

import re
from collections.abc import Collection, Iterable, Iterator

from aggroot_conformance.cases.agents import SAMPLE
from aggroot_conformance.spec.agents import HEADER_KEYS
from aggroot_conformance.spec.values import Json

# fmt: off
HARMLESS = (
    "$schema", "color", "model", "content", "handler", "metadata", "Version", "x-tools", "x-approval_mode",
    "x-工具", "x-name", "x-", "__proto__", "constructor", "temperature", "tl", "otlos", "naming", "desc",
    "lop_x", "approve", "to.ol", "permit", "<", "task", "user",
)
NOT_ASCII = ("<<", "工具", "t\u043e\u043els", "na\u0308me", "café", "🙂", "X-工具", "\u212aey")
ABOUT_TOOLS = (
    "allowed-tools", "disallowedTools", "toolbox", "TOOL_CHOICE", "requires approval", "permissionMode",
    "permissions", "my-t_o-o l", "X-tools", "x_tools", "max-tools",
)
OF_OTHER_PRODUCTS = {
    "model": "sonnet", "mode": "subagent", "prompt": "Be brief.", "instructions": "Be kind.",
    "title": "Helper", "id": "other", "type": "conversational", "extends": "coding", "disable": "true",
}
"""Harmless too, with values that a loader might be tempted to use."""
# fmt: on
_SAMPLES = (
    SAMPLE | {key: SAMPLE[field] for field, key in HEADER_KEYS.items()} | SAMPLE["loop"] | SAMPLE["memory"]
)


def _fold(key: str) -> str:
    return key.lower().replace("_", "")


def settings(known: Collection[str]) -> Json:
    """Fields of other objects and syntaxes, and this one's in other conventions.

    Each has a value that fits it, or a loader that wrongly reads the key would still refuse the file.
    """
    found = dict(_SAMPLES)
    for field in known:
        words = re.sub("[A-Z]", r"_\g<0>", field).lower().split("_")
        pascal = "".join(map(str.title, words))
        conventions = ("_".join(words), "-".join(words), pascal, pascal[0].lower() + pascal[1:])
        found |= dict.fromkeys(conventions, _SAMPLES[field])
    return {key: value for key, value in found.items() if key not in known and _fold(key) != "version"}


def respelled(known: Iterable[str]) -> Iterator[str]:
    """Each field in capitals, and with each character that folding drops."""
    for field in (field for field in known if field != "version"):
        yield from (field.upper(), f"{field[:2]}-{field[2:]}", f"{field[:1]} {field[1:]}", f"_{field}")


def typos(known: Iterable[str]) -> Iterator[str]:
    """Each field with a deletion, an insertion, a substitution and a swap, at its start, middle or end."""
    for number, field in enumerate(known):
        word = _fold(field)
        places = (0, len(word) // 2, len(word) - 1)
        cut, add, swap = places[number % 3], places[(number + 1) % 3], places[(number + 2) % 3]
        yield word[:cut] + word[cut + 1 :]
        yield word[:add] + "q" + word[add:]
        yield (word[:swap] + "Q_" + word[swap + 1 :]).title()
        yield word[1] + word[0] + word[2:] if number % 2 else word[:-2] + word[-1] + word[-2]
        yield field + "s"
