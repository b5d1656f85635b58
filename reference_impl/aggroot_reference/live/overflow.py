"""Going on when a conversation no longer fits into the model's context."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from msgspec.structs import replace

from ..ports import FinalFailure, Message, Model, Reply, Request, Result, UserMessage
from .memory import last_of, window_start
from .toolbox import clip
from .wire import to_wire

_SMALLEST_BUDGET = 400


class ContextOverflow(FinalFailure):
    """The endpoint refused a request as too long."""


class Fitting:
    """A `Model` port that sends less until another accepts it. The conversation itself keeps everything.

    Endpoints do not tell their limits in any common way, so the budget, in characters, is found by trying.
    """

    def __init__(self, model: Model, warn: Callable[[str], None]) -> None:
        self._model = model
        self._warn = warn
        self._budgets: dict[str | None, int] = {}

    def __call__(self, request: Request) -> Reply:
        budget = known = self._budgets.get(request.model)
        sent = _within(request.messages, budget) if budget else request.messages
        while True:
            try:
                reply = self._model(replace(request, messages=sent))
            except ContextOverflow as overflow:
                is_first = budget == known
                budget, sent = _smaller(request.messages, sent, overflow)
                if is_first:
                    self._warn(
                        "the model's context is full, so long results are cut and old messages left out"
                    )
            else:
                if budget:  # only now, or one oversized message would cramp all later ones
                    self._budgets[request.model] = budget
                return reply


def _smaller(
    messages: Sequence[Message], refused: Sequence[Message], overflow: ContextOverflow
) -> tuple[int, list[Message]]:
    budget = size = sum(map(_size, refused))
    while (budget := budget * 2 // 3) >= _SMALLEST_BUDGET:
        if sum(map(_size, smaller := _within(messages, budget))) < size:
            return budget, smaller
    raise FinalFailure(
        f"this message and its latest step do not fit the model's context, even by themselves: {overflow}"
    )


def _within(messages: Sequence[Message], budget: int) -> list[Message]:
    """The current task whole, and the newest other messages that fit, with their results cut."""
    if sum(map(_size, messages)) <= budget:
        return list(messages)
    task = last_of(messages, UserMessage)
    room = max(budget - _size(messages[task]), 0)
    latest = next((len(each.calls) for each in reversed(messages) if isinstance(each, Reply)), 0)
    share = room * 2 // 3 // (latest or 1)
    cut = [replace(m, text=clip(m.text, share)) if isinstance(m, Result) else m for m in messages]
    sizes = (_size(cut[index]) for index in reversed(range(len(cut))) if index != task)
    start = window_start(cut, task, 1 + bisect_right(list(accumulate(sizes)), room))
    return cut[start:] if start <= task else [cut[task], *cut[start:]]


def _size(message: Message) -> int:
    return len(str(list(to_wire([message]))))
