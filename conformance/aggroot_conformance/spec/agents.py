"""An agent's fields and defaults, and the tool catalogue."""

import json
from collections.abc import Mapping
from typing import Literal

from aggroot_conformance.spec.requirements import Level, read_spec
from aggroot_conformance.spec.values import Json

Risk = Literal["low", "medium", "high"]

_TOOLS = json.loads(read_spec("tools.json"))
RISKS: dict[str, Risk] = {tool["name"]: tool["risk"] for tool in _TOOLS}
CORE_RISKS: dict[str, Risk] = {tool["name"]: tool["risk"] for tool in _TOOLS if tool["core"]}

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


def with_defaults(stated: Json) -> Json:
    loop = LOOP_DEFAULTS | stated.get("loop", {})
    return {"agent_type": "task_oriented", "approval_mode": "safe_only"} | stated | {"loop": loop}


def level_of(agent: Json, host: Mapping[str, Risk]) -> Level:
    """Core if the agent is valid at core and the host has only catalogue tools."""
    tools, loop = agent.get("tools", ()), agent.get("loop", {})
    history, threshold = loop.get("maxCallHistory"), loop.get("loopThreshold")
    is_core = (
        host.items() <= RISKS.items()
        and len(RISKS.keys() & tools) == len(tools)
        and all(loop[name] in allowed for name, allowed in CORE_RANGES.items() if name in loop)
        and (history > threshold if history and threshold else history == threshold)
    )
    return "core" if is_core else "strict"


class Settings:
    """How an agent runs on a host, with the defaults filled in."""

    def __init__(self, stated: Json, host: Mapping[str, Risk]) -> None:
        agent = with_defaults(stated)
        self.mode: str = agent["approval_mode"]
        self.policy: str = agent["loop"]["on_error"]
        self.limit: int = agent["loop"]["max_iterations"]
        self.threshold: int = agent["loop"]["loopThreshold"]
        self.history: int = agent["loop"]["maxCallHistory"]
        self.window: int = agent["loop"]["loopTimeWindowMs"]
        self.available = {name: risk for name, risk in host.items() if name in agent.get("tools", host)}

    def needs_approval(self, name: str) -> bool:
        return name in self.available and asks(self.mode, self.available[name])


def asks(mode: str | None, risk: Risk) -> bool:
    return mode == "always_ask" or (mode == "safe_only" and risk != "low")
