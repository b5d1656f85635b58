"""Faults in area `errors`."""

from tests.mutants.implementation import Edit
from tests.mutants.runtime_faults.sites import (
    after_reply,
    before,
    breaks_core,
    breaks_strict,
    on_failure,
    on_iteration,
    on_open,
    on_reply,
    on_result,
    runtime,
)

QUESTION = "self._user.ask_error(message, call)"

FAULTS = [
    breaks_core(
        "work goes on after an abort",
        "ERRORS-1",
        on_failure("if call and policy == 'abort': return 'skip'"),
    ),
    breaks_core(
        "an aborted run is called completed",
        "ERRORS-1",
        runtime('Outcome("aborted", output.message)', 'Outcome("completed", output.message)'),
    ),
    breaks_core(
        "an abort is lost unless its call is the reply's last",
        "ERRORS-1",
        on_result("if outcome and len(unanswered) > 1: outcome = None"),
        subtle=True,
    ),
    breaks_core(
        "retry behaves as abort",
        "ERRORS-2",
        on_failure("if policy == 'retry': return 'abort'"),
    ),
    breaks_core(
        "retry asks about high-risk tools",
        "ERRORS-2",
        on_failure("if call and policy == 'retry' and self._risks[call.name] == 'high': policy = 'ask'"),
        subtle=True,
    ),
    breaks_core(
        "the third failure of a conversation aborts, whichever call it is",
        "ERRORS-2",
        on_open("self.failed = 0"),
        on_failure("self.failed += 1", "if policy == 'retry' and self.failed >= 3: return 'abort'"),
        subtle=True,
    ),
    breaks_core(
        "retrying never ends",
        "ERRORS-3",
        runtime("if attempts < ATTEMPTS", "if call or attempts < ATTEMPTS"),
        subtle=True,
    ),
    breaks_core(
        "the answer retry stands for the call's later failures",
        "ERRORS-4",
        on_failure("if call and policy == 'ask' and attempts > 1: return 'retry'"),
        subtle=True,
    ),
    breaks_core(
        "the answer abort is taken for skip",
        "ERRORS-5",
        runtime(QUESTION, f"{QUESTION}.replace('abort', 'skip')"),
    ),
    breaks_core(
        "the answer abort is ignored after a retry",
        "ERRORS-5",
        runtime(QUESTION, f"{QUESTION}.replace('abort', 'skip' if attempts > 1 else 'abort')"),
        subtle=True,
    ),
    breaks_core(
        "the answer retry is taken for abort",
        "ERRORS-6",
        runtime(QUESTION, f"{QUESTION}.replace('retry', 'abort')"),
    ),
    breaks_strict(
        "the reply's other calls execute after an abort",
        "ERRORS-7",
        on_reply("self.ending = None"),
        on_result(
            "if self.agent.loop.on_error == 'abort': self.ending, outcome = self.ending or outcome, None"
        ),
        after_reply("outcome = self.ending or outcome"),
        subtle=True,
    ),
    breaks_strict(
        "retry makes four attempts",
        "ERRORS-8",
        runtime("attempts < ATTEMPTS", "attempts < ATTEMPTS + bool(call)"),
    ),
    breaks_strict(
        "the calls of a reply share three attempts",
        "ERRORS-8",
        on_iteration("self.failed = 0"),
        on_failure("if call and policy == 'retry': attempts = self.failed = self.failed + 1"),
        subtle=True,
    ),
    breaks_strict(
        "ask gives up after three attempts",
        "ERRORS-9",
        on_failure("if call and policy == 'ask' and attempts > 3: return 'abort'"),
        subtle=True,
    ),
    breaks_strict(
        "nobody to ask means skip",
        "ERRORS-10",
        runtime('except Failure:\n            return "abort"', 'except Failure:\n            return "skip"'),
    ),
    breaks_strict(
        "a failed model request is never retried", "ERRORS-11", on_failure("if not call: return 'abort'")
    ),
    breaks_strict(
        "the default policy is retry",
        "ERRORS-12",
        runtime("policy = self.agent.loop.on_error", "policy = self.policy"),
        Edit(
            "adapter",
            "    def run(message",
            "    conversation.policy = conversation.agent.loop.on_error"
            " if b'on_error' in path.read_bytes() else 'retry'\n\n    def run(message",
        ),
    ),
    breaks_strict(
        "a question names the reply's first call",
        "ERRORS-13",
        on_reply("self.calls = reply.calls"),
        runtime(QUESTION, "self._user.ask_error(message, call and self.calls[0])"),
        subtle=True,
    ),
    breaks_strict(
        "the failure is hidden from the model",
        "ERRORS-14",
        runtime('Result(call.id, output.message, "error")', 'Result(call.id, "", "error")'),
    ),
    breaks_strict(
        "the model is told of the first failure, not the last",
        "ERRORS-14",
        before("runtime", '                if choice != "retry":', "messages.append(str(failure))"),
        before("runtime", "        attempts = itertools.count(1)", "messages = []"),
        runtime("_GivenUp(str(failure), choice)", "_GivenUp(messages[0], choice)"),
        subtle=True,
    ),
    breaks_strict(
        "an abort leaves calls without results for the next run",
        "ERRORS-15",
        on_result("if outcome: unanswered = deque([call])"),
        subtle=True,
    ),
]
