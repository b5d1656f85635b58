"""Area `tools`, apart from what the strict algorithm judges."""

import pytest
from msgspec.structs import replace

from aggroot_conformance.trace.events import ToolCall, UserMessage
from tests.rules.traces import (
    QUESTION,
    READ,
    READ_B,
    UNLISTED,
    WRITE,
    agent,
    approve,
    ask,
    core,
    model,
    released,
    rounds,
    stop,
    strict,
    tool,
    tool_fails,
    user,
)

SPELLED = ToolCall("", "Read", {"a": 1, "b": 2})
RESPELLED = ToolCall("", "Read", {"b": 2, "a": 1.0})
WITH_TRUE = ToolCall("", "Read", {"a": True, "b": 2})

ONE_ID = (replace(READ, id="x"), replace(UNLISTED, id="x"))

EXAMPLES = {
    "a repeated id, and only the listed call executes": strict(agent(), user(), model(*ONE_ID), tool(READ)),
    "a repeated id lets an unlisted call execute": strict(
        agent(), user(), model(*ONE_ID), tool(UNLISTED).breaks("TOOLS-8")
    ),
    "a repeated id lets another call execute": strict(
        agent(), user(), model(*ONE_ID), tool(WRITE).breaks("TOOLS-9")
    ),
    "a call that succeeded executes again, and fails": core(
        agent(), user(), model(READ), tool(READ), tool_fails(READ).breaks("TOOLS-4")
    ),
    "the model is asked before the output has come": core(
        agent(),
        user(),
        model(READ),
        tool(READ, held_ms=50),
        model(messages=(UserMessage(QUESTION),)).breaks("TOOLS-6"),
        released(),
        stop(),
    ),
    "a call executes and its output goes back": core(
        agent(),
        user(),
        model(READ),
        tool(READ),
        model(),
        stop(),
        holds="TOOLS-1 TOOLS-3 TOOLS-4 TOOLS-5 TOOLS-6",
    ),
    "a listed tool that the host lacks is not offered": core(
        agent(tools=["Read", "Grep"]), user(), model(tools=("Read",)), stop(), holds="TOOLS-1"
    ),
    "a listed tool is not offered": core(agent(), user(), model(tools=("Read",)).breaks("TOOLS-1"), stop()),
    "an empty list offers a tool": core(
        agent(tools=[]), user(), model(tools=("Read",)).breaks("TOOLS-1"), stop()
    ),
    "an unlisted tool is passed over": core(
        agent(), user(), model(UNLISTED), model(), stop(), holds="TOOLS-2"
    ),
    "an unlisted tool executes after a yes": core(
        agent(), user(), model(UNLISTED), approve(UNLISTED), tool(UNLISTED).breaks("TOOLS-2"), model(), stop()
    ),
    "an empty list lets a tool execute": core(
        agent(tools=[]), user(), model(READ), tool(READ).breaks("TOOLS-2"), model(), stop()
    ),
    "arguments may be spelled in another way": core(
        agent(), user(), model(SPELLED), tool(RESPELLED), model(), stop(), holds="TOOLS-3 TOOLS-5"
    ),
    "true is executed in place of 1": core(
        agent(), user(), model(SPELLED), tool(WITH_TRUE).breaks("TOOLS-3"), model().breaks("TOOLS-5"), stop()
    ),
    "a call of an earlier reply executes": core(
        agent(), user(), *rounds(READ, READ_B), tool(READ).breaks("TOOLS-3"), model(), stop()
    ),
    "a call of an earlier run executes": core(
        agent(),
        user(),
        model(READ),
        tool_fails(READ),
        ask(READ, "abort"),
        stop("aborted"),
        user(),
        tool(READ).breaks("TOOLS-3"),
    ),
    "a call executes twice": core(
        agent(), user(), model(READ), tool(READ), tool(READ).breaks("TOOLS-4"), model(), stop()
    ),
    "a call that the reply holds twice executes twice": core(
        agent(), user(), model(READ, READ), tool(READ), tool(READ), model(), stop(), holds="TOOLS-4 TOOLS-5"
    ),
    "a retry goes on after its success": core(
        agent(on_error="retry"),
        user(),
        model(READ),
        tool_fails(READ),
        tool(READ),
        tool(READ).breaks("TOOLS-4"),
        model(),
        stop(),
    ),
    # A call left unexecuted is also an alarm, and these are below the threshold.
    "the second call is dropped": core(
        agent(), user(), model(READ, READ_B), tool(READ), model().breaks("TOOLS-5 LOOPS-2"), stop()
    ),
    "two same calls execute only once": core(
        agent(), user(), model(READ, READ), tool(READ), model().breaks("TOOLS-5 LOOPS-2"), stop()
    ),
    "the output is not sent": core(
        agent(), user(), *rounds(READ), model(messages=(UserMessage(QUESTION),)).breaks("TOOLS-6"), stop()
    ),
    "without a list every host tool is offered": strict(
        agent(tools=None), user(), model(tools=("Deploy", "Read", "Shell", "Write")), stop(), holds="TOOLS-7"
    ),
    "without a list the host's own tool is left out": strict(
        agent(tools=None), user(), model(tools=("Read", "Shell", "Write")).breaks("TOOLS-7"), stop()
    ),
    "a tool is offered twice": strict(
        agent(), user(), model(tools=("Read", "Read", "Write")).breaks("TOOLS-7"), stop()
    ),
    "a slow execution is waited for": strict(
        agent(),
        user(),
        model(READ, READ_B),
        tool(READ, held_ms=50),
        released(),
        tool(READ_B),
        model(),
        stop(),
        holds="TOOLS-10",
    ),
    "an execution begins during a slow one": strict(
        agent(),
        user(),
        model(READ, READ_B),
        tool(READ, held_ms=50),
        tool(READ_B).breaks("TOOLS-10"),
        released(),
        model(),
        stop(),
    ),
    "the model is asked during a slow execution": strict(
        agent(), user(), model(READ), tool(READ, held_ms=50), model().breaks("TOOLS-10"), released(), stop()
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
