import pytest

from aggroot_reference.agent import Agent
from aggroot_reference.ports import Call, Failure, FinalFailure, Reply, Result, UserMessage
from aggroot_reference.runtime import Conversation, Outcome

DONE = Reply("done")


def calls(*specs):
    """A reply from names, or (name, arguments) pairs."""
    pairs = [(spec, {}) if isinstance(spec, str) else spec for spec in specs]
    return Reply("", tuple(Call(f"c{n}", name, arguments) for n, (name, arguments) in enumerate(pairs)))


def failures(count):
    return [Failure(f"failure {n}") for n in range(1, count + 1)]


class Host:
    """Every port, answering from scripts and logging what it was asked."""

    def __init__(self, replies, *, approvals=(), outputs=(), choices=(), times=(), **fields):
        self.risks = {"Read": "low", "Edit": "medium", "Shell": "high"}
        self.replies, self.approvals, self.outputs = list(replies), list(approvals), list(outputs)
        self.choices, self.times = list(choices), list(times)
        self.log, self.requests, self.events = [], [], []
        agent = Agent.model_validate({"name": "a", "approval_mode": "auto", **fields})
        self.conversation = Conversation(
            agent, model=self.model, tools=self, user=self, clock=self.clock, observe=self.events.append
        )

    def answer(self, entry, script, default=None):
        self.log.append(entry)
        answer = script.pop(0) if script or default is None else default
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def model(self, request):
        self.requests.append((request, list(request.messages)))
        return self.answer("model", self.replies, DONE)

    def objection(self, call):
        return call.arguments.get("objection")

    def execute(self, call):
        return self.answer(call.name, self.outputs, "output")

    def approve(self, call):
        return self.answer(f"{call.name}?", self.approvals)

    def ask_error(self, message, call):
        return self.answer((message, call and call.name), self.choices)

    def clock(self):
        return self.times.pop(0) if self.times else 0

    def run(self):
        return self.conversation.run("go")

    @property
    def results(self):
        return [message for message in self.conversation.messages if isinstance(message, Result)]

    @property
    def statuses(self):
        return [result.status for result in self.results]


def test_the_model_gets_the_prompt_the_model_name_and_the_history_of_every_run():
    reply = calls("Read", "Edit")
    host = Host([reply], outputs=["one", "two"], identity="I am {me}", preferredModel="m1")
    assert host.run() == Outcome("completed", "done")
    host.conversation.run("again")
    request, messages = host.requests[-1]
    assert request.system.startswith("I am {me}")
    assert request.model == "m1"
    assert messages == [
        UserMessage("go"),
        reply,
        Result("c0", "one", "ok"),
        Result("c1", "two", "ok"),
        DONE,
        UserMessage("again"),
    ]


@pytest.mark.parametrize(
    ("fields", "offered", "statuses"),
    [
        ({}, ("Read", "Edit", "Shell"), ["ok", "unavailable", "ok"]),
        ({"tools": []}, (), ["unavailable"] * 3),
        ({"tools": ["Read", "Bash", "Read"]}, ("Read",), ["unavailable", "unavailable", "ok"]),
    ],
)
def test_only_tools_that_are_listed_and_present_are_offered_and_run(fields, offered, statuses):
    host = Host([calls("Edit", "Bash", "Read")], loop={"on_error": "abort"}, **fields)
    assert host.run().stop == "completed"
    assert host.requests[0][0].tools == offered
    assert host.statuses == statuses
    assert len(host.log) == 2 + statuses.count("ok")


@pytest.mark.parametrize(
    ("mode", "log"),
    [
        ("auto", ["Read", "Edit", "Shell"]),
        ("safe_only", ["Read", "Edit?", "Edit", "Shell?", "Shell"]),
        ("always_ask", ["Read?", "Read", "Edit?", "Edit", "Shell?", "Shell"]),
    ],
)
def test_the_mode_decides_what_is_asked(mode, log):
    host = Host([calls("Read", "Edit", "Shell", "Bash")], approvals=[True] * 3, approval_mode=mode)
    host.run()
    assert host.log == ["model", *log, "model"]


