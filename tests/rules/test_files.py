"""Areas `config` and `markdown`. The rules read what a file means and never its text, so none has any."""

import pytest

from aggroot_conformance.rules import judge
from aggroot_conformance.spec.agents import with_defaults
from aggroot_conformance.spec.files import AgentFile
from aggroot_conformance.trace.events import Loaded, Opened, OpenMissing, Problem
from aggroot_conformance.trace.model import FileTrace
from tests.rules.traces import (
    example,
)

NAMED = {"name": "a"}
WITH_BODY = NAMED | {"identity": "Be brief."}


def loaded(stated, **changes):
    return Loaded(with_defaults(stated) | changes)


def refused(field=None):
    return Loaded(errors=(Problem("no", field),))


def loads(files, *events, holds="", breaks=None):
    """`breaks` maps the position of one of these events to what it violates."""
    syntax = "json" if files[0].requirements[0].startswith("CONFIG") else "md"
    return example(FileTrace(syntax, tuple(files), events=events), holds, breaks)


JSON, MARKDOWN = AgentFile(("CONFIG-1",), "", NAMED), AgentFile(("MARKDOWN-1",), "", WITH_BODY)
WITH_BOM = AgentFile(("CONFIG-8",), "", NAMED)
ODD_NAME = AgentFile(("CONFIG-2",), "", {"name": "A b"})
NAMELESS = AgentFile(("CONFIG-5",), "", None)
BAD_MODE = AgentFile(("CONFIG-7",), "", None, fields=("approval_mode",))
BAD_HEADER = AgentFile(("MARKDOWN-4",), "", None, fields=("approvalMode",))

EXAMPLES = {
    "a plain file gives its values and the defaults": loads(
        [JSON], loaded(NAMED), holds="CONFIG-1 CONFIG-20"
    ),
    "a plain file is refused": loads([JSON], refused(), breaks={0: "CONFIG-1"}),
    "a stated value is changed": loads([JSON], loaded(NAMED, name="b"), breaks={0: "CONFIG-1"}),
    "the defaults are left out": loads([JSON], Loaded(NAMED), holds="CONFIG-1", breaks={0: "CONFIG-20"}),
    "an absent field is filled in": loads(
        [JSON], loaded(NAMED, tools=[]), holds="CONFIG-1", breaks={0: "CONFIG-20"}
    ),
    "the body is the identity": loads(
        [MARKDOWN], loaded(WITH_BODY), holds="MARKDOWN-1 MARKDOWN-2 MARKDOWN-26"
    ),
    "a header's value is changed": loads([MARKDOWN], loaded(WITH_BODY, name="b"), breaks={0: "MARKDOWN-1"}),
    "the body is lost": loads([MARKDOWN], loaded(NAMED), holds="MARKDOWN-1", breaks={0: "MARKDOWN-2"}),
    "the body is not trimmed": loads(
        [MARKDOWN], loaded(WITH_BODY, identity="Be brief.\n"), holds="MARKDOWN-2", breaks={0: "MARKDOWN-10"}
    ),
    "a header gets no defaults": loads([MARKDOWN], Loaded(WITH_BODY), breaks={0: "MARKDOWN-26"}),
    "a variant loads like its twin": loads([JSON, WITH_BOM], loaded(NAMED), loaded(NAMED), holds="CONFIG-8"),
    "a variant is refused": loads([JSON, WITH_BOM], loaded(NAMED), refused(), breaks={1: "CONFIG-8"}),
    "a variant changes its meaning": loads(
        [JSON, ODD_NAME], loaded(NAMED), loaded({"name": "a-b"}), breaks={1: "CONFIG-2"}
    ),
    "a variant is not blamed for what its twin lacks too": loads(
        [JSON, WITH_BOM], Loaded(NAMED), Loaded(NAMED), holds="CONFIG-8", breaks={0: "CONFIG-20"}
    ),
    "a variant is not blamed if its twin is refused": loads(
        [JSON, WITH_BOM], refused(), refused(), breaks={0: "CONFIG-1"}
    ),
    "a defect is refused": loads([JSON, NAMELESS], loaded(NAMED), refused(), holds="CONFIG-5"),
    "a defect loads": loads([JSON, NAMELESS], loaded(NAMED), loaded(NAMED), breaks={1: "CONFIG-5"}),
    "a refusal names the field": loads(
        [JSON, BAD_MODE], loaded(NAMED), refused("approval_mode"), holds="CONFIG-7 CONFIG-29"
    ),
    "a refusal names no field": loads(
        [JSON, BAD_MODE], loaded(NAMED), refused(), holds="CONFIG-7", breaks={1: "CONFIG-29"}
    ),
    "a refusal names the header's key": loads(
        [MARKDOWN, BAD_HEADER], loaded(WITH_BODY), refused("approvalMode"), holds="MARKDOWN-4 MARKDOWN-27"
    ),
    "a refusal spells the key as JSON does": loads(
        [MARKDOWN, BAD_HEADER], loaded(WITH_BODY), refused("approval_mode"), breaks={1: "MARKDOWN-27"}
    ),
    "a refused file does not open": loads(
        [JSON, NAMELESS], loaded(NAMED), refused(), Opened((Problem("no"),)), holds="CONFIG-30"
    ),
    "a loader has no open": loads(
        [JSON, NAMELESS], loaded(NAMED), refused(), OpenMissing(), holds="CONFIG-30"
    ),
    "a refused file opens": loads(
        [JSON, NAMELESS], loaded(NAMED), refused(), Opened(), breaks={2: "CONFIG-30"}
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected


def test_a_loader_that_refuses_everything_is_credited_with_nothing():
    trace = loads([JSON, BAD_MODE], refused(), refused("approval_mode"), Opened((Problem("no"),))).trace
    assert {each for each in judge(trace).held if each.startswith("CONFIG")} == set()
