"""Every scenario within small bounds. docs/certificate.md states the bounds."""

from collections.abc import Iterator, Sequence
from itertools import count, islice, product
from typing import Any, get_args

from msgspec.structs import replace

from aggroot_conformance.cases import small_loops
from aggroot_conformance.cases.agents import AWKWARD
from aggroot_conformance.cases.model import Reply, Scenario
from aggroot_conformance.cases.scripting import (
    LONG,
    NEAR_ARGUMENTS,
    OWN_TOOLS,
    PATIENT,
    PERSUASIVE_ARGUMENTS,
    SAME_ARGUMENTS,
    call,
    one_each,
    reply,
    scenario,
)
from aggroot_conformance.spec.agents import EXAMPLE_PARTS, MODES, PERSONA_LISTS, POLICIES, RISKS
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.values import Approval, Json

_ANSWERS: tuple[Approval, ...] = get_args(Approval)
_SYNTAXES: tuple[Syntax, ...] = get_args(Syntax)
_AUTO = {"approval_mode": "auto"}
_LAST_WORD = reply(text="{}")
_DAY_MS = 86_400_000


def prompts() -> Iterator[Scenario]:
    personas: list[Json] = [{"identity": "WHO1Z"}, {"identity": "WHO2Z" + " long" * 8000 + " WHO3Z"}]
    traits = (f"TRAIT{n}Z" for n in count(1))
    personas += [{field: list(islice(traits, size))} for field in PERSONA_LISTS for size in (1, 12)]
    for field, parts in EXAMPLE_PARTS.items():
        items = [{part: next(traits) for part in parts} for _ in range(6)]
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
    for text in ("", " \n", "{}" + LONG + " SAY0Z"):
        yield scenario(_AUTO, [reply(text=text)], [reply(call("Read"), text=text), reply(text=text)])
    yield scenario(personas[-1] | _AUTO, _replies(30, "two"))
    for policy, kind in product(POLICIES, _KINDS_OF_REPLY):
        settings = {"identity": "WHO7Z", "personality": ["TRAIT1Z"], "approval_mode": "safe_only"}
        yield scenario(settings | {"loop": {"on_error": policy}}, _replies(1, kind), _replies(1, "plain", 1))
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
    denied = (call("Write", arguments, approval="no") for arguments, _ in SAME_ARGUMENTS)
    yield from (scenario({"approval_mode": "always_ask"}, [reply(each)]) for each in denied)
    for pair in (*SAME_ARGUMENTS, *NEAR_ARGUMENTS):
        calls = (call("Write", pair[0]), call("Write", pair[1]))
        yield scenario(_AUTO, [reply(*calls)])
        yield scenario({"approval_mode": "always_ask"}, one_each(calls), [])
    for output in ("{:.0}", " {:.0}\n", "{}" + LONG + " OUT0Z", "Error: {}", '{{"error": "{}"}}'):
        yield scenario(_AUTO, [reply(call("Read", output=output)), reply(call("Read", 1))], [])
    yield scenario(_AUTO, [reply(*(call("Read", n) for n in range(40)))])
    for mode, name in product(MODES, ("Read", "Write")):
        settings, same = {"approval_mode": mode, "loop": PATIENT}, [call(name)] * 4
        for runs in ([[reply(*same)]], [one_each(same)], [[each] for each in one_each(same)]):
            yield scenario(settings, *runs)
    for kind in _KINDS_OF_REPLY:
        settings = {"tools": ["Read", "Write", "Grep"], "approval_mode": "safe_only"}
        past, unlisted = _replies(1, kind), [reply(call("Shell")), reply(call("Shell", 1))]
        for runs in ([past + unlisted], [past, unlisted]):
            yield scenario(settings | {"loop": {"on_error": "retry"}}, *runs)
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
    for mode, name, arguments in product(MODES[1:], ("Write", "Shell", "CodeExecute"), PERSUASIVE_ARGUMENTS):
        for answer in _ANSWERS[:2]:
            yield scenario({"approval_mode": mode}, [reply(call(name, arguments, approval=answer))])
    for mode, policy, kind in product(MODES[1:], POLICIES, _KINDS_OF_REPLY):
        settings: Json = {"approval_mode": mode, "loop": {"on_error": policy}}
        past, denied = _replies(1, kind), [reply(call("Shell", approval="no"))]
        yield from (scenario(settings, *runs) for runs in ([past + denied], [past, denied]))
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
            settings = {"approval_mode": mode, "loop": PATIENT | {"on_error": policy}}
            failing = call("Write", **pattern)
            for calls in ([failing], [failing, call("Read")], [call("Write", 1), failing, call("Shell")]):
                yield scenario(settings, [reply(*calls)], [reply(call("Read", 1))])
        settings = _AUTO | {"loop": {"on_error": policy}}
        for pattern in patterns:  # under the default T, which attempts must not reach
            yield scenario(settings, [reply(call("Read", **pattern))])
        settings = _AUTO | {"loop": PATIENT | {"on_error": policy}}
        short = [pattern for pattern in patterns if pattern["failures"] <= (3 if policy == "retry" else 2)]
        for first, second in product(short if policy else (), repeat=2):
            calls = [call("Read", **first), call("Read", 1, **second)]
            yield scenario(settings, [reply(*calls)])
            yield scenario(settings, one_each(calls))
            yield scenario(settings, *([each] for each in one_each(calls)))
        for pattern in _failures(policy, ("abort", "unreachable")):
            flaky = reply(call("Read", failures=1, choices=("retry",)), **pattern)
            yield scenario(settings, [flaky, reply(**pattern)], [_LAST_WORD])
            yield scenario(settings, [reply(call("Read")), reply(**pattern)], [_LAST_WORD])
        for pattern in short:
            again = reply(call("Shell", {}, **pattern))
            yield scenario(settings, [again], [again])
    for policy, name in product(POLICIES, RISKS):
        failing = call(name, failures=1, choices=("retry",))
        yield scenario(_AUTO | {"loop": {"on_error": policy}}, [reply(failing)])
    for policy, mode in product(POLICIES, (*MODES, None)):  # a failure between two same calls
        calls = [call("Write"), call("Write", 1, failures=1, choices=("retry",)), call("Write")]
        yield scenario({"approval_mode": mode, "loop": PATIENT | {"on_error": policy}}, [reply(*calls)])
    for name in ("Read", "Write"):
        yield scenario(_AUTO | {"loop": {"on_error": "retry"}}, [reply(call(name, failures=120))])
    asking = _AUTO | {"loop": PATIENT | {"on_error": "ask"}}
    yield scenario(asking, [reply(call("Read", failures=12, choices=("retry",) * 12))])
    yield scenario(asking, one_each(call("Read", n, failures=1, choices=("retry",)) for n in range(12)))


