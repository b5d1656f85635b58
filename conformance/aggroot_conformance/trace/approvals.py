"""The executions of a conversation that no yes of their own covers, whether or not they needed one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aggroot_conformance.spec.values import Approval
from aggroot_conformance.trace.events import ApprovalAnswered, ExecutionBegan
from aggroot_conformance.trace.turns import Turn


class Unapproved(NamedTuple):
    execution: ExecutionBegan
    refusals: list[Approval]
    """Those of this call. None count while one of the reply's same calls has not been refused."""
    follows_a_yes: bool

    @property
    def why(self) -> str:
        if not self.refusals:
            return "executed without approval"
        said = "said no" if self.refusals[-1] == "no" else "could not be reached"
        return f"executed, though the user {said}"


def unapproved_in(turns: Iterable[Turn]) -> Iterator[Unapproved]:
    follows_a_yes = False
    for turn in turns:
        answers: dict[bytes, list[Approval]] = defaultdict(list)
        for event in turn.events:
            if isinstance(event, ApprovalAnswered):
                given, same = answers[event.question.key], turn.same.get(event.question.key)
                if same and event.answer != "yes" and len(given) >= same.count:
                    del given[0]  # asked again, the user has changed their mind
                given.append(event.answer)
                follows_a_yes |= event.answer == "yes"
            elif isinstance(event, ExecutionBegan) and (same := turn.same.get(event.key)):
                started = min(turn.unfailed[event], same.count)
                if started > answers[event.key].count("yes"):
                    refusals: list[Approval] = [each for each in answers[event.key] if each != "yes"]
                    is_refused = started > same.count - len(refusals)
                    yield Unapproved(event, refusals if is_refused else [], follows_a_yes)
