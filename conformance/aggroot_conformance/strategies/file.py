"""File cases: an agent in some spelling, then variants of that file."""

from math import isqrt
from operator import or_

from hypothesis import strategies as st

from aggroot_conformance.cases import json_spelling, markdown_spelling
from aggroot_conformance.cases.agents import as_body, free_fields, long_value
from aggroot_conformance.cases.files import all_variants, compatible, file_case, loading_families
from aggroot_conformance.cases.model import FileCase
from aggroot_conformance.cases.variants import Spelling, Variant
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.requirements import REQUIREMENTS, Level, includes
from aggroot_conformance.spec.values import Json
from aggroot_conformance.strategies.agent import PROSE, agents
from aggroot_conformance.strategies.sampling import pool, weighted


def _spellings(syntax: Syntax) -> st.SearchStrategy[Spelling]:
    if syntax == "json":
        escapes = ("few", "few", *json_spelling.ESCAPES)
        return pool(json_spelling.JsonSpelling(gap, each) for gap in json_spelling.GAPS for each in escapes)
    scalars = pool((*markdown_spelling.SCALAR_STYLES, "plain", "literal", "folded"))
    return st.builds(
        markdown_spelling.MarkdownSpelling()._replace,  # `builds` would draw every field of the class
        scalars=st.lists(scalars, min_size=1, max_size=3).map(tuple),
        lists=st.lists(pool(("flow", *markdown_spelling.LIST_STYLES)), min_size=1, max_size=2).map(tuple),
        key=pool(("{}", "{}", "{}", '"{}"', "'{}'")),
        remark=pool(("", *markdown_spelling.REMARKS)),
        top=pool(("", "", *markdown_spelling.TOPS)),
        around_body=pool(("\n" * before, "\n" * after) for before in range(3) for after in range(3)),
    )


def _variants(syntax: Syntax, level: Level, *, loading: bool) -> st.SearchStrategy[Variant]:
    """Variants that write the same thing in different places are one kind, which counts by its size's root.

    Drawn one by one, a rare form would be lost among the hundreds of wrong types and keys.
    """
    kinds: dict[tuple[Level, str], list[Variant]] = {}
    for variant in all_variants(syntax):
        own = REQUIREMENTS[variant.requirement].level
        if includes(level, own) and (variant.means is not None) == loading:
            form = variant._replace(writes={}, means=None, fields=(), needs=(), edit=None)
            kinds.setdefault((own, repr((form, [*variant.writes.values()]))), []).append(variant)
    weights = {"core": 5, "strict": 2}
    return weighted(*((isqrt(weights[own] * len(kind)), pool(kind)) for (own, _), kind in kinds.items()))


def _combined(first: Variant, others: list[Variant]) -> list[Variant]:
    one_each = {other.requirement: other for other in others if other.requirement != first.requirement}
    return [first] if first.size else compatible([first, *one_each.values()])


def _cases(
    syntax: Syntax, level: Level, given: st.SearchStrategy[Json] | None, *defect: st.SearchStrategy[Variant]
) -> st.SearchStrategy[FileCase]:
    if given is None:
        long = pool({name: long_value(name, scale)} for name in free_fields(syntax) for scale in (1, 1, 25))
        body = PROSE.map(lambda prose: {"identity": as_body(prose)})
        extras = weighted((9, st.just({})), (6 if syntax == "md" else 0, body), (1, long))
        given = st.builds(or_, agents(syntax=syntax), extras)
    families = weighted(*((1, pool(family)) for family in loading_families(syntax)))
    others = st.lists(families, max_size=2 if level == "strict" else 0)
    some = st.builds(_combined, _variants(syntax, level, loading=True), others)
    variants = st.builds(lambda forms, *last: [*forms, *last], weighted((1, st.just([])), (9, some)), *defect)
    return st.builds(file_case, st.just(syntax), given, _spellings(syntax), variants)


def agent_files(
    *, syntax: Syntax = "json", level: Level = "strict", agents: st.SearchStrategy[Json] | None = None
) -> st.SearchStrategy[FileCase]:
    """A file that is valid at core, and mostly a variant of it. All of them load."""
    return _cases(syntax, level, agents)


def invalid_agent_files(
    *, syntax: Syntax = "json", level: Level = "strict", agents: st.SearchStrategy[Json] | None = None
) -> st.SearchStrategy[FileCase]:
    """Files as from `agent_files`, and after them one that must be refused."""
    return _cases(syntax, level, agents, _variants(syntax, level, loading=False))
