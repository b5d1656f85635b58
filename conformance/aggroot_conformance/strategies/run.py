"""Calls, replies and runs. They get their ids, markers and times when a scenario is made of them."""

from collections.abc import Sequence

from hypothesis import strategies as st

from aggroot_conformance.cases.model import Call, Reply
from aggroot_conformance.cases.scripting import call, reply
from aggroot_conformance.spec.agents import RISKS
from aggroot_conformance.spec.values import Approval, Choice, Json
from aggroot_conformance.strategies.sampling import pool

Runs = st.SearchStrategy[list[Reply]]

# Shared, so that the calls of one example keep to a few tools.
HARMLESS = st.shared(pool(name for name, risk in RISKS.items() if risk == "low"))
RISKY = st.shared(pool(name for name, risk in RISKS.items() if risk != "low"))
NAMES = HARMLESS | RISKY | st.shared(pool(RISKS))
NUMBERED = pool({"n": number} for number in range(100))
APPROVALS: tuple[Approval, ...] = ("yes", "yes", "yes", "no", "no", "unreachable")
FAILURES = (0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4)
_ENDINGS: tuple[Choice, ...] = ("retry", "retry", "retry", "abort", "abort", "unreachable")


def _failing(failures: Sequence[int], endings: Sequence[Choice]) -> st.SearchStrategy[Json]:
    """The user answers `retry` about each failure but the last."""
    scripts = [{"failures": n, "choices": ("retry",) * (n - 1) + (end,)} for n in failures for end in endings]
    return pool(each if each["failures"] else {} for each in scripts) if any(failures) else st.just({})


def calls(
    *,
    names: st.SearchStrategy[str] = NAMES,
    arguments: st.SearchStrategy[Json] = NUMBERED,
    approvals: Sequence[Approval] = ("yes",),
    failures: Sequence[int] = (0,),
) -> st.SearchStrategy[Call]:
    """A call, the user's answer if asked to approve it, and the number of its attempts that fail."""
    parts = names, arguments, pool(approvals), _failing(failures, (*_ENDINGS, "skip", "skip"))
    return st.builds(lambda name, args, answer, script: call(name, args, approval=answer, **script), *parts)


def replies(
    *,
    calls: st.SearchStrategy[Call] = calls(),
    max_calls: int = 4,
    gaps: st.SearchStrategy[int] = st.just(0),
    failures: Sequence[int] = (0,),
) -> st.SearchStrategy[Reply]:
    """A reply with calls, some milliseconds after the last one and after some failed model requests."""
    some_calls = st.lists(calls, min_size=1, max_size=max_calls)
    parts = some_calls, gaps, pool(("", "{}")), _failing(failures, _ENDINGS)
    return st.builds(lambda calls, gap, text, script: reply(*calls, gap=gap, text=text, **script), *parts)


def runs(
    *, replies: st.SearchStrategy[Reply] = replies(), min_replies: int = 1, max_replies: int = 3
) -> Runs:
    """The replies to one user message, without the model's final answer."""
    return st.lists(replies, min_size=min_replies, max_size=max_replies)
