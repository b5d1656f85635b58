"""Faults in area `iterations`."""

from tests.mutants.runtime_faults.sites import (
    after_reply,
    before_execution,
    breaks_core,
    breaks_strict,
    counting_in_used,
    iterating,
    on_failure,
    on_open,
    on_result,
    on_run,
    runtime,
)

FAULTS = [
    breaks_core("one iteration too many", "ITERATIONS-1", iterating("range(loop.max_iterations + 1)")),
    breaks_core("one iteration too few", "ITERATIONS-2", iterating("range(loop.max_iterations - 1 or 1)")),
    breaks_core(
        "the count restarts after an approval",
        "ITERATIONS-1",
        *counting_in_used(),
        on_run("self.used = 0"),
        before_execution("if self.agent.approval_mode == 'always_ask': self.used = 0"),
        subtle=True,
    ),
    breaks_core(
        "the count restarts at a call that is made for the T-th time, with no alarm",
        "ITERATIONS-1",
        *counting_in_used(),
        on_run("self.used = 0"),
        on_result("if max(detector._made.values()) >= self.agent.loop.loop_threshold: self.used = 0"),
        subtle=True,
    ),
    breaks_core(
        "the count restarts after a denial",
        "ITERATIONS-1",
        *counting_in_used(),
        on_run("self.used = 0"),
        on_result("if result.status == 'denied': self.used = 0"),
        subtle=True,
    ),
    breaks_core(
        "a reply with a failure is not counted",
        "ITERATIONS-1",
        *counting_in_used(),
        on_run("self.used = 0"),
        on_failure("if call and attempts == 1: self.used -= 1"),
        subtle=True,
    ),
    breaks_core(
        "the count runs on through the conversation",
        "ITERATIONS-2",
        *counting_in_used(),
        on_open("self.used = 0"),
        on_run("self.used = min(self.used, loop.max_iterations - 1)"),
        subtle=True,
    ),
    breaks_core(
        "calls are counted, not replies",
        "ITERATIONS-2",
        *counting_in_used(),
        on_run("self.used = 0"),
        after_reply("self.used += len(reply.calls) - 1"),
        subtle=True,
    ),
    breaks_core(
        "the limit is reported as completed",
        "ITERATIONS-3",
        runtime('Outcome("max_iterations",', 'Outcome("completed",'),
    ),
    breaks_core(
        "an answer in the last iteration is reported as the limit",
        "PROMPT-5",
        after_reply("if not reply.calls and _ == loop.max_iterations - 1: break"),
        subtle=True,
    ),
    breaks_core(
        "the default limit is 51",
        "ITERATIONS-4",
        iterating("range(51 if loop.max_iterations == 50 else loop.max_iterations)"),
        subtle=True,
    ),
    breaks_core(
        "no limit goes above 100",
        "ITERATIONS-2",
        iterating("range(min(loop.max_iterations, 100))"),
        subtle=True,
    ),
    breaks_strict(
        "a reply whose calls were all denied is not counted",
        "ITERATIONS-5",
        *counting_in_used(),
        on_run("self.used = 0"),
        after_reply(
            "if reply.calls and all(m.status == 'denied'"
            " for m in self.messages[-len(reply.calls):]): self.used -= 1"
        ),
        subtle=True,
    ),
    breaks_strict(
        "a failed model request is counted",
        "ITERATIONS-6",
        *counting_in_used(),
        on_run("self.used = 0"),
        on_failure("if not call: self.used += 1"),
        subtle=True,
    ),
]
