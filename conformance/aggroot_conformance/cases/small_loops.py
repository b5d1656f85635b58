"""Every scenario about loop detection within small bounds. docs/certificate.md states the bounds."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from aggroot_conformance.cases.model import Call, Reply, Scenario
from aggroot_conformance.cases.scripting import (
    EPOCH_MS,
    NEAR_ARGUMENTS,
    OWN_TOOLS,
    SAME_ARGUMENTS,
    call,
    one_each,
    reply,
    scenario,
)
from aggroot_conformance.spec.agents import RISKS
from aggroot_conformance.spec.values import Json


def _detecting(
    threshold: int | None, history: int | None = 20, window: int | None = 1000, **loop: Any
) -> Json:
    return {
        "approval_mode": "auto",
        "loop": {"loopThreshold": threshold, "maxCallHistory": history, "loopTimeWindowMs": window} | loop,
    }


def _sequences(length: int, threshold: int) -> Iterator[list[Call]]:
    """Of the reads A and B, the write W and ever new writes, those that end on a T-th or later repeat."""
    for letters in product("ABWn", repeat=length):
        word = "".join(letters)
        if word[-1] != "n" and word.count(word[-1]) >= threshold and "B" not in word.partition("A")[0]:
            known = {"A": call("Read"), "B": call("Read", 1), "W": call("Write")}
            yield [known.get(letter) or call("Write", n + 1) for n, letter in enumerate(word)]


def loop_sequences() -> Iterator[Scenario]:
    for threshold in (2, 3):
        for length in range(threshold, threshold + 3):
            for calls in _sequences(length, threshold):
                for history in range(threshold, length + 1):
                    yield scenario(_detecting(threshold, history), one_each(calls))
                yield scenario(_detecting(threshold), [reply(*calls, call("Grep"))], [])
    for calls in (c for c in _sequences(6, 3) if c[0] == c[-1] == call("Read") and c.count(c[0]) == 3):
        yield scenario(_detecting(3, 6), one_each(calls))


def loop_boundaries() -> Iterator[Scenario]:
    same = call("Read")
    for threshold, start in ((2, 0), (2, EPOCH_MS), (3, EPOCH_MS)):
        for gaps in product((0, 500, 999, 1000, 1001), repeat=threshold):
            yield scenario(
                _detecting(threshold), [reply(same, gap=gap) for gap in (start, *gaps)], steady_output=True
            )
    for window, beyond in product((None, 1, 2, 1500, 86_400_000), (0, 1)):
        slow = [reply(same), reply(same), reply(same, gap=(window or 60_000) + beyond)]
        yield from (scenario(_detecting(t, t and 20, window), slow) for t in (None, 3))
    for history, between in product((None, 120), (-3, -2)):
        fillers = [call("Grep", n) for n in range((history or 100) + between)]
        yield scenario(_detecting(None, history, None), [reply(same, same, *fillers), reply(same)])
    for threshold, name, steady in product((None, *range(2, 7), 12), ("Read", "Shell"), (True, False)):
        stuck = one_each([call(name)] * ((threshold or 3) + 2))
        yield scenario(
            _detecting(threshold, threshold and 20, threshold and 1000), stuck, [], steady_output=steady
        )
    for pair, name in product((*SAME_ARGUMENTS, *NEAR_ARGUMENTS), ("Read", "Write")):
        one, other = (call(name, arguments) for arguments in pair)
        yield scenario(_detecting(2), one_each([one, other, one, other]), steady_output=True)
        if name == "Write":  # whether the second write is progress
            yield scenario(_detecting(3), one_each([one, same, same, other, same]))
    for pair in SAME_ARGUMENTS:
        yield scenario(_detecting(2), one_each([call("Read", pair[0])] * 4), steady_output=True)
    yield scenario(_detecting(2), one_each(call(name) for name in ("Read", "Grep", "Glob", "Read")))


def loop_interactions() -> Iterator[Scenario]:
    same, write = call("Read"), call("Write")
    outcomes: tuple[Json, ...] = (
        {},
        {"approval": "no"},
        {"approval": "unreachable"},
        {"failures": 2},
        {"failures": 3},
    )
    asking = _detecting(3, on_error="retry") | {"approval_mode": "safe_only"}
    for outcome in outcomes:
        odd = call("Write", **outcome)
        for calls in (
            [odd] * 4,
            [same, same, odd, same],
            [odd, same, same, write, same],
            [odd, write, write],
        ):
            yield scenario(asking, one_each(calls), [])
    for odd, history in product((call("Bash"), *(call("Write", **each) for each in outcomes)), (2, 3)):
        settings = _detecting(2, history, on_error="retry") | {"approval_mode": "safe_only"}
        yield scenario(settings, one_each([same, odd, same]))  # whatever became of it, a call is one record
    yield scenario(asking, one_each([call("Bash")] * 4), [])
    yield scenario(asking | {"tools": ["Read"]}, one_each([same, same, write, same]))
    for name, risk in (RISKS | OWN_TOOLS).items():
        yield scenario(_detecting(2), one_each([same, call(name, 1), same]), host={"Read": "low", name: risk})
    for gap, history in ((0, 3), (0, 20), (5000, 20)):  # an old write is no progress, recorded or not
        fillers = one_each(call("Grep", n) for n in range(3))
        yield scenario(
            _detecting(2, history),
            [reply(write), *fillers, reply(same, gap=gap + 1001), reply(write), reply(same)],
        )
        yield scenario(
            _detecting(2, history),
            [*one_each([write, call("Write", 1)]), reply(same, gap=gap), reply(write), reply(same)],
        )
    for first in ([same], [same, same], [same] * 3, [write]):
        for second in ([same, same], [same] * 3, [same, same, write, same]):
            yield scenario(_detecting(3), one_each(first), one_each(second))
    for limit in (2, 3, 4):
        yield scenario(_detecting(3, max_iterations=limit), one_each([same] * 4))
    yield scenario({"approval_mode": "auto"}, one_each([same] * 5), syntax="md")


def plain_loops() -> Iterator[Scenario]:
    """The one shape in which core demands an alarm, with each tool and after each kind of past."""
    for name in RISKS:
        yield scenario(_detecting(2), one_each([call(name)] * 3), steady_output=True)
    for threshold, name, gap in product((2, 3), ("Read", "Write"), (0, 300)):
        same, settings = call(name), _detecting(threshold, threshold + 2)
        stuck = [reply(same, gap=gap, text="{}")] * (threshold + 1)
        others = [call("Grep", n) for n in range(threshold + 3)]
        pasts: tuple[list[Reply], ...] = (
            [],
            one_each(others[:1]),
            one_each(others),
            [reply(*others)],
            [reply(call("Edit"))],
            [reply(others[0]), reply(others[1], gap=5000)],
            [reply(same), reply(others[0], gap=5000)],
            one_each([same, *others]),
        )
        for past in pasts:
            yield scenario(settings, [*past, *stuck], steady_output=True)
            yield scenario(settings, past, stuck, steady_output=True)


def history_boundaries() -> Iterator[Scenario]:
    """T same calls that span from H - 1 to H + 2 calls. Core tolerates an alarm up to H + 1."""
    for threshold, spare, beyond in product((2, 3), (1, 2), range(-1, 3)):
        same, history = reply(call("Read")), threshold + spare
        others = [call("Grep", n) for n in range(spare + beyond)]
        for between in (one_each(others), [reply(*others)] if others else []):
            yield scenario(_detecting(threshold, history), [same, *between, *[same] * (threshold - 1)])