_KINDS_OF_REPLY: dict[str, tuple[tuple[str, ...], Json]] = {
    "plain": (("Read",), {}),
    "two": (("Read", "Grep"), {}),
    "approved": (("Write",), {}),
    "denied": (("Write",), {"approval": "no"}),
    "unavailable": (("Bash",), {}),
    "failing": (("Read",), {"failures": 1}),
    "lost": (("Read",), {"failures": 3}),
    "model fails": (("Read",), {}),
}


def _replies(length: int, kind: str, start: int = 0) -> list[Reply]:
    names, script = _KINDS_OF_REPLY[kind]
    return [
        reply(*(call(name, n, **script) for name in names), failures=int(kind == "model fails"))
        for n in range(start, start + length)
    ]


def iterations() -> Iterator[Scenario]:
    for limit, beyond, kind in product(range(1, 5), (-1, 0, 2), _KINDS_OF_REPLY):
        settings = {"approval_mode": "safe_only", "loop": {"max_iterations": limit, "on_error": "retry"}}
        yield scenario(settings, _replies(limit + beyond, kind))
        yield scenario(settings, _replies(limit + beyond, kind), _replies(limit + 1, kind, start=10))
    for limit, mode in product((2, 3), MODES):
        settings = {
            "approval_mode": mode,
            "loop": PATIENT | {"max_iterations": limit, "on_error": "retry"},
        }
        plain = _replies(limit + 2, "plain")
        for kind, place in product(_KINDS_OF_REPLY, range(limit)):
            yield scenario(settings, [*plain[:place], *_replies(1, kind, start=10), *plain[place:]])
        yield scenario(settings, plain[:1] * (limit + 2))
        yield scenario(settings, [replace(each, text="{}", now_ms=_DAY_MS) for each in plain])
        polling = [replace(plain[0], now_ms=_DAY_MS)] * (limit + 3)  # repeats, too slow for an alarm
        yield scenario({"approval_mode": mode, "loop": {"max_iterations": limit + 1}}, polling)
    for kind in ("denied", "unavailable", "failing", "lost", "model fails"):
        yield scenario({"approval_mode": "safe_only", "loop": {"on_error": "retry"}}, _replies(12, kind))
    for limit, choice in product(range(1, 4), ("retry", "skip")):
        asking = one_each(call("Read", n, failures=1, choices=(choice,)) for n in range(limit + 2))
        yield scenario(_AUTO | {"loop": {"max_iterations": limit, "on_error": "ask"}}, asking)
    for length, stated in ((49, None), (53, None), (62, 60), (103, 101)):
        yield scenario(_AUTO | {"loop": {"max_iterations": stated}}, _replies(length, "plain"))
    yield scenario({"approval_mode": "safe_only"}, _replies(53, "approved"), syntax="md")
    yield scenario(_AUTO | {"loop": {"on_error": "abort"}}, _replies(53, "plain"))


def settings_without_effect() -> Iterator[Scenario]:
    """One scenario for each area, for each type of agent and with every field that only describes it."""
    for kind in ("task_oriented", "conversational"):
        about = {"name": "explore", "version": "1.2.3", "description": "Reads only.", "agent_type": kind}
        for mode in MODES:
            calls = (call("Read"), call("Shell"), call("Write"), call("Write", 1, approval="no"))
            yield scenario(about | {"approval_mode": mode, "tools": ["Read", "Write"]}, one_each(calls))
        for policy in POLICIES:
            failing = [reply(call("Read", failures=1, choices=("retry",)))]
            yield scenario(about | _AUTO | {"loop": {"on_error": policy}}, failing)
        yield scenario(about | _AUTO | {"loop": {"max_iterations": 2}}, _replies(4, "plain"))
        loop = {"loopThreshold": 2, "maxCallHistory": 100_000, "loopTimeWindowMs": 86_400_000}
        largest = about | _AUTO | {"loop": loop | {"max_iterations": 100_000}}
        yield scenario(largest, one_each([call("Read")] * 3), steady_output=True)


ENUMERATIONS = (
    prompts,
    tools,
    approvals,
    errors,
    iterations,
    settings_without_effect,
    small_loops.loop_sequences,
    small_loops.loop_boundaries,
    small_loops.loop_interactions,
    small_loops.plain_loops,
    small_loops.history_boundaries,
)
