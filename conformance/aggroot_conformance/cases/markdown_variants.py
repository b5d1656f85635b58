"""Every form that tests a requirement on Markdown files."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from aggroot_conformance.cases import unknown_keys
from aggroot_conformance.cases.agents import SAMPLE
from aggroot_conformance.cases.json_spelling import Verbatim
from aggroot_conformance.cases.markdown_spelling import BODY
from aggroot_conformance.cases.variants import GONE, STRAY_BYTES, Changes, Variant
from aggroot_conformance.spec.agents import HEADER_KEYS, MAX_BYTES

_KEYS = HEADER_KEYS | {"identity": BODY}
_LISTS = [field for field in HEADER_KEYS if isinstance(SAMPLE[field], list)]
_TEXTS = [field for field in HEADER_KEYS if field not in _LISTS]
_FREE_TEXTS = [field for field in _TEXTS if field != "approval_mode"]
_EMPTY = ("", '""', "''", "|-")
# fmt: off
_NOT_TEXT_ELSEWHERE = (
    "off", "yes", "No", "true", "null", "~", "10086", "007", "0x1F", "0o17", "1.10", "1e3", "1_000", ".inf",
    ".NaN", "2026-02-03", "2026-02-03T04:05:06Z", "12:30", "=",
)
_NOT_MODES = (
    "never", "AUTO", "safe-only", "safeOnly", "always-ask", "safe", '"auto "', "ask", "yolo", "constructor",
)
_BODIES_WITH_DASHES = (
    "a\n---\nb", "a\n\n---\n\nb\n---", "---\nb", "---\nname: other\n---\nb", "a --- b", "a\n----\n| --- |",
)
_BODIES_WITH_ODD_SPACE = (
    "\u3000a\u3000", "\u00a0a\u00a0", "\x0ca\x0c", "\u2028a\u0085", "\ufeffa", "\u3000", "a  \n\tb",
)
_NOT_YAML = (
    "Use when: it helps", "[a, b", "{a", "'a' b", "@a", "`a`", '"\\q"', "a\n b: c",
)
# fmt: on


def _loads(requirement: str, field: str, written: Any, means: Any) -> Variant:
    return Variant(requirement, {(_KEYS[field],): written}, {(field,): means}, needs=(field,))


def _refused(requirement: str, field: str, written: str, item: int | None = None) -> Variant:
    key = _KEYS[field]
    fields = (key,) if item is None else (key, f"{key}.{item}")
    return Variant(requirement, {(key,): Verbatim(written)}, None, fields, (field,))


def _extra(requirement: str, written: str, key: str = "x-extra", *, loads: bool = False) -> Variant:
    return Variant(requirement, {(Verbatim(key),): Verbatim(written)}, {} if loads else None)


def _spelled(requirement: str, *, loads: bool = True, **spelling: Any) -> Variant:
    return Variant(requirement, means={} if loads else None, spelling=spelling)


def _last_description(written: str) -> Changes:
    return {("description",): GONE, (Verbatim("description"),): Verbatim(written)}


def _header(text: str) -> Callable[[list[str]], list[str]]:
    return lambda _: [text]


def _core() -> Iterator[Variant]:
    yield Variant("MARKDOWN-1", means={}, size=MAX_BYTES)
    for text in ("a --- b", "a---", "---", "a\n---\nb"):
        for style in ("plain", "single", "literal"):
            for field, value in (("description", text), ("personality", ["a", text])):
                yield _loads("MARKDOWN-3", field, value, value)._replace(spelling={"scalars": (style,)})
    for body in _BODIES_WITH_DASHES:
        yield _loads("MARKDOWN-3", "identity", body, body)
    for mode in _NOT_MODES:
        yield _refused("MARKDOWN-4", "approval_mode", mode)
    for field in HEADER_KEYS:
        for mapping in ("{Read: true}", "\n  Read: true\n  Shell: false", "{}"):
            yield _refused("MARKDOWN-5", field, mapping)
    for field in _LISTS:
        yield _refused("MARKDOWN-5", field, "\n  - Read\n  - note: this", item=1)
        yield _refused("MARKDOWN-5", field, "[{Read: x}]", item=0)


def _frame() -> Iterator[Variant]:
    yield Variant("MARKDOWN-6", means={}, prefix="\ufeff")
    yield _spelled("MARKDOWN-7", line_end="\r\n")
    for field in ("identity", "description"):
        lines = _loads("MARKDOWN-7", field, "one\n\ntwo", "one\n\ntwo")
        yield lines._replace(spelling={"line_end": "\r\n", "scalars": ("literal",)})
    yield from (_spelled("MARKDOWN-8", before=before) for before in ("\n", "\n\n\n", " \t\n"))
    for fence in ("--- \n", "---\t\n", "---  \t \n"):
        yield from (_spelled("MARKDOWN-8", opening=fence), _spelled("MARKDOWN-8", closing=fence))
    for fence in ("---", "--- "):
        yield _loads("MARKDOWN-8", "identity", GONE, GONE)._replace(
            spelling={"closing": fence, "around_body": ("", "")}
        )
    for key in ("----", "---x"):
        yield _extra("MARKDOWN-8", "1", key, loads=True)
    for fence in ("----\n", "--\n", "--- x\n", " ---\n", "---yaml\n", "+++\n", "---\x0c\n", "---\u3000\n"):
        for side in ("opening", "closing"):
            yield Variant("MARKDOWN-11", {(BODY,): "text"}, spelling={side: fence})
    for missing in ({"opening": ""}, {"closing": ""}, {"opening": "", "closing": ""}):
        yield Variant("MARKDOWN-11", {(BODY,): GONE}, spelling=missing)
    yield from (_spelled("MARKDOWN-11", loads=False, before=text) for text in ("# Title\n", "x", "\u3000\n"))
    yield Variant("MARKDOWN-11", {(BODY,): GONE}, spelling={"opening": "", "closing": ""}, edit=_header(""))
    for written, means in (("|\n  a\n  b", "a\nb\n"), (">\n  a\n  b", "a b\n"), ("|+\n  a\n", "a\n\n")):
        yield Variant(
            "MARKDOWN-9", _last_description(written), {("description",): means}, needs=("description",)
        )
    for body in _BODIES_WITH_ODD_SPACE:
        yield _loads("MARKDOWN-10", "identity", body, body)
    yield _loads("MARKDOWN-10", "identity", " \t\n    XaX \t\n ", "XaX")
    yield from (_loads("MARKDOWN-10", "identity", blank, GONE) for blank in ("", " \t\n\n"))


def _hazards() -> Iterator[Variant]:
    for broken in _NOT_YAML:
        yield _refused("MARKDOWN-12", "description", broken)._replace(fields=())
    # In last place, or a quote in a later line could close it.
    yield Variant("MARKDOWN-12", _last_description('"never closed'), needs=("description",))
    for header in ("", "# nothing\n", "- name: a\n", "just text\n", "name: a\nstray text\n", "[name, a]\n"):
        yield Variant("MARKDOWN-12", edit=_header(header))
    for number, (field, key) in enumerate(HEADER_KEYS.items()):
        again = Verbatim((key, f'"{key}"', f"'{key}'")[number % 3])
        yield Variant("MARKDOWN-13", {(again,): SAMPLE[field]}, needs=(field,))
    yield Variant("MARKDOWN-13", {(Verbatim("approvalMode"),): "auto"}, needs=("approval_mode",))
    yield Variant("MARKDOWN-13", {("color",): "a", (Verbatim("color"),): "a"})
    yield _extra("MARKDOWN-13", "[{a: {k: 1, k: 2}}]")
    yield _extra("MARKDOWN-13", "{name: {name: a}, k: [{k: a}, {k: a}], K: k, 1: a, 01: a}", loads=True)
    bomb = "".join(f"\n  a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 4)}]" for n in range(5))
    for written in (
        "[&a x, *a]",
        "\n  a0: &a0 [x]" + bomb,
        "!!str x",
        "!x y",
        "[!!int 5]",
        "!!map {a: b}",
        "!!seq [a]",
    ):
        yield _extra("MARKDOWN-14", written)
    for field, written in (("name", "!!str a"), ("personality", "[&a x, *a]"), ("tools", "!!seq [Read]")):
        yield _refused("MARKDOWN-14", field, written)._replace(fields=())
    for stray in STRAY_BYTES:
        yield from (Variant("MARKDOWN-15", {key: value}, encoding="latin-1") for key, value in _strays(stray))
    yield from (
        Variant("MARKDOWN-15", {(BODY,): "说明"}, encoding=encoding) for encoding in ("gbk", "utf-16")
    )
    for prefix in ("", "\ufeff"):
        yield Variant("MARKDOWN-15", {(BODY,): "字节"}, prefix=prefix, size=MAX_BYTES + 1)
    for opening, closing in (("[", "]"), ("{a: ", "}")):
        for depth in (31, 32, 2000):
            yield _extra("MARKDOWN-15", opening * depth + "x" + closing * depth, loads=depth == 31)
    for depth in (30, 31):
        yield _extra("MARKDOWN-15", "[" * depth + "a: b" + "]" * depth, loads=depth == 30)
    yield _extra("MARKDOWN-15", "[" + "[], {}, " * 40 + "x]", loads=True)
    yield _extra("MARKDOWN-15", '"\\ud800"')
    yield _refused("MARKDOWN-15", "description", '"a\\uDC00"')._replace(fields=())


def _strays(stray: str) -> list[tuple[tuple[str], Any]]:
    return [((BODY,), f"a{stray}"), (("description",), Verbatim(f"a{stray}"))]


def _values() -> Iterator[Variant]:
    for number, text in enumerate(_NOT_TEXT_ELSEWHERE):
        for field in _FREE_TEXTS:
            yield _loads("MARKDOWN-16", field, Verbatim(text), text)
        yield _loads("MARKDOWN-16", _LISTS[number % len(_LISTS)], Verbatim(f"\n  - {text}"), [text])
    for field in (field for field in _LISTS if field != "tools"):
        yield from (_loads("MARKDOWN-17", field, text, [text]) for text in ("calm", "a, b，c", " a ", "a\nb"))
    splits: dict[str, list[str]] = {
        "Read": ["Read"],
        "Read, Write,Grep": ["Read", "Write", "Grep"],
        "Read，Write， Grep": ["Read", "Write", "Grep"],
        " Read\t,,\tGrep , ": ["Read", "Grep"],
        "Read Write; Grep、Glob": ["Read Write; Grep、Glob"],
        "\u3000Read,Grep\n": ["\u3000Read", "Grep\n"],
        "XRead,GrepX,XRead": ["XRead", "GrepX", "XRead"],
        ",": [],
        " ": [],
    }
    yield from (_loads("MARKDOWN-18", "tools", written, means) for written, means in splits.items())
    yield _loads("MARKDOWN-18", "tools", Verbatim(">\n  Read,\n  Grep"), ["Read", "Grep\n"])
    yield _loads("MARKDOWN-18", "tools", ["Read, Write", " Grep"], ["Read, Write", " Grep"])
    for field in HEADER_KEYS:
        for empty in _EMPTY:
            if field == "name":
                yield _refused("MARKDOWN-21", field, empty)._replace(fields=())
            elif field in ("tools", "approval_mode"):
                yield _refused("MARKDOWN-20", field, empty)
            else:
                yield _loads("MARKDOWN-19", field, Verbatim(empty), GONE)
    yield from (
        _loads("MARKDOWN-19", "description", " ", " "),
        _loads("MARKDOWN-19", "personality", " ", [" "]),
        _loads("MARKDOWN-19", "personality", [" "], [" "]),
    )


def _names_and_keys() -> Iterator[Variant]:
    yield Variant("MARKDOWN-21", {("name",): GONE}, needs=("description",))
    yield from (_refused("MARKDOWN-21", "name", blank) for blank in ('" "', '"\\t\\r\\n"'))
    yield _loads("MARKDOWN-21", "name", "\u3000", "\u3000")
    for field in _TEXTS:
        yield from (_refused("MARKDOWN-22", field, written) for written in ("[auto]", "\n  - auto", "[]"))
    yield from (_refused("MARKDOWN-22", field, "[Read, [Grep]]", item=1) for field in _LISTS)
    for tools in (["Bash"], ["Read", "Read"], ["read", "Read", "mcp__a__b", "Read"], ["工具"]):
        yield _loads("MARKDOWN-23", "tools", tools, tools)
    values = ("x", "", "[Read]", "{tools: [a], 工具: b}", "1.0", '""')
    harmless = (*unknown_keys.HARMLESS, "version", "lop", "identty", "memry", "on_eror", "body")
    for number, key in enumerate(harmless):
        yield _extra("MARKDOWN-24", values[number % len(values)], key, loads=True)
    for key, value in unknown_keys.OF_OTHER_PRODUCTS.items():
        yield _extra("MARKDOWN-24", value, key, loads=True)
    known = HEADER_KEYS.values()
    refused = (
        *unknown_keys.NOT_ASCII,
        *unknown_keys.ABOUT_TOOLS,
        *unknown_keys.respelled(known),
        *unknown_keys.typos(known),
    )
    for number, key in enumerate(refused):
        yield _extra("MARKDOWN-25", values[number % len(values)], key)
    for key, setting in unknown_keys.settings(known).items():
        yield _extra("MARKDOWN-25", json.dumps(setting), key)
    yield _extra("MARKDOWN-25", "{description: merged}", "<<")


def all_variants() -> list[Variant]:
    return [*_core(), *_frame(), *_hazards(), *_values(), *_names_and_keys()]
