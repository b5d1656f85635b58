"""The model and embedding ports, for any OpenAI-compatible endpoint."""

import json
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import sleep
from typing import Annotated, Any, TypeVar

import msgspec
import openai
from msgspec import Meta, Struct

from ..diagnostics import MAX_DEPTH
from ..ports import Call, Failure, Message, Reply, Request, Result, UserMessage
from . import api_key
from .toolbox import UNPARSED, Tool, Toolbox, clip

T = TypeVar("T")

_UNDECODABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


# The client does not check what a server sends, so replies are decoded against these.
class _Function(Struct):
    name: str
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


class _Answer(Struct):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: _Answer
    finish_reason: str | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


class _Embedding(Struct):
    embedding: list[float]
    index: int = 0


class _Embeddings(Struct):
    data: list[_Embedding]


class _ReasonedReply(Reply, frozen=True):
    """DeepSeek's thinking models refuse a history in which their reasoning is missing."""

    reasoning: str | None = None


class Endpoint:
    """The server at `OPENAI_BASE_URL`. A `model` given here is used instead of the agent's preferred one."""

    def __init__(self, toolbox: Toolbox, model: str | None = None) -> None:
        # Retrying is for `on_error` to decide; the client's own attempts would multiply it.
        self._client = openai.OpenAI(api_key=api_key.read(), max_retries=0)
        self._toolbox = toolbox
        self._model = model
        self._call_ids: set[str] = set()
        self._pause = 0.0

    def chat(self, request: Request) -> Reply:
        """The `Model` port."""
        model = self._model or request.model
        if not model:
            raise Failure("no model was chosen, and the agent has no preferredModel")
        body: dict[str, Any] = {
            "model": model,
            "messages": [{"role": "system", "content": request.system}, *map(_to_wire, request.messages)],
        }
        if request.tools:  # servers refuse an empty list
            body["tools"] = [_describe(self._toolbox.tools[name]) for name in request.tools]
        choice = self._post(
            self._client.chat.completions.with_raw_response.create, body, _Completion
        ).choices[0]
        answer = choice.message
        calls = tuple(map(self._call, answer.tool_calls or ()))
        if not calls and choice.finish_reason in {"length", "content_filter"}:
            raise Failure(f"the model's answer was cut off ({choice.finish_reason})")
        return _ReasonedReply(answer.content or answer.refusal or "", calls, answer.reasoning_content)

    def embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """With `model` bound, the `Embed` port."""
        body = {"model": model, "input": list(map(_encodable, texts)), "encoding_format": "float"}
        found = self._post(self._client.embeddings.with_raw_response.create, body, _Embeddings).data
        return [each.embedding for each in sorted(found, key=lambda each: each.index)]

    def _post(self, create: Callable[..., Any], body: dict[str, Any], shape: type[T]) -> T:
        sleep(self._pause)
        try:
            content = create(**body).http_response.content
        except openai.OpenAIError as error:
            self._pause = min(2 * self._pause or 0.5, 8)
            if isinstance(error, openai.APIStatusError):  # its own text may leave out the body
                raise _failure(f"the endpoint answered {error.status_code}: {error.body}") from None
            raise _failure(f"no answer from OPENAI_BASE_URL: {error.__cause__ or error}") from None
        self._pause = 0
        try:
            return msgspec.json.decode(content, type=shape)
        except _UNDECODABLE as error:
            raise _failure(
                f"the endpoint's reply is unusable ({error}): {content.decode(errors='replace')}"
            ) from None

    def _call(self, call: _ToolCall) -> Call:
        # Results are matched to calls by id, so each call needs one of its own.
        call_id = call.id if call.id and call.id not in self._call_ids else f"call_{uuid.uuid4().hex}"
        self._call_ids.add(call_id)
        return Call(call_id, call.function.name, _arguments(call.function.arguments))


def _failure(message: str) -> Failure:
    """Servers echo the key in errors. It is hidden before clipping, which could leave half of it."""
    return Failure(clip(api_key.hidden_in(message), 1000))


def _arguments(sent: object) -> dict[str, Any]:
    if sent in (None, ""):
        return {}
    text = sent if isinstance(sent, str) else json.dumps(sent)  # some servers send the object itself
    with suppress(*_UNDECODABLE):
        arguments = msgspec.json.decode(text, type=dict[str, Any])
        if _is_shallow(arguments, MAX_DEPTH):
            return arguments
    return {UNPARSED: text}


def _is_shallow(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    members = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(member, levels - 1) for member in members)


def _describe(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _to_wire(message: Message) -> dict[str, Any]:
    text = _encodable(message.text)
    if isinstance(message, UserMessage):
        return {"role": "user", "content": text}
    if isinstance(message, Result):
        status = "" if message.status == "ok" else f"[{message.status}] "
        return {"role": "tool", "tool_call_id": message.id, "content": status + text}
    wire: dict[str, Any] = {"role": "assistant", "content": text}
    if message.calls:
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for call in message.calls
        ]
    if isinstance(message, _ReasonedReply) and message.reasoning is not None:
        wire["reasoning_content"] = message.reasoning
    return wire


def _encodable(text: str) -> str:
    """A file name or an argument that is not UTF-8 reaches Python as lone surrogates."""
    return text.encode(errors="replace").decode()
