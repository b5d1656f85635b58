"""Generated scenarios. Each has a few features on, and small alphabets, so that calls do repeat."""

from typing import Any

from msgspec.structs import replace

from aggroot_conformance.cases import agents
from aggroot_conformance.cases.choices import Choices
from aggroot_conformance.cases.model import Call, Reply, Scenario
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
from aggroot_conformance.spec.agents import (
    EXAMPLE_PARTS,
    HEADER_KEYS,
    LOOP_DEFAULTS,
    MODES,
    PERSONA_LISTS,
    POLICIES,
    RISKS,
    Risk,
)
from aggroot_conformance.spec.files import Syntax
from aggroot_conformance.spec.values import Approval, Json, call_key

_CATALOGUE = tuple(RISKS.items())
_HARMLESS = tuple(tool for tool in _CATALOGUE if tool[1] == "low")
_RISKY = tuple(tool for tool in _CATALOGUE if tool[1] != "low")
_ANSWERS: tuple[Approval, ...] = ("yes", "yes", "yes", "no", "no", "unreachable")
_THEMES = ("mixed",) * 7 + ("errors",) * 3 + ("limit",) * 2 + ("loops",) * 5 + ("mixed loops",) * 3
_TROUBLES = {
    "mixed": (60, 45, 20, 40),
    "errors": (15, 100, 10, 0),
    "limit": (50, 50, 10, 10),
    "loops": (0, 0, 0, 0),
    "mixed loops": (40, 35, 8, 20),
}
"""How often, in percent, a theme's scenarios have denials, failing tools, a failing model and stray calls."""


