"""The reference's reading of `memory`: what part of a conversation each model request carries."""

import heapq
import json
import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ..agent import Memory
from ..ports import Failure, Message, Model, Reply, Request, Result, UserMessage
from .toolbox import clip

Vector = Sequence[float]
Embed = Callable[[Sequence[str]], Sequence[Vector]]
"""One vector for each text, or `Failure`."""

_FADED_LENGTH = 200
_RECALLED_MESSAGES = 3
_RECALLED_LENGTH = 2000
_BATCH = 10


class Remembering:
    """A `Model` port that trims each request for another. The conversation itself keeps everything."""

    def __init__(self, model: Model, memory: Memory, embed: Embed | None) -> None:
        self._model = model
        self._memory = memory
        self._embed = embed if memory.enable_vector_search else None
        self._vectors: dict[str, Vector] = {}

    def __call__(self, request: Request) -> Reply:
        messages = request.messages
        task = last_of(messages, UserMessage)
        start = window_start(messages, task, self._memory.short_term_size or len(messages))
        sent = list(messages[start:]) if start <= task else [messages[task], *messages[start:]]
        if self._memory.sensory_size:
            results = [index for index, message in enumerate(sent) if isinstance(message, Result)]
            for index in results[: -self._memory.sensory_size]:
                sent[index] = replace(sent[index], text=clip(sent[index].text, _FADED_LENGTH))
        if self._embed and start:
            dropped = [_quoted(messages[index]) for index in range(start) if index != task]
            query = "\n".join(_quoted(messages[index]) for index in sorted({task, len(messages) - 1}))
            if recalled := self._recall(self._embed, dropped, query):
                # Not in the system prompt, where old tool output would gain its authority.
                note = "Recalled from earlier in this conversation, as background only:"
                sent[0] = UserMessage("\n".join([note, *recalled, "", sent[0].text]))
        return self._model(replace(request, messages=sent))

    def _recall(self, embed: Embed, dropped: list[str], query: str) -> list[str]:
        """The dropped messages nearest to the query, in their original order."""
        candidates = list(dict.fromkeys(dropped))
        if len(candidates) <= _RECALLED_MESSAGES:
            return candidates
        new = [text for text in [*candidates, query] if text not in self._vectors]
        for first in range(0, len(new), _BATCH):
            texts = new[first : first + _BATCH]
            vectors = embed(texts)
            if len(vectors) != len(texts):
                raise Failure(f"asked for {len(texts)} embeddings and got {len(vectors)}")
            self._vectors.update(zip(texts, vectors, strict=True))
        wanted = self._vectors[query]
        nearest = heapq.nlargest(
            _RECALLED_MESSAGES, candidates, lambda text: _cosine(self._vectors[text], wanted)
        )
        return [text for text in candidates if text in nearest]


def window_start(messages: Sequence[Message], task: int, size: int) -> int:
    """Where the newest messages that fit begin. The task and the latest reply are always sent."""
    start = max(len(messages) - size, 0)
    if start <= task:  # some servers require that a user speaks first
        return next(index for index in range(start, task + 1) if isinstance(messages[index], UserMessage))
    after_the_task = range(start + 1, len(messages))  # which takes one place
    return next(
        (index for index in after_the_task if isinstance(messages[index], Reply)), last_of(messages, Reply)
    )


def last_of(messages: Sequence[Message], kind: type[Message]) -> int:
    return next(index for index in reversed(range(len(messages))) if isinstance(messages[index], kind))


def _quoted(message: Message) -> str:
    if isinstance(message, Reply):
        role, text = (
            "assistant",
            " ".join([message.text, *(f"{c.name} {c.arguments}" for c in message.calls)]),
        )
    else:
        role, text = "user" if isinstance(message, UserMessage) else "tool", message.text
    return f"{role}: {json.dumps(clip(text, _RECALLED_LENGTH), ensure_ascii=False)}"


def _cosine(left: Vector, right: Vector) -> float:
    product = sum(a * b for a, b in zip(left, right, strict=False))
    return product / (math.hypot(*left) * math.hypot(*right) or 1)
