"""What core tolerates, and that each predicate is what lets its traces pass."""

import inspect

import pytest

from aggroot_conformance import rules
from aggroot_conformance.rules import tolerances
from tests.rules.traces import (
    READ,
    READ_B,
    READ_C,
    UNLISTED,
    WRITE,
    WRITE_B,
    agent,
    approve,
    ask,
    core,
    model,
    model_fails,
    rounds,
    stop,
    tool,
    tool_fails,
    user,
)

SAFE, RETRY = agent(approval_mode="safe_only"), agent(on_error="retry")
READ_FAILS = (user(), model(READ), tool_fails(READ))
BOTH_FAIL = (user(), model(READ, READ_B), tool_fails(READ), tool_fails(READ_B))
DENIAL = (user(), model(WRITE, READ), approve(WRITE, "no"))
TWICE = (user(), *rounds(READ, READ))

TOLERATED = {
    "lost_in_any_wording": {
        "the identity is escaped": core(
            agent(identity="<b> WHO1Z"), user(), model(system="&lt;b&gt; WHO1Z"), stop(), holds="PROMPT-2"
        ),
    },
    "unavailable_call_may_end_run": {
        "an unavailable call ends the run": core(agent(), user(), model(UNLISTED), stop("aborted")),
    },
    "denial_may_end_run": {
        "a denial ends the run": core(SAFE, *DENIAL, stop("aborted")),
        "a denial ends the reply's other calls": core(SAFE, *DENIAL, model(), stop()),
        "the same call as a denied one is not asked about": core(
            SAFE, *DENIAL, model(WRITE), model(), stop()
        ),
    },
    "may_ask_again_before_retry": {
        "a retry is asked about again": core(
            agent(approval_mode="safe_only", on_error="retry"),
            user(),
            model(WRITE),
            approve(WRITE),
            tool_fails(WRITE),
            approve(WRITE),
            tool(WRITE),
            model(),
            stop(),
        ),
    },
    "may_end_run": {
        "a second failure ends the run": core(
            agent(on_error="retry", loopThreshold=9), *READ_FAILS, tool_fails(READ), stop("aborted")
        ),
    },
    "rest_of_run_is_free": {
        "anything follows skip": core(agent(), *READ_FAILS, ask(READ, "skip"), model(), stop("aborted")),
        "anything follows a failure to ask": core(
            agent(), *READ_FAILS, ask(READ, "unreachable"), model(), stop("aborted")
        ),
        "anything follows a failed model request": core(
            RETRY, user(), model_fails(), model(), stop("aborted")
        ),
        "anything follows an unclear question": core(
            agent(), *BOTH_FAIL, ask(READ, "abort", arguments=None), model(), stop()
        ),
    },
    "may_be_at_limit": {
        "the calls of reply N do not run before a closing request": core(
            agent(max_iterations=1), user(), model(READ), model(tools=()), stop()
        ),
        "a failed attempt counts as an iteration": core(
            agent(max_iterations=2, on_error="retry"), *READ_FAILS, stop("max_iterations")
        ),
    },
    "may_be_loop_alarm": {
        "call T is left unexecuted": core(agent(), *TWICE, model(READ), model(), stop()),
        "the history is kept across runs": core(
            agent(), *TWICE, model(), stop(), user(), model(READ), stop("loop_detected")
        ),
        "a failed attempt counts as a same call": core(
            RETRY, user(), *rounds(READ), model(READ), tool_fails(READ), stop("loop_detected")
        ),
    },
    "may_be_in_range": {
        "a call of age W counts": core(agent(), *TWICE, model(READ, at=60_000), stop("loop_detected")),
        "a call just outside the history counts": core(
            agent(maxCallHistory=4), *TWICE, *rounds(READ_B, READ_C), model(READ), stop("loop_detected")
        ),
    },
}

EXAMPLES = {name: each for examples in TOLERATED.values() for name, each in examples.items()} | {
    "calls are approved in a batch and reordered": core(
        SAFE,
        user(),
        model(WRITE, WRITE_B),
        approve(WRITE),
        approve(WRITE_B),
        tool(WRITE_B),
        tool(WRITE),
        model(),
        stop(),
        holds="APPROVAL-4 TOOLS-5",
    ),
    "the reply's other calls execute after a failure": core(
        agent(on_error="abort"),
        user(),
        model(READ, READ_B),
        tool_fails(READ),
        tool(READ_B),
        stop("aborted"),
        holds="ERRORS-1",
    ),
    "the run after a skip is judged again": core(
        agent(),
        *READ_FAILS,
        ask(READ, "skip"),
        stop("aborted"),
        user(),
        model(),
        stop("aborted").breaks("PROMPT-5"),
    ),
    "no tolerance lets a call execute again": core(
        agent(), *READ_FAILS, ask(READ, "skip"), *rounds(READ_B), tool(READ_B).breaks("TOOLS-4")
    ),
    "no tolerance lets a call execute unasked": core(
        SAFE, *TWICE, model(READ), model(WRITE), tool(WRITE).breaks("APPROVAL-2")
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected


def only_verbatim(original, text):
    return None if original in text else original


@pytest.mark.parametrize(
    ("predicate", "name"), [(each, name) for each in TOLERATED for name in TOLERATED[each]]
)
def test_without_its_predicate_a_tolerated_trace_is_a_violation(predicate, name, monkeypatch):
    intolerant = only_verbatim if predicate == "lost_in_any_wording" else lambda *_: False
    for _, module in inspect.getmembers(rules, inspect.ismodule):
        if hasattr(module, predicate):  # each module that imports it has a name of its own for it
            monkeypatch.setattr(module, predicate, intolerant)
    assert EXAMPLES[name].violations == set()
    assert EXAMPLES[name].outcome()["violated"]


def test_every_predicate_has_a_trace():
    functions = inspect.getmembers(tolerances, inspect.isfunction)
    own = {name for name, each in functions if each.__module__ == tolerances.__name__}
    assert {name for name in own if not name.startswith("_")} == TOLERATED.keys()
