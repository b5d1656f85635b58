"""The loop's messages and tools in the Chat Completions format, and a reply out of it."""

import json
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from ..diagnostics import MAX_DEPTH
from ..ports import Call, Message, Reply, Result, UserMessage
from .deltas import Json
from .toolbox import UNPARSED, BaseTool


# The client does not check what a server sends, so a reply is held against these.
class _Function(Struct):
    name: str
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


class _Answer(Struct):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Received(Reply, frozen=True):
    """Providers refuse a history that lacks their own members, such as reasoning or a thought's signature."""

    original: Json = msgspec.field(default_factory=dict)


def reply_from(message: Json) -> Reply:
    """Raises `msgspec.ValidationError`. Only what a provider would refuse in a history is changed."""
    answer = msgspec.convert(message, _Answer)
    original: Json = {"content": None, **message, "role": "assistant"}
    calls: dict[str, Call] = {}
    sent = []
    for checked, call in zip(answer.tool_calls or (), original.pop("tool_calls", None) or (), strict=True):
        # Results are matched to calls by id, so each call of a reply needs one of its own.
        call_id = checked.id if checked.id and checked.id not in calls else f"call_{uuid.uuid4().hex}"
        text, arguments = _arguments(checked.function.arguments)
        calls[call_id] = Call(call_id, checked.function.name, arguments)
        call.pop("index", None)
        sent.append(
            {"type": "function", **call, "id": call_id, "function": call["function"] | {"arguments": text}}
        )
    text = answer.content or answer.refusal or ""
    return _Received(text, tuple(calls.values()), original | {"tool_calls": sent} if sent else original)


def _arguments(sent: object) -> tuple[str, Json]:
    """As text for the history, where it must be a JSON object, and as a value."""
    text = (sent or "{}") if isinstance(sent, str | None) else json.dumps(sent)  # some send the object itself
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        arguments = msgspec.json.decode(text, type=Json)
        if _is_shallow(arguments, MAX_DEPTH):
            return text, arguments
    return json.dumps({UNPARSED: text}, ensure_ascii=False), {UNPARSED: text}


def _is_shallow(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    members = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(member, levels - 1) for member in members)


def describe(tool: BaseTool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def to_wire(messages: Iterable[Message]) -> Iterator[Json]:
    """An empty reply is left out, since some providers refuse every history that has one."""
    for message in messages:
        if isinstance(message, UserMessage):
            yield {"role": "user", "content": message.text}
        elif isinstance(message, Result):
            status = "" if message.status == "ok" else f"[{message.status}] "
            yield {
                "role": "tool",
                "tool_call_id": message.id,
                "content": status + message.text or "[no output]",
            }
        elif message.calls or message.text.strip():
            yield message.original if isinstance(message, _Received) else _written(message)


def _written(reply: Reply) -> Json:
    """One that the host put into the conversation."""
    calls = [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": json.dumps(c.arguments)}}
        for c in reply.calls
    ]
    return {"role": "assistant", "content": reply.text, **({"tool_calls": calls} if calls else {})}


def encodable(body: Json) -> Json:
    """A file name or an argument that is not UTF-8 reaches Python as lone surrogates."""
    cleaned: Json = json.loads(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
    return cleaned
