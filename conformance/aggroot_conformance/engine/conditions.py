"""What was so where a violation happened, in the words of a baseline. docs/ci.md explains each."""

from collections.abc import Iterator, Mapping, Set

from aggroot_conformance.rules.differences import differences
from aggroot_conformance.rules.discovery import Layers, is_read
from aggroot_conformance.spec.agents import RISKS, Settings
from aggroot_conformance.spec.files import PLAIN
from aggroot_conformance.spec.values import Approval, Json
from aggroot_conformance.trace.events import (
    LABELS,
    ApprovalAnswered,
    CallEvent,
    Discovered,
    ErrorAnswered,
    Event,
    ExecutionEnded,
    Loaded,
    ModelFailed,
    ModelReplied,
    ProtocolBroken,
    RunStarted,
    RunStopped,
    ToolCall,
)
from aggroot_conformance.trace.model import ConversationTrace, FileTrace, Trace, TreeTrace

Conditions = frozenset[tuple[str, str]]
"""Pairs of a name and a value. Each circumstance is a value of `with`."""

NAMES = ("at", "tool", "risk", "answer", "mode", "policy", "syntax", "got", "field")
_LONG = 1000
_MANY = 10
# fmt: off
CIRCUMSTANCES = (
    "several calls", "many calls", "repeated call", "repeated id", "unavailable call", "own tool",
    "later reply", "later run", "empty reply", "time passed", "last iteration", "long text",
    "yes", "yes in this reply", "yes to this tool", "yes to this call", "refusal", "altered call",
    "tool failure", "model failure", "choice retry", "choice skip", "choice abort", "choice unreachable",
    "no tool list", "Markdown agent",
    "project file", "global file", "JSON file", "bad file", "link", "duplicate", "unread file", "hidden file",
    "many files", "non-ASCII file name", "project in home", "project is home",
)
# fmt: on
_OPEN_ENDED = ("argument ", "setting ", "form ")
DETAILS = (
    "later reply",
    "yes in this reply",
    "no tool list",
    "project file",
    "global file",
    "setting ",
    "choice ",
)
ROUTES = (*DETAILS, "several calls", "later run")
"""As a rule, these circumstances are only different ways to reach one fault."""


def is_circumstance(word: str) -> bool:
    return word in CIRCUMSTANCES or word.startswith(_OPEN_ENDED)


def values_of(conditions: Conditions, name: str) -> set[str]:
    return {value for each, value in conditions if each == name}


def conditions_at(trace: Trace, events: Set[Event]) -> dict[Event, Conditions]:
    if isinstance(trace, ConversationTrace):
        found = dict(_in_conversation(trace, events))
    elif isinstance(trace, FileTrace):
        found = {event: list(_of_file(trace, event)) for event in events}
    else:
        found = {event: _of_tree(trace) if isinstance(trace, TreeTrace) else [] for event in events}
    return {event: frozenset([("at", _place(event)), *pairs]) for event, pairs in found.items()}


def _place(event: Event) -> str:
    if isinstance(event, ProtocolBroken):
        return f"{event.trouble} in {event.method}" if event.method else event.trouble
    if isinstance(event, RunStopped):
        return f"stop {event.stop}"
    return LABELS.get(type(event)) or {Loaded: "load", Discovered: "discover"}.get(type(event), "open")


def _with(applying: Mapping[str, object]) -> list[tuple[str, str]]:
    return [("with", circumstance) for circumstance, applies in applying.items() if applies]


def _settings(agent: Json) -> dict[str, bool]:
    stated = (agent | agent.get("loop", {})).keys() - {"name", "loop"}
    return {f"setting {name}": True for name in stated}


def _of_file(trace: FileTrace, event: Event) -> Iterator[tuple[str, str]]:
    file, loaded = trace.load_at(event)
    yield "syntax", trace.syntax
    yield from (("field", field.partition(".")[0]) for field in file.fields[:1])
    if loaded:
        yield "got", "refusal" if loaded.errors else "agent"
    if file.agent and loaded and loaded.agent is not None:
        wrong = differences(file.agent, loaded.agent, has_body=trace.syntax == "md")
        yield from (("field", str(difference.path[0])) for difference in wrong)
    elif file.agent and file.requirements[0] == PLAIN[trace.syntax]:
        yield from _with(_settings(file.agent) | {"long text": len(file.content) > _LONG})
    elif isinstance(event, ProtocolBroken):
        yield "with", f"form {file.requirements[0]}"


