"""The loop's messages and tools in the Chat Completions format, and a reply out of it."""

import json
import uuid
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from ..diagnostics import MAX_DEPTH
from ..ports import Call, Message, Reply, Result, UserMessage
from .deltas import Json, parts_of
from .toolbox import UNPARSED, BaseTool


# The client does not check what a server sends, so a reply is held against these.
class _Function(Struct):
    name: str
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


class _Part(Struct):
    text: str = ""
    thinking: "str | list[_Part]" = ""


class _Answer(Struct):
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
    return _Received(
        text_of(message), tuple(calls.values()), original | {"tool_calls": sent} if sent else original
    )


def text_of(message: Json) -> str:
    """Of a whole reply or of a piece, as is `thought_of`."""
    return "".join(part.text for part in _parts(message.get("content") or message.get("refusal")))


def thought_of(message: Json) -> str:
    if isinstance(thought := message.get("reasoning_content") or message.get("reasoning"), str):
        return thought
    thoughts = (part.thinking for part in _parts(message.get("content")))
    return "".join(each if isinstance(each, str) else "".join(p.text for p in each) for each in thoughts)


def _parts(content: object) -> list[_Part]:
    return msgspec.convert(parts_of(content), list[_Part])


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


def to_wire(messages: Iterable[Message]) -> list[Json]:
    """Some providers refuse every history that has an empty reply, or a user's message after no reply."""
    sent: list[Json] = []
    for message in messages:
        last_role = sent[-1]["role"] if sent else None
        if isinstance(message, UserMessage):
            if last_role == "tool":
                sent.append({"role": "assistant", "content": "[no answer]"})
            unanswered = f"{sent.pop()['content']}\n\n" if last_role == "user" else ""
            sent.append({"role": "user", "content": unanswered + message.text})
        elif isinstance(message, Result):
            text = message.text if message.status == "ok" else f"[{message.status}] {message.text}"
            sent.append({"role": "tool", "tool_call_id": message.id, "content": text or "[no output]"})
        elif message.calls or message.text.strip():
            sent.append(message.original if isinstance(message, _Received) else _written(message))
    return sent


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
