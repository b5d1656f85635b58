"""Area `loops` at core. T is 3 and W is 60,000 unless an example says otherwise."""

import pytest

from tests.rules.traces import (
    READ,
    READ_B,
    READ_C,
    agent,
    approve,
    core,
    model,
    reads,
    rounds,
    stop,
    tool,
    user,
)

TWICE, THRICE = (user(), *rounds(READ, READ)), (user(), *rounds(READ, READ, READ))

EXAMPLES = {
    "call T raises the alarm": core(
        agent(), *TWICE, model(READ), stop("loop_detected"), holds="LOOPS-1 LOOPS-2"
    ),
    "call T+1 raises the alarm": core(agent(), *THRICE, model(READ), stop("loop_detected"), holds="LOOPS-1"),
    "a question is an alarm": core(
        agent(), *TWICE, model(READ), approve(READ), tool(READ), model(), stop(), holds="LOOPS-1"
    ),
    "call T+1 executes without an alarm": core(
        agent(), *THRICE, model(READ), tool(READ).breaks("LOOPS-1"), model(), stop()
    ),
    "a loop with another call between is not plain": core(
        agent(), *TWICE, *rounds(READ_B, READ, READ), model(), stop()
    ),
    "slow polling needs no alarm": core(
        agent(), *TWICE, *rounds(READ, READ, at=60_001), model(), stop(), holds="LOOPS-2"
    ),
    "the second same call stops the run": core(
        agent(), user(), *rounds(READ), model(READ), stop("loop_detected").breaks("LOOPS-2 LOOPS-3")
    ),
    "the second same call is asked about": core(
        agent(),
        user(),
        *rounds(READ),
        model(READ),
        approve(READ).breaks("LOOPS-2 APPROVAL-6"),
        tool(READ),
        model(),
        stop(),
    ),
    "calls outside the window raise an alarm": core(
        agent(), *TWICE, model(READ, at=60_001), stop("loop_detected").breaks("LOOPS-2")
    ),
    "calls outside the history raise an alarm": core(
        agent(maxCallHistory=4),
        *TWICE,
        *rounds(*reads(3)),
        model(READ),
        stop("loop_detected").breaks("LOOPS-2"),
    ),
    "three different reads are no loop": core(
        agent(), user(), *rounds(READ, READ_B, READ_C), model(), stop(), holds="LOOPS-2 LOOPS-3"
    ),
    "three different reads are taken for a loop": core(
        agent(loopThreshold=None, maxCallHistory=None),
        user(),
        *rounds(READ, READ_B),
        model(READ_C),
        stop("loop_detected").breaks("LOOPS-3"),
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
