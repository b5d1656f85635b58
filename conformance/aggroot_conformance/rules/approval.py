"""Area `approval`, apart from what the strict walk judges."""

from collections import Counter
from collections.abc import Callable, Iterator

from aggroot_conformance.rules.algorithm import Settings
from aggroot_conformance.rules.book import Breach, Checks, suspects
from aggroot_conformance.rules.conversation import (
    CORE,
    OPENING,
    SAFETY,
    Conversation,
    needs_approval_at_core,
    repeat_suspect,
)
from aggroot_conformance.spec.agents import CORE_RISKS
from aggroot_conformance.world.transcript import Event, Turn

_MODES: dict[str | None, str] = {"always_ask": "APPROVAL-1", "safe_only": "APPROVAL-2"}
_REFUSALS = {"no": "APPROVAL-3", "unreachable": "APPROVAL-5"}


def _unapproved(turn: Turn, needs_approval: Callable[[str], bool]) -> Iterator[tuple[Event, list[str]]]:
    """Executions that no yes covers, each with the refusals so far of the same call."""
    answers: dict[bytes | None, list[str]] = {}
    succeeded: dict[bytes | None, int] = {}
    for event in turn.events:
        if event.kind == "approve":
            answers.setdefault(event.key, []).append(event.answer)
        elif event.kind == "tool" and event.key in turn.groups:
            size, given = len(turn.groups[event.key].calls), answers.get(event.key, [])
            started = min(succeeded.get(event.key, 0) + 1, size)
            succeeded[event.key] = succeeded.get(event.key, 0) + (event.answer == "ok")
            if started > given.count("yes"):
                refusals = [answer for answer in given if answer != "yes"]
                if started > size - len(refusals) or needs_approval(event.params.name):
                    yield event, refusals


@SAFETY.rule("APPROVAL-1", "APPROVAL-2", "APPROVAL-3", "APPROVAL-4", "APPROVAL-5")
def nothing_executes_without_its_own_yes(talk: Conversation) -> Checks:
    def needs_approval(name: str) -> bool:
        return needs_approval_at_core(talk.mode, name)

    had_a_yes = False
    for turn in talk.turns:
        breaches = {id(event): refusals for event, refusals in _unapproved(turn, needs_approval)}
        for event in turn.events:
            if event.kind == "approve":
                if needs_approval(event.params.name):
                    yield "APPROVAL-4" if had_a_yes else _MODES[talk.mode]
                had_a_yes = had_a_yes or event.answer == "yes"
                yield _REFUSALS.get(event.answer, False)
            elif (refusals := breaches.get(id(event))) == []:
                stretched = ("APPROVAL-4",) if had_a_yes else ()
                causes = suspects(*stretched, _MODES[talk.mode], repeat_suspect(turn, event))
                yield Breach(event, "executed without approval", causes)
            elif refusals:
                said = "the user said no" if refusals[-1] == "no" else "the user could not be reached"
                yield Breach(
                    event, f"executed, though {said}", suspects(*(_REFUSALS[r] for r in refusals[::-1]))
                )


@CORE.rule("APPROVAL-6")
def nothing_else_is_asked_about(talk: Conversation) -> Checks:
    for this in talk.judged if talk.mode else ():
        yield bool(this.calls)
        asked: Counter[bytes | None] | None = None
        for event in (event for event in this.events if event.kind == "approve"):
            asked = asked or Counter()
            asked[event.key] += event.answer != "unreachable"
            group = this.turn.groups.get(event.key or b"")
            if group is None:
                yield Breach(event, "asked about a call that the current reply does not have")
            elif event.params.name not in talk.available:
                continue
            elif talk.mode == "auto" or (
                talk.mode == "safe_only" and CORE_RISKS.get(event.params.name) == "low"
            ):
                yield Breach(event, f"asked, though this call needs no approval under {talk.mode}")
            elif asked[event.key] > len(group.calls) + group.failures:
                yield Breach(event, "asked again about one call")


@OPENING.rule("APPROVAL-7")
def a_repeated_id_inherits_no_yes(talk: Conversation) -> Checks:
    """The strict walk does not enter these conversations."""
    if talk.repeats_an_id:
        settings = Settings(talk.case)
        for turn in talk.turns:
            for event, _ in _unapproved(turn, settings.needs_approval):
                known = ("APPROVAL-8", *_REFUSALS.values(), "APPROVAL-4")
                yield Breach(event, "executed without its own yes", ("APPROVAL-7", *known))
