"""Events are frozen, and are cut into turns."""

import pytest

from aggroot_conformance.trace.events import ExecutionBegan, ModelAsked, RunStarted, RunStopped, ToolCall
from aggroot_conformance.trace.turns import repeats_an_id, turns_of
from tests.rules.traces import (
    READ,
    READ_B,
    WRITE,
    agent,
    approve,
    core,
    model,
    model_fails,
    opens,
    rounds,
    stop,
    tool,
    tool_fails,
    user,
)


def events(*steps):
    return core(agent(), *steps).trace.events


def test_an_event_cannot_be_changed():
    with pytest.raises(AttributeError, match="immutable"):
        RunStarted("a").message = "b"


def test_two_events_that_look_alike_are_still_two():
    first, second = ExecutionBegan("Read", {}), ExecutionBegan("Read", {})
    assert first != second
    assert len({first, second}) == 2
    assert first.key == second.key


def test_each_run_begins_with_a_turn_that_has_no_reply():
    turns = turns_of(events(opens(), user(), *rounds(READ), model(), stop(), user(), model(), stop()))
    assert [turn.number for turn in turns] == [0, 1, 2, 0, 1]
    assert [turn.reply is None for turn in turns] == [True, False, False, True, False]
    assert [turn.previous for turn in turns] == [None, turns[0], turns[1], None, turns[3]]


def test_a_turn_ends_with_a_request_or_a_stop_unless_the_trace_breaks_off():
    first, second, third, last = turns_of(events(user(), model(), stop(), user(), model(READ)))
    assert [type(turn.end) for turn in (first, second, third)] == [ModelAsked, RunStopped, ModelAsked]
    assert (second.stop, second.request) == ("completed", None)
    assert (last.end, last.stop, last.unexecuted.key) == (None, "", READ.key)


def test_what_follows_a_failed_model_request_is_not_the_handling_of_the_calls():
    _, turn = turns_of(events(user(), *rounds(READ), model_fails(), stop("aborted")))
    assert turn.model_failed
    assert turn.handling == turn.events[:3]
    assert turn.request is turn.handling[-1]


def test_same_calls_are_counted_together():
    steps = (model(READ, WRITE, READ), approve(WRITE, "no"), tool(READ), tool(READ))
    _, turn = turns_of(events(user(), *steps))
    read, write = turn.same[READ.key], turn.same[WRITE.key]
    assert (read.count, read.attempts, read.answers, read.output) == (2, 2, [], "Got OUT1Z")
    assert (write.count, write.attempts, write.answers, write.output) == (1, 0, ["no"], None)


def test_repeats_are_counted_across_runs_and_spent_iterations_are_not():
    first_run = (user(), model(READ), tool_fails(READ), tool(READ), *rounds(READ_B), stop("aborted"))
    turns = turns_of(events(*first_run, user(), *rounds(READ, READ)))
    assert [turn.most_repeats for turn in turns] == [0, 2, 2, 2, 3, 4]
    assert [turn.spent for turn in turns] == [0, 2, 3, 0, 1, 2]
    assert [turn.repeats_within_run for turn in turns] == [False] * 5 + [True]


def test_a_repeated_id_is_noticed_across_replies():
    assert repeats_an_id(events(user(), *rounds(READ, ToolCall("c1", "Write", {}))))
    assert not repeats_an_id(events(user(), *rounds(READ, READ)))
