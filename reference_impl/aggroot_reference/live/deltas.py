"""Putting a streamed reply together, with every member that the provider sent.

The `openai` client's accumulator needs an `index` on each call, which Gemini leaves out, and joins an `id` or
`role` that a provider repeats.
"""

from typing import Any

Json = dict[str, Any]

_PIECEWISE = frozenset(
    {
        "content",
        "refusal",
        "reasoning",
        "reasoning_content",
        "arguments",
        "text",
        "thinking",
        "summary",
        "name",
    }
)


def merge(whole: Json, delta: Json) -> None:
    for key, piece in delta.items():
        so_far = whole.get(key)
        if isinstance(piece, list) or isinstance(so_far, list):
            whole[key] = entries = parts_of(so_far)
            for each in parts_of(piece):
                _merge_entry(entries, each, are_calls=key == "tool_calls")
        elif isinstance(piece, dict) and isinstance(so_far, dict):
            merge(so_far, piece)
        elif isinstance(piece, str) and isinstance(so_far, str) and key in _PIECEWISE:
            whole[key] = so_far if key == "name" and piece == so_far else so_far + piece
        elif piece is not None and (piece != "" or so_far is None):
            whole[key] = piece


def parts_of(content: object) -> list[Any]:
    """Mistral sends `content` now as text, now as a list of parts."""
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []


def _merge_entry(entries: list[Any], piece: Any, *, are_calls: bool) -> None:
    continues = _continues_call if are_calls else _continues_part
    earlier = (each for each in reversed(entries) if isinstance(each, dict))
    if isinstance(piece, dict):
        entry = next((each for each in earlier if each.get("index") == piece.get("index")), None)
        if entry is None or not continues(entry, piece):
            entries.append(entry := {})
        merge(entry, piece)
    else:
        entries.append(piece)


def _continues_call(call: Json, piece: Json) -> bool:
    """Some providers give every call the same index, or none. A new one then shows by its id or name."""
    if piece.get("id") and call.get("id") and piece["id"] != call["id"]:
        return False
    is_named = isinstance(function := piece.get("function"), dict) and function.get("name")
    return not (is_named and piece.get("index") is None)


def _continues_part(part: Json, piece: Json) -> bool:
    """Such as an entry of OpenRouter's `reasoning_details`. Opaque data comes whole."""
    is_piecewise = "index" in piece or piece.get("type") in ("text", "thinking")
    return is_piecewise and part.get("type") == piece.get("type") and "data" not in piece
