"""Folder trees for discovery."""

import operator
from collections.abc import Sequence

from hypothesis import strategies as st
from msgspec.structs import replace

from aggroot_conformance.cases import trees as parts
from aggroot_conformance.cases.model import TreeCase
from aggroot_conformance.spec.agents import BUILT_INS
from aggroot_conformance.spec.files import Layout, Made, TreeFile
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.strategies.agent import agents
from aggroot_conformance.strategies.sampling import pool, weighted

_NAMES = pool((*parts.OWN_NAMES, *["a.b"] * 7, *BUILT_INS, "coding", "coding"))
_MAIN_NAME = st.shared(_NAMES)  # layers meet only over one name, so most files of a tree have it
_NAME = _MAIN_NAME | _NAMES
_PLACE, _STEM = pool((*parts.LAYERS * 6, *parts.NEARBY)), pool(("x", "y")) | _NAME
_GOOD = st.builds(parts.good, _PLACE, _STEM, _NAME, pool(("md", "json")))
_BAD = st.builds(parts.bad, _PLACE, _STEM, _NAME, pool(parts.DEFECTS))
_LINK = (_GOOD | _BAD).map(lambda file: replace(file, link="good"))
_UNREAD = st.builds(parts.renamed, _GOOD | _BAD, pool(parts.UNREAD))
_DANGLING = st.builds(parts.dangling, _PLACE, _STEM)
_ANY = weighted((3, _GOOD), (3, _BAD), (1, _LINK), (1, _DANGLING), (6, _UNREAD))
_LAYERS = [st.builds(operator.call, pool(parts.STATES), st.just(each), _MAIN_NAME) for each in parts.LAYERS]
_PLAIN = st.builds(
    lambda place, stem, name, agent: parts.good(place, stem, name, "md", agent | {"name": name}),
    pool((*parts.LAYERS * 2, *parts.NEARBY[:2])),
    st.shared(pool(parts.STEMS)) | pool(parts.STEMS),
    pool(parts.OWN_NAMES),
    agents(syntax="md"),
)


def _tree(groups: Sequence[list[TreeFile]], layout: Layout, made: Made) -> TreeCase:
    # A path is one thing: a file, or a folder of files. In the home folder, only the project has files.
    one_each = {(file.place, file.path.partition("/")[0]): file for group in groups for file in group}
    kept = tuple(file for file in one_each.values() if layout != "project is home" or file.place != "global")
    return TreeCase(kept, layout, made)


def trees(*, level: Level = "strict") -> st.SearchStrategy[TreeCase]:
    """The agent folders of a project and a home: plain files, or at strict also files that conflict."""
    plain = st.lists(_PLAIN, min_size=1, max_size=4, unique_by=lambda f: (f.agent or {})["name"])
    files = st.tuples(weighted((9, plain), (1, pool(map(parts.many_files, parts.LAYERS)))))
    core = st.builds(_tree, files, pool(parts.LAYOUTS[:2]), pool(parts.MADE))
    layouts = pool((*parts.LAYOUTS[:2] * 2, parts.LAYOUTS[2]))
    strict = st.builds(_tree, st.tuples(*_LAYERS, st.lists(_ANY, max_size=4)), layouts, pool(parts.MADE))
    return core if level == "core" else weighted((1, core), (2, strict))
