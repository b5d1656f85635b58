"""Area `protocol`."""

import pytest

from aggroot_conformance.rules import judge
from aggroot_conformance.trace.events import ProtocolBroken
from aggroot_conformance.trace.model import FileTrace, ProbeTrace
from tests.rules.traces import (
    READ,
    Step,
    agent,
    core,
    example,
    model,
    rounds,
    stop,
    strict,
    user,
)


def trouble(kind):
    return Step(lambda _: [ProtocolBroken(kind, "what the connector saw")])


def probe(sends, kind=None, holds="", breaks=""):
    events = (ProtocolBroken(kind, "what the connector saw"),) if kind else ()
    return example(ProbeTrace(sends, events=events), holds, {0: breaks})


EXAMPLES = {
    "a core run keeps the protocol": core(
        agent(), user(), model(), stop(), holds="PROTOCOL-1 PROTOCOL-2 PROTOCOL-3"
    ),
    "an adapter without runs has no endless one": example(
        FileTrace("json", (), features=frozenset(["load"])), holds="PROTOCOL-3"
    ),
    "a line is malformed": core(agent(), user(), trouble("malformed").breaks("PROTOCOL-1")),
    "the adapter exits": core(agent(), user(), model(READ), trouble("crash").breaks("PROTOCOL-2")),
    "the adapter stays silent": core(agent(), user(), trouble("hang").breaks("PROTOCOL-2")),
    "the adapter answers with an error": core(agent(), trouble("error").breaks("PROTOCOL-2")),
    "a run does not end": core(agent(), user(), *rounds(READ), trouble("overrun").breaks("PROTOCOL-3")),
    "a method goes missing": core(agent(), user(), trouble("no such method").breaks("PROTOCOL-4")),
    "an unknown method gets its error": probe("unknown method", holds="PROTOCOL-4"),
    "an unknown method ends the adapter": probe("unknown method", "crash", breaks="PROTOCOL-4"),
    "unknown members are ignored": probe("unknown members", holds="PROTOCOL-5"),
    "unknown members are refused": probe("unknown members", "error", breaks="PROTOCOL-5"),
    "the adapter exits when stdin ends": probe("end of input", holds="PROTOCOL-6"),
    "the adapter outlives its stdin": probe("end of input", "hang", breaks="PROTOCOL-6"),
    "a strict run keeps the protocol": strict(agent(), user(), model(), stop(), holds="PROTOCOL-7"),
    "a crash in a strict case is no failure of core": strict(
        agent(), user(), trouble("crash").breaks("PROTOCOL-7")
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected


def test_a_case_without_a_run_does_not_show_that_runs_end():
    assert judge(FileTrace("json", ())).held == {"PROTOCOL-1", "PROTOCOL-2"}
