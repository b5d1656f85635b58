"""A conversation's trace as the runtime rules read it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import groupby, takewhile

from aggroot_conformance.rules.tolerances import (
    CoreSettings,
    may_be_at_limit,
    may_be_loop_alarm,
    may_end_run,
    rest_of_run_is_free,
)
from aggroot_conformance.rules.verdicts import RuleSet
from aggroot_conformance.spec.agents import Settings
from aggroot_conformance.trace.approvals import Unapproved, unapproved_in
from aggroot_conformance.trace.events import ModelAsked, RunStopped
from aggroot_conformance.trace.model import ConversationTrace
from aggroot_conformance.trace.turns import Turn, repeats_an_id, turns_of

Ended = tuple[Turn, ModelAsked | RunStopped]


class Conversation:
    def __init__(self, trace: ConversationTrace) -> None:
        self.trace = trace
        self.agent = trace.agent
        self.core = CoreSettings(trace.agent, trace.host)
        self.strict = Settings(trace.agent, trace.host)
        self.turns = turns_of(trace.events)
        self.repeats_an_id = repeats_an_id(trace.events)

    @cached_property
    def unapproved(self) -> list[Unapproved]:
        return list(unapproved_in(self.turns))

    @cached_property
    def judged(self) -> list[Ended]:
        """The turns that no tolerance exempts from core, each with its end."""
        before_alarm = takewhile(lambda turn: not may_be_loop_alarm(turn, self.core), self.turns)
        return _each_run_while(lambda turn: not rest_of_run_is_free(turn, self.core), before_alarm)

    @cached_property
    def untroubled(self) -> list[Ended]:
        """Those of them with calls, and no denial, failure or unavailable tool."""
        return [(turn, end) for turn, end in self.judged if turn.calls and self.is_untroubled(turn)]

    @cached_property
    def smooth(self) -> list[Ended]:
        """Those of them up to which the run's calls are distinct, available, not denied and successful."""
        judged = (turn for turn, _ in self.judged)
        return _each_run_while(lambda turn: self.is_untroubled(turn) and not turn.repeats_within_run, judged)

    @cached_property
    def requests(self) -> list[tuple[Turn, ModelAsked]]:
        """The model requests that core judges. A closing request is not one."""
        ends = ((turn, end) for turn, end in self.judged if not may_be_at_limit(turn, self.core))
        return [(turn, end) for turn, end in ends if isinstance(end, ModelAsked)]

    def is_untroubled(self, turn: Turn) -> bool:
        return not (turn.failures or may_end_run(turn, self.core))


def _each_run_while(holds: Callable[[Turn], bool], turns: Iterable[Turn]) -> list[Ended]:
    runs = (run for _, run in groupby(turns, lambda turn: turn.run))
    return [(turn, turn.end) for run in runs for turn in takewhile(holds, run) if turn.end]


ALWAYS: RuleSet[Conversation] = RuleSet()
UNTOLERATED: RuleSet[Conversation] = RuleSet()
"""The safety rules, for every conversation that core judges."""
CORE: RuleSet[Conversation] = RuleSet()
"""Like `STRICT`, only for conversations in which each call has its own id."""
STRICT: RuleSet[Conversation] = RuleSet()
