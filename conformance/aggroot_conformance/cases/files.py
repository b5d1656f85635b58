"""File cases: a meaning, written out in some spelling, beside variants of it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product

from aggroot_conformance.cases import (
    agents,
    json_spelling,
    json_variants,
    markdown_spelling,
    markdown_variants,
)
from aggroot_conformance.cases.agents import AWKWARD, FIELDS, LINES, ODD_NAMES, SAMPLE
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
def all_variants(syntax: Syntax) -> list[Variant]:
    return json_variants.all_variants() if syntax == "json" else markdown_variants.all_variants()


@cache
def loading_families(syntax: Syntax) -> list[list[Variant]]:
    """The variants that load and can be combined, by requirement."""
    families: dict[str, list[Variant]] = {}
    for variant in all_variants(syntax):
        if variant.means is not None and not variant.size:
            families.setdefault(variant.requirement, []).append(variant)
    return list(families.values())


def loading_forms(syntax: Syntax) -> list[str]:
    """The requirements whose forms a file can combine."""
    return [family[0].requirement for family in loading_families(syntax)]


def is_plainest(syntax: Syntax, file: AgentFile) -> bool:
    return file.agent is not None and file.text == agent_file(file.agent, _PLAINEST[syntax]).text


def _touches(variant: Variant) -> set[object]:
    return {*variant.needs, *variant.spelling, *(path[0] for path in variant.writes)}


def compatible(variants: Sequence[Variant]) -> list[Variant]:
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


def _stacks(defect: Variant, loading: Sequence[Variant]) -> bool:
    """Whether it stays a defect, and only that one, on top of these forms."""
    is_value = not (defect.edit or defect.suffix or defect.spelling or defect.size)
    is_apart = len(compatible([*loading, defect])) > len(loading)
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
    forms = [family[0] for family in loading_families(syntax) if not family[0].writes]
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
    for variant in all_variants(syntax):
        yield file_case(syntax, {"name": "a"}, plainest, [variant])
    for one, other in combinations(loading_families(syntax), 2):
        yield file_case(syntax, {"name": "a"}, plainest, compatible([one[0], other[0]]))
