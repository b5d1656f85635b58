"""Area `registry`. A discovery is one event, so every violation shows at that one."""

from functools import partial

import pytest

from aggroot_conformance.spec.agents import BUILT_INS, with_defaults
from aggroot_conformance.spec.files import TreeFile
from aggroot_conformance.trace.events import Discovered, FileProblem, Listed
from aggroot_conformance.trace.model import TreeTrace
from tests.rules.traces import example


def good(place, path, name, link="no", **values):
    return TreeFile(place, path, "", {"name": name, **values}, link=link)


def listed(source, name, **values):
    return Listed(source, with_defaults({"name": name, **values}))


def found(*agents, reports=(), default="coding", without=""):
    """The built-ins are listed too, apart from the one named."""
    built_in = [listed("builtin", name) for name in BUILT_INS if name != without]
    return Discovered(default, (*agents, *built_in), tuple(FileProblem(path, "bad") for path in reports))


def tree(level, files, discovered, holds="", breaks="", layout="apart"):
    trace = TreeTrace(tuple(files), layout, events=(discovered,), level=level)
    return example(trace, holds, {0: breaks}, level)


core, strict = partial(tree, "core"), partial(tree, "strict")

PROJECT_A, GLOBAL_A = good("project", "x.md", "a"), good("global", "y.md", "a", description="d")
A_FROM_PROJECT, A_FROM_GLOBAL = listed("project", "a"), listed("global", "a", description="d")
JSON_A, LINKED_A = good("project", "x.json", "a"), good("project", "x.md", "a", link="good")
BAD, DANGLING = TreeFile("project", "bad.md", ""), TreeFile("project", "bad.md", "", link="dangling")
BAD_PLAN, STATES_PLAN = TreeFile("project", "plan.md", ""), TreeFile("project", "bad.md", "", states="plan")
BAD_CODING = TreeFile("global", "coding.md", "")
TWINS = [good("project", "x.md", "plan"), good("project", "y.md", "plan")]
BOTH = ["project/x.md", "project/y.md"]

