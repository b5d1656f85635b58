"""Why each surviving mutant may live: the model-labelled rules of `survivors.toml`."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple


class Rule(NamedTuple):
    kind: str
    module: str
    pattern: str


RULES = [
    Rule(kind, module, pattern)
    for kind, modules in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    ).items()
    for module, patterns in modules.items()
    for pattern in patterns
]


def rule_for(survivor):
    """The first rule that matches the start of `MODULE.SCOPE: OLD => NEW @ LINE`."""
    return next((rule for rule in RULES if re.match(rf"{rule.module}\.(?:{rule.pattern})", survivor)), None)
