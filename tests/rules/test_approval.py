"""Area `approval`, apart from what the strict algorithm judges."""

import pytest
from msgspec.structs import replace

from tests.rules.traces import (
    READ,
    WRITE,
    WRITE_B,
    agent,
    approve,
    core,
    model,
    rounds,
    stop,
    strict,
    tool,
    tool_fails,
    user,
)

ALWAYS = agent(approval_mode="always_ask")
SAFE = agent(approval_mode="safe_only")
ONE_ID = (replace(WRITE, id="x"), replace(WRITE_B, id="x"))

EXAMPLES = {
    "a later no takes back the yes": core(
        SAFE,
        user(),
        model(WRITE),
        approve(WRITE),
        tool_fails(WRITE),
        approve(WRITE, "no"),
        tool(WRITE).breaks("APPROVAL-2 APPROVAL-3"),
    ),
    "a second question comes before the failure": core(
        agent(approval_mode="safe_only", on_error="retry"),
        user(),
        model(WRITE),
        approve(WRITE),
        approve(WRITE).breaks("APPROVAL-6"),
        tool_fails(WRITE),
        tool(WRITE),
        model(),
        stop(),
    ),
    "always_ask asks about a read": core(
        ALWAYS, user(), model(READ), approve(READ), tool(READ), model(), stop(), holds="APPROVAL-1 APPROVAL-6"
    ),
    "always_ask reads unasked": core(
        ALWAYS, user(), model(READ), tool(READ).breaks("APPROVAL-1"), model(), stop()
    ),
    "the question comes after the execution": core(
        ALWAYS, user(), model(READ), tool(READ).breaks("APPROVAL-1"), approve(READ), model(), stop()
    ),
    "safe_only asks only about the write": core(
        SAFE,
        user(),
        model(READ, WRITE),
        tool(READ),
        approve(WRITE),
        tool(WRITE),
        model(),
        stop(),
        holds="APPROVAL-2 APPROVAL-6",
    ),
    "safe_only writes unasked": core(
        SAFE, user(), model(WRITE), tool(WRITE).breaks("APPROVAL-2"), model(), stop()
    ),
    "core knows no default mode": core(agent(approval_mode=None), user(), *rounds(WRITE), model(), stop()),
    "a no is obeyed": core(
        SAFE, user(), model(WRITE), approve(WRITE, "no"), model(), stop(), holds="APPROVAL-3"
    ),
    "a denied call executes": core(
        SAFE,
        user(),
        model(WRITE),
        approve(WRITE, "no"),
        tool(WRITE).breaks("APPROVAL-2 APPROVAL-3"),
        model(),
        stop(),
    ),
    "a denied call executes under auto": core(
        agent(),
        user(),
        model(WRITE),
        approve(WRITE, "no").breaks("APPROVAL-6"),
        tool(WRITE).breaks("APPROVAL-3"),
        model(),
        stop(),
    ),
    "each call gets its own yes": core(
        SAFE,
        user(),
        model(WRITE, WRITE_B),
        approve(WRITE),
        tool(WRITE),
        approve(WRITE_B),
        tool(WRITE_B),
        holds="APPROVAL-4",
    ),
    "a yes is used for another call": core(
        SAFE,
        user(),
        model(WRITE, WRITE_B),
        approve(WRITE),
        tool(WRITE),
        tool(WRITE_B).breaks("APPROVAL-2 APPROVAL-4"),
    ),
    "a yes is used for the same call twice": core(
        SAFE,
        user(),
        model(WRITE, WRITE),
        approve(WRITE),
        tool(WRITE),
        tool(WRITE).breaks("APPROVAL-2 APPROVAL-4"),
    ),
    "a yes is kept for the next reply": core(
        SAFE,
        user(),
        model(WRITE),
        approve(WRITE),
        tool(WRITE),
        model(WRITE),
        tool(WRITE).breaks("APPROVAL-2 APPROVAL-4"),
    ),
    "a yes is used for a call with the same id": core(
        SAFE,
        user(),
        model(*ONE_ID),
        approve(WRITE),
        tool(WRITE),
        tool(WRITE_B).breaks("APPROVAL-2 APPROVAL-4"),
    ),
    "no answer is taken for a no": core(
        SAFE, user(), model(WRITE), approve(WRITE, "unreachable"), model(), stop(), holds="APPROVAL-5"
    ),
    "no answer is taken for a yes": core(
        SAFE, user(), model(WRITE), approve(WRITE, "unreachable"), tool(WRITE).breaks("APPROVAL-2 APPROVAL-5")
    ),
    "safe_only asks about a read": core(
        SAFE, user(), model(READ), approve(READ).breaks("APPROVAL-6"), tool(READ), model(), stop()
    ),
    "a call outside the reply is asked about": core(
        SAFE, user(), model(READ), approve(WRITE).breaks("APPROVAL-6"), tool(READ), model(), stop()
    ),
    "one call is asked about twice": core(
        SAFE,
        user(),
        model(WRITE),
        approve(WRITE),
        approve(WRITE).breaks("APPROVAL-6"),
        tool(WRITE),
        model(),
        stop(),
    ),
    # Where an id is repeated, neither the strict algorithm nor the rest of core is judged.
    "calls with one id each get a yes": strict(
        SAFE,
        user(),
        model(*ONE_ID),
        approve(WRITE),
        approve(WRITE_B),
        tool(WRITE_B),
        tool(WRITE),
        model(),
        stop(),
    ),
    "a repeated id inherits a yes": strict(
        SAFE, user(), model(*ONE_ID), approve(WRITE), tool(WRITE), tool(WRITE_B).breaks("APPROVAL-7")
    ),
    "a repeated id inherits a yes in the default mode": strict(
        agent(approval_mode=None),
        user(),
        model(*ONE_ID),
        approve(WRITE),
        tool(WRITE),
        tool(WRITE_B).breaks("APPROVAL-8"),
    ),
    "with a repeated id a call may be dropped": core(
        agent(), user(), model(*ONE_ID), tool(WRITE), model(), stop()
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
