"""Baseline entries that cover a requirement's violations, and little more.

Shrinking the plainest violation shows which circumstances it needs. Playing that case with every other mode,
policy and tool shows which of those matter. What such an entry does not cover gets the next one.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from aggroot_conformance.cases.model import Scenario
from aggroot_conformance.cases.reducers import with_calls
from aggroot_conformance.engine.baseline import Baseline, Entry, When, is_grave
from aggroot_conformance.engine.conditions import NAMES, ROUTES, Conditions, conditions_at, values_of
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.engine.runner import Runner
from aggroot_conformance.engine.running import Finding
from aggroot_conformance.engine.shrinking import Witness
from aggroot_conformance.engine.triage import new_failure, without_earlier_cases
from aggroot_conformance.spec.agents import CORE_RISKS, MODES, POLICIES, RISKS
from aggroot_conformance.spec.requirements import REQUIREMENTS, SAFETY

_MOST_ENTRIES = 4
_MOST_SAFETY_ENTRIES = 8
"""The last entry covers all that is left."""
_RACE_TRIES = 10
_TELLING = 30
"""Among this many kinds of violation, the absence of a circumstance means something."""
_COMMON = {
    *("several calls", "later reply", "later run", "repeated call"),
    *("yes", "refusal", "tool failure", "repeated id"),
}
"""The only circumstances that are met often enough for `without`."""
_SETTINGS = {"mode": (*MODES, "unstated"), "policy": (*POLICIES, "unstated")}


def derive(
    runner: Runner, findings: Sequence[Finding], kept: Baseline
) -> Iterator[tuple[Entry, Counterexample]]:
    requirement, entries = findings[0].requirement, list[Entry]()
    most = _MOST_SAFETY_ENTRIES if requirement in SAFETY else _MOST_ENTRIES
    left = sorted(
        findings, key=lambda f: (len(values_of(f.conditions, "with")), f.rank, sorted(f.conditions))
    )
    while left:
        first = replace(left.pop(0), follows_known=False)
        known = Baseline(2, (*kept.entries, *(entry for entry in entries if not entry.before)))
        if not (witness := new_failure(runner, first, known, exactly=not kept.entries, in_brief=True)):
            continue
        example, members = witness.counterexample, [witness.conditions, first.conditions]
        is_steady = not (example.flaky or example.before or first.hung)
        probed = (
            _probe(runner, requirement, witness, members) if is_steady and len(entries) + 1 < most else None
        )
        is_erratic = example.before or (example.flaky and requirement not in SAFETY)
        if is_erratic or len(entries) + 1 >= most:
            members += [each.conditions for each in left]
        else:
            pattern = Entry(requirement, when=_pattern(requirement, members, probed), case=example.case)
            members += [each.conditions for each in left if pattern.covers(each.conditions)]
        title, when = REQUIREMENTS[requirement].title, _hull(requirement, members, probed)
        if example.flaky and first.may_race and not is_grave(requirement):
            when = _of_race(when, members)
        entry = Entry(
            requirement, title, when, example.message, "", example.case, example.before, example.flaky
        )
        entries.append(entry)
        rest = without_earlier_cases(runner, left) if example.before and requirement in SAFETY else ()
        left = [*rest, *(each for each in left if not entry.covers(each.conditions))]
        yield entry, example


def _of_race(when: When, members: list[Conditions]) -> When:
    """A race cannot be shrunk reliably, so what a few sightings have in common is mostly chance."""
    return when if len(members) >= _TELLING else {"at": when["at"], "with": "several calls"}


def _pattern(requirement: str, members: list[Conditions], probed: dict[str, set[str]] | None) -> When:
    """What another violation must share with these to go into the same entry."""
    needed = set.intersection(*(values_of(each, "with") for each in members))
    shared = {"with": {each for each in needed if not each.startswith(ROUTES)}} | (probed or {})
    if requirement in SAFETY and (answers := values_of(members[0], "answer")):
        shared["answer"] = {"no", "unreachable"} if answers & {"no", "unreachable"} else {"none", "yes"}
    return {name: tuple(values) for name, values in shared.items() if values}


def _hull(requirement: str, members: list[Conditions], probed: dict[str, set[str]] | None) -> When:
    """The narrowest conditions that cover them all, less those that a new seed would be likely to break."""
    seen = {name: [values_of(each, name) for each in members] for name in (*NAMES, "with")}
    when = {name: set.union(*seen[name]) for name in NAMES if all(seen[name])}
    for name in when.keys() & {"mode", "policy", "tool", "risk"}:
        if probed is not None and name in probed:
            when[name] |= probed[name]
        elif probed is not None or not is_grave(requirement) or len(when[name]) > 2:
            del when[name]
    if len(when.get("field", ())) > 2:
        del when["field"]
    when["with"] = set.intersection(*seen["with"])
    if any(each.startswith("yes ") for each in when["with"]):
        when["with"].discard("yes")  # implied
    if all(seen["mode"]) and (requirement in SAFETY or len(members) >= _TELLING):
        when["without"] = _COMMON.difference(*seen["with"])
    return {
        name: min(values) if len(values) == 1 else tuple(sorted(values))
        for name, values in when.items()
        if values
    }


def _probe(runner: Runner, requirement: str, witness: Witness, seen: list[Conditions]) -> dict[str, set[str]]:
    """For each of mode, policy, tool and risk that matters, the values with which the case fails.

    Those violations are added to `seen`, since they show which circumstances came only with a setting.
    """
    if not isinstance(case := witness.counterexample.case, Scenario):
        return {}

    tries = _RACE_TRIES if ("with", "several calls") in witness.conditions else 1

    def fails(changed: Scenario, name: str, value: str) -> bool:
        return any(fails_once(changed, name, value) for _ in range(tries))

    def fails_once(changed: Scenario, name: str, value: str) -> bool:
        played = runner.play(changed)
        events = {violation.event for violation in played.violations if violation.requirement == requirement}
        alike = [each for each in conditions_at(played.trace, events).values() if (name, value) in each]
        seen.extend(alike[:1])
        return bool(alike)

    found = {}
    for name, values in _SETTINGS.items():
        changes = ((value, each) for value in values for each in _with_setting(case, name, value))
        failing = {value for value, changed in changes if fails(changed, name, value)}
        if len(failing) < len(values):
            found[name] = failing | values_of(witness.conditions, name)
    for tool in values_of(witness.conditions, "tool"):
        if tool not in RISKS or tool not in case.tools:
            return found | {"risk": values_of(witness.conditions, "risk")}
        tools = {other for other in RISKS if fails(_with_tool(case, tool, other), "tool", other)} | {tool}
        risks: set[str] = {RISKS[each] for each in tools}
        # A swap with another of the case's tools changes two calls, and proves nothing.
        if not tools | case.tools.keys() >= {each for each, risk in CORE_RISKS.items() if risk in risks}:
            found["tool"] = tools
        elif len(risks) < 3:
            found["risk"] = risks
    return found


def _with_setting(case: Scenario, name: str, value: str) -> Iterator[Scenario]:
    agent, loop = dict(case.agent), dict(case.agent.get("loop", {}))
    holder, key = (agent, "approval_mode") if name == "mode" else (loop, "on_error")
    holder[key] = value
    if value == "unstated":
        del holder[key]
    # A Markdown file cannot state a policy.
    yield (case := replace(case, agent=agent | {"loop": loop} if case.syntax == "json" else agent))
    if name == "policy" and value in ("ask", "unstated") and any(call.failures for call in case.calls):
        yield with_calls(case, lambda call: replace(call, choices=("retry",) * call.failures))
        yield with_calls(case, lambda call: replace(call, choices=("skip",)))


def _with_tool(case: Scenario, old: str, new: str) -> Scenario:
    """The two tools swap places."""

    def swapped(name: str) -> str:
        return {old: new, new: old}.get(name, name)

    listed = {"tools": list(map(swapped, case.agent["tools"]))} if "tools" in case.agent else {}
    host = {swapped(name): RISKS.get(swapped(name), risk) for name, risk in case.tools.items()}
    renamed = with_calls(case, lambda call: replace(call, name=swapped(call.name)))
    return replace(renamed, agent=case.agent | listed, tools=host)