class _Sketch:
    """The features of one scenario, and the replies drawn under them."""

    def __init__(self, choose: Choices) -> None:
        self.choose = choose
        self.theme = choose.one(_THEMES)
        self.about_loops = self.theme in ("loops", "mixed loops")
        self.is_mixed = self.theme in ("mixed", "mixed loops")
        """Core judges little once several kinds of trouble meet, so the other themes keep to their own."""
        self.is_strict = self.is_mixed and choose.chance(40)
        denies, fails, model_fails, strays = _TROUBLES[self.theme]
        self.denies = choose.chance(denies)
        self.fails = choose.chance(fails)
        self.model_fails = choose.chance(model_fails)
        self.strays = choose.chance(strays)
        self.widths = choose.one(((1,), (1, 2, 3, 4) if self.theme in ("mixed", "errors") else (1, 1, 1, 2)))
        self.host = self._host()
        self.names = list(self.host)[:3]
        if self.strays:
            self.names.append(choose.one(("Bash", self.names[0].lower(), self.names[1] + "File", "Shell")))
        self.loop = self._limits() | self._detection()
        self.pool = self._pool() if self.about_loops or choose.chance(30) else []
        window = self.loop.get("loopTimeWindowMs") or LOOP_DEFAULTS["loopTimeWindowMs"]
        gaps = (0, 0, 0, 1, window // 2, window - 1, window, window + 1)
        self.gaps = choose.one(((0,), (0,), gaps, gaps[4:])) if self.about_loops else (0, 0, 0, window + 1)
        self.serial = 0

    def _host(self) -> dict[str, Risk]:
        choose = self.choose
        own = self.is_strict and choose.chance(50)
        extra = choose.one(tuple(OWN_TOOLS.items()) if own else _CATALOGUE)
        return dict([choose.one(_HARMLESS), choose.one(_RISKY), extra, choose.one(_CATALOGUE)])

    def _limits(self) -> Json:
        limits = {"mixed": (None, None, 1, 2, 3, 4), "mixed loops": (None, None, 100_000, 4), "limit": (2, 3)}
        return {
            "max_iterations": self.choose.one(limits.get(self.theme, (None, 100_000))),
            "on_error": self.choose.one((*POLICIES, "ask", *[None] * self.is_mixed)),
        }

    def _detection(self) -> Json:
        choose = self.choose
        if not (self.theme == "loops" or choose.chance(75 if self.about_loops else 20 * self.is_mixed)):
            return PATIENT if choose.chance(30 if self.is_mixed else 80) else {}
        threshold = choose.one((2, 2, 3, 3, 4))
        loop: Json = {
            "loopThreshold": threshold,
            "maxCallHistory": threshold + choose.one((30, 1, 2, 2, 3)),
            "loopTimeWindowMs": choose.one((1000, 2, 1500, 86_400_000)),
        }
        if self.is_strict:
            loop |= choose.one(
                ({"maxCallHistory": threshold}, {"maxCallHistory": None}, {"loopThreshold": None}, {})
            )
            loop |= choose.one(({}, {"loopTimeWindowMs": None}, {"loopTimeWindowMs": 1}))
        return loop

    def _pool(self) -> list[tuple[str, Json]]:
        """The calls that come back: a pair of same or nearly same ones, and perhaps a third."""
        choose = self.choose
        name = choose.one(self.names)
        one, other = choose.one(
            choose.one((SAME_ARGUMENTS[:1], SAME_ARGUMENTS, NEAR_ARGUMENTS, NEAR_ARGUMENTS))
        )
        return [(name, one), (name, other), *[(choose.one(self.names), one)] * choose.below(3)]

    def _failures(self, endings: tuple[str, ...]) -> dict[str, Any]:
        failures = self.choose.one((1, 1, 1, 2, 2, 3, 4))
        return {"failures": failures, "choices": ("retry",) * (failures - 1) + (self.choose.one(endings),)}

    def _script(self) -> Json:
        choose = self.choose
        script: Json = {"approval": choose.one(_ANSWERS)} if self.denies else {}
        if self.fails and choose.chance(60 if self.theme == "errors" else 35):
            script |= self._failures(
                ("retry", "retry", "retry", "skip", "skip", "abort", "abort", "unreachable")
            )
        return script

    def _call(self) -> Call:
        choose, script = self.choose, self._script()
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
        if self.theme == "limit":
            replies = [self._reply() for _ in range(self.loop["max_iterations"] + choose.one((2, 2, 0, -1)))]
        elif self.about_loops and choose.chance(25 if self.is_mixed else 55):
            replies = [*self._past(), *self._repetition()]
        elif self.about_loops and choose.chance(25):
            replies = self._edits_and_tests()
        elif choose.chance({"loops": 75, "mixed": 14}.get(self.theme, 0)):
            replies = self._near_misses()
        else:
            replies = [self._reply() for _ in range(choose.below(most) + (3 if self.about_loops else 1))]
        return [*replies, reply(text=choose.one(("{}", "{}", "{}", "")))]

    @property
    def _threshold(self) -> int:
        return min(self.loop.get("loopThreshold") or LOOP_DEFAULTS["loopThreshold"], 4)

    def _others(self, count: int, name: str) -> list[Call]:
        self.serial += count
        return [call(name, self.serial - n) for n in range(count)]

    def _past(self) -> list[Reply]:
        """Nothing, a reply, or enough calls to fill a small history."""
        return self.choose.one(([], [], [self._reply()], [reply(*self._others(6, self.names[0]))]))

    def _repetition(self) -> list[Reply]:
        """One call T + 1 times, or T times with enough other calls between to reach the history's end."""
        choose, threshold = self.choose, self._threshold
        same = call(*choose.one(self.pool))
        replies = [reply(same, gap=choose.one(self.gaps)) for _ in range(threshold + 1)]
        if choose.chance(35):
            others = self._others(1 + choose.below(5), choose.one((self.names[0], *self.names[:2])))
            place = 1 + choose.below(threshold - 1)
            replies[place:] = [*choose.one((one_each(others), [reply(*others)])), *replies[place + 1 :]]
        return replies

    def _edits_and_tests(self) -> list[Reply]:
        """A change, new or not, before each look, so that the progress step decides."""
        look, changes = call(self.names[0]), self._others(3, self.names[1])
        changes = [replace(each, **self._script()) for each in changes]
        rounds = range(self._threshold + 1)
        return one_each(each for _ in rounds for each in (self.choose.one(changes), look))

    def _near_misses(self) -> list[Reply]:
        """For several pairs, T calls that would be a loop, or share a yes, if the two were the same."""
        name, replies = self.choose.one(self.names[:2]), []
        for pair in self.choose.some(NEAR_ARGUMENTS, 6, 3):
            self.serial += 1
            calls = [call(name, arguments | {"n": self.serial}) for arguments in pair]
            replies.append(reply(*[calls[0]] * (self._threshold - 1), calls[1]))
        return replies

    def outsized(self) -> list[Reply]:
        """A run that is large in one way, since limits and caps show only then."""
        name, kind = self.names[0], self.choose.below(5)
        if kind == 0:
            limit = self.loop["max_iterations"] = self.choose.one((None, None, 101))
            return one_each(self._others((limit or LOOP_DEFAULTS["max_iterations"]) + 2, name))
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
        return None if self.is_mixed and choose.chance(16) else names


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
    sketch = _Sketch(choose)
    syntax: Syntax = "md" if sketch.is_mixed and choose.chance(16) else "json"
    modes = ("auto",) if sketch.theme == "loops" else (*MODES, *MODES, *MODES[1:], None)
    settings: Json = {"approval_mode": choose.one(modes), "tools": sketch.listed()}
    if syntax == "json":
        settings["loop"] = sketch.loop
    if choose.chance(70 if syntax == "md" else 20):
        settings |= _persona(choose, syntax)
    count = choose.one((1, 1, 2, 2, 3))
    runs = [sketch.outsized()] if choose.chance(4) else [sketch.run(5 - count) for _ in range(count)]
    runs[0][0] = replace(runs[0][0], now_ms=choose.one((0, EPOCH_MS)))
    return scenario(
        settings,
        *runs,
        host=sketch.host,
        syntax=syntax,
        steady_output=choose.chance(80),
        one_id=sketch.theme == "mixed" and not sketch.is_strict and choose.chance(18),
        aside=f" {choose.one(agents.AWKWARD)} " if choose.chance(20) else "",
    )
