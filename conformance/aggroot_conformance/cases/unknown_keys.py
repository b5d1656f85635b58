"""Unknown keys on both sides of the line between harmless and hiding a setting."""

from collections.abc import Iterable, Iterator

from aggroot_conformance.cases.agents import SAMPLE
from aggroot_conformance.cases.values import HEADER_KEYS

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
ALL_FIELDS = (*SAMPLE, *HEADER_KEYS.values(), *SAMPLE["loop"], *SAMPLE["memory"])


def _fold(key: str) -> str:
    return key.lower().replace("_", "")


def misplaced(known: Iterable[str]) -> list[str]:
    """Fields of any object and syntax, respelled if they are known in this one."""
    known = set(known)
    spellings = [field for field in ALL_FIELDS if field not in known]
    for field in sorted(known):
        spellings += [field.upper(), f"{field[:2]}-{field[2:]}", f"{field[:1]} {field[1:]}", f"_{field}"]
    return [
        key
        for key in dict.fromkeys(spellings)
        if "version" not in _fold(key).replace("-", "").replace(" ", "")
    ]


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