EXAMPLES = {
    "a project agent is found": core([PROJECT_A], found(A_FROM_PROJECT), holds="REGISTRY-1"),
    "a project agent is missing": core([PROJECT_A], found(), breaks="REGISTRY-1"),
    "a project agent is listed twice": core(
        [PROJECT_A], found(A_FROM_PROJECT, A_FROM_PROJECT), breaks="REGISTRY-1"
    ),
    "a good file is reported": core(
        [PROJECT_A], found(A_FROM_PROJECT, reports=["project/x.md"]), breaks="REGISTRY-1"
    ),
    "a global agent is found": core([GLOBAL_A], found(A_FROM_GLOBAL), holds="REGISTRY-2"),
    "a global agent has the wrong source": core(
        [GLOBAL_A], found(listed("project", "a", description="d")), breaks="REGISTRY-2"
    ),
    "a global agent loses a value": core([GLOBAL_A], found(listed("global", "a")), breaks="REGISTRY-2"),
    "another project's agent is left alone": core([good("beside", "x.md", "a")], found(), holds="REGISTRY-3"),
    "another project's agent is listed": core(
        [good("inside", "x.md", "a")], found(A_FROM_PROJECT), breaks="REGISTRY-3"
    ),
    "without folders there are the built-ins": core([], found(), holds="REGISTRY-4 REGISTRY-5 REGISTRY-6"),
    "a missing folder is reported": core([], found(reports=["/p/.aggroot"]), breaks="REGISTRY-4"),
    "there may be more built-ins": core([], found(listed("builtin", "more")), holds="REGISTRY-3 REGISTRY-5"),
    "a built-in is missing": core([], found(without="plan"), breaks="REGISTRY-5"),
    "a built-in has another type": core(
        [], found(listed("builtin", "plan", agent_type="other"), without="plan"), breaks="REGISTRY-5"
    ),
    "the default is another agent": core([], found(default="plan"), breaks="REGISTRY-6"),
    "a JSON file is listed": strict([JSON_A], found(A_FROM_PROJECT), holds="REGISTRY-7 REGISTRY-17"),
    "a JSON file is missing": strict([JSON_A], found(), breaks="REGISTRY-7"),
    "an agent is listed without its defaults": strict(
        [JSON_A], found(Listed("project", {"name": "a"})), breaks="REGISTRY-7"
    ),
    "a backup is not read": strict([good("project", "x.md.bak", "a")], found(), holds="REGISTRY-8"),
    "a dot-file is listed": strict(
        [good("project", ".x.md", "a")], found(A_FROM_PROJECT), breaks="REGISTRY-8"
    ),
    "an agent from above the project is listed": strict(
        [good("above", "x.md", "a")], found(A_FROM_PROJECT), breaks="REGISTRY-8"
    ),
    "a file in a sub-folder is reported": strict(
        [TreeFile("project", "old/x.md", "")], found(reports=["project/old/x.md"]), breaks="REGISTRY-8"
    ),
    "a link is followed": strict([LINKED_A], found(A_FROM_PROJECT), holds="REGISTRY-9"),
    "a link is not followed": strict([LINKED_A], found(), breaks="REGISTRY-7 REGISTRY-9"),
    "a dangling link is not reported": strict([DANGLING], found(), breaks="REGISTRY-9"),
    "the project hides the home folder": strict(
        [PROJECT_A, GLOBAL_A], found(A_FROM_PROJECT), holds="REGISTRY-10"
    ),
    "the home folder hides the project": strict(
        [PROJECT_A, GLOBAL_A], found(A_FROM_GLOBAL), breaks="REGISTRY-7 REGISTRY-10"
    ),
    "two layers are merged": strict(
        [PROJECT_A, GLOBAL_A], found(listed("project", "a", description="d")), breaks="REGISTRY-7 REGISTRY-10"
    ),
    "a hidden file is reported": strict(
        [PROJECT_A, GLOBAL_A], found(A_FROM_PROJECT, reports=["global/y.md"]), breaks="REGISTRY-10"
    ),
    "the home folder is the project": strict(
        [PROJECT_A], found(A_FROM_PROJECT), holds="REGISTRY-11", layout="project is home"
    ),
    "the home folder is read twice": strict(
        [PROJECT_A],
        found(A_FROM_PROJECT, listed("global", "a")),
        breaks="REGISTRY-7 REGISTRY-11",
        layout="project is home",
    ),
    "a bad file is reported and stops no other": strict(
        [BAD, PROJECT_A], found(A_FROM_PROJECT, reports=["project/bad.md"]), holds="REGISTRY-12 REGISTRY-13"
    ),
    "a bad file is not reported": strict([BAD], found(), breaks="REGISTRY-12"),
    "a bad file gives an agent": strict(
        [BAD], found(listed("project", "bad"), reports=["project/bad.md"]), breaks="REGISTRY-12"
    ),
    "a bad file stops its neighbour": strict(
        [BAD, PROJECT_A], found(reports=["project/bad.md"]), breaks="REGISTRY-7 REGISTRY-13"
    ),
    "a bad file withholds nothing above it": strict(
        [PROJECT_A, TreeFile("global", "a.md", "")],
        found(A_FROM_PROJECT, reports=["global/a.md"]),
        holds="REGISTRY-13",
    ),
    "a bad file withholds its stem": strict(
        [BAD_PLAN], found(reports=["project/plan.md"], without="plan"), holds="REGISTRY-14"
    ),
    "a built-in stands in for a bad file's stem": strict(
        [BAD_PLAN], found(reports=["project/plan.md"]), breaks="REGISTRY-14"
    ),
    "a bad file withholds its name": strict(
        [STATES_PLAN], found(reports=["project/bad.md"], without="plan"), holds="REGISTRY-15"
    ),
    "a built-in stands in for a bad file's name": strict(
        [STATES_PLAN], found(reports=["project/bad.md"]), breaks="REGISTRY-15"
    ),
    "two files with one name are withheld": strict(
        TWINS, found(reports=BOTH, without="plan"), holds="REGISTRY-16"
    ),
    "one of two files with one name wins": strict(
        TWINS, found(listed("project", "plan"), reports=BOTH, without="plan"), breaks="REGISTRY-16"
    ),
    "only one of two files with one name is reported": strict(
        TWINS, found(reports=BOTH[:1], without="plan"), breaks="REGISTRY-16"
    ),
    "without coding there is no default": strict(
        [BAD_CODING], found(reports=["global/coding.md"], without="coding", default=None), holds="REGISTRY-17"
    ),
    "without coding another agent is the default": strict(
        [BAD_CODING],
        found(reports=["global/coding.md"], without="coding", default="plan"),
        breaks="REGISTRY-17",
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
