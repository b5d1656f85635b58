"""A loader and a registry as someone would write them from AggRoot's documentation alone.

They share no code with the reference, and each option is another reasonable reading.
"""

import json
import re
from dataclasses import dataclass

import frontmatter
import yaml
from ruamel.yaml import YAML, YAMLError

from aggroot_reference.catalogue import RISKS
from aggroot_reference.kit import Refused, serve

_TEXTS = [str]
_MODES = ("auto", "safe_only", "always_ask")
_JSON = {
    **dict.fromkeys(("name", "version", "description", "identity"), str),
    **dict.fromkeys(("tools", "personality", "speaking_style"), _TEXTS),
    **dict.fromkeys(("behavior_guidelines", "prohibited_actions"), _TEXTS),
    "agent_type": ("task_oriented", "conversational"),
    "approval_mode": _MODES,
    "thinking_examples": [dict.fromkeys(("task", "reasoning", "action"), str)],
    "examples": [dict.fromkeys(("user", "assistant"), str)],
    "loop": {
        **dict.fromkeys(("max_iterations", "maxCallHistory", "loopThreshold", "loopTimeWindowMs"), int),
        "on_error": ("retry", "abort", "ask"),
        "hooks": _TEXTS,
    },
    "memory": {"sensorySize": int, "shortTermSize": int, "enableVectorSearch": bool},
}
_HEADER = {
    **dict.fromkeys(("name", "description", "preferredModel"), str),
    **dict.fromkeys(("tools", "whenToUse", "whenNotToUse", "personality"), _TEXTS),
    **dict.fromkeys(("behaviorGuidelines", "prohibitedActions"), _TEXTS),
    "approvalMode": _MODES,
}
_RENAMED = {
    "approvalMode": "approval_mode",
    "behaviorGuidelines": "behavior_guidelines",
    "prohibitedActions": "prohibited_actions",
}
_BUILT_INS = ("coding", "explore", "plan", "code-reviewer", "risk-control", "verification")
_CORE_LIMITS = {"max_iterations": (1, 100_000), "loopTimeWindowMs": (2, 86_400_000)}


def _framed(text, read):
    if not (parts := re.fullmatch(r"---\n(.*?)\n---\n(.*)", text, re.DOTALL)):
        raise Refused("no front matter")
    return read(parts[1]), parts[2]


_FRONT_MATTER = {
    "pyyaml": lambda text: _framed(text, yaml.safe_load),
    "ruamel": lambda text: _framed(text, YAML(typ="safe", pure=True).load),
    "frontmatter": frontmatter.parse,
}


@dataclass
class Newcomer:
    front_matter: str = "pyyaml"
    trims_body: bool = True
    fills_in: str = "nothing"
    """Or `nulls`, or `own defaults`."""
    fussy: bool = False
    """Refuses whatever is not valid at core."""
    layers: tuple[str, ...] = ("builtin", "global", "project")
    """Of two agents with one name, the later wins."""
    pattern: str = "*.md"
    more_built_ins: tuple[str, ...] = ()
    lists_hidden_agents: bool = False
    reports_bad_files: bool = True

    def serve(self):
        serve(name="newcomer", version="1", load=self.load, discover=self.discover)

    def load(self, path):
        try:
            text = path.read_text(encoding="utf-8")
            agent = self._markdown(text) if path.suffix == ".md" else self._checked(json.loads(text), _JSON)
            json.dumps(agent, ensure_ascii=False).encode()  # a lone surrogate could not be sent
        except (OSError, ValueError, TypeError, RecursionError, yaml.YAMLError, YAMLError) as error:
            raise Refused(type(error).__name__) from error
        if "name" not in agent or (self.fussy and not _is_valid_at_core(agent, path)):
            raise Refused("not a valid agent")
        if self.fills_in == "nulls":
            return dict.fromkeys(_JSON) | agent
        if self.fills_in == "own defaults":
            own = {"approval_mode": "always_ask", "tools": [], "version": "1.0.0", "file": str(path)}
            memory = {"sensorySize": 10, "enableVectorSearch": True} | agent.get("memory", {})
            return own | agent | {"memory": memory, "loop": {"on_error": "abort"} | agent.get("loop", {})}
        return agent

    def _markdown(self, text):
        header, body = _FRONT_MATTER[self.front_matter](text)
        stated = {_RENAMED.get(key, key): value for key, value in self._checked(header, _HEADER).items()}
        return stated | {"identity": body.strip() if self.trims_body else body}

    def _checked(self, value, shape):
        if isinstance(shape, dict) and isinstance(value, dict):
            if self.fussy and value.keys() - shape.keys():
                raise Refused("an unknown key")
            known = (key for key in shape if value.get(key) is not None)
            return {key: self._checked(value[key], shape[key]) for key in known}
        if isinstance(shape, list) and isinstance(value, list):
            return [self._checked(item, shape[0]) for item in value]
        if value in shape if isinstance(shape, tuple) else type(value) is shape:
            if self.fussy and shape is str and not value.strip():
                raise Refused("blank text")
            return value
        raise Refused("a wrong value")

    def discover(self, project, home):
        names = (*_BUILT_INS, *self.more_built_ins)
        found = {"builtin": [{"name": name, "agent_type": "task_oriented"} for name in names]}
        errors = []
        for source, root in (("project", project), ("global", home)):
            found[source] = []
            for path in sorted((root / ".aggroot" / "agents").glob(self.pattern)):
                try:
                    found[source].append(self.load(path))
                except Refused as refusal:
                    errors.append({"path": path, "message": str(refusal)})
        agents = [{"source": source, "agent": agent} for source in self.layers for agent in found[source]]
        if not self.lists_hidden_agents:
            agents = list({each["agent"]["name"]: each for each in agents}.values())
        return {"default": "coding", "agents": agents, "errors": errors if self.reports_bad_files else []}


def _is_valid_at_core(agent, path):
    tools, loop = agent.get("tools", ()), agent.get("loop", {})
    integers = {key: n for key, n in (loop | agent.get("memory", {})).items() if type(n) is int}
    history, threshold = loop.get("maxCallHistory"), loop.get("loopThreshold")
    limits = {key: _CORE_LIMITS.get(key, (2, 100_000)) for key in integers}
    return (
        path.stat().st_size <= 2**20
        and len(RISKS.keys() & tools) == len(tools)
        and all(low <= integers[key] <= high for key, (low, high) in limits.items())
        and (history > threshold if history and threshold else history == threshold)
        and re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", agent.get("version", "1.0.0"))
        and all(len(each) == 2 for each in agent.get("examples", ()))
        and all(len(each) == 3 for each in agent.get("thinking_examples", ()))
    )
