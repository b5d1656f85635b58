"""File cases: a meaning, written out in some spelling, beside variants with one twist or several."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product

from aggroot_conformance.cases import agents, json_spelling, json_twists, markdown_spelling, markdown_twists
from aggroot_conformance.cases.agents import AWKWARD, FIELDS, ODD_NAMES, SAMPLE
from aggroot_conformance.cases.choices import Choices
from aggroot_conformance.cases.json_spelling import JsonSpelling
from aggroot_conformance.cases.markdown_spelling import MarkdownSpelling
from aggroot_conformance.cases.model import FileCase, Json, Syntax
from aggroot_conformance.cases.twists import Spelling, Twist, agent_file, prepared
from aggroot_conformance.cases.values import CORE_RANGES, MAX_BYTES, MODES, POLICIES
from aggroot_conformance.spec import REQUIREMENTS, RISKS

_COMBINED: dict[Syntax, str] = {"json": "CONFIG-12", "md": "MARKDOWN-28"}
_PLAINEST: dict[Syntax, Spelling] = {"json": JsonSpelling(), "md": MarkdownSpelling()}


@cache
def _twists(syntax: Syntax) -> list[Twist]:
    return json_twists.all_twists() if syntax == "json" else markdown_twists.all_twists()


@cache
def _families(syntax: Syntax) -> list[list[Twist]]:
    """Twists by requirement, so that each requirement is drawn equally often. Huge files are left out."""
    families: dict[str, list[Twist]] = {}
    for twist in _twists(syntax):
        if not twist.size and len(repr(twist.writes)) < 1000:
            families.setdefault(twist.requirement, []).append(twist)
    return list(families.values())


@cache
def _loading(syntax: Syntax) -> list[list[Twist]]:
    families = ([twist for twist in family if twist.means is not None] for family in _families(syntax))
    return [family for family in families if family]


def _touches(twist: Twist) -> set[object]:
    return {*twist.needs, *twist.spelling, *(path[0] for path in twist.writes)}


def _compatible(twists: Sequence[Twist]) -> list[Twist]:
    kept: list[Twist] = []
    for twist in twists:
        if not any(_touches(twist) & _touches(other) or (twist.suffix and other.suffix) for other in kept):
            kept.append(twist)
    return kept


def file_case(syntax: Syntax, agent: Json, spelling: Spelling, twists: Sequence[Twist] = ()) -> FileCase:
    """All twists but the last must load. A defect comes on top of them, so its twin differs only by it."""
    agent = prepared(agent, twists)
    files = [agent_file(agent, spelling)]
    loading = [twist for twist in twists if twist.means is not None]
    if loading:
        files.append(agent_file(agent, spelling, loading, _COMBINED[syntax] if len(loading) > 1 else ""))
    if len(loading) < len(twists):
        files.append(agent_file(agent, spelling, twists))
    return FileCase(syntax, tuple(files))


def generated(syntax: Syntax, choose: Choices) -> FileCase:
    spelling = json_spelling.drawn(choose) if syntax == "json" else markdown_spelling.drawn(choose)
    twists = [choose.one(choose.one(_families(syntax)))]
    if choose.chance(40) and (twists[0].means is not None or _may_stack(twists[0])):
        twists += [choose.one(family) for family in choose.some(_loading(syntax), 3, 1)]
        distinct = [twist for twist in twists[1:] if twist.requirement != twists[0].requirement]
        twists = _compatible([twists[0], *distinct])[::-1]
    return file_case(syntax, agents.agent(choose, syntax), spelling, twists)


def _may_stack(defect: Twist) -> bool:
    """Whether it stays a defect, and only that one, on top of other forms."""
    is_value = not (defect.edit or defect.suffix or defect.spelling) and defect.encoding == "utf-8"
    return is_value and REQUIREMENTS[defect.requirement].level == "strict"


def _plain_agents(syntax: Syntax) -> Iterator[Json]:
    yield {}
    for field in FIELDS[syntax]:
        yield {field: SAMPLE[field]}
        if isinstance(SAMPLE[field], list | dict):
            yield {field: type(SAMPLE[field])()}
    yield from ({"approval_mode": mode} for mode in MODES)
    yield from ({"tools": [tool]} for tool in RISKS)
    yield {"tools": list(RISKS)[::-1]}
    yield {"personality": [f"trait {n}" for n in range(300)]}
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
    styles = product(
        markdown_spelling.SCALAR_STYLES, markdown_spelling.LIST_STYLES, markdown_spelling.REMARKS
    )
    return [MarkdownSpelling((scalar,), (lists,), remark=remark) for scalar, lists, remark in styles]


def enumerated(syntax: Syntax) -> Iterator[FileCase]:
    """Each field alone, each spelling, each awkward text, each twist, and each pair of loading forms."""
    plainest = _PLAINEST[syntax]
    for stated in _plain_agents(syntax):
        yield file_case(syntax, {"name": "a"} | stated, plainest)
    whole = {field: SAMPLE[field] for field in FIELDS[syntax]} | {"description": "two words"}
    yield from (file_case(syntax, whole, spelling) for spelling in _spellings(syntax))
    forms = [family[0] for family in _loading(syntax) if not family[0].writes]
    for text in (*AWKWARD, " a ", "a\n"):
        identity = agents.as_body(text) if syntax == "md" else text
        stated = {"name": "a", "description": text, "personality": [text, "b"], "identity": identity}
        yield from (file_case(syntax, stated, plainest, [form]) for form in forms)
    for twist in _twists(syntax):
        yield file_case(syntax, {"name": "a"}, plainest, [twist])
    for one, other in combinations(_loading(syntax), 2):
        yield file_case(syntax, {"name": "a"}, plainest, _compatible([one[0], other[0]]))
