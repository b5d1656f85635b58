"""Area `iterations` at core."""

from collections.abc import Callable
from itertools import zip_longest

from aggroot_conformance.rules.book import Breach, Checks
from aggroot_conformance.rules.conversation import CORE, Conversation
from aggroot_conformance.rules.tools import unexecuted


def _stated(check: Callable[[Conversation], Checks]) -> Callable[[Conversation], Checks]:
    return lambda talk: check(talk) if "max_iterations" in talk.loop else iter(())


def at_most_n_replies_execute(talk: Conversation) -> Checks:
    executing = 0
    for this in talk.judged:
        executions = [event for event in this.events if event.kind == "tool"]
        executing = executing + bool(executions) if this.number else 0
        if executions and executing > talk.limit:
            yield Breach(
                executions[0], f"the calls of {executing} replies executed; the limit is {talk.limit}"
            )
        elif this.number == talk.limit and this.calls:
            yield any(reply.calls for reply in this.run.replies[talk.limit : talk.limit + 1])


def a_run_is_not_cut_short(talk: Conversation) -> Checks:
    for this in talk.judged:
        if this.smooth and this.calls and this.number < talk.limit and this.stop != "loop_detected":
            yield this.asks_model or Breach(this.end, f"ended after {this.number} of {talk.limit} iterations")


def the_limit_ends_the_run(talk: Conversation) -> Checks:
    for this, following in zip_longest(talk.judged, talk.judged[1:]):
        if not (this.smooth and this.calls and this.number == talk.limit) or this.stop == "loop_detected":
            continue
        if this.stop:
            blamed = ("ITERATIONS-3", "TOOLS-5") if unexecuted(this) else ()
            yield this.stop == "max_iterations" or Breach(
                this.end, "should have ended max_iterations", blamed
            )
        elif following and following.run is this.run and following.calm and following.stop != "loop_detected":
            ended = following.stop in ("max_iterations", "completed")
            yield ended or Breach(
                following.end, f"went on after {talk.limit} iterations and a closing request"
            )


_CHECKS = {
    "ITERATIONS-1": at_most_n_replies_execute,
    "ITERATIONS-2": a_run_is_not_cut_short,
    "ITERATIONS-3": the_limit_ends_the_run,
}
for _requirement, _check in _CHECKS.items():
    CORE.rule(_requirement)(_stated(_check))


@CORE.rule("ITERATIONS-4")
def the_default_limit_is_50(talk: Conversation) -> Checks:
    comes_near = any(len(run.replies) >= talk.limit - 1 for run in talk.case.runs)
    if "max_iterations" not in talk.loop and comes_near:
        for requirement, check in _CHECKS.items():
            for result in check(talk):
                blamed = ("ITERATIONS-4", requirement)
                yield result._replace(suspects=blamed) if isinstance(result, Breach) else result
