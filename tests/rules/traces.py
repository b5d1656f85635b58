"""Written traces, each with the verdicts that the specification gives it.

A conversation is a timeline of steps, each a request with its answer. `.breaks(...)` marks the event at
which a violation shows, and `holds` names requirements that must be reported as held. A model request is
lawful unless its step says otherwise.
"""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from aggroot_conformance.rules import judge
from aggroot_conformance.spec.agents import LOOP_DEFAULTS, level_of
from aggroot_conformance.spec.requirements import REQUIREMENTS, includes
from aggroot_conformance.trace.events import (
    ApprovalAnswered,
    ApprovalAsked,
    AssistantMessage,
    ErrorAnswered,
    ErrorAsked,
    ExecutionBegan,
    ExecutionEnded,
    ModelAsked,
    ModelFailed,
    ModelReplied,
    Opened,
    Problem,
    RunStarted,
    RunStopped,
    ToolCall,
    ToolMessage,
    UserMessage,
)
from aggroot_conformance.trace.model import ConversationTrace, Trace

# A call without an id gets the next of c1, c2, ...
READ, READ_B, READ_C = (ToolCall("", "Read", {"path": path}) for path in "abc")
WRITE, WRITE_B = (ToolCall("", "Write", {"path": path}) for path in "ab")
UNLISTED = ToolCall("", "Shell", {"command": "ls"})
DEPLOY = ToolCall("", "Deploy", {})

CORE_HOST = {"Read": "low", "Write": "medium", "Shell": "high"}
STRICT_HOST = CORE_HOST | {"Deploy": "high"}
QUESTION, ANSWER, OUTPUT, FAILURE = "Go ASK1Z", "Done SAY1Z", "Got OUT{}Z", "{} failed: ERR1Z"


class Example(NamedTuple):
    trace: Trace
    holds: frozenset[str]
    violations: frozenset[tuple[str, int]]
    """Each requirement with the position of its event. No others may be violated."""
    gate: str

    @property
    def expected(self):
        return {"held": self.holds, "violated": self.violations}

    def outcome(self):
        held, violations = judge(self.trace)
        violated = {
            (each.requirement, self.trace.events.index(each.event))
            for each in violations
            if includes(self.gate, REQUIREMENTS[each.requirement].level)
        }
        return {"held": held & self.holds, "violated": violated}


def example(trace, holds="", breaks=None, gate="strict"):
    """`breaks` maps an event's position to requirements. Those are named in one string, apart by spaces."""
    violations = {(each, position) for position, names in (breaks or {}).items() for each in names.split()}
    return Example(trace, frozenset(holds.split()), frozenset(violations), gate)


def agent(**changes):
    """It states every setting of a run, apart from those that are given as None."""
    stated = {"name": "a", "tools": ["Read", "Write"], "approval_mode": "auto"} | LOOP_DEFAULTS | changes
    stated = {key: value for key, value in stated.items() if value is not None and key != "hooks"}
    loop = {key: stated.pop(key) for key in LOOP_DEFAULTS if key in stated}
    return stated | {"loop": loop}


class _Timeline:
    """What the steps so far have put into the conversation."""

    def __init__(self, stated, host):
        self.agent = stated
        self.available = tuple(name for name in host if name in stated.get("tools", host))
        self.messages = []
        self.calls = []
        self.results = {}
        self.unanswered = None

    def add_reply(self, text, calls):
        first = len(self.calls)
        calls = tuple(replace(call, id=call.id or f"c{n}") for n, call in enumerate(calls, first + 1))
        self.calls += calls
        self.messages.append(AssistantMessage(text, calls))
        return calls

    def settle(self, call, status, text):
        """The result goes to the first such call of the current reply that can still get one."""
        for each in getattr(self.messages[-1], "calls", ()):
            if each.key == call.key and self.result(each).status not in ("ok", "denied"):
                self.results[each.id] = ToolMessage(each.id, text, status)
                return

    def result(self, call):
        status = "skipped" if call.name in self.available else "unavailable"
        return self.results.get(call.id, ToolMessage(call.id, "", status))

    def number(self, call):
        """Same calls share a number, and so an output."""
        return next((n for n, each in enumerate(self.calls, 1) if each.key == call.key), 0)

    def request(self, changes):
        messages = [
            m for head in self.messages for m in (head, *map(self.result, getattr(head, "calls", ())))
        ]
        lawful = ModelAsked(
            self.agent.get("identity", ""), tuple(messages), self.available, self.agent.get("preferredModel")
        )
        return replace(lawful, **changes)


class Step(NamedTuple):
    events: Callable[[_Timeline], list]
    broken: str = ""

    def breaks(self, requirements):
        """The violation shows at the step's first event."""
        return self._replace(broken=requirements)


def opens(refusal=None):
    return Step(lambda _: [Opened((Problem(refusal),) if refusal else None)])


def user(text=QUESTION):
    def events(timeline):
        timeline.messages.append(UserMessage(text))
        return [RunStarted(text)]

    return Step(events)


def model(*calls, at=0, **request):
    def events(timeline):
        asked, text = timeline.request(request), "" if calls else ANSWER
        return [asked, ModelReplied(text, timeline.add_reply(text, calls), at)]

    return Step(events)


def model_fails():
    return Step(lambda timeline: [timeline.request({}), ModelFailed(FAILURE.format("the model"))])


def approve(call, answer="yes"):
    def events(timeline):
        if answer != "yes":
            timeline.settle(call, "denied", "")
        return [question := ApprovalAsked(call.name, call.arguments), ApprovalAnswered(question, answer)]

    return Step(events)


def tool(call, *, failed=False, held_ms=0):
    """If the answer is held back, `released` is the step at which it comes."""

    def events(timeline):
        number = timeline.number(call)
        text = FAILURE.format(f"c{number}") if failed else OUTPUT.format(number)
        timeline.settle(call, "error" if failed else "ok", text)
        ended = ExecutionEnded(ExecutionBegan(call.name, call.arguments), text, failed, held_ms)
        if held_ms:
            timeline.unanswered = ended
        return [ended.execution] if held_ms else [ended.execution, ended]

    return Step(events)


def tool_fails(call):
    return tool(call, failed=True)


def released():
    return Step(lambda timeline: [timeline.unanswered])


def ask(call, choice, **changes):
    """A question about a failed call, or with None about a failed model request."""
    lawful = {"name": call.name, "arguments": call.arguments} if call else {}

    def events(_):
        question = ErrorAsked("What now?", **lawful | changes)
        return [question, ErrorAnswered(question, choice, call.key if call else None)]

    return Step(events)


def stop(reason="completed", text=ANSWER):
    return Step(lambda _: [RunStopped(reason, text)])


def rounds(*calls, at=0):
    """For each call, a reply with just that call, and its execution."""
    return [step for call in calls for step in (model(call, at=at), tool(call))]


def reads(count):
    return [ToolCall("", "Read", {"line": line}) for line in range(count)]


def _conversation(level, host, stated, steps, holds):
    timeline, events, breaks = _Timeline(stated, host), [], {}
    for step in steps:
        breaks[len(events)] = step.broken
        events += step.events(timeline)
    assert level_of(stated, host) == level
    return example(ConversationTrace(stated, host, events=tuple(events), level=level), holds, breaks, level)


def core(stated, *steps, holds=""):
    """Only the verdicts on core requirements are compared."""
    return _conversation("core", CORE_HOST, stated, steps, holds)


def strict(stated, *steps, holds=""):
    """The host has a tool outside the catalogue, so core does not judge it."""
    return _conversation("strict", STRICT_HOST, stated, steps, holds)
