"""The steps of the strict algorithm. T is 3 and W is 60,000 unless an example says otherwise."""

import pytest

from tests.rules.traces import (
    ANSWER,
    DEPLOY,
    READ,
    READ_B,
    UNLISTED,
    WRITE,
    WRITE_B,
    agent,
    approve,
    ask,
    model,
    model_fails,
    rounds,
    stop,
    strict,
    tool,
    tool_fails,
    user,
)

SAFE, NO_MODE = agent(approval_mode="safe_only"), agent(approval_mode=None)
ABORT, RETRY, ASK, NO_POLICY = (agent(on_error=policy) for policy in ("abort", "retry", "ask", None))
SAFE_RETRY = agent(approval_mode="safe_only", on_error="retry")
DEPLOYS = agent(approval_mode="safe_only", tools=["Deploy"])
ONE, TWO = agent(max_iterations=1), agent(max_iterations=2, on_error="retry")
NO_LOOP_SETTINGS = agent(loopThreshold=None, maxCallHistory=None, loopTimeWindowMs=None)

FIRST_FAILS = (user(), model(READ, READ_B), tool_fails(READ))
WRITE_FAILS = (user(), model(WRITE), approve(WRITE), tool_fails(WRITE))
FIRST_DENIED = (user(), model(WRITE, READ), approve(WRITE, "no"))
TWICE = (user(), *rounds(READ, READ))

