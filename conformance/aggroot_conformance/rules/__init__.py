"""From a trace to the requirements that held in it and those that were violated."""

from typing import NamedTuple

from aggroot_conformance.rules import (
    approval,
    errors,
    files,
    iterations,
    loops,
    prompt,
    protocol,
    registry,
    strict,
    tools,
)
from aggroot_conformance.rules.conversation import ALWAYS, CORE, STRICT, UNTOLERATED, Conversation
from aggroot_conformance.rules.verdicts import Verdict, Violated
from aggroot_conformance.trace.events import Discovered
from aggroot_conformance.trace.model import ConversationTrace, FileTrace, Trace, TreeTrace

_REGISTERED_ON_IMPORT = (prompt, tools, approval, errors, iterations, loops, strict)
RULE_SETS = (protocol.RULES, files.RULES, registry.RULES, ALWAYS, UNTOLERATED, CORE, STRICT)


class Judgement(NamedTuple):
    held: frozenset[str]
    """Exercised, and nowhere violated."""
    violations: list[Violated]
    """In the order of their events."""


def judge(trace: Trace) -> Judgement:
    verdicts = [*protocol.RULES.apply(trace), *_verdicts(trace)]
    violations = [each for each in verdicts if isinstance(each, Violated)]
    if violations:
        positions = {event: position for position, event in enumerate(trace.events)}
        violations.sort(key=lambda violation: positions[violation.event])
    held = {each.requirement for each in verdicts} - {each.requirement for each in violations}
    return Judgement(frozenset(held), violations)


def _verdicts(trace: Trace) -> list[Verdict]:
    if isinstance(trace, FileTrace):
        return files.RULES.apply(files.Loads(trace))
    if isinstance(trace, TreeTrace) and (found := trace.of(Discovered)):
        return registry.RULES.apply(registry.Listing(trace, found[0]))
    if not isinstance(trace, ConversationTrace):
        return []
    conversation = Conversation(trace)
    is_core, has_own_ids = trace.level == "core", not conversation.repeats_an_id
    applies = {ALWAYS: True, UNTOLERATED: is_core, CORE: is_core and has_own_ids, STRICT: has_own_ids}
    return [each for rules in applies if applies[rules] for each in rules.apply(conversation)]
