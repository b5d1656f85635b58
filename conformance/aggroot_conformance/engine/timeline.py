"""A trace as the steps that a reader needs to see one violation."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import cast

from msgspec.structs import replace

from aggroot_conformance.cases.variants import plain_text
from aggroot_conformance.engine.result import Step
from aggroot_conformance.rules.verdicts import Violated
from aggroot_conformance.spec.agents import RISKS
from aggroot_conformance.spec.values import shown
from aggroot_conformance.trace.events import (
    LABELS,
    ApprovalAnswered,
    CallEvent,
    Discovered,
    ErrorAnswered,
    ErrorAsked,
    Event,
    ExecutionEnded,
    ModelAsked,
    ModelReplied,
    Opened,
    ProtocolBroken,
    RunStarted,
    RunStopped,
)
from aggroot_conformance.trace.model import ConversationTrace, FileTrace, ProbeTrace, Trace, TreeTrace
from aggroot_conformance.trace.turns import repeats_an_id

_FIRST, _LAST = 6, 18
"""Of a long list of events or lines, these many are shown at each end."""
_LONGEST_LINE = 400


def timeline(trace: Trace, violation: Violated) -> tuple[Step, ...]:
    if isinstance(trace, ConversationTrace):
        steps = [*_set_up(trace), *_elided(list(_events(trace, violation)))]
        steps += [Step("open", "refuses the file") for opened in trace.of(Opened) if opened.errors]
    elif isinstance(trace, FileTrace):
        steps = list(_file(trace, violation.event))
    elif isinstance(trace, TreeTrace):
        steps = _elided(list(_tree(trace)))
    else:
        steps = [Step("sent", cast(ProbeTrace, trace).sends)]
    if isinstance(violation.event, ProtocolBroken):
        steps.append(Step(violation.event.method or "adapter", "breaks the protocol"))
    return (*steps[:-1], replace(steps[-1], note=violation.why))


def _elided(steps: list[Step]) -> list[Step]:
    left_out = len(steps) - _FIRST - _LAST
    return [*steps[:_FIRST], Step("...", f"{left_out} more"), *steps[-_LAST:]] if left_out > 1 else steps


def _text(text: str) -> str:
    half = _LONGEST_LINE // 2
    lines = [
        line if len(line) <= _LONGEST_LINE else f"{line[:half]} ... {line[-half:]}"
        for line in text.split("\n")
    ]
    left_out = len(lines) - 2 * _LAST
    return "\n".join(
        [*lines[:_LAST], f"... {left_out} more lines", *lines[-_LAST:]] if left_out > 1 else lines
    )


def _file(trace: FileTrace, event: Event) -> Iterator[Step]:
    file, loaded = trace.load_at(event)
    yield Step(f"agent.{trace.syntax}", _text(file.text) or "(empty)")
    if file.encoding != "utf-8":
        yield Step(
            "encoding", "one byte for each character above" if file.encoding == "latin-1" else file.encoding
        )
    if file.size:
        yield Step("size", f"padded with spaces to {file.size:,} bytes")
    yield Step("wanted", "a refusal" if file.agent is None else f"{shown(file.agent, 400)} and the defaults")
    if loaded:
        yield Step("got", shown(loaded.agent if loaded.agent is not None else loaded.errors, 400))


def _tree(trace: TreeTrace) -> Iterator[Step]:
    yield Step("folders", "project and home apart" if trace.layout == "apart" else trace.layout)
    for file in trace.files:
        link = {"no": "", "good": " (a link)", "dangling": " (a dangling link)"}[file.link]
        kind = "" if file.agent or file.link == "dangling" else " (bad)"
        yield Step(file.place, f"{file.path}{link}{kind}  {shown(file.text, 200)}")
    for found in trace.of(Discovered):
        yield Step("reported", shown([error.path for error in found.errors], 400))
        yield Step("default", shown(found.default))
        yield Step(
            "listed", _text(", ".join(f"{each.agent['name']} ({each.source})" for each in found.agents))
        )


def _set_up(trace: ConversationTrace) -> Iterator[Step]:
    if trace.syntax == "md":
        yield Step("agent.md", _text(plain_text(trace.agent, "md").removesuffix("\n")))
    else:
        yield Step("agent", shown(trace.agent, 600))
    if list(trace.host) != trace.agent.get("tools") or not trace.host.items() <= RISKS.items():
        yield Step("host", ", ".join(f"{name} ({risk})" for name, risk in trace.host.items()) or "no tools")


def _events(trace: ConversationTrace, violation: Violated) -> Iterator[Step]:
    """One step for each request, with its answer."""
    replies = trace.of(ModelReplied)
    timed = len({reply.now_ms for reply in replies}) > 1
    cited = (f"{call.id}{end}" for reply in replies for call in reply.calls for end in ')"')
    with_ids = repeats_an_id(trace.events) or any(each in violation.why for each in cited)
    answers: dict[Event, str] = {
        **{each.question: f" -> {each.answer}" for each in trace.of(ApprovalAnswered)},
        **{each.question: f" -> {each.choice}" for each in trace.of(ErrorAnswered)},
        **{each.execution: " -> fails" for each in trace.of(ExecutionEnded) if each.failed},
    }
    number = 0
    for event, following in zip_longest(trace.events, trace.events[1:]):
        if type(event) in LABELS:
            if isinstance(event, ModelAsked) and isinstance(following, ModelReplied):
                text = _reply(following, timed=timed, with_ids=with_ids)
            else:
                text = _event(event) + answers.get(event, "")
            yield Step(LABELS[type(event)], text, number := number + 1)
        if event is violation.event:
            return


def _reply(reply: ModelReplied, *, timed: bool, with_ids: bool) -> str:
    calls = [f"{c.name} {shown(c.arguments)}{f' (id {c.id})' * with_ids}" for c in reply.calls]
    if len(calls) > _FIRST:
        calls[3:-2] = [f"... {len(calls) - 5} more"]
    return (", ".join(calls) or f"says {shown(reply.text)}") + (f"  at {reply.now_ms} ms" if timed else "")


def _event(event: Event) -> str:
    if isinstance(event, RunStopped):
        return event.stop + (f" {shown(event.text)}" if event.text else "")
    if isinstance(event, RunStarted | ErrorAsked):
        return shown(event.message)
    return f"{event.name[:80]} {shown(event.arguments)}" if isinstance(event, CallEvent) else "fails"
