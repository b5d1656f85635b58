"""Every form that tests a requirement on JSON files."""

from collections.abc import Callable, Iterator
from typing import Any

from aggroot_conformance.cases import unknown_keys
from aggroot_conformance.cases.agents import FIELDS, ODD_NAMES, SAMPLE
from aggroot_conformance.cases.json_spelling import Verbatim
from aggroot_conformance.cases.variants import GONE, STRAY_BYTES, Path, Variant
from aggroot_conformance.spec.agents import EXAMPLE_PARTS, MAX_BYTES, MAX_INTEGER

Tokens = list[str]

_ENUMS: dict[Path, tuple[str, ...]] = {
    ("agent_type",): ("chat", "Conversational", "task-oriented", "task", "", "auto", "conversational "),
    ("approval_mode",): (
        "never",
        "AUTO",
        "safe-only",
        "safeOnly",
        "always-ask",
        "safe",
        "auto ",
        "auto\n",
        "ask",
        "",
        "yolo",
        "constructor",
    ),
    ("loop", "on_error"): ("ignore", "Retry", "skip", " ask", "", "continue", "aborted"),
}
_WRONG: dict[type, tuple[Any, ...]] = {
    str: (5, True, ["a"], {"a": "b"}, 0, False),
    int: ("50", True, 1.5, 50.5, [5], {}, False, ""),
    bool: ("true", 1, 0, []),
    list: ("Read", "", 5, False, {"Read": True}, {}),
    dict: ("x", 5, True, [], [{}]),
}
# fmt: off
_COMMENTS = (
    "/* c */", "// c\n", "/**/", '/* " */', "// it's \"\n", "/* // */", "// /*\n", "/* a\n * b **/",
    "// 注释,]\r\n", "/* /* */",
)
_NOT_JSON = (
    "'a'", "0x10", "010", "+5", ".5", "5.", "1/**/2", '"a\nb"', '"a\tb"', '"\\x41"', '"\\\'"', '"\\u12"',
    "[,]", "{,}", "[1,,2]", "[1,,]", "undefined", "True", "# c\n1", "/ c\n1", "\x0c1", "\u00a01", "\ufeff1",
    "tr/**/ue",
)
_NOT_VERSIONS = (
    "1.0", "1", "", "v1.0.0", "01.0.0", "1.0.00", "1.0.0.0", "1.0.0\n", " 1.0.0", "１.0.0", "1.1٠.0",
    "1.0.0-", "1.0.0-01", "1.0.0+", "1.0.0-a..b", "1.0.0-a_b", "1x0x0", "1.0.0rc1",
)
# fmt: on
_EXTRA: Path = ("x-extra",)


