"""Area `iterations` at core. Where the file states no limit, each rule judges ITERATIONS-4 instead."""

from aggroot_conformance.rules.conversation import CORE, Conversation
from aggroot_conformance.rules.verdicts import Held, Verdicts, Violated, verdict
from aggroot_conformance.trace.events import ExecutionBegan


def _named(talk: Conversation, requirement: str) -> str:
    return requirement if "max_iterations" in talk.core.loop else "ITERATIONS-4"


@CORE.rule("ITERATIONS-1", "ITERATIONS-4")
def at_most_n_replies_execute(talk: Conversation) -> Verdicts:
    requirement, limit, executing = _named(talk, "ITERATIONS-1"), talk.core.limit, 0
    for turn, _ in talk.judged:
        execution = next((event for event in turn.handling if isinstance(event, ExecutionBegan)), None)
        executing = executing + bool(execution) if turn.number else 0
        if execution and executing > limit:
            why = f"the calls of {executing} replies executed; the limit is {limit}"
            yield Violated(requirement, execution, why)
        elif turn.calls and turn.number >= limit:
            yield Held(requirement)


@CORE.rule("ITERATIONS-2", "ITERATIONS-4")
def a_run_is_not_cut_short(talk: Conversation) -> Verdicts:
    requirement, limit = _named(talk, "ITERATIONS-2"), talk.core.limit
    for turn, end in talk.smooth:
        if turn.calls and turn.number < limit and turn.stop not in ("", "loop_detected"):
            yield Violated(requirement, end, f"ended after {turn.number} of {limit} iterations")
        elif turn.number == limit:
            yield Held(requirement)


@CORE.rule("ITERATIONS-3", "ITERATIONS-4")
def the_limit_ends_the_run(talk: Conversation) -> Verdicts:
    requirement, limit = _named(talk, "ITERATIONS-3"), talk.core.limit
    last = {turn: end for turn, end in talk.smooth if turn.calls and turn.number == limit}
    for turn, end in last.items():
        if turn.stop not in ("", "loop_detected"):
            problem = "" if turn.stop == "max_iterations" else "should have ended max_iterations"
            yield verdict(requirement, end, problem)
    for closing, end in talk.judged if last else ():
        if closing.previous in last and talk.is_untroubled(closing) and closing.stop != "loop_detected":
            has_ended = closing.stop in ("max_iterations", "completed")
            problem = "" if has_ended else f"went on after {limit} iterations and a closing request"
            yield verdict(requirement, end, problem)
