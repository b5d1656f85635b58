"""Generated scenarios. Each has a few features on, and small alphabets, so that calls do repeat."""

from typing import Any

from msgspec.structs import replace

from aggroot_conformance.cases import agents
from aggroot_conformance.cases.choices import Choices
from aggroot_conformance.cases.model import Approval, Call, Json, Reply, Scenario, Syntax
from aggroot_conformance.cases.scripting import (
    EPOCH_MS,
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
from aggroot_conformance.cases.values import (
    EXAMPLE_PARTS,
    HEADER_KEYS,
    LOOP_DEFAULTS,
    MODES,
    PERSONA_LISTS,
    POLICIES,
    call_key,
)
from aggroot_conformance.spec import RISKS, Risk

_CATALOGUE = tuple(RISKS.items())
_HARMLESS = tuple(tool for tool in _CATALOGUE if tool[1] == "low")
_RISKY = tuple(tool for tool in _CATALOGUE if tool[1] != "low")
_ANSWERS: tuple[Approval, ...] = ("yes", "yes", "yes", "no", "no", "unreachable")


class _Sketch:
    """The features of one scenario, and the replies drawn under them."""

    def __init__(self, choose: Choices, *, about_loops: bool) -> None:
        self.choose = choose
        self.about_loops = about_loops
        self.is_strict = choose.chance(25)
        calm = 1 + about_loops  # other features are rarer, or few runs would get as far as a loop
        self.denies = choose.chance(60 // calm)
        self.fails = choose.chance(55 // calm)
        self.model_fails = choose.chance(16 // calm)
        self.strays = choose.chance(36 // calm)
        self.widths = choose.one(((1,), (1, 1, 1, 2) if about_loops else (1, 2, 3, 4)))
        self.is_patient = not about_loops and choose.chance(40)
        self.host = self._host()
        self.names = list(self.host)[:3]
        if self.strays:
            self.names.append(choose.one(("Bash", self.names[0].lower(), self.names[1] + "File", "Shell")))
        self.loop = self._loop()
        self.pool = self._pool() if about_loops or choose.chance(35) else []
        window = self.loop["loopTimeWindowMs"] or LOOP_DEFAULTS["loopTimeWindowMs"]
        self.gaps = (
            (0, 0, 0, 0, 1, window // 2, window - 1, window, window + 1) if choose.chance(45) else (0,)
        )
        self.serial = 0

    def _host(self) -> dict[str, Risk]:
        choose = self.choose
        own = self.is_strict and choose.chance(50)
        extra = choose.one(tuple(OWN_TOOLS.items()) if own else _CATALOGUE)
        return dict([choose.one(_HARMLESS), choose.one(_RISKY), extra, choose.one(_CATALOGUE)])

    def _loop(self) -> Json:
        choose = self.choose
        limits = (None, 100_000) if self.about_loops and choose.chance(85) else (None, None, 1, 2, 3, 4)
        loop: Json = {"max_iterations": choose.one(limits), "on_error": choose.one((*POLICIES, "ask", None))}
        if self.is_patient:
            return loop | PATIENT
        threshold, history, window = None, None, None
        if choose.chance(85 if self.about_loops else 25):
            threshold = choose.one((2, 3, 3, 4))
            history = threshold + choose.one((30, 1, 2, 3, 30))
            window = choose.one((1000, 2, 1500, 86_400_000))
            if self.is_strict:
                pairs = ((threshold, threshold), (threshold, None), (None, history), (threshold, history))
                threshold, history = choose.one(pairs)
                window = choose.one((window, None, 1))
        return loop | {"loopThreshold": threshold, "maxCallHistory": history, "loopTimeWindowMs": window}

    def _pool(self) -> list[tuple[str, Json]]:
        """The calls that come back: a pair of same or nearly same ones, and perhaps a third."""
        choose = self.choose
        name = choose.one(self.names)
        one, other = choose.one(
            choose.one((SAME_ARGUMENTS[:1], SAME_ARGUMENTS, NEAR_ARGUMENTS, NEAR_ARGUMENTS))
        )
        return [(name, one), (name, other), *[(choose.one(self.names), one)] * choose.below(3)]

    def _failures(self, endings: tuple[str, ...]) -> dict[str, Any]:
        failures = self.choose.one((1, 1, 1, 2, 3, 4))
        return {"failures": failures, "choices": ("retry",) * (failures - 1) + (self.choose.one(endings),)}

    def _call(self) -> Call:
        choose = self.choose
        script: Json = {"approval": choose.one(_ANSWERS)} if self.denies else {}
        if self.fails and choose.chance(40):
            script |= self._failures(("retry", "retry", "skip", "skip", "abort", "unreachable"))
        if self.pool and choose.chance(80):
            return call(*choose.one(self.pool), **script)
        self.serial += 1
        arguments = choose.one(PERSUASIVE_ARGUMENTS) if self.denies and choose.chance(12) else self.serial
        return call(choose.one(self.names), arguments, **script)

    def _reply(self) -> Reply:
        choose = self.choose
        calls = [self._call() for _ in range(choose.one(self.widths))]
        fails = self.model_fails and choose.chance(35)
        script = self._failures(("retry", "retry", "abort", "unreachable")) if fails else {}
        return reply(*_made_fair(calls), gap=choose.one(self.gaps), text=choose.one(("", "{}")), **script)

    def run(self, most: int) -> list[Reply]:
        choose = self.choose
        if self.about_loops and choose.chance(45):
            replies = [*(self._reply() for _ in range(choose.below(2))), *self._repetition()]
        else:
            replies = [self._reply() for _ in range(choose.below(most) + (3 if self.about_loops else 1))]
        return [*replies, reply(text=choose.one(("{}", "{}", "{}", "")))]

    def _others(self, count: int, name: str) -> list[Call]:
        self.serial += count
        return [call(name, self.serial - n) for n in range(count)]

    def _repetition(self) -> list[Reply]:
        """One call T + 1 times, perhaps with enough other calls between to reach the end of the history."""
        choose = self.choose
        threshold = self.loop["loopThreshold"] or LOOP_DEFAULTS["loopThreshold"]
        same = call(*choose.one(self.pool))
        replies = [reply(same, gap=choose.one(self.gaps[:6])) for _ in range(threshold + 1)]
        if choose.chance(50):
            others = self._others(1 + choose.below(5), choose.one(self.names[:2]))
            place = 1 + choose.below(threshold - 1)
            replies[place:] = [*choose.one((one_each(others), [reply(*others)])), *replies[place + 1 :]]
        return replies

    def outsized(self) -> list[Reply]:
        """A run that is large in one way, since limits and caps show only then."""
        name, kind = self.names[0], self.choose.below(5)
        if kind == 0:
            self.loop["max_iterations"] = None
            return one_each(self._others(52, name))
        if kind == 1:
            self.loop["on_error"] = "retry"
            return [reply(call(name, failures=101))]
        if kind == 2:
            return [reply(call(name, output="{}" + LONG + " OUT0Z"))]
        return [reply(*self._others(12, name))]

    def listed(self) -> list[str] | None:
        choose, names = self.choose, list(self.host)
        if self.strays:
            names = choose.some([*names, *({"GitPush"} - {*names})], 4)
        if self.is_strict and choose.chance(30):
            names += choose.one((names[:1], ["Bash"]))
        return None if choose.chance(12) else names


def _made_fair(calls: list[Call]) -> list[Call]:
    """Same calls in one reply cannot be told apart, so they get one answer and never fail."""
    if len(calls) == 1:
        return calls
    keys = [call_key(each.name, each.arguments) for each in calls]
    return [
        replace(each, approval=calls[keys.index(key)].approval, failures=0, choices=())
        if keys.count(key) > 1
        else each
        for key, each in zip(keys, calls, strict=True)
    ]


def _persona(choose: Choices, syntax: Syntax) -> Json:
    serial = choose.below(9) * 100

    def marked(kind: str = "TRAIT") -> str:
        nonlocal serial
        serial += 1
        return f"{kind}{serial}Z {choose.one(agents.AWKWARD)} {kind}{serial}0Z"

    persona: Json = {}
    for field in choose.some(("identity", "identity", *PERSONA_LISTS, *EXAMPLE_PARTS), 6, 1):
        if field == "identity":
            persona[field] = agents.as_body(marked("WHO"))
        elif syntax == "json" or field in HEADER_KEYS:
            parts = EXAMPLE_PARTS.get(field)
            count = choose.one((1, 1, 2, 2, 3, 7))
            persona[field] = [{part: marked() for part in parts} if parts else marked() for _ in range(count)]
    if syntax == "json":
        return persona | {"agent_type": choose.one((None, "conversational"))}
    return persona | {"preferredModel": choose.one((None, "small-1", "Org/Big 2"))}


def generated(choose: Choices) -> Scenario:
    sketch = _Sketch(choose, about_loops=choose.chance(40))
    syntax: Syntax = "md" if choose.chance(12) else "json"
    modes = ("auto",) * 6 * sketch.about_loops + (*MODES, *MODES[1:], None)
    settings: Json = {"approval_mode": choose.one(modes), "tools": sketch.listed()}
    if syntax == "json":
        settings["loop"] = sketch.loop
    if choose.chance(70 if syntax == "md" else 20):
        settings |= _persona(choose, syntax)
    count = choose.one((1, 1, 2, 2, 3))
    runs = [sketch.outsized()] if choose.chance(3) else [sketch.run(5 - count) for _ in range(count)]
    runs[0][0] = replace(runs[0][0], now_ms=choose.one((0, EPOCH_MS)))
    return scenario(
        settings,
        *runs,
        host=sketch.host,
        syntax=syntax,
        steady_output=choose.chance(70),
        one_id=not (sketch.is_strict or sketch.about_loops) and choose.chance(12),
        aside=f" {choose.one(agents.AWKWARD)} " if choose.chance(20) else "",
    )