def _places(node: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    yield path, node
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _places(value, (*path, key))
    elif isinstance(node, list):
        for index in (0, len(node) - 1):
            yield from _places(node[index], (*path, index))


PLACES = {path: value for field in FIELDS["json"] for path, value in _places(SAMPLE[field], (field,))}
_INTEGERS = [path for path, value in PLACES.items() if type(value) is int]


def _needs(path: Path) -> tuple[str, ...]:
    return path[:1] if path[0] in FIELDS["json"] else ()


def _refused(requirement: str, path: Path, value: Any, *, named: bool = True) -> Variant:
    fields = (".".join(map(str, path)),) if named else ()
    return Variant(requirement, {path: value}, None, fields, _needs(path))


def _kept(requirement: str, path: Path, value: Any, written: Any = None) -> Variant:
    return Variant(
        requirement, {path: value if written is None else written}, {path: value}, (), _needs(path)
    )


def _ignored(requirement: str, path: Path, value: Any) -> Variant:
    return Variant(requirement, {path: value}, {}, (), _needs(path))


def _first(old: str, *new: str) -> Callable[[Tokens], Tokens]:
    return lambda tokens: [*tokens[: tokens.index(old)], *new, *tokens[tokens.index(old) + 1 :]]


def _whole(text: str) -> Callable[[Tokens], Tokens]:
    return lambda _: [text]


def _core() -> Iterator[Variant]:
    yield Variant("CONFIG-1", means={}, size=MAX_BYTES)
    for name in ODD_NAMES:
        yield _kept("CONFIG-2", ("name",), name)
    breaks: list[Callable[[Tokens], Tokens]] = [
        *map(_whole, ("", " \n")),
        *(_first(",", " "), _first(":", " "), _first("]", "}"), _first("{")),
        lambda tokens: tokens[:-1],
        lambda tokens: tokens[: len(tokens) // 2],
        lambda tokens: [*tokens[:3], '"cut'],
        lambda tokens: [*tokens, "}"],
        lambda tokens: [*tokens, "x"],
        lambda tokens: tokens * 2,
    ]
    for edit in breaks:
        yield Variant("CONFIG-3", edit=edit, needs=("tools",))
    for edit in (lambda tokens: ["[", *tokens, "]"], *map(_whole, ("[]", '"a"', "5", "true", "null"))):
        yield Variant("CONFIG-4", edit=edit)
    yield _refused("CONFIG-5", ("name",), GONE, named=False)
    yield Variant("CONFIG-5", edit=_whole("{}"))
    for path, sample in PLACES.items():
        yield from (_refused("CONFIG-6", path, value) for value in _WRONG[type(sample)])
    for good in (0, 249):
        long = _refused("CONFIG-6", ("personality",), ["a"] * good + [5] * (250 - good))
        yield long._replace(fields=tuple(f"personality.{index}" for index in range(good, 250)))
    for path, values in _ENUMS.items():
        yield from (_refused("CONFIG-7", path, value) for value in values)


def _extensions() -> Iterator[Variant]:
    yield Variant("CONFIG-8", means={}, prefix="\ufeff")
    for comment in _COMMENTS:
        for comments in ((comment,), ("", "", "", "", comment)):
            yield Variant("CONFIG-9", means={}, spelling={"comments": comments})
    for ending in ("// the end", "/* the end */"):
        yield Variant("CONFIG-9", means={}, suffix=ending)
    yield Variant("CONFIG-9", means={}, suffix="// " + "[" * 40 + ' NaN "\\ud800"\n')
    for brackets in ("}", "]", "]}"):
        yield Variant(
            "CONFIG-10", means={}, spelling={"trailing_commas": brackets}, needs=("tools", "examples")
        )
    for path in _INTEGERS:
        yield from (_kept("CONFIG-11", path, 50, Verbatim(text)) for text in ("50.0", "5e1", "500E-1"))
    for text in _NOT_JSON:
        yield _refused("CONFIG-13", _EXTRA, Verbatim(text), named=False)
    for key in ("color", "'color'"):
        yield _refused("CONFIG-13", (Verbatim(key),), "red", named=False)
    for ending in ("/* never closed", ",", "\x00", "\x00 x", "/* /* */ */"):
        yield Variant("CONFIG-13", suffix=ending)


def _nested(depth: int, opening: str = "[", closing: str = "]", core: str = "") -> Verbatim:
    return Verbatim(opening * depth + core + closing * depth)


def _hazards() -> Iterator[Variant]:
    path: Path
    for stray in STRAY_BYTES:
        for path in (("description",), _EXTRA):
            yield Variant("CONFIG-14", {path: Verbatim(f'"a{stray}"')}, encoding="latin-1")
    yield Variant("CONFIG-14", suffix="// \ue0ff\n", encoding="latin-1")
    for encoding in ("gbk", "utf-16"):
        yield Variant("CONFIG-14", {("description",): Verbatim('"说明"')}, encoding=encoding)
    for path, sample in PLACES.items():
        if isinstance(key := path[-1], str):
            again = Verbatim(f'"{key}"' if len(key) % 2 else f'"\\u{ord(key[0]):04x}{key[1:]}"')
            yield _refused("CONFIG-15", (*path[:-1], again), sample, named=False)._replace(needs=path[:1])
    yield Variant("CONFIG-15", {(Verbatim('"approval_mode"'),): "auto"}, needs=("approval_mode",))
    for first in ("1", "null", '""', "[]"):
        yield Variant("CONFIG-15", {_EXTRA: Verbatim(first), (Verbatim('"x-extra"'),): 1})
    yield Variant("CONFIG-15", {_EXTRA: Verbatim('[{"a": {"k": 1, "k": 2}}]')})
    yield _ignored("CONFIG-15", _EXTRA, {"name": {"name": 1}, "k": [{"k": 1}, {"k": 1}], "K": 1})
    for text in ("NaN", "Infinity", "-Infinity", '[{"a": NaN}]'):
        for path in (_EXTRA, ("loop", "max_iterations")):
            yield _refused("CONFIG-16", path, Verbatim(text), named=False)
    for text in ('"\\ud800"', '"a\\uDC00b"', '"\\ude42\\ud83d"', '"\\ud83d\\u0041"', '"\\\\\\udfff"'):
        for path in (("description",), ("personality", 2), _EXTRA):
            yield _refused("CONFIG-17", path, Verbatim(text), named=False)
        yield Variant("CONFIG-17", {_EXTRA: {Verbatim(text): 1}})


def _sizes() -> Iterator[Variant]:
    for prefix in ("", "\ufeff"):
        yield Variant("CONFIG-18", {_EXTRA: Verbatim('"字节"')}, prefix=prefix, size=MAX_BYTES + 1)
    for shape in (("[", "]"), ("[", "]", "1"), ('{"a":', "}", "1")):
        yield _ignored("CONFIG-19", _EXTRA, _nested(31, *shape))
        yield Variant("CONFIG-19", {_EXTRA: _nested(32, *shape)})
    yield Variant("CONFIG-19", {("loop", "x-extra"): _nested(31)}, needs=("loop",))
    yield Variant("CONFIG-19", {_EXTRA: _nested(20_000)})
    yield _ignored("CONFIG-19", _EXTRA, [*([[]] * 40), "[{" * 40])


def _values() -> Iterator[Variant]:
    for path, sample in PLACES.items():
        yield _refused("CONFIG-21", path, None)
        if isinstance(sample, str) and path[0] not in ("name", "version", "tools") and path not in _ENUMS:
            yield from (_kept("CONFIG-24", path, blank) for blank in ("", " \n"))
    for version in ("1.0.0-rc.1+b2", "0.0.0-0", "1.0.0+001", "1.0.0-0a.x-y--", "1.2.3-Beta.0A+Build"):
        yield _kept("CONFIG-22", ("version",), version)
    for version in _NOT_VERSIONS:
        yield _refused("CONFIG-22", ("version",), version)
    yield from (_refused("CONFIG-23", ("name",), name) for name in ("", " ", "\t", "\r\n", " \x0c "))
    yield from (_kept("CONFIG-23", ("name",), name) for name in ("\u3000", "\u00a0", "\x1f"))
    for field, parts in EXAMPLE_PARTS.items():
        yield from (_refused("CONFIG-27", (field, index, part), GONE) for index in (0, 1) for part in parts)
    for tools in (
        ["Bash"],
        ["Read", "Read"],
        ["read", "Read", "mcp__a__b", "Read"],
        ["工具"],
        ["Read, Write", " Grep", "*"],
    ):
        yield _kept("CONFIG-28", ("tools",), tools)


def _limits() -> Iterator[Variant]:
    for path in _INTEGERS:
        for value in (0, -1, MAX_INTEGER + 1, 2**32 + 5, 2**53 - 1):
            variant = _refused("CONFIG-25", path, value)
            is_pair = path[1] in ("maxCallHistory", "loopThreshold")
            yield variant._replace(fields=_EITHER) if is_pair else variant
        if path[1] != "loopThreshold":
            yield _kept("CONFIG-25", path, MAX_INTEGER)
        if path[1] not in ("maxCallHistory", "loopThreshold"):
            yield _kept("CONFIG-25", path, 1)
    yield _refused("CONFIG-25", ("loop", "loopThreshold"), 1)
    yield _kept("CONFIG-25", ("loop",), {"maxCallHistory": MAX_INTEGER, "loopThreshold": MAX_INTEGER - 1})
    for history, threshold in ((2, 2), (7, 7), (3, None), (50, None), (None, 100), (None, 2)):
        yield _kept("CONFIG-26", ("loop",), _pair(history, threshold))
    for history, threshold in ((2, 3), (6, 7), (9, 10), (2, None), (None, 101)):
        yield _refused("CONFIG-26", ("loop",), _pair(history, threshold))._replace(fields=_EITHER)


_EITHER = ("loop.maxCallHistory", "loop.loopThreshold")


def _pair(history: int | None, threshold: int | None) -> dict[str, int]:
    return {name: n for name, n in (("maxCallHistory", history), ("loopThreshold", threshold)) if n}


def _unknown_keys() -> Iterator[Variant]:
    values = ("x", None, ["Read"], {"tools": None, "工具": 1}, 0, False, "")
    for within, known in (((), FIELDS["json"]), (("loop",), SAMPLE["loop"]), (("memory",), SAMPLE["memory"])):
        keys = {
            "CONFIG-32": unknown_keys.NOT_ASCII,
            "CONFIG-33": unknown_keys.respelled(known),
            "CONFIG-34": unknown_keys.typos(known),
            "CONFIG-35": unknown_keys.ABOUT_TOOLS,
        }
        for requirement, refused in keys.items():
            for number, key in enumerate(refused):
                yield _refused(requirement, (*within, key), values[number % len(values)], named=False)
        for key, value in unknown_keys.settings(known).items():
            yield _refused("CONFIG-33", (*within, key), value, named=False)
        # A typo counts only against the fields of its own object and syntax.
        elsewhere = ("version", "nmae", "tols") if within else ("hoks", "on_eror", "whenToUs", "")
        for number, key in enumerate((*unknown_keys.HARMLESS, *elsewhere)):
            yield _ignored("CONFIG-31", (*within, key), values[number % len(values)])
    yield from (_ignored("CONFIG-31", (key,), value) for key, value in unknown_keys.OF_OTHER_PRODUCTS.items())
    for field in EXAMPLE_PARTS:
        yield from (_ignored("CONFIG-31", (field, 1, key), "x") for key in ("note", "tools", "工具", "usr"))


def all_variants() -> list[Variant]:
    return [*_core(), *_extensions(), *_hazards(), *_sizes(), *_values(), *_limits(), *_unknown_keys()]