def _of_tree(trace: TreeTrace) -> list[tuple[str, str]]:
    files, layers = trace.files, Layers(trace.files)
    applying = {
        **{f"{file.place} file": is_read(file) for file in sorted(files, key=is_read)},
        "JSON file": any(file.path.endswith(".json") for file in files),
        "bad file": layers.bad,
        "link": any(file.link != "no" for file in files),
        "duplicate": layers.duplicates,
        "unread file": layers.unread,
        "hidden file": layers.contested,
        "many files": len(files) > _MANY,
        "non-ASCII file name": not all(file.path.isascii() for file in files),
        trace.layout: trace.layout != "apart",
    }
    return _with(applying)


def _in_conversation(
    trace: ConversationTrace, wanted: Set[Event]
) -> Iterator[tuple[Event, list[tuple[str, str]]]]:
    past, stated = _Past(trace), trace.agent | trace.agent.get("loop", {})
    lasting = [
        ("mode", stated.pop("approval_mode", "unstated")),
        ("policy", stated.pop("on_error", "unstated")),
    ]
    lasting += _with(
        {"no tool list": stated.pop("tools", None) is None, "Markdown agent": trace.syntax == "md"}
    )
    lasting += _with(_settings(stated | {"loop": {}}))
    for event in trace.events:
        past.add(event)
        if event in wanted:
            yield event, [*lasting, *_with(past.so_far), *past.of_call(event)]


class _Past:
    """What a conversation has held so far."""

    def __init__(self, trace: ConversationTrace) -> None:
        self.so_far: dict[str, object] = {}
        self._host = trace.host
        self._settings = Settings(trace.agent, trace.host)
        self._seen: set[bytes | str] = set()
        self._approved: set[bytes | str] = set()
        self._answers: dict[bytes, Approval] = {}
        self._in_reply: set[bytes | str] = set()
        self._call: CallEvent | ToolCall | None = None
        self._runs = self._replies = self._calls = 0
        self._times: set[int] = set()

    def _note(self, applying: Mapping[str, object]) -> None:
        self.so_far |= {circumstance: True for circumstance, applies in applying.items() if applies}

    def add(self, event: Event) -> None:
        if isinstance(event, CallEvent):
            self._call = event
        elif isinstance(event, RunStarted):
            self._runs, self._replies, self._call = self._runs + 1, 0, None
            self._note({"later run": self._runs > 1})
        elif isinstance(event, ModelReplied):
            self._add_reply(event)
        elif isinstance(event, ApprovalAnswered):
            self._answers[event.question.key] = event.answer
            self._approved.update([event.question.key, event.question.name] * (event.answer == "yes"))
            self._note({"yes" if event.answer == "yes" else "refusal": True})
        elif isinstance(event, ExecutionEnded):
            self._note({"tool failure": event.failed, "long text": len(event.text) > _LONG})
        elif isinstance(event, ErrorAnswered | ModelFailed):
            self._note(
                {f"choice {event.choice}" if isinstance(event, ErrorAnswered) else "model failure": True}
            )

    def _add_reply(self, reply: ModelReplied) -> None:
        self._replies, self._answers, self._call = self._replies + 1, {}, next(iter(reply.calls), None)
        self._calls += len(reply.calls)
        self._in_reply = {each for call in reply.calls for each in (call.key, call.name)}
        self._times.add(reply.now_ms)
        self._note({"several calls": len(reply.calls) > 1, "many calls": self._calls > _MANY})
        self._note(
            {"later reply": self._replies > 1, "last iteration": self._replies >= self._settings.limit}
        )
        self._note(
            {"empty reply": not (reply.calls or reply.text.strip()), "time passed": len(self._times) > 1}
        )
        self._note({"long text": len(reply.text) > _LONG})
        for call in reply.calls:
            self._note({"repeated call": call.key in self._seen, "repeated id": call.id in self._seen})
            self._note({"unavailable call": call.name not in self._settings.available})
            self._note({"own tool": call.name in self._host and call.name not in RISKS})
            self._note({"long text": len(call.key) > _LONG})
            self._seen.update([call.key, call.id])

    def of_call(self, event: Event) -> Iterator[tuple[str, str]]:
        """Of the call that is asked about or executed, or that was being handled when the adapter broke."""
        if isinstance(event, CallEvent | ProtocolBroken) and (call := self._call):
            yield from [("tool", call.name), ("risk", self._host.get(call.name, "none"))]
            yield "answer", self._answers.get(call.key, "none")
            yield from (("with", f"argument {name}") for name in call.arguments if name != "n")
            yield from _with({"yes in this reply": "yes" in self._answers.values()})
            yield from _with({"altered call": call.name in self._in_reply and call.key not in self._in_reply})
            yield from _with({"yes to this tool": call.name in self._approved})
            yield from _with({"yes to this call": call.key in self._approved})