@pytest.mark.parametrize("answer", [False, Failure("nobody there")])
def test_a_yes_is_for_one_call_and_a_denial_is_no_failure(answer):
    reply = calls("Edit", "Edit", "Read")
    host = Host([reply], approvals=[True, answer], approval_mode="safe_only", loop={"on_error": "abort"})
    assert host.run().stop == "completed"
    assert host.log == ["model", "Edit?", "Edit", "Edit?", "Read", "model"]
    assert host.statuses == ["ok", "denied", "ok"]


def test_an_objection_goes_to_the_model_without_asking_anyone():
    host = Host([calls(("Edit", {"objection": "no path"}))], approval_mode="always_ask")
    assert host.run().stop == "completed"
    assert host.log == ["model", "model"]
    assert host.results == [Result("c0", "no path", "error")]


@pytest.mark.parametrize(
    ("policy", "failed", "choices", "attempts", "stop", "statuses"),
    [
        ("abort", 1, [], 1, "aborted", ["error", "skipped"]),
        ("retry", 2, [], 3, "completed", ["ok", "ok"]),
        ("retry", 3, [], 3, "completed", ["error", "ok"]),
        ("ask", 4, ["retry"] * 4, 5, "completed", ["ok", "ok"]),
        ("ask", 2, ["retry", "skip"], 2, "completed", ["error", "ok"]),
        ("ask", 1, ["abort"], 1, "aborted", ["error", "skipped"]),
        ("ask", 1, [Failure("nobody there")], 1, "aborted", ["error", "skipped"]),
    ],
)
def test_a_failed_tool_goes_to_on_error(policy, failed, choices, attempts, stop, statuses):
    host = Host(
        [calls("Edit", "Read")],
        approvals=[True],
        outputs=failures(failed),
        choices=choices,
        approval_mode="safe_only",
        loop={"on_error": policy, "max_iterations": 2, "loopThreshold": 2},
    )
    assert host.run() == Outcome(stop, "done" if stop == "completed" else f"failure {failed}")
    assert host.statuses == statuses
    assert host.results[0].text == ("output" if statuses[0] == "ok" else f"failure {failed}")
    assert host.log.count("Edit") == attempts
    questions = [entry for entry in host.log if isinstance(entry, tuple)]
    assert questions == [(f"failure {n + 1}", "Edit") for n in range(len(choices))]


@pytest.mark.parametrize(
    ("policy", "failed", "choices", "attempts", "stop"),
    [
        ("abort", 1, [], 1, "aborted"),
        ("retry", 2, [], 3, "completed"),
        ("retry", 3, [], 3, "aborted"),
        ("ask", 3, ["retry"] * 3, 4, "completed"),
        ("ask", 1, ["abort"], 1, "aborted"),
        ("ask", 1, ["skip"], 1, "aborted"),
        ("ask", 1, [Failure("nobody there")], 1, "aborted"),
    ],
)
def test_a_failed_model_request_goes_to_on_error(policy, failed, choices, attempts, stop):
    host = Host(failures(failed), choices=choices, loop={"on_error": policy, "max_iterations": 1})
    assert host.run() == Outcome(stop, "done" if stop == "completed" else f"failure {failed}")
    assert host.log.count("model") == attempts
    questions = [entry for entry in host.log if isinstance(entry, tuple)]
    assert questions == [(f"failure {n + 1}", None) for n in range(len(choices))]


def test_each_call_and_each_request_has_its_own_attempts():
    replies = [*failures(2), calls("Read", "Edit"), *failures(2)]
    host = Host(replies, outputs=[*failures(2), "one", *failures(2), "two"], loop={"on_error": "retry"})
    assert host.run().stop == "completed"
    assert host.statuses == ["ok", "ok"]