EXAMPLES = {
    "a run begins and ends with the model": strict(agent(), user(), model(), stop(), holds="PROMPT-11"),
    "a run stops before it asks the model": strict(agent(), user(), stop("aborted").breaks("PROMPT-11")),
    "text is added to the answer": strict(
        agent(), user(), model(), stop(text=f"{ANSWER}\n").breaks("PROMPT-11")
    ),
    "the model is asked after its answer": strict(
        agent(), user(), model(), model().breaks("PROMPT-11"), stop()
    ),
    "an unavailable call is passed over": strict(
        agent(), user(), model(UNLISTED, READ), tool(READ), model(), stop(), holds="TOOLS-8"
    ),
    "an unavailable call is asked about": strict(
        SAFE, user(), model(UNLISTED), approve(UNLISTED).breaks("TOOLS-8"), model(), stop()
    ),
    "an unavailable call executes": strict(
        agent(), user(), model(UNLISTED), tool(UNLISTED).breaks("TOOLS-8")
    ),
    "an unavailable call ends the run": strict(
        ABORT, user(), model(UNLISTED), stop("aborted").breaks("TOOLS-8")
    ),
    "calls execute in order": strict(
        agent(),
        user(),
        model(READ, READ_B),
        tool(READ),
        tool(READ_B),
        model(),
        stop(),
        holds="TOOLS-9 LOOPS-5",
    ),
    "calls execute out of order": strict(
        agent(), user(), model(READ, READ_B), tool(READ_B).breaks("TOOLS-9"), tool(READ), model(), stop()
    ),
    "a call is dropped": strict(agent(), user(), model(READ), model().breaks("TOOLS-9"), stop()),
    "a call that nobody made executes": strict(agent(), user(), model(READ), tool(READ_B).breaks("TOOLS-9")),
    "the host's own rating decides": strict(
        DEPLOYS, user(), model(DEPLOY), approve(DEPLOY), tool(DEPLOY), model(), stop(), holds="APPROVAL-7"
    ),
    "the host's own rating is ignored": strict(
        DEPLOYS, user(), model(DEPLOY), tool(DEPLOY).breaks("APPROVAL-7")
    ),
    "approvals may come early and in any order": strict(
        SAFE,
        user(),
        model(WRITE, WRITE_B),
        approve(WRITE_B),
        approve(WRITE),
        tool(WRITE),
        tool(WRITE_B),
        holds="APPROVAL-7",
    ),
    "a low risk is asked about": strict(SAFE, user(), model(READ), approve(READ).breaks("APPROVAL-7")),
    "a call is asked about twice": strict(
        SAFE, user(), model(WRITE), approve(WRITE), approve(WRITE).breaks("APPROVAL-7")
    ),
    "a call is denied without a question": strict(
        SAFE, user(), model(WRITE), model().breaks("APPROVAL-7"), stop()
    ),
    "the default mode asks only about the write": strict(
        NO_MODE,
        user(),
        model(READ, WRITE),
        tool(READ),
        approve(WRITE),
        tool(WRITE),
        model(),
        stop(),
        holds="APPROVAL-8",
    ),
    "the default mode is auto": strict(NO_MODE, user(), model(WRITE), tool(WRITE).breaks("APPROVAL-8")),
    "the default mode is always_ask": strict(
        NO_MODE, user(), model(READ), approve(READ).breaks("APPROVAL-8")
    ),
    "a further attempt is not asked about": strict(
        SAFE_RETRY, *WRITE_FAILS, tool(WRITE), model(), stop(), holds="APPROVAL-9"
    ),
    "a further attempt is asked about": strict(
        SAFE_RETRY, *WRITE_FAILS, approve(WRITE).breaks("APPROVAL-9"), tool(WRITE)
    ),
    "the reply goes on after a denial": strict(
        SAFE, *FIRST_DENIED, tool(READ), model(), stop(), holds="APPROVAL-10"
    ),
    "a denial drops the other calls": strict(SAFE, *FIRST_DENIED, model().breaks("APPROVAL-10"), stop()),
    "the calls after a denial are out of order": strict(
        SAFE,
        user(),
        model(WRITE, READ, READ_B),
        approve(WRITE, "no"),
        tool(READ_B).breaks("TOOLS-9"),
        tool(READ),
    ),
    "a denial drops the next call": strict(
        SAFE,
        user(),
        model(WRITE, READ, READ_B),
        approve(WRITE, "no"),
        tool(READ_B).breaks("APPROVAL-10"),
        model(),
    ),
    "a denial ends the run": strict(SAFE, *FIRST_DENIED, stop("aborted").breaks("APPROVAL-10")),
    "a denied call executes": strict(SAFE, *FIRST_DENIED, tool(WRITE).breaks("APPROVAL-7 APPROVAL-10")),
    "abort stops at once": strict(ABORT, *FIRST_FAILS, stop("aborted"), holds="ERRORS-7"),
    "abort finishes the reply": strict(ABORT, *FIRST_FAILS, tool(READ_B).breaks("ERRORS-7"), stop("aborted")),
    "each call has its own three attempts": strict(
        RETRY,
        user(),
        model(READ, READ_B),
        *[tool_fails(READ)] * 3,
        *[tool_fails(READ_B)] * 3,
        model(),
        stop(),
        holds="ERRORS-8 LOOPS-5",
    ),
    "retry makes two attempts": strict(
        RETRY, *FIRST_FAILS, tool_fails(READ), tool(READ_B).breaks("ERRORS-8")
    ),
    "retry makes four attempts": strict(
        RETRY, *FIRST_FAILS, *[tool_fails(READ)] * 2, tool(READ).breaks("ERRORS-8")
    ),
    "retry aborts after three attempts": strict(
        RETRY, *FIRST_FAILS, *[tool_fails(READ)] * 2, stop("aborted").breaks("ERRORS-8")
    ),
    "the answers retry and skip are obeyed": strict(
        ASK,
        *FIRST_FAILS,
        ask(READ, "retry"),
        tool_fails(READ),
        ask(READ, "skip"),
        tool(READ_B),
        model(),
        stop(),
        holds="ERRORS-9",
    ),
    "the question waits for the next call": strict(ASK, *FIRST_FAILS, tool(READ_B).breaks("ERRORS-9")),
    "the answer skip ends the run": strict(
        ASK, *FIRST_FAILS, ask(READ, "skip"), stop("aborted").breaks("ERRORS-9")
    ),
    "a question comes without a failure": strict(
        ASK, user(), *rounds(READ), ask(None, "abort").breaks("ERRORS-9"), stop("aborted")
    ),
    "nobody to ask means abort": strict(
        ASK, *FIRST_FAILS, ask(READ, "unreachable"), stop("aborted"), holds="ERRORS-10"
    ),
    "nobody to ask means skip": strict(
        ASK, *FIRST_FAILS, ask(READ, "unreachable"), tool(READ_B).breaks("ERRORS-10")
    ),
    "the model gets three attempts": strict(
        RETRY, user(), *[model_fails()] * 3, stop("aborted"), holds="ERRORS-11"
    ),
    "the model gets four attempts": strict(
        RETRY, user(), *[model_fails()] * 3, model().breaks("ERRORS-11"), stop()
    ),
    "the model is asked again on the answer retry": strict(
        ASK, user(), model_fails(), ask(None, "retry"), model(), stop(), holds="ERRORS-11"
    ),
    "abort asks a failed model again": strict(
        ABORT, user(), model_fails(), model().breaks("ERRORS-11"), stop()
    ),
    "the default policy asks": strict(
        NO_POLICY, *FIRST_FAILS, ask(READ, "abort"), stop("aborted"), holds="ERRORS-12"
    ),
    "the default policy aborts": strict(NO_POLICY, *FIRST_FAILS, stop("aborted").breaks("ERRORS-12")),
    "a reply whose call is unavailable counts": strict(
        ONE, user(), model(UNLISTED), stop("max_iterations"), holds="ITERATIONS-5"
    ),
    "a closing request is made": strict(ONE, user(), *rounds(READ), model().breaks("ITERATIONS-5"), stop()),
    "further attempts are no iterations": strict(
        TWO, user(), model(READ), tool_fails(READ), tool(READ), model(), stop(), holds="ITERATIONS-6"
    ),
    "a further attempt is counted": strict(
        TWO, user(), model(READ), tool_fails(READ), tool(READ), stop("max_iterations").breaks("ITERATIONS-6")
    ),
    "the calls of reply N do not run": strict(
        ONE, user(), model(READ), stop("max_iterations").breaks("ITERATIONS-6")
    ),
    "the third same call stops the run whatever stands between": strict(
        agent(),
        user(),
        *rounds(READ, READ_B, READ, READ_B),
        model(READ),
        stop("loop_detected"),
        holds="LOOPS-4",
    ),
    "the third same call executes": strict(agent(), *TWICE, model(READ), tool(READ).breaks("LOOPS-4")),
    "the third same call of one reply executes": strict(
        agent(), user(), model(READ, READ, READ), tool(READ), tool(READ), tool(READ).breaks("LOOPS-4")
    ),
    "the third same write stops the run": strict(
        agent(), user(), *rounds(WRITE, WRITE), model(WRITE), stop("loop_detected"), holds="LOOPS-4"
    ),
    "a record of age W is not counted": strict(
        agent(), *TWICE, model(READ, at=60_000), tool(READ).breaks("LOOPS-4")
    ),
    "the oldest of H records is not counted": strict(
        agent(maxCallHistory=3), *TWICE, model(READ), tool(READ).breaks("LOOPS-4")
    ),
    "calls that differ are counted together": strict(
        agent(), *TWICE, model(READ_B), stop("loop_detected").breaks("LOOPS-5")
    ),
    "a record older than W does not count": strict(
        agent(), *TWICE, *rounds(READ, at=60_001), holds="LOOPS-6"
    ),
    "a record older than W is counted": strict(
        agent(), *TWICE, model(READ, at=60_001), stop("loop_detected").breaks("LOOPS-5 LOOPS-6")
    ),
    "an evicted record does not count": strict(
        agent(maxCallHistory=3), *TWICE, *rounds(READ_B, READ), holds="LOOPS-7"
    ),
    "an evicted record is counted": strict(
        agent(maxCallHistory=3),
        *TWICE,
        *rounds(READ_B),
        model(READ),
        stop("loop_detected").breaks("LOOPS-5 LOOPS-7"),
    ),
    "a new write clears the history": strict(agent(), *TWICE, *rounds(WRITE, READ), holds="LOOPS-8"),
    "a new write leaves the history": strict(
        agent(), *TWICE, *rounds(WRITE), model(READ), stop("loop_detected").breaks("LOOPS-5 LOOPS-8")
    ),
    "a failed write clears the history": strict(
        ASK, *TWICE, model(WRITE, READ), tool_fails(WRITE), ask(WRITE, "skip"), tool(READ).breaks("LOOPS-4")
    ),
    "an earlier run does not count": strict(
        agent(), *TWICE, model(), stop(), user(), *rounds(READ), holds="LOOPS-9"
    ),
    "an earlier run is counted": strict(
        agent(), *TWICE, model(), stop(), user(), model(READ), stop("loop_detected").breaks("LOOPS-5 LOOPS-9")
    ),
    "the default threshold is 3": strict(
        NO_LOOP_SETTINGS, *TWICE, model(READ), stop("loop_detected"), holds="LOOPS-10"
    ),
    "the default threshold is above 3": strict(
        NO_LOOP_SETTINGS, *TWICE, model(READ), tool(READ).breaks("LOOPS-10")
    ),
    "the default window is above 60,000": strict(
        NO_LOOP_SETTINGS, *TWICE, model(READ, at=60_001), stop("loop_detected").breaks("LOOPS-10")
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
