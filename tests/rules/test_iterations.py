"""Area `iterations` at core."""

import pytest

from tests.rules.traces import (
    READ,
    READ_B,
    READ_C,
    agent,
    core,
    model,
    reads,
    rounds,
    stop,
    tool,
    user,
)

TWO, UNSTATED = agent(max_iterations=2), agent(max_iterations=None)
TO_THE_LIMIT = (user(), *rounds(READ, READ_B))

EXAMPLES = {
    "the run stops at the limit": core(
        TWO, *TO_THE_LIMIT, stop("max_iterations"), holds="ITERATIONS-1 ITERATIONS-2 ITERATIONS-3"
    ),
    "each run has the whole limit": core(
        TWO,
        *TO_THE_LIMIT,
        stop("max_iterations"),
        *TO_THE_LIMIT,
        stop("max_iterations"),
        holds="ITERATIONS-1 ITERATIONS-2",
    ),
    "one reply too many executes": core(
        TWO, *TO_THE_LIMIT, model(READ_C), tool(READ_C).breaks("ITERATIONS-1"), stop("max_iterations")
    ),
    "the run stops one reply early": core(
        TWO, user(), *rounds(READ), stop("max_iterations").breaks("ITERATIONS-2")
    ),
    "calls are counted in place of replies": core(
        TWO,
        user(),
        model(READ, READ_B),
        tool(READ),
        tool(READ_B),
        stop("max_iterations").breaks("ITERATIONS-2"),
    ),
    "an earlier run is counted": core(
        TWO, user(), model(), stop(), user(), *rounds(READ), stop("max_iterations").breaks("ITERATIONS-2")
    ),
    "the limit ends the run completed": core(TWO, *TO_THE_LIMIT, stop().breaks("ITERATIONS-3")),
    "a second closing request is made": core(
        TWO, *TO_THE_LIMIT, model(READ_C), model().breaks("ITERATIONS-3"), stop()
    ),
    "the default limit is 50": core(
        UNSTATED, user(), *rounds(*reads(50)), stop("max_iterations"), holds="ITERATIONS-4"
    ),
    "the default limit is 49": core(
        UNSTATED, user(), *rounds(*reads(49)), stop("max_iterations").breaks("ITERATIONS-4")
    ),
    "the default limit is 51": core(
        UNSTATED,
        user(),
        *rounds(*reads(50)),
        model(READ),
        tool(READ).breaks("ITERATIONS-4"),
        stop("max_iterations"),
    ),
    "the default limit ends the run completed": core(
        UNSTATED, user(), *rounds(*reads(50)), stop().breaks("ITERATIONS-4")
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