def test_each_run_gets_max_iterations_replies_and_their_calls():
    host = Host([calls(("Read", {"n": n})) for n in range(9)], loop={"max_iterations": 2})
    assert [host.run().stop, host.run().stop] == ["max_iterations"] * 2
    assert host.log == ["model", "Read"] * 4


def test_a_loop_skips_the_looping_call_and_the_rest_of_the_reply():
    host = Host([calls("Read"), calls("Read"), calls("Bash", "Read", "Edit")])
    assert host.run().stop == "loop_detected"
    assert host.statuses == ["ok", "ok", "unavailable", "skipped", "skipped"]
    assert [result.id for result in host.results[-2:]] == ["c1", "c2"]


def test_call_history_does_not_outlive_the_run():
    host = Host([calls("Read", "Read"), DONE, calls("Read", "Read")])
    assert [host.run().stop, host.run().stop] == ["completed"] * 2


@pytest.mark.parametrize(
    ("times", "loop", "stop"),
    [
        ([0, 10], {"loopTimeWindowMs": 10}, "loop_detected"),
        ([0, 11], {"loopTimeWindowMs": 10}, "completed"),
        ([], {"maxCallHistory": 3}, "loop_detected"),
        ([], {"maxCallHistory": 2}, "completed"),
    ],
)
def test_the_agents_loop_settings_apply(times, loop, stop):
    host = Host([calls("Read", "Bash"), calls("Read")], times=times, loop={"loopThreshold": 2, **loop})
    assert host.run().stop == stop


@pytest.mark.parametrize(
    ("between", "script", "stop"),
    [
        ("Edit", {}, "completed"),
        ("Shell", {}, "completed"),
        ("Edit", {"outputs": ["", Failure("once")], "choices": ["retry"]}, "completed"),
        ("Edit", {"outputs": ["", Failure("once")], "choices": ["skip"]}, "loop_detected"),
        ("Edit", {"approvals": [False], "approval_mode": "safe_only"}, "loop_detected"),
        ("Read", {}, "loop_detected"),
        ("Bash", {}, "loop_detected"),
    ],
)
def test_only_a_successful_change_is_progress(between, script, stop):
    host = Host([calls("Read", (between, {"n": 1}), "Read")], loop={"loopThreshold": 2}, **script)
    assert host.run().stop == stop


def test_alternating_changes_are_a_loop():
    assert Host([calls("Edit"), calls("Shell")] * 3).run().stop == "loop_detected"


def test_an_interrupt_passes_through_and_leaves_every_call_a_result():
    host = Host([calls("Read", "Edit", "Shell")], outputs=["one", KeyboardInterrupt()])
    with pytest.raises(KeyboardInterrupt):
        host.run()
    assert host.statuses == ["ok", "skipped", "skipped"]


def test_the_observer_sees_each_point_once_however_many_attempts_there_are():
    reply = calls("Read")
    host = Host([Failure("x"), reply], outputs=failures(1), loop={"on_error": "retry"})
    host.run()
    assert [(event.point, event.reply, event.call, event.result) for event in host.events] == [
        ("before_iteration", None, None, None),
        ("before_call", reply, reply.calls[0], None),
        ("after_call", reply, reply.calls[0], Result("c0", "output", "ok")),
        ("after_iteration", reply, None, None),
        ("before_iteration", None, None, None),
        ("after_iteration", DONE, None, None),
    ]


def test_the_history_is_never_copied_for_a_request():
    host = Host([calls("Read")])
    host.run()
    assert all(request.messages is host.conversation.messages for request, _ in host.requests)


def test_retry_makes_no_further_attempt_after_a_final_failure():
    host = Host(
        [calls("Read"), FinalFailure("no")], outputs=[FinalFailure("died")], loop={"on_error": "retry"}
    )
    assert host.conversation.run("go") == Outcome("aborted", "no")
    assert len(host.log) == 3
    assert host.conversation.messages[-1] == Result("c0", "died", "error")
