"""Say how to mend each problem."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, get_args

from .. import keys
from ..agent import AgentType, ApprovalMode, OnError
from ..catalogue import RISKS
from ..diagnostics import Diagnostic, Trail
from .surprises import tool_names
from .syntax_fixes import QUOTE_COLON, SAVE_AS_UTF8, syntax_fix

_SYNTAX_CODES = ("json-syntax", "yaml-syntax", "no-header", "unclosed-header")
_FIXED = {
    "unreadable": "check the path, its permissions and, for a link, its target",
    "wrong-suffix": "rename it",
    "too-large": "shorten it",
    "not-utf8": SAVE_AS_UTF8,
    "too-deep": "flatten or remove this value",
    "duplicate-key": "keep one",
    "yaml-alias": "write the value out, or quote text that starts with `*`",
    "yaml-tag": "remove the tag, or quote text that starts with `!`",
    "yaml-key": "quote text that starts with `{` or `[`",
    "not-an-object": 'write `{"name": "my-agent"}`, one agent in each file',
    "empty-value": "name a mode, or remove the key for `safe_only`",
    "missing-field": "add it",
    "blank-name": "choose a name such as `code-reviewer`",
    "bad-version": "write three numbers, such as `1.0.0`",
    "out-of-range": "change the number, or remove the key",
    "short-history": "raise `maxCallHistory` or lower `loopThreshold`",
    "duplicate-name": "rename one: until then neither loads",
    "no-tools": "list the tools that it needs, or `[]` for none",
    "cut-value": "put the text in quotes",
    "file-not-read": "move or rename it to NAME.md or NAME.json directly in the agents folder",
    "withheld-name": "mend or remove this file",
    "too-many-errors": "mend these, and check again",
    "too-many-warnings": "mend these, and check again",
}

_CHOICES = {
    "agent_type": AgentType,
    "approval_mode": ApprovalMode,
    "approvalMode": ApprovalMode,
    "on_error": OnError,
}
# What neighbouring agent formats call the same things, folded.
_TOOLS = {keys.fold(name): name for name in RISKS} | {
    "bash": "Shell",
    "ls": "DirectoryTree",
    "list": "DirectoryTree",
    "multiedit": "Edit",
    "patch": "Edit",
    "askuserquestion": "AskUser",
    "readfile": "Read",
    "writefile": "Write",
}
_KEYS = {
    "allowedtools": "tools",
    "permissionmode": "approvalmode",
    "approval": "approvalmode",
    "model": "preferredmodel",
    "prompt": "identity",
    "systemprompt": "identity",
    "工具": "tools",
    "名称": "name",
    "描述": "description",
}


class Fixes:
    """Fixes for the problems of one file. `data` is empty if the file did not parse."""

    def __init__(self, text: str, data: dict[str, Any], *, markdown: bool) -> None:
        self._text, self._data, self._markdown = text, data, markdown

    def of(self, problem: Diagnostic) -> str:
        match problem.code:
            case code if code in _SYNTAX_CODES:
                return syntax_fix(problem, self._text)
            case "not-an-object" if self._markdown:
                return "write `key: value`, with an ASCII colon and a space"
            case "unknown-key" | "ignored-key":
                return self._key(problem.trail)
            case "unknown-tool":
                return _tool(self._tool_names[int(problem.trail[1])])
            case "empty-value" if problem.field == "tools":
                return "list the tools, or write `[]` for none"
            case "bad-choice":
                return _choice(str(problem.trail[-1]), self._value(problem.trail))
            case "wrong-type":
                return self._type(problem, self._value(problem.trail))
        return _FIXED.get(problem.code, "change the value")

    @cached_property
    def _tool_names(self) -> list[Any]:
        return tool_names(self._data, self._markdown)

    def _value(self, trail: Trail) -> object:
        value: Any = self._data
        for step in trail:
            value = value[step]
        return value

    def _key(self, trail: Trail) -> str:
        folded = keys.fold(str(trail[-1]))
        folded = _KEYS.get(folded, folded)
        if len(trail) <= 2:  # deeper keys are in examples, where a misspelt one is reported as missing
            here = (
                keys.SECTIONS[str(trail[0])] if trail[1:] else keys.MARKDOWN if self._markdown else keys.JSON
            )
            if field := _nearest(folded, here.by_fold):
                return f"did you mean `{field}`?"
            if place := self._proper_place(folded):
                return place
        return "remove it, or start it with `x-` to keep it as a note"

    def _proper_place(self, folded: str) -> str | None:
        sections = {f"in `{key}`": scope for key, scope in keys.SECTIONS.items()}
        for place, scope in {"at the top level": keys.JSON, **sections}.items():
            if field := scope.by_fold.get(folded):
                if not self._markdown:
                    return f"`{field}` belongs {place}"
                return (
                    "write it as the body" if field == "identity" else f"only a JSON agent can set `{field}`"
                )
        field = keys.MARKDOWN.by_fold.get(folded)
        return field and f"only a Markdown agent can set `{field}`"

    def _type(self, problem: Diagnostic, value: object) -> str:
        wanted = problem.message.rpartition("must be ")[2]
        if value is None:
            return f"write {wanted}; to leave a field unset, remove it"
        if wanted == "a list":
            if problem.field == "tools" and isinstance(value, dict):
                return "list only the names of the allowed tools"
            return "write `[first, second]`" if self._markdown else 'write `["first", "second"]`'
        if wanted == "text":
            if self._markdown and isinstance(value, dict):
                return QUOTE_COLON if all(value.values()) else "put the text in quotes"
            return "write one text, in quotes"
        if wanted == "an object":
            return 'write `{"key": value}`'
        return f"write {wanted}, without quotes" if isinstance(value, str) else f"write {wanted}"


def _tool(name: str) -> str:
    if tool := _nearest(keys.fold(name.partition("(")[0]), _TOOLS):
        if "(" in name:  # so that nobody takes the suggestion for an equal restriction
            return f"did you mean `{tool}`? That grants all of it: a tool cannot be narrowed by a pattern"
        return f"did you mean `{tool}`?"
    if len(words := re.findall(r"\w+", name)) > 1 and any(word in RISKS for word in words):
        return "write each tool as a list item of its own"
    return "remove it, unless your host supplies it"


def _choice(key: str, value: object) -> str:
    choices = {keys.fold(choice): choice for choice in get_args(_CHOICES[key])}
    choice = _nearest(keys.fold(value), choices) if isinstance(value, str) else None
    return f"did you mean `{choice}`?" if choice else "choose one of these"


def _nearest(folded: str, by_fold: Mapping[str, str]) -> str | None:
    near = (name for other, name in by_fold.items() if keys.one_edit_apart(folded, other))
    return by_fold.get(folded) or next(near, None)
