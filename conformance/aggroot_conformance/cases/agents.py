"""What agents are made of: awkward texts, and a sample value for each field."""

from typing import Any

from aggroot_conformance.spec.agents import EXAMPLE_PARTS, HEADER_KEYS, PERSONA_LISTS
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.values import Json

# fmt: off
AWKWARD = (
    "two words", "先读后写", "🙂", "👩‍💻", 'say "hi"', "it's", "C:\\new\\table\\", '\\"', "\\u0041",
    "\\ud800", "https://a.example//b", "// note", "/* note */", "/*", "*/", "a,]", "a, }", "a, b，c",
    "key: value", "a #b", "#1", "{{name}}", "{0}", "${HOME}", "%s", "$&", "<b>&amp;</b>", "[x]", "{a: b}",
    "*a", "&a", "!tag", "- item", "| >", "`ls`", "yes", "null", "007", "1.0", "NaN", "line\nbreak",
    "a\n\n  b", "tab\there", "a\r\nb", "a  b", "Cafe\u0301", "ＡＢ", "İß", "a\u00a0b", "a\u2028b",
    "a\u0085b", "a\ufeffb", "a\ufffdb", "a\x0cb", "a\x00b", "\x1b[1m", "\x7f", "\u202eabc", "𠮷",
    "C# or F#", '"quoted"', "'quoted'", "“curly” — …", "$HOME ~/a", "@a.md", "true", "50", "[]",
)
LINES = (
    "Plain words.", "# Title", "name: b", "- item", "  indented", "hard break  ", "<!-- note -->", "```",
    "...", "+++", "> quote", "joined \\",
)
"""Lines of prose that look like syntax."""
ODD_NAMES = (
    "Code Reviewer", "审查员", "UPPER", "under_score", "a.b", "a/b", "7up", "🙂", " padded ", "é", "a: b",
    "__proto__", "X", "x" * 300,
)
# fmt: on

SAMPLE: Json = {
    "name": "a",
    "version": "1.2.3",
    "description": "说明",
    "agent_type": "conversational",
    "approval_mode": "always_ask",
    "tools": ["Write", "Read", "Grep"],
    "loop": {
        "max_iterations": 7,
        "maxCallHistory": 200,
        "loopThreshold": 4,
        "loopTimeWindowMs": 9000,
        "on_error": "abort",
        "hooks": ["log", "audit", "log"],
    },
    "identity": "You check facts.",
    **{field: ["one", "two", "one"] for field in (*PERSONA_LISTS, "whenToUse", "whenNotToUse")},
    **{field: [{part: part + n for part in parts} for n in "21"] for field, parts in EXAMPLE_PARTS.items()},
    "memory": {"sensorySize": 5, "shortTermSize": 20, "enableVectorSearch": False},
    "preferredModel": "small-1",
}
"""A valid value, and not the default, for every canonical field."""

FIELDS: dict[Syntax, tuple[str, ...]] = {
    "json": tuple(field for field in SAMPLE if field not in ("whenToUse", "whenNotToUse", "preferredModel")),
    "md": (*HEADER_KEYS, "identity"),
}


def free_fields(syntax: Syntax) -> list[str]:
    """Those that hold any text, and any amount of it."""
    bound = ("name", "version", "agent_type", "approval_mode", "tools", "memory")
    return [field for field in FIELDS[syntax] if field not in bound]


def holding(field: str, *texts: str) -> Any:
    """A value of a free field, with these texts in every place that takes one."""
    if field in EXAMPLE_PARTS:
        return [dict.fromkeys(EXAMPLE_PARTS[field], text) for text in texts]
    if field == "loop":
        return {"hooks": list(texts)}
    return texts[0] if isinstance(SAMPLE[field], str) else list(texts)


def long_value(field: str, scale: int) -> Any:
    """Texts of 1,200 characters in all and, in a list, 10 more items, both times the scale."""
    length = 1200 * scale // len(EXAMPLE_PARTS.get(field, ("text",)))
    return holding(field, "长" * length, *(f"item {n}" for n in range(10 * scale)))


def as_body(identity: str) -> str:
    """The nearest text that a Markdown body gives back unchanged."""
    return identity.strip().replace("\r", "").replace("\x00", "")
