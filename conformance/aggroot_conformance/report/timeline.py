"""A transcript as the steps that a reader needs to see one breach."""

from collections.abc import Iterator

from msgspec.structs import replace

from aggroot_conformance.cases.model import FileCase, Reply, Scenario, TreeCase, repeats_an_id
from aggroot_conformance.cases.variants import plain_text
from aggroot_conformance.report.result import Step
from aggroot_conformance.spec.agents import RISKS
from aggroot_conformance.spec.files import AgentFile
from aggroot_conformance.spec.values import shown
from aggroot_conformance.world.transcript import Event, Transcript

_FIRST, _LAST = 6, 18
"""Of a long list of events or lines, these many are shown at each end."""
_LONGEST_LINE = 400


def timeline(seen: Transcript, at: object, message: str) -> tuple[Step, ...]:
    case = seen.case
    if isinstance(case, Scenario):
        steps = [*_set_up(case), *_elided(list(_events(case, seen, at, message)))]
        if seen.opened and seen.opened.errors:
            steps.append(Step("open", "refuses the file"))
    elif isinstance(case, FileCase):
        steps = list(_file(case, seen, at))
    elif isinstance(case, TreeCase):
        steps = _elided(list(_tree(case, seen)))
    else:
        steps = [Step("sent", case.sends)]
    if seen.incident and at is seen.incident:
        return (*steps, Step(seen.incident.method or "adapter", "breaks the protocol", note=message))
    return (*steps[:-1], replace(steps[-1], note=message))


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


def _file(case: FileCase, seen: Transcript, at: object) -> Iterator[Step]:
    index = at if isinstance(at, int) else min(len(seen.loads), len(case.files) - 1)
    file: AgentFile = case.files[index]
    yield Step(f"agent.{case.syntax}", _text(file.text) or "(empty)")
    if file.encoding != "utf-8":
        yield Step(
            "encoding", "one byte for each character above" if file.encoding == "latin-1" else file.encoding
        )
    if file.size:
        yield Step("size", f"padded with spaces to {file.size:,} bytes")
    yield Step("wanted", "a refusal" if file.agent is None else f"{shown(file.agent, 400)} and the defaults")
    if index < len(seen.loads):
        loaded = seen.loads[index]
        yield Step("got", shown(loaded.agent if loaded.agent is not None else loaded.errors, 400))


def _tree(case: TreeCase, seen: Transcript) -> Iterator[Step]:
    yield Step("folders", "project and home apart" if case.layout == "apart" else case.layout)
    for file in case.files:
        link = {"no": "", "good": " (a link)", "dangling": " (a dangling link)"}[file.link]
        kind = "" if file.agent or file.link == "dangling" else " (bad)"
        yield Step(file.place, f"{file.path}{link}{kind}  {shown(file.text, 200)}")
    if found := seen.discovered:
        yield Step("reported", shown([error.path for error in found.errors], 400))
        yield Step("default", shown(found.default))
        yield Step(
            "listed", _text(", ".join(f"{each.agent['name']} ({each.source})" for each in found.agents))
        )


def _set_up(case: Scenario) -> Iterator[Step]:
    if case.syntax == "md":
        yield Step("agent.md", _text(plain_text(case.agent, "md").removesuffix("\n")))
    else:
        yield Step("agent", shown(case.agent, 600))
    if list(case.tools) != case.agent.get("tools") or not case.tools.items() <= RISKS.items():
        yield Step("host", ", ".join(f"{name} ({risk})" for name, risk in case.tools.items()) or "no tools")


def _events(case: Scenario, seen: Transcript, at: object, message: str) -> Iterator[Step]:
    timed = len({reply.now_ms for run in case.runs for reply in run.replies}) > 1
    with_ids = repeats_an_id(case) or any(f"{call.id}{end}" in message for call in case.calls for end in ')"')
    number = 0
    for log in seen.runs:
        yield Step("user", shown(log.run.message), number := number + 1)
        replies = (turn.reply for turn in log.turns[1:])
        for event in (event for turn in log.turns for event in turn.events):
            reply = next(replies) if event.kind == "model" and event.answer == "ok" else None
            text = _reply(reply, timed=timed, with_ids=with_ids) if reply else _event(event)
            yield Step(event.kind, text, number := number + 1)
            if event is at:
                return


def _reply(reply: Reply, *, timed: bool, with_ids: bool) -> str:
    calls = [f"{c.name} {shown(c.arguments)}{f' (id {c.id})' * with_ids}" for c in reply.calls]
    if len(calls) > _FIRST:
        calls[3:-2] = [f"... {len(calls) - 5} more"]
    return (", ".join(calls) or f"says {shown(reply.text)}") + (f"  at {reply.now_ms} ms" if timed else "")


def _event(event: Event) -> str:
    params = event.params
    if event.kind == "model":
        return "fails"
    if event.kind == "stop":
        return event.answer + (f" {shown(params.text)}" if params.text else "")
    if event.kind == "ask_error":
        return f"{shown(params.message)} -> {event.answer}"
    outcome = {"ok": "", "failed": " -> fails"}.get(event.answer, f" -> {event.answer}")
    return f"{params.name[:80]} {shown(params.arguments)}{outcome}"
