"""Trying a stored counterexample again."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from aggroot_conformance.campaigns.examiner import Examination, examine
from aggroot_conformance.campaigns.shrinking import serve_afresh
from aggroot_conformance.cases.model import Case
from aggroot_conformance.report.result import Counterexample
from aggroot_conformance.report.storage import Unreadable
from aggroot_conformance.world.player import Player
from aggroot_conformance.world.stage import CannotStage

_TRIES = 20
"""A race does not show every time, and must not be taken for a cure."""


class Replayed(NamedTuple):
    counterexample: Counterexample | None
    """None if the requirement was not broken."""
    last: Examination


def replay(player: Player, requirement: str, case: Case, before: Sequence[Case]) -> Replayed:
    """The first try uses the running process, if the case needs no history; the second is in a new one."""
    for attempt in range(_TRIES):
        try:
            if attempt == (0 if before else 1):
                serve_afresh(player, before)
            found = examine(player, case, final=True)
        except (CannotStage, LookupError, TypeError, ValueError, AttributeError) as error:
            raise Unreadable(f"the stored case for {requirement} cannot be played: {error!r}") from error
        if breach := found.breach_of(requirement):
            return Replayed(replace(found.counterexample(breach), before=tuple(before)), found)
        if attempt and not player.adapter.is_running:  # each further try would cost a start, or a timeout
            break
    return Replayed(None, found)
