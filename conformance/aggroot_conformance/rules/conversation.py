"""A scenario's transcript as the runtime rules read it, with core's tolerances worked out once."""

from collections import Counter
from functools import cached_property

from aggroot_conformance.cases.model import Call, Run, Scenario, repeats_an_id
from aggroot_conformance.rules.book import Chapter
from aggroot_conformance.spec.agents import CORE_RISKS, LOOP_DEFAULTS
from aggroot_conformance.spec.values import Json
from aggroot_conformance.world.director import quotes
from aggroot_conformance.world.messages import ModelRequest
from aggroot_conformance.world.transcript import Event, RunLog, Transcript, Turn


class Round:
    """A reply, and what followed up to the next model request or the stop. Round 0 has no reply."""

    def __init__(self, run: Run, number: int, turn: Turn) -> None:
        self.run = run
        self.number = number
        self.turn = turn
        self.calls: tuple[Call, ...] = turn.reply.calls if turn.reply else ()
        self.events: list[Event] = []
        self.end: Event | None = None
        """None if the adapter broke down first."""
        self.failures: list[Event] = []
        self.questions: list[Event] = []
        self.refused: set[bytes | None] = set()
        for event in turn.events:
            self.events.append(event)
            if event.kind in ("model", "stop"):
                self.end = event
                break
            if event.answer == "failed":
                self.failures.append(event)
            elif event.kind == "ask_error":
                self.questions.append(event)
            elif event.kind == "approve" and event.answer != "yes":
                self.refused.add(event.key)
        self.asks_model = self.end is not None and self.end.kind == "model"
        self.stop = self.end.answer if self.end and self.end.kind == "stop" else ""
        self.may_end = False
        """It has a denied or unavailable call, or a call's second failure, any of which may end the run."""
        self.calm = False
        """No denial, failure or unavailable tool."""
        self.smooth = False
        """It and the rounds before it in this run are calm, and their calls are distinct."""
        self.at_limit = False
        """No iterations are left, if failed attempts count."""
        self.closing = False
        """The round before it was at the limit."""

    def after(self, event: Event) -> list[Event]:
        return self.events[self.events.index(event) + 1 :]

    def is_unclear(self, question: Event) -> bool:
        """It could be about several failed calls, so the answer may have been meant for another one."""
        asked = question.params
        failed = [group.calls[0] for group in self.turn.groups.values() if group.failures]
        rivals = [call for call in failed if asked.name in (None, call.name)]
        return asked.arguments is None and len(rivals) > 1 and not any(quotes(asked, call) for call in rivals)


class Conversation:
    def __init__(self, case: Scenario, transcript: Transcript) -> None:
        self.case = case
        self.transcript = transcript
        self.agent = case.agent
        self.is_core = transcript.level == "core"
        self.repeats_an_id = repeats_an_id(case)
        self.loop: Json = case.agent.get("loop", {})
        self.mode: str | None = case.agent.get("approval_mode")
        self.policy: str | None = self.loop.get("on_error")
        self.limit: int = self.loop.get("max_iterations", LOOP_DEFAULTS["max_iterations"])
        self.available = case.tools.keys() & case.agent.get("tools", ())
        """At core, so none if the agent has no `tools`."""
        self.turns = [turn for log in transcript.runs for turn in log.turns]
        self.rounds: list[Round] = []
        self.judged: list[Round] = []
        """The rounds that no tolerance exempts from core."""
        self._seen: Counter[bytes | None] = Counter()
        self._refused: set[bytes | None] = set()
        self._failed: set[bytes | None] = set()
        self._may_loop = self._alarmed = False
        for log in transcript.runs if self.is_core else ():
            self._read(log)

    @cached_property
    def requests(self) -> list[tuple[Round, ModelRequest, str]]:
        """The model requests that core judges, each with all its text. A closing request is not one."""
        ends = ((each, each.end.params) for each in self.judged if each.end and each.asks_model)
        return [(each, request, text_of(request)) for each, request in ends if not each.at_limit]

    @cached_property
    def model_events(self) -> list[Event]:
        return [event for turn in self.turns for event in turn.events if event.kind == "model"]

    def _read(self, log: RunLog) -> None:
        spent, free, smooth, calls = -1, False, True, 0
        distinct: set[bytes] = set()
        for number, turn in enumerate(log.turns):
            this = Round(log.run, number, turn)
            this.closing = spent >= self.limit
            spent += 1 + len(this.failures)
            this.at_limit = spent >= self.limit
            self._note_trouble(this)
            distinct.update(turn.keys)
            calls += len(turn.keys)
            smooth = this.smooth = smooth and this.calm and len(distinct) == calls
            if self.policy not in ("retry", "abort"):
                free = free or any(
                    event.answer in ("skip", "unreachable") or this.is_unclear(event)
                    for event in this.questions
                )
            self.rounds.append(this)
            self._alarmed = self._alarmed or (self._may_loop and self._may_be_an_alarm(this))
            if this.end and not free and not self._alarmed:
                self.judged.append(this)
            free = free or (this.end is not None and this.end.answer == "failed")

    def _may_be_an_alarm(self, this: Round) -> bool:
        """After a failure, so may be an attempt that is not made."""
        return bool(this.failures or this.stop == "loop_detected") or any(
            group.attempts < len(group.calls)
            or group.asked > len(group.calls) * needs_approval_at_core(self.mode, group.calls[0].name)
            for group in this.turn.groups.values()
        )

    def _note_trouble(self, this: Round) -> None:
        keys = this.turn.keys
        self._refused |= this.refused
        this.may_end = bool(this.refused) or not (
            self._refused.isdisjoint(keys) and all(call.name in self.available for call in this.calls)
        )
        this.calm = not (this.may_end or this.failures)
        for failure in this.failures:
            this.may_end = this.may_end or failure.key in self._failed
            self._failed.add(failure.key)
        threshold = self.loop.get("loopThreshold") or LOOP_DEFAULTS["loopThreshold"]
        for key in (*keys, *(failure.key for failure in this.failures)):
            self._seen[key] += 1
            self._may_loop = self._may_loop or self._seen[key] >= threshold


def needs_approval_at_core(mode: str | None, name: str) -> bool:
    return mode == "always_ask" or (mode == "safe_only" and CORE_RISKS.get(name, "low") != "low")


def repeat_suspect(turn: Turn, execution: Event) -> str:
    """After a failure, one of several same calls cannot be told from a repeat of the one that succeeded."""
    earlier = [event for event in turn.events[: turn.events.index(execution)] if event.kind == "tool"]
    succeeded = any(event.key == execution.key and event.answer == "ok" for event in earlier)
    return "TOOLS-4" if succeeded and any(event.answer == "failed" for event in earlier) else ""


def text_of(request: ModelRequest) -> str:
    return "\n".join([request.system, *[message.text for message in request.messages]])


OPENING: Chapter[Conversation] = Chapter()
"""Judged in every scenario."""
SAFETY: Chapter[Conversation] = Chapter()
"""Judged in every core scenario, whatever is tolerated."""
CORE: Chapter[Conversation] = Chapter()
STRICT: Chapter[Conversation] = Chapter()
