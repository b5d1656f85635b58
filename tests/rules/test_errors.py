"""Area `errors`, apart from what the strict algorithm judges."""

import pytest

from tests.rules.traces import (
    READ,
    READ_B,
    agent,
    ask,
    core,
    model,
    model_fails,
    stop,
    strict,
    tool,
    tool_fails,
    user,
)

ABORT, RETRY, ASK = (agent(on_error=policy) for policy in ("abort", "retry", "ask"))
READ_FAILS = (user(), model(READ), tool_fails(READ))

EXAMPLES = {
    "101 same calls execute once each": core(
        agent(on_error="retry", loopThreshold=200, maxCallHistory=300),
        user(),
        model(*[READ] * 101),
        *[tool(READ)] * 101,
        model(),
        stop(),
    ),
    "a question names a call that did not fail": strict(
        ASK,
        user(),
        model(READ, READ_B),
        tool(READ),
        tool_fails(READ_B),
        ask(None, "abort", name="Read", arguments=READ.arguments).breaks("ERRORS-13"),
        stop("aborted"),
    ),
    "abort aborts": core(ABORT, *READ_FAILS, stop("aborted"), holds="ERRORS-1"),
    "abort attempts the call again": core(ABORT, *READ_FAILS, tool(READ).breaks("ERRORS-1"), stop("aborted")),
    "abort asks the model again": core(ABORT, *READ_FAILS, model().breaks("ERRORS-1"), stop()),
    "abort ends completed": core(ABORT, *READ_FAILS, stop().breaks("ERRORS-1")),
    "retry executes again": core(RETRY, *READ_FAILS, tool(READ), model(), stop(), holds="ERRORS-2"),
    "retry goes back to the model": core(RETRY, *READ_FAILS, model(), stop(), holds="ERRORS-2"),
    "retry gives up at once": core(RETRY, *READ_FAILS, stop("aborted").breaks("ERRORS-2")),
    "retry asks the user": core(
        RETRY, *READ_FAILS, ask(READ, "retry").breaks("ERRORS-2"), tool(READ), model(), stop()
    ),
    "retry makes 100 attempts": core(
        RETRY, user(), model(READ), *[tool_fails(READ)] * 100, stop("aborted"), holds="ERRORS-3"
    ),
    # The violation is shown once the attempts are over, with their number.
    "retry makes 101 attempts": core(
        RETRY, user(), model(READ), *[tool_fails(READ)] * 101, stop("aborted").breaks("ERRORS-3")
    ),
    "the answer abort is obeyed": core(
        ASK, *READ_FAILS, ask(READ, "abort"), stop("aborted"), holds="ERRORS-4 ERRORS-5"
    ),
    "ask attempts the call again unasked": core(
        ASK, *READ_FAILS, tool(READ).breaks("ERRORS-4"), model(), stop()
    ),
    "ask goes back to the model unasked": core(ASK, *READ_FAILS, model().breaks("ERRORS-4"), stop()),
    "ask ends the run unasked": core(ASK, *READ_FAILS, stop("aborted").breaks("ERRORS-4")),
    "the call is attempted after the answer abort": core(
        ASK, *READ_FAILS, ask(READ, "abort"), tool(READ).breaks("ERRORS-5"), stop("aborted")
    ),
    "the model is asked after the answer abort": core(
        ASK, *READ_FAILS, ask(READ, "abort"), model().breaks("ERRORS-5"), stop()
    ),
    "the run completes after the answer abort": core(
        ASK, *READ_FAILS, ask(READ, "abort"), stop().breaks("ERRORS-5")
    ),
    "the answer retry is obeyed": core(
        ASK, *READ_FAILS, ask(READ, "retry"), tool(READ), model(), stop(), holds="ERRORS-4 ERRORS-6"
    ),
    "the run ends after the answer retry": core(
        ASK, *READ_FAILS, ask(READ, "retry"), stop("aborted").breaks("ERRORS-6")
    ),
    "a question may leave the arguments out": strict(
        ASK, *READ_FAILS, ask(READ, "abort", arguments=None), stop("aborted"), holds="ERRORS-13"
    ),
    "a question names no tool": strict(
        ASK, *READ_FAILS, ask(READ, "abort", name=None).breaks("ERRORS-13"), stop("aborted")
    ),
    "a question has other arguments": strict(
        ASK, *READ_FAILS, ask(READ, "abort", arguments={}).breaks("ERRORS-13"), stop("aborted")
    ),
    "a question about the model has no name": strict(
        ASK, user(), model_fails(), ask(None, "abort"), stop("aborted"), holds="ERRORS-13"
    ),
    "a question about the model names a tool": strict(
        ASK, user(), model_fails(), ask(None, "abort", name="Read").breaks("ERRORS-13"), stop("aborted")
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
