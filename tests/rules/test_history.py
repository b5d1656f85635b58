"""The messages of a model request, at strict."""

import pytest
from msgspec.structs import replace

from aggroot_conformance.trace.events import AssistantMessage, ToolMessage, UserMessage
from tests.rules.traces import (
    ANSWER,
    FAILURE,
    OUTPUT,
    QUESTION,
    READ,
    READ_B,
    UNLISTED,
    WRITE,
    agent,
    approve,
    ask,
    model,
    model_fails,
    stop,
    strict,
    tool,
    tool_fails,
    user,
)


def said(*calls):
    return AssistantMessage("", tuple(replace(call, id=f"c{n}") for n, call in enumerate(calls, 1)))


def shows(*messages):
    return model(messages=messages)


ASKED, SECOND = UserMessage(QUESTION), UserMessage("ASK2Z")
OK_1, OK_2 = (ToolMessage(f"c{n}", OUTPUT.format(n), "ok") for n in (1, 2))
ERROR, DENIED = ToolMessage("c1", FAILURE.format("c1"), "error"), ToolMessage("c1", "", "denied")
SKIPPED = ToolMessage("c2", "", "skipped")

# Each is an agent, and the steps up to the request that is judged.
ONE_READ = (agent(), user(), model(READ), tool(READ))
TWO_READS = (agent(), user(), model(READ, READ_B), tool(READ), tool(READ_B))
UNAVAILABLE = (agent(), user(), model(UNLISTED))
DENIAL = (agent(approval_mode="safe_only"), user(), model(WRITE), approve(WRITE, "no"))
SKIP = (agent(), user(), model(READ), tool_fails(READ), ask(READ, "skip"))
AFTER_ABORT = (
    agent(on_error="abort"),
    user(),
    model(READ, READ_B),
    tool_fails(READ),
    stop("aborted"),
    user(SECOND.text),
)
AFTER_LOOP = (
    agent(loopThreshold=2),
    user(),
    model(READ, READ),
    tool(READ),
    stop("loop_detected"),
    user(SECOND.text),
)

EXAMPLES = {
    "the request holds the whole conversation": strict(
        *TWO_READS, shows(ASKED, said(READ, READ_B), OK_1, OK_2), holds="PROMPT-10 TOOLS-11 TOOLS-12"
    ),
    "extra messages may come first": strict(
        *ONE_READ, shows(UserMessage("An example"), ASKED, said(READ), OK_1), holds="PROMPT-10"
    ),
    "a run without a reply leaves its user message": strict(
        agent(on_error="abort"),
        user(),
        model_fails(),
        stop("aborted"),
        user(SECOND.text),
        shows(ASKED, SECOND),
        holds="PROMPT-10",
    ),
    "an earlier run is forgotten": strict(*AFTER_ABORT, shows(SECOND).breaks("PROMPT-10")),
    "a reply's arguments are changed": strict(
        *ONE_READ, shows(ASKED, said(READ_B), OK_1).breaks("PROMPT-10")
    ),
    "a message is added at the end": strict(
        *ONE_READ, shows(ASKED, said(READ), OK_1, UserMessage("Go on")).breaks("PROMPT-10")
    ),
    "results are swapped": strict(
        *TWO_READS, shows(ASKED, said(READ, READ_B), OK_2, OK_1).breaks("TOOLS-11")
    ),
    "a call has two results": strict(*ONE_READ, shows(ASKED, said(READ), OK_1, OK_1).breaks("TOOLS-11")),
    "a result has no status": strict(
        *ONE_READ, shows(ASKED, said(READ), replace(OK_1, status=None)).breaks("TOOLS-11")
    ),
    "text may stand around an output": strict(
        *ONE_READ, shows(ASKED, said(READ), replace(OK_1, text=f"<{OK_1.text}>")), holds="TOOLS-12"
    ),
    "an output is cut short": strict(
        *ONE_READ, shows(ASKED, said(READ), replace(OK_1, text="OUT1Z")).breaks("TOOLS-12")
    ),
    "a result is missing": strict(*ONE_READ, shows(ASKED, said(READ)).breaks("TOOLS-12")),
    "an old output is dropped from a later request": strict(
        *ONE_READ,
        model(),
        stop(),
        user(SECOND.text),
        shows(ASKED, said(READ), replace(OK_1, text=""), AssistantMessage(ANSWER), SECOND).breaks("TOOLS-12"),
    ),
    "an unavailable call is shown as such": strict(
        *UNAVAILABLE, shows(ASKED, said(UNLISTED), ToolMessage("c1", "", "unavailable")), holds="TOOLS-13"
    ),
    "an unavailable call is shown as an error": strict(
        *UNAVAILABLE, shows(ASKED, said(UNLISTED), ERROR).breaks("TOOLS-13")
    ),
    "a denied call is shown as such": strict(*DENIAL, shows(ASKED, said(WRITE), DENIED), holds="APPROVAL-11"),
    "a denied call is shown as ok": strict(*DENIAL, shows(ASKED, said(WRITE), OK_1).breaks("APPROVAL-11")),
    "either of two same calls may be the denied one": strict(
        agent(approval_mode="safe_only", loopThreshold=5),
        user(),
        model(WRITE, WRITE),
        approve(WRITE),
        approve(WRITE, "no"),
        tool(WRITE),
        shows(ASKED, said(WRITE, WRITE), DENIED, replace(OK_1, id="c2")),
        holds="APPROVAL-11 TOOLS-12",
    ),
    "a failed call is shown with its message": strict(
        *SKIP, shows(ASKED, said(READ), ERROR), holds="ERRORS-14"
    ),
    "a failure's message is hidden": strict(
        *SKIP, shows(ASKED, said(READ), replace(ERROR, text="Sorry")).breaks("ERRORS-14")
    ),
    "a failed call is shown as skipped": strict(
        *SKIP, shows(ASKED, said(READ), replace(ERROR, status="skipped")).breaks("ERRORS-14")
    ),
    "a call cut off by an abort is shown as skipped": strict(
        *AFTER_ABORT, shows(ASKED, said(READ, READ_B), ERROR, SKIPPED, SECOND), holds="ERRORS-14 ERRORS-15"
    ),
    "a call cut off by an abort has no result": strict(
        *AFTER_ABORT, shows(ASKED, said(READ, READ_B), ERROR, SECOND).breaks("ERRORS-15")
    ),
    "a looping call is shown as skipped": strict(
        *AFTER_LOOP, shows(ASKED, said(READ, READ), OK_1, SKIPPED, SECOND), holds="LOOPS-11"
    ),
    "a looping call has no result": strict(
        *AFTER_LOOP, shows(ASKED, said(READ, READ), OK_1, SECOND).breaks("LOOPS-11")
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
