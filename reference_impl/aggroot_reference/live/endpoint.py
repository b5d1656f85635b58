"""The model and embedding ports, for any OpenAI-compatible endpoint."""

import os
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from time import monotonic
from types import MappingProxyType
from typing import Any

import httpx2
import msgspec
import openai
from msgspec import Struct

from ..ports import Failure, FinalFailure, Reply, Request
from . import api_key, background, deltas, wire
from .background import sleep
from .deltas import Json
from .errors import CannotStart
from .frontend import Listener
from .http_errors import CLIENT_ERRORS, failure_for, quoted, retry_after
from .overflow import Fitting
from .toolbox import Toolbox

_TIMEOUT = 600
_GOOD_FINISHES = frozenset({"stop", "tool_calls", "eos", "eos_token", "stop_sequence", "end_turn"})


class _Choice(Struct):
    index: int | None = None
    delta: Json | None = None
    message: Json | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: float | None = None
    completion_tokens: float | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


class _Embedding(Struct):
    embedding: list[float]
    index: int = 0


class _Embeddings(Struct):
    data: list[_Embedding]


class Endpoint:
    """The server at `OPENAI_BASE_URL`. A `model` given here is used instead of the agent's preferred one.

    `parameters` go into each chat request, where None takes a member out.
    """

    def __init__(
        self,
        toolbox: Toolbox,
        model: str | None = None,
        *,
        parameters: Mapping[str, Any] = MappingProxyType({}),
        timeout: float | None = None,
        listener: Listener | None = None,
    ) -> None:
        self._client = _client(timeout or _TIMEOUT)
        self.address = str(self._client.base_url.copy_with(userinfo=b"", query=None)).rstrip("/")
        self.tokens: Counter[str] = Counter()
        """`in` and `out`, as far as the endpoint has told them."""
        self.chat = Fitting(self._ask, self._warn)
        """The `Model` port."""
        self._toolbox = toolbox
        self._model = model
        self._parameters = parameters
        self._listener = listener
        self._backoff = self._not_before = 0.0

    def embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """With `model` bound, the `Embed` port."""
        body = wire.encodable({"model": model, "input": list(texts), "encoding_format": "float"})
        with self._attempt():
            answer = background.run(lambda: self._client.post("/embeddings", body=body, cast_to=bytes))
            found = msgspec.json.decode(answer, type=_Embeddings).data
        return [each.embedding for each in sorted(found, key=lambda each: each.index)]

    def _ask(self, request: Request) -> Reply:
        body, message = self._body(request), Json()
        try:
            with self._attempt():
                return _finished(self._receive(body, message), message)
        except Failure:
            if message.get("content"):
                self._warn("that reply failed, and is left out")
            raise

    def _body(self, request: Request) -> Json:
        if not (model := self._model or request.model):
            raise Failure("no model was chosen, and the agent has no preferredModel")
        is_streamed = self._parameters.get("stream", True)
        body = {
            "model": model,
            "messages": [{"role": "system", "content": request.system}, *wire.to_wire(request.messages)],
            # Servers refuse an empty list.
            "tools": [wire.describe(self._toolbox.tools[name]) for name in request.tools] or None,
            "stream": True,
            "stream_options": {"include_usage": True} if is_streamed else None,
            **self._parameters,
        }
        return wire.encodable({name: value for name, value in body.items() if value is not None})

    def _receive(self, body: Json, message: Json) -> str | None:
        """Fill in the message, and return why the model finished."""
        finish, usage = None, None
        with closing(self._chunks(body)) as chunks:
            for chunk in (msgspec.convert(each, _Chunk) for each in chunks):
                usage = chunk.usage or usage
                for choice in (each for each in chunk.choices or () if not each.index):
                    finish = choice.finish_reason or finish
                    if choice.delta is None and choice.message and not message:
                        message.update(choice.message)
                    deltas.merge(message, choice.delta or {})
                    self._show(choice.message or {} if choice.delta is None else choice.delta)
        if usage:
            self.tokens.update(
                {"in": int(usage.prompt_tokens or 0), "out": int(usage.completion_tokens or 0)}
            )
        return finish

    def _chunks(self, body: Json) -> Generator[object, None, None]:
        """A reply that is not streamed is one chunk."""
        stream = background.run(
            lambda: self._client.post(
                "/chat/completions",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
        )
        try:
            if "event-stream" in stream.response.headers.get("content-type", "event-stream"):
                while (chunk := background.run(lambda: anext(stream, None))) is not None:
                    yield chunk
            else:
                yield _whole_reply(stream.response)
        finally:
            background.portal().start_task_soon(stream.close)

    def _show(self, delta: Json) -> None:
        for text, is_thought in [(wire.thought_of(delta), True), (wire.text_of(delta), False)]:
            if self._listener and text:
                self._listener.stream(text, is_thought=is_thought)

    def _warn(self, text: str) -> None:
        if self._listener:
            self._listener.warn(text)

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """Wait as long as the last error demands, and turn a new one into a failure."""
        if (pause := self._not_before - monotonic()) > 0:
            if pause > 1:
                self._warn(f"waiting {pause:.0f} s before the next request")
            sleep(pause)
        try:
            yield
        except (Failure, *CLIENT_ERRORS) as error:
            if not isinstance(failure := failure_for(error), FinalFailure):
                self._backoff = min(2 * self._backoff or 0.5, 8)
                self._not_before = monotonic() + max(self._backoff, retry_after(error))
            raise failure from None
        self._backoff = 0


def _client(timeout: float) -> openai.AsyncOpenAI:
    # The client's default would send the key, which may be another provider's, to OpenAI.
    if not (url := os.environ.get("OPENAI_BASE_URL", "").strip()):
        raise CannotStart("set OPENAI_BASE_URL to your endpoint, such as http://localhost:8080/v1")
    if not url.lower().startswith(("http://", "https://")):
        raise CannotStart("OPENAI_BASE_URL must begin with http:// or https://")
    try:
        # Retrying is for `on_error` to decide; the client's own attempts would multiply it.
        limits = openai.Timeout(timeout, connect=min(timeout, 10))
        return openai.AsyncOpenAI(base_url=url, api_key=api_key.checked(), timeout=limits, max_retries=0)
    except (httpx2.InvalidURL, ValueError) as error:
        raise CannotStart(f"check OPENAI_BASE_URL and the proxy settings: {error}") from None


def _whole_reply(response: httpx2.Response) -> object:
    content = background.run(response.aread)
    with suppress(msgspec.DecodeError, UnicodeError):
        if (reply := msgspec.json.decode(content, type=Json)).get("choices"):
            return reply
        if error := reply.get("error"):
            raise openai.APIError("", response.request, body=error)
    raise Failure(quoted(f"the endpoint's reply is unusable: {content.decode(errors='replace')}"))


def _finished(finish: str | None, message: Json) -> Reply:
    if not finish:
        raise Failure("the reply broke off before its end")
    if finish.lower() not in _GOOD_FINISHES:
        kind = FinalFailure if finish in ("length", "content_filter") else Failure
        raise kind(quoted(f"the reply was cut off ({finish})"))
    reply = wire.reply_from(message)
    if finish == "tool_calls" and not (reply.calls or reply.text):
        raise Failure("the reply ended for a call, and has none")
    return reply
