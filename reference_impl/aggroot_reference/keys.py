"""Which keys each object knows, and which unknown keys are too risky to ignore."""

from collections.abc import Iterable, Mapping
from os.path import commonprefix

from pydantic import BaseModel

from .agent import Agent, Loop, Memory

_GRANTING_WORDS = ("tool", "approval", "permission")


def keys_of(model: type[BaseModel]) -> list[str]:
    return [field.serialization_alias or name for name, field in model.model_fields.items()]


def fold(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


class Scope:
    """The keys of one object in one syntax."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys = frozenset(keys)
        self.by_fold: Mapping[str, str] = {fold(key): key for key in sorted(self.keys)}

    def objection(self, key: str) -> str | None:
        """Why ignoring this unknown key could silently drop a setting, or None if it could not."""
        if key.startswith("x-"):
            return None
        if key == "<<":
            return "merge keys are not supported"
        if not key.isascii():
            return "it is not ASCII, so it may be a translated field"
        folded = fold(key)
        if folded in _SETTINGS:
            return "it is a field in another spelling, place or syntax"
        if any(one_edit_apart(folded, field) for field in self.by_fold):
            return "it looks like a misspelt field"
        if any(word in folded for word in _GRANTING_WORDS):
            return "it seems to be about tools or approval"
        return None


def one_edit_apart(a: str, b: str) -> bool:
    """Whether exactly one insertion, deletion, substitution or swap of neighbours turns `a` into `b`."""
    if a == b or abs(len(a) - len(b)) > 1:
        return False
    same = len(commonprefix([a, b]))  # noqa: RUF071 - characters are what is meant
    a, b = a[same:], b[same:]
    return a[1:] == b or a == b[1:] or a[1:] == b[1:] or a == b[1::-1] + b[2:]


_MARKDOWN_ONLY = ("whenToUse", "whenNotToUse", "preferredModel")
MARKDOWN_TEXTS = ("name", "description", "preferredModel", "approvalMode")
MARKDOWN_LISTS = (
    "tools",
    "whenToUse",
    "whenNotToUse",
    "personality",
    "behaviorGuidelines",
    "prohibitedActions",
)

JSON = Scope(key for key in keys_of(Agent) if key not in _MARKDOWN_ONLY)
MARKDOWN = Scope(MARKDOWN_TEXTS + MARKDOWN_LISTS)
SECTIONS: Mapping[str, Scope] = {"loop": Scope(keys_of(Loop)), "memory": Scope(keys_of(Memory))}

# A misplaced `version` changes no behaviour, and other tools' Markdown headers often have one.
_SETTINGS = {field for scope in (JSON, MARKDOWN, *SECTIONS.values()) for field in scope.by_fold} - {"version"}
