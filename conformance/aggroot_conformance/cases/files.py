"""File cases: a meaning, written out in some spelling, beside variants with one variant or several."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from math import isqrt

from aggroot_conformance.cases import (
    agents,
    json_spelling,
    json_variants,
    markdown_spelling,
    markdown_variants,
)
from aggroot_conformance.cases.agents import AWKWARD, FIELDS, LINES, ODD_NAMES, SAMPLE
from aggroot_conformance.cases.choices import Choices
from aggroot_conformance.cases.json_spelling import JsonSpelling
from aggroot_conformance.cases.markdown_spelling import MarkdownSpelling
from aggroot_conformance.cases.model import FileCase
from aggroot_conformance.cases.variants import Spelling, Variant, agent_file, prepared
from aggroot_conformance.spec.agents import CORE_RANGES, MAX_BYTES, MODES, POLICIES, RISKS
from aggroot_conformance.spec.files import COMBINED, AgentFile, Syntax
from aggroot_conformance.spec.requirements import REQUIREMENTS
from aggroot_conformance.spec.values import Json

_UNTIDY = " Two  Cafe\u0301s, <b>\t${HOME} \\n\n"
"""Changes if it is trimmed, folded, split, normalised, escaped, unescaped or expanded."""
_PLAINEST: dict[Syntax, Spelling] = {"json": JsonSpelling(), "md": MarkdownSpelling()}


@cache
def _variants(syntax: Syntax) -> list[Variant]:
    return json_variants.all_variants() if syntax == "json" else markdown_variants.all_variants()


@cache
def _deck(syntax: Syntax, *, loading: bool) -> list[list[Variant]]:
    """Twists that write the same thing in different places are one kind, which counts by its size's root.

    Drawn one by one, a rare form would drown among the hundreds of wrong types and keys.
    """
    kinds: dict[str, list[Variant]] = {}
    for variant in _variants(syntax):
        if (variant.means is not None) == loading:
            form = variant._replace(writes={}, means=None, fields=(), needs=(), edit=None)
            kinds.setdefault(repr((form, [*variant.writes.values()])), []).append(variant)
    weights = {"core": 5, "strict": 2}
    return [
        kind
        for kind in kinds.values()
        for _ in range(isqrt(weights[REQUIREMENTS[kind[0].requirement].level] * len(kind)))
    ]


@cache
def _loading(syntax: Syntax) -> list[list[Variant]]:
    """The variants that load and can be combined, by requirement."""
    families: dict[str, list[Variant]] = {}
    for variant in _variants(syntax):
        if variant.means is not None and not variant.size:
            families.setdefault(variant.requirement, []).append(variant)
    return list(families.values())


def loading_forms(syntax: Syntax) -> list[str]:
    """The requirements whose forms a file can combine."""
    return [family[0].requirement for family in _loading(syntax)]


def is_plainest(syntax: Syntax, file: AgentFile) -> bool:
    return file.agent is not None and file.text == agent_file(file.agent, _PLAINEST[syntax]).text


def _touches(variant: Variant) -> set[object]:
    return {*variant.needs, *variant.spelling, *(path[0] for path in variant.writes)}


def _compatible(variants: Sequence[Variant]) -> list[Variant]:
    kept: list[Variant] = []
    for variant in variants:
        if not any(
            _touches(variant) & _touches(other) or (variant.suffix and other.suffix) for other in kept
        ):
            kept.append(variant)
    return kept


def file_case(syntax: Syntax, agent: Json, spelling: Spelling, variants: Sequence[Variant] = ()) -> FileCase:
    """The plain twin, then the variants that load, then the one defect, on top of them if it can be."""
    agent = prepared(agent, variants)
    files = [agent_file(agent, spelling)]
    loading = [variant for variant in variants if variant.means is not None]
    if loading:
        files.append(agent_file(agent, spelling, loading, COMBINED[syntax] if len(loading) > 1 else ""))
    for defect in (variant for variant in variants if variant.means is None):
        files.append(agent_file(agent, spelling, [*(loading if _stacks(defect, loading) else ()), defect]))
    return FileCase(syntax, tuple(files))


def generated(syntax: Syntax, choose: Choices) -> FileCase:
    spelling = json_spelling.drawn(choose) if syntax == "json" else markdown_spelling.drawn(choose)
    agent = agents.agent(choose, syntax)
    variants = [choose.one(choose.one(_deck(syntax, loading=True)))] if choose.chance(90) else []
    if variants and not variants[0].size and choose.chance(40):
        others = (choose.one(family) for family in choose.some(_loading(syntax), 3, 1))
        variants = _compatible([*variants, *(t for t in others if t.requirement != variants[0].requirement)])
    if choose.chance(95):
        variants.append(choose.one(choose.one(_deck(syntax, loading=False))))
    return file_case(syntax, agent, spelling, variants)


def _stacks(defect: Variant, loading: Sequence[Variant]) -> bool:
    """Whether it stays a defect, and only that one, on top of these forms."""
    is_value = not (defect.edit or defect.suffix or defect.spelling or defect.size)
    is_apart = len(_compatible([*loading, defect])) > len(loading)
    is_strict = REQUIREMENTS[defect.requirement].level == "strict"
    return is_value and defect.encoding == "utf-8" and is_apart and is_strict


def _plain_agents(syntax: Syntax) -> Iterator[Json]:
    yield {}
    for field in FIELDS[syntax]:
        yield {field: SAMPLE[field]}
        if isinstance(SAMPLE[field], list | dict):
            yield {field: type(SAMPLE[field])()}
    yield from ({"approval_mode": mode} for mode in MODES)
    yield from ({"tools": [tool]} for tool in RISKS)
    yield {"tools": list(RISKS)[::-1]}
    for field in agents.free_fields(syntax):
        untidy = _UNTIDY.strip() if field == "identity" and syntax == "md" else _UNTIDY
        yield {field: agents.holding(field, untidy, untidy)}
        yield from ({field: agents.long_value(field, scale)} for scale in (1, 25))
    yield {"identity": "长" * (MAX_BYTES // 3 - 20)}
    if syntax == "md":
        yield from ({"name": name} for name in ODD_NAMES)
        return
    yield from ({"loop": {"on_error": policy}} for policy in POLICIES)
    yield from ({"memory": {name: value}} for name, value in SAMPLE["memory"].items())
    for end, name in product((0, -1), ("max_iterations", "loopTimeWindowMs")):
        yield {"loop": {name: CORE_RANGES[name][end]}}
    yield from ({"loop": {"loopThreshold": n - 1, "maxCallHistory": n}} for n in (3, 10, 100_000))


def _spellings(syntax: Syntax) -> list[Spelling]:
    if syntax == "json":
        return [
            JsonSpelling(gap, escapes) for gap, escapes in product(json_spelling.GAPS, json_spelling.ESCAPES)
        ]
    spellings: list[Spelling] = [
        MarkdownSpelling((scalar,), (lists,))
        for scalar, lists in product(markdown_spelling.SCALAR_STYLES, markdown_spelling.LIST_STYLES)
    ]
    around = product(markdown_spelling.SCALAR_STYLES[:3], markdown_spelling.REMARKS, markdown_spelling.TOPS)
    return spellings + [MarkdownSpelling((scalar,), remark=remark, top=top) for scalar, remark, top in around]


def _awkward_texts(syntax: Syntax) -> Iterator[FileCase]:
    """Each under every form that changes the whole file and, in a header, in every style that can hold it."""
    forms = [family[0] for family in _loading(syntax) if not family[0].writes]
    prose = (*(f"a\n{line}\nb" for line in LINES), "# Title\n\na", "a b\n\n\n\nc")
    for text in (*AWKWARD, *prose, " a ", "a\n"):
        identity = agents.as_body(text) if syntax == "md" else text
        stated = {"name": "a", "description": text, "personality": [text, "b"], "identity": identity}
        yield from (file_case(syntax, stated, _PLAINEST[syntax], [form]) for form in forms)
        for style in ("plain", "single", "literal", "folded") if syntax == "md" else ():
            yield file_case(syntax, stated, MarkdownSpelling((style,), ("block",)))


def enumerated(syntax: Syntax) -> Iterator[FileCase]:
    """Each field alone, each spelling, each awkward text, each variant, and each pair of loading forms."""
    plainest = _PLAINEST[syntax]
    for stated in _plain_agents(syntax):
        yield file_case(syntax, {"name": "a"} | stated, plainest)
    whole = {field: SAMPLE[field] for field in FIELDS[syntax]} | {"description": "two words"}
    yield from (file_case(syntax, whole, spelling) for spelling in _spellings(syntax))
    yield from _awkward_texts(syntax)
    for variant in _variants(syntax):
        yield file_case(syntax, {"name": "a"}, plainest, [variant])
    for one, other in combinations(_loading(syntax), 2):
        yield file_case(syntax, {"name": "a"}, plainest, _compatible([one[0], other[0]]))
