"""What the specification says about values: sameness, defaults, levels and markers."""

import re
from typing import Any

import msgspec

from aggroot_conformance.cases.model import Call, Json, Scenario, TreeCase
from aggroot_conformance.spec import RISKS, Level

MAX_BYTES = 1024 * 1024
MAX_INTEGER = 2**31 - 1
MODES = ("auto", "safe_only", "always_ask")
POLICIES = ("retry", "abort", "ask")
BUILT_INS = ("coding", "explore", "plan", "code-reviewer", "risk-control", "verification")
LOOP_DEFAULTS: Json = {
    "max_iterations": 50,
    "maxCallHistory": 100,
    "loopThreshold": 3,
    "loopTimeWindowMs": 60_000,
    "on_error": "ask",
    "hooks": [],
}
CORE_RANGES = {
    "max_iterations": range(1, 100_001),
    "maxCallHistory": range(2, 100_001),
    "loopThreshold": range(2, 100_001),
    "loopTimeWindowMs": range(2, 86_400_001),
}
PERSONA_LISTS = ("personality", "speaking_style", "behavior_guidelines", "prohibited_actions")
EXAMPLE_PARTS = {"thinking_examples": ("task", "reasoning", "action"), "examples": ("user", "assistant")}
HEADER_KEYS = {
    "name": "name",
    "description": "description",
    "whenToUse": "whenToUse",
    "whenNotToUse": "whenNotToUse",
    "tools": "tools",
    "preferredModel": "preferredModel",
    "approval_mode": "approvalMode",
    "personality": "personality",
    "behavior_guidelines": "behaviorGuidelines",
    "prohibited_actions": "prohibitedActions",
}
"""Canonical fields, and how a Markdown header spells them."""

MARKER = re.compile(r"(?:WHO|TRAIT|ASK|SAY|OUT|ERR)[0-9]+Z")
"""Core finds a text by its markers, which no escaping or wording changes."""
_PLAIN_MARKDOWN_NAME = re.compile(r"[^./][^/]*\.md")


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


_encode = msgspec.json.Encoder(order="sorted").encode
_decode = msgspec.json.Decoder(float_hook=_whole_if_possible).decode


def fingerprint(value: Any) -> bytes:
    """Equal exactly when the JSON values are. Python's `==` would take `true` for 1."""
    spelled = _encode(value)
    return _encode(_decode(spelled)) if b"." in spelled or b"e" in spelled else spelled


def shown(value: Any, most: int = 120) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    return text if len(text) <= most else f"{text[: most * 2 // 3]} ... {text[-most // 3 :]}"


def call_key(name: str, arguments: Json) -> bytes:
    """Equal exactly when the calls are the same."""
    return fingerprint((name, arguments))


def with_defaults(stated: Json) -> Json:
    loop = LOOP_DEFAULTS | stated.get("loop", {})
    return {"agent_type": "task_oriented", "approval_mode": "safe_only"} | stated | {"loop": loop}


def failure_message(call: Call | None, attempt: int) -> str:
    return f'{"the model" if call is None else call.id} failed: "错误" ERR{attempt}Z'


def level_of(scenario: Scenario) -> Level:
    """Core if the agent is valid at core and the host has only catalogue tools."""
    tools, loop = scenario.agent.get("tools", ()), scenario.agent.get("loop", {})
    history, threshold = loop.get("maxCallHistory"), loop.get("loopThreshold")
    is_core = (
        scenario.tools.items() <= RISKS.items()
        and len(RISKS.keys() & tools) == len(tools)
        and all(loop[name] in allowed for name, allowed in CORE_RANGES.items() if name in loop)
        and (history > threshold if history and threshold else history == threshold)
    )
    return "core" if is_core else "strict"


def tree_level(tree: TreeCase) -> Level:
    """Core if it has only plain Markdown files with distinct names that are not built in."""
    names = {file.agent["name"] for file in tree.files if file.agent} - set(BUILT_INS)
    is_core = (
        len(names) == len(tree.files)
        and tree.layout != "project is home"
        and all(
            _PLAIN_MARKDOWN_NAME.fullmatch(file.path) and file.link == "no" and file.place != "above"
            for file in tree.files
        )
    )
    return "core" if is_core else "strict"


def repeats_an_id(scenario: Scenario) -> bool:
    calls = scenario.calls
    return len({call.id for call in calls}) < len(calls)


def is_fair(scenario: Scenario) -> bool:
    """Whether all lawful implementations must treat it alike, though approvals and executions have no ids."""
    loop = with_defaults(scenario.agent)["loop"]
    may_loop = len(scenario.calls) >= loop["loopThreshold"]
    for run in scenario.runs:
        for reply in run.replies:
            positions: dict[bytes, list[int]] = {}
            for position, call in enumerate(reply.calls):
                positions.setdefault(call_key(call.name, call.arguments), []).append(position)
            for places in (places for places in positions.values() if len(places) > 1):
                same = [reply.calls[place] for place in places]
                if any(call.failures or call.output != same[0].output for call in same):
                    return False
                # Which of them gets which answer is free, so it must not matter.
                apart = places[-1] - places[0] >= len(places)
                if len({call.approval for call in same}) > 1 and (apart or may_loop):
                    return False
    return bool(loop["maxCallHistory"] >= loop["loopThreshold"])
