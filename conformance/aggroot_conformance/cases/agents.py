"""The meaning of a file: agents that are valid at core, with awkward text."""

from collections.abc import Callable
from typing import Any

from aggroot_conformance.cases.choices import Choices
from aggroot_conformance.spec.agents import (
    CORE_RANGES,
    EXAMPLE_PARTS,
    HEADER_KEYS,
    MODES,
    PERSONA_LISTS,
    POLICIES,
    RISKS,
)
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
_EDGES = ("{}", "{}", "{}", "{}", "{}", " {}", "{} ", "{}\n")
_BREAKS = ("\n", "\n", "\n\n", "\n\n\n\n")
_SCRIPTS = (range(0x21, 0x7F), range(0xA1, 0x180), range(0x4E00, 0x9FA6), range(0x1F600, 0x1F650))
_TOOLS = tuple(RISKS)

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


def text(choose: Choices) -> str:
    return _prose(choose) if choose.chance(20) else _phrase(choose)


def _prose(choose: Choices) -> str:
    lines = [choose.one(LINES) if choose.chance(70) else _phrase(choose) for _ in range(2 + choose.below(3))]
    return "".join(line + choose.one(_BREAKS) for line in lines).strip() + choose.one(("", "", "\n"))


def _phrase(choose: Choices) -> str:
    pieces = [
        choose.one(AWKWARD) if choose.chance(70) else chr(choose.one(choose.one(_SCRIPTS)))
        for _ in range(choose.below(3))
    ]
    return choose.one(_EDGES).format(" ".join(pieces) or "plain")


def _texts(choose: Choices) -> list[str]:
    texts = [text(choose) for _ in range(choose.one((1, 0, 1, 2, 3)))]
    return texts + texts[:1] if choose.chance(15) else texts


def _integer(choose: Choices, allowed: range = CORE_RANGES["maxCallHistory"]) -> int:
    return choose.one((allowed[0], allowed[-1], choose.one(allowed), choose.one(allowed[:200])))


def _loop(choose: Choices) -> Json:
    loop: Json = {
        name: _integer(choose, CORE_RANGES[name]) for name in ("max_iterations", "loopTimeWindowMs")
    }
    loop |= {"on_error": choose.one(POLICIES), "hooks": _texts(choose)}
    loop = dict(choose.some(list(loop.items()), 4))
    if choose.chance(50):
        threshold = _integer(choose, range(2, 100_000))
        loop |= {
            "loopThreshold": threshold,
            "maxCallHistory": _integer(choose, range(threshold + 1, 100_001)),
        }
    return loop


def _memory(choose: Choices) -> Json:
    sizes = [(name, _integer(choose)) for name in ("sensorySize", "shortTermSize")]
    return dict(choose.some([*sizes, ("enableVectorSearch", choose.chance(50))], 3))


def _examples(parts: tuple[str, ...]) -> Callable[[Choices], list[Json]]:
    return lambda choose: [
        {part: text(choose) for part in choose.shuffled(parts)} for _ in range(choose.below(3))
    ]


_VALUES: dict[str, Callable[[Choices], object]] = {
    "version": lambda choose: ".".join(choose.one(("0", "1", "10", "2027")) for _ in range(3)),
    "agent_type": lambda choose: choose.one(("task_oriented", "conversational")),
    "approval_mode": lambda choose: choose.one(MODES),
    "tools": lambda choose: choose.some(_TOOLS, 6),
    "loop": _loop,
    "memory": _memory,
    **dict.fromkeys(("description", "identity", "preferredModel"), text),
    **dict.fromkeys((*PERSONA_LISTS, "whenToUse", "whenNotToUse"), _texts),
    **{field: _examples(parts) for field, parts in EXAMPLE_PARTS.items()},
}


def agent(choose: Choices, syntax: Syntax) -> Json:
    # Few names, so that an implementation that remembers agents by name meets one again.
    stated: Json = {"name": choose.one(("a", "helper", "doc-writer"))}
    most = choose.one((2, 4, 6, 13))
    stated |= {field: _VALUES[field](choose) for field in choose.some(FIELDS[syntax][1:], most)}
    if syntax == "md":
        if choose.chance(10):
            stated["name"] = choose.one(ODD_NAMES)  # in JSON, such names have a requirement of their own
        if choose.chance(50):
            stated["identity"] = _prose(choose)
        if "identity" in stated:
            stated["identity"] = as_body(stated["identity"])
    if choose.chance(5):
        field = choose.one(free_fields(syntax))
        stated[field] = long_value(field, choose.one((1, 1, 1, 1, 25)))
    return dict(choose.shuffled(list(stated.items())))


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
