"""Simpler versions of a case, the boldest first. The rules work out what each of them should give."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from aggroot_conformance.cases.model import Call, Case, FileCase, Reply, Run, Scenario, TreeCase, is_fair
from aggroot_conformance.cases.variants import plain_text
from aggroot_conformance.spec.values import MARKER, Json, call_key

T = TypeVar("T")


def simpler(case: Case) -> Iterator[Case]:
    if isinstance(case, Scenario):
        yield from (each for each in _scenarios(case) if each != case and is_fair(each))
    elif isinstance(case, TreeCase):
        yield from (replace(case, files=files) for files in shorter(case.files))
        if (plain := TreeCase(case.files)) != case:
            yield plain
    elif isinstance(case, FileCase):
        yield from _files(case)


def shorter(items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    """The items without a half, without a quarter, and so on down to without one."""
    size = len(items) // 2 or len(items)
    while size:
        for start in reversed(range(0, len(items), size)):
            yield items[:start] + items[start + size :]
        size //= 2


def _files(case: FileCase) -> Iterator[FileCase]:
    """A variant's text cannot be written again from the case, so only a plain file loses fields."""
    *twins, last = case.files
    if twins:
        yield replace(case, files=tuple(twins))
    elif stated := last.agent:
        for dropped in (None, *(field for field in stated if field != "name")):
            agent = {field: value for field, value in stated.items() if field != dropped}
            yield replace(case, files=(replace(last, agent=agent, text=plain_text(agent, case.syntax)),))


def _with(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


def _scenarios(case: Scenario) -> Iterator[Scenario]:
    yield from (replace(case, runs=runs) for runs in shorter(case.runs) if runs)
    for simplify in (_fewer_calls, _plainer_script):
        for index, run in enumerate(case.runs):
            yield from (replace(case, runs=_with(case.runs, index, each)) for each in simplify(run))
    called = {call.name for call in case.calls}
    yield replace(case, tools={name: risk for name, risk in case.tools.items() if name in called})
    yield from (replace(case, tools=dict(tools)) for tools in shorter(tuple(case.tools.items())))
    yield from (replace(case, agent=agent) for agent in _settings(case.agent) if "name" in agent)
    if "preferredModel" not in case.agent:
        yield replace(case, syntax="json")
    yield from _together(case)


def _fewer_calls(run: Run) -> Iterator[Run]:
    yield from (replace(run, replies=replies) for replies in shorter(run.replies))
    for index, reply in enumerate(run.replies):
        for calls in filter(None, shorter(reply.calls)):
            yield replace(run, replies=_with(run.replies, index, replace(reply, calls=calls)))


def _plainer_script(run: Run) -> Iterator[Run]:
    if (message := _bare(run.message)) != run.message:
        yield replace(run, message=message)
    for index, reply in enumerate(run.replies):
        yield from (replace(run, replies=_with(run.replies, index, each)) for each in _replies(reply))


def _replies(reply: Reply) -> Iterator[Reply]:
    if reply.failures:
        yield replace(reply, failures=0, choices=())
        yield replace(reply, failures=reply.failures - 1, choices=reply.choices[1:])
    yield replace(reply, text="" if reply.calls else _bare(reply.text))
    for index, call in enumerate(reply.calls):
        yield from (replace(reply, calls=_with(reply.calls, index, each)) for each in _calls(call))


def _calls(call: Call) -> Iterator[Call]:
    yield Call(call.id, call.name, call.arguments, _bare(call.output))
    yield replace(call, approval="yes")
    yield replace(call, output=_bare(call.output))
    if call.failures:
        yield replace(call, failures=0, choices=())
        yield replace(call, failures=call.failures - 1, choices=call.choices[1:])


def _bare(text: str) -> str:
    return match[0] if (match := MARKER.search(text)) else text


def _settings(settings: Json) -> Iterator[Json]:
    yield from map(dict, shorter(tuple(settings.items())))
    # A file that states only one of these is not valid at core.
    yield {name: value for name, value in settings.items() if name not in ("loopThreshold", "maxCallHistory")}
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from (settings | {name: each} for each in _settings(value) if each)
        elif isinstance(value, list):
            yield from (settings | {name: list(each)} for each in shorter(tuple(value)))
        elif isinstance(value, str):
            yield settings | {name: _bare(value)}
        elif name in ("max_iterations", "loopThreshold", "maxCallHistory"):
            lowest = 1 if name == "max_iterations" else 2
            yield from (settings | {name: lower} for lower in (lowest, value - 1) if lowest <= lower < value)


def _together(case: Scenario) -> Iterator[Scenario]:
    """Changes that keep their meaning only if made to all replies at once."""
    numbers: dict[bytes, int] = {}

    def numbered(call: Call) -> Call:
        return replace(
            call, arguments={"n": numbers.setdefault(call_key(call.name, call.arguments), len(numbers))}
        )

    start = min((reply.now_ms for run in case.runs for reply in run.replies), default=0)
    yield _with_replies(case, lambda reply: replace(reply, now_ms=0))
    yield _with_replies(case, lambda reply: replace(reply, now_ms=reply.now_ms - start))
    yield with_calls(case, numbered)


def _with_replies(case: Scenario, change: Callable[[Reply], Reply]) -> Scenario:
    return replace(
        case, runs=tuple(replace(run, replies=tuple(map(change, run.replies))) for run in case.runs)
    )


def with_calls(case: Scenario, change: Callable[[Call], Call]) -> Scenario:
    return _with_replies(case, lambda reply: replace(reply, calls=tuple(map(change, reply.calls))))
