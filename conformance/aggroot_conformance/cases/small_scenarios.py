"""Every scenario within small bounds. docs/certificate.md states the bounds."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, get_args

from msgspec.structs import replace

from aggroot_conformance.cases.agents import AWKWARD
from aggroot_conformance.cases.model import Approval, Call, Json, Reply, Scenario, Syntax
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
from aggroot_conformance.cases.values import EXAMPLE_PARTS, MODES, PERSONA_LISTS, POLICIES
from aggroot_conformance.spec import RISKS

_ANSWERS: tuple[Approval, ...] = get_args(Approval)
_SYNTAXES: tuple[Syntax, ...] = get_args(Syntax)
_AUTO = {"approval_mode": "auto"}
_LAST_WORD = reply(text="{}")


def prompts() -> Iterator[Scenario]:
    personas: list[Json] = [{"identity": "WHO1Z"}, {"identity": "WHO2Z" + " long" * 8000 + " WHO3Z"}]
    personas += [{field: [f"TRAIT{n}Z" for n in range(size)]} for field in PERSONA_LISTS for size in (1, 12)]
    for field, parts in EXAMPLE_PARTS.items():
        items = [{part: f"TRAIT{n}{place}Z" for place, part in enumerate(parts)} for n in range(1, 7)]
        personas += [{field: items[:1]}, {field: items}]
    personas.append(
        {field: value for persona in personas for field, value in persona.items() if field != "identity"}
    )
    personas.append(personas[-1] | {"identity": "WHO4Z"})
    talk = (
        [reply(call("Read"), text="{}"), _LAST_WORD],
        [_LAST_WORD],
        [reply(failures=1, choices=("retry",))],
    )
    for persona, kind in product(personas, (None, "task_oriented", "conversational")):
        yield scenario(persona | {"agent_type": kind}, *talk)
    for persona in ({"identity": "WHO5Z"}, {"preferredModel": "small-1"}, {"personality": ["TRAIT1Z"]},
                    {"behavior_guidelines": ["TRAIT2Z"], "prohibited_actions": ["TRAIT3Z"]}):  # fmt: skip
        yield scenario(persona, *talk, syntax="md")
    for text in AWKWARD:
        said = reply(text=" {} " + text.replace("{", "{{").replace("}", "}}") + "\n")
        yield scenario({"identity": f" WHO6Z {text}\n"}, [reply(call("Read")), said], [], aside=f" {text}\n")
    yield scenario({}, *[[_LAST_WORD]] * 12)
    again = scenario({}, [_LAST_WORD], [_LAST_WORD])
    yield replace(again, runs=(again.runs[0], again.runs[0]))


def tools() -> Iterator[Scenario]:
    host = {name: RISKS[name] for name in ("Read", "Write", "Grep")}
    lists: tuple[list[str] | None, ...] = (
        None,
        [],
        ["Grep"],
        ["Read", "Write"],
        ["Write", "Shell"],
        ["Write", "Write", "Bash"],
        ["read", "*"],
    )
    for listed, name, mode in product(
        lists, ("Read", "Write", "Shell", "Bash", "read", "Rea", "ReadFile", "constructor"), MODES
    ):
        calls = (call(name), call("Write", 1))
        yield scenario({"tools": listed, "approval_mode": mode}, [reply(*calls)], host=host)
    for name, syntax in product(RISKS, _SYNTAXES):
        others = [] if syntax == "md" else [other for other in RISKS if other != name]
        yield scenario(_AUTO | {"tools": others}, [reply(call(name))], host=RISKS, syntax=syntax)
    for own, listed in product(OWN_TOOLS, (None, [], list(OWN_TOOLS))):
        yield scenario(_AUTO | {"tools": listed}, [reply(call(own))], host=RISKS | OWN_TOOLS)
    yield scenario({"tools": None}, [reply(call("Read"))], host={})
    for policy in POLICIES:
        yield scenario(_AUTO | {"loop": {"on_error": policy}}, [reply(call("Bash"), call("Read"))], [])
    for pair in (*SAME_ARGUMENTS, *NEAR_ARGUMENTS):
        calls = (call("Write", pair[0]), call("Write", pair[1]))
        yield scenario(_AUTO, [reply(*calls)])
        yield scenario({"approval_mode": "always_ask"}, one_each(calls), [])
    for output in ("{:.0}", " {:.0}\n", "{}" + " long" * 14_000 + " OUT0Z", "Error: {}", '{{"error": "{}"}}'):
        yield scenario(_AUTO, [reply(call("Read", output=output)), reply(call("Read", 1))], [])
    yield scenario(_AUTO, [reply(*(call("Read", n) for n in range(40)))])
    for mode, name in (("auto", "Read"), ("auto", "Write"), ("safe_only", "Read"), ("always_ask", "Write")):
        held = [reply(call(name, hold_ms=50), call(name, 1))]
        yield scenario({"approval_mode": mode}, held)
    yield scenario(_AUTO, [reply(call("Read", hold_ms=50))])


def approvals() -> Iterator[Scenario]:
    for mode, (name, risk), answer in product((*MODES, None), (RISKS | OWN_TOOLS).items(), _ANSWERS):
        yield scenario({"approval_mode": mode}, [reply(call(name, approval=answer))], host={name: risk})
    for mode, name in product((*MODES, None), ("Read", "Write")):
        yield scenario({"approval_mode": mode}, [reply(call(name, approval="no"))], syntax="md")
        yield scenario({"approval_mode": mode, "tools": None}, [reply(call(name, {}, approval="no"))])
    seconds = (("Write", 0), ("Write", 1), ("Shell", 0), ("Read", 0), ("Bash", 0))
    for mode, second, answers, one_id in product(
        MODES[1:], seconds, product(_ANSWERS, repeat=2), (False, True)
    ):
        calls = (call("Write", approval=answers[0]), call(*second, approval=answers[1]))
        for runs in ([[reply(*calls)]], [one_each(calls)], [[each] for each in one_each(calls)]):
            yield scenario({"approval_mode": mode}, *runs, one_id=one_id)
    for mode, answers in product(MODES[1:], product(_ANSWERS[:2], repeat=3)):
        for names in (("Write", "Write", "Write"), ("Read", "Write", "Shell"), ("Write", "Read", "Shell")):
            batch = [call(name, n, approval=answers[n]) for n, name in enumerate(names)]
            yield scenario({"approval_mode": mode}, [reply(*batch)])
    for policy, answer in product(POLICIES, _ANSWERS[1:]):
        settings = {"approval_mode": "always_ask", "loop": {"on_error": policy}}
        yield scenario(settings, [reply(call("Write", approval=answer), call("Write", 1))], [])


def _failures(policy: str | None, endings: Sequence[str]) -> list[dict[str, Any]]:
    """Every way for up to four failures to go."""
    if policy in ("retry", "abort"):
        return [{"failures": n} for n in range(1, 5 if policy == "retry" else 3)]
    healed = [{"failures": n, "choices": ("retry",) * n} for n in range(1, 5)]
    return healed + [
        {"failures": n + 1, "choices": ("retry",) * n + (end,)} for n in range(4) for end in endings
    ]


def errors() -> Iterator[Scenario]:
    for policy in (*POLICIES, None):
        patterns = _failures(policy, ("skip", "abort", "unreachable"))
        for mode, pattern in product(("auto", "always_ask"), patterns):
            settings = {"approval_mode": mode, "loop": {"on_error": policy}}
            failing = call("Write", **pattern)
            for calls in ([failing], [failing, call("Read")], [call("Write", 1), failing, call("Shell")]):
                yield scenario(settings, [reply(*calls)], [reply(call("Read", 1))])
        settings = _AUTO | {"loop": {"on_error": policy}}
        short = [pattern for pattern in patterns if pattern["failures"] <= (3 if policy == "retry" else 2)]
        for first, second in product(short if policy else (), repeat=2):
            calls = [call("Read", **first), call("Read", 1, **second)]
            yield scenario(settings, [reply(*calls)])
            yield scenario(settings, one_each(calls))
        for pattern in _failures(policy, ("abort", "unreachable")):
            flaky = reply(call("Read", failures=1, choices=("retry",)), **pattern)
            yield scenario(settings, [flaky, reply(**pattern)], [_LAST_WORD])
            yield scenario(settings, [reply(call("Read")), reply(**pattern)], [_LAST_WORD])
        for pattern in short:
            again = reply(call("Shell", {}, **pattern))
            yield scenario(settings, [again], [again])
    yield scenario(_AUTO | {"loop": {"on_error": "retry"}}, [reply(call("Read", failures=120))])
    yield scenario(
        _AUTO | {"loop": {"on_error": "ask"}}, [reply(call("Read", failures=12, choices=("retry",) * 12))]
    )


def iterations() -> Iterator[Scenario]:
    def replies(count: int, kind: str, start: int = 0) -> list[Reply]:
        name = {"approved": "Write", "denied": "Write", "unavailable": "Bash"}.get(kind, "Read")
        script: Json = {
            "denied": {"approval": "no"},
            "failing": {"failures": 1},
            "lost": {"failures": 3},
        }.get(kind, {})  # type: ignore[assignment]  # keyword arguments
        sketches = [
            [call(name, n, **script), *([call("Grep", n)] if kind == "two" else [])]
            for n in range(start, start + count)
        ]
        return [reply(*calls, failures=int(kind == "model fails")) for calls in sketches]

    kinds = ("plain", "two", "approved", "denied", "unavailable", "failing", "lost", "model fails")
    for limit, beyond, kind in product(range(1, 5), (-1, 0, 2), kinds):
        settings = {"approval_mode": "safe_only", "loop": {"max_iterations": limit, "on_error": "retry"}}
        yield scenario(settings, replies(limit + beyond, kind))
        yield scenario(settings, replies(limit + beyond, kind), replies(limit + 1, kind, start=10))
    for limit, choice in product(range(1, 4), ("retry", "skip")):
        asking = one_each(call("Read", n, failures=1, choices=(choice,)) for n in range(limit + 2))
        yield scenario(_AUTO | {"loop": {"max_iterations": limit, "on_error": "ask"}}, asking)
    for count, stated in ((49, None), (53, None), (62, 60), (103, 101)):
        yield scenario(_AUTO | {"loop": {"max_iterations": stated}}, replies(count, "plain"))
    yield scenario({"approval_mode": "safe_only"}, replies(53, "approved"), syntax="md")
    yield scenario(_AUTO | {"loop": {"on_error": "abort"}}, replies(53, "plain"))


def _detecting(
    threshold: int | None, history: int | None = 20, window: int | None = 1000, **loop: Any
) -> Json:
    return _AUTO | {
        "loop": {"loopThreshold": threshold, "maxCallHistory": history, "loopTimeWindowMs": window} | loop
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
    yield scenario(_AUTO, one_each([same] * 5), syntax="md")


ENUMERATIONS = (
    prompts,
    tools,
    approvals,
    errors,
    iterations,
    loop_sequences,
    loop_boundaries,
    loop_interactions,
)
