"""What the specification says about values: sameness and markers."""

import re
from typing import Any, Literal

import msgspec

Json = dict[str, Any]
Approval = Literal["yes", "no", "unreachable"]
Choice = Literal["retry", "skip", "abort", "unreachable"]
Probing = Literal["unknown method", "unknown members", "end of input"]

MARKER = re.compile(r"(?:WHO|TRAIT|ASK|SAY|OUT|ERR)[0-9]+Z")
"""Core finds a text by its markers, which no escaping or wording changes."""


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


_encode = msgspec.json.Encoder(order="sorted").encode
_decode = msgspec.json.Decoder(float_hook=_whole_if_possible).decode


def fingerprint(value: Any) -> bytes:
    """Equal exactly when the JSON values are. Python's `==` would take `true` for 1."""
    spelled = _encode(value)
    return _encode(_decode(spelled)) if b"." in spelled or b"e" in spelled else spelled


def shown(value: Any, most: int = 120) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    return text if len(text) <= most else f"{text[: most * 2 // 3]} ... {text[-most // 3 :]}"


def call_key(name: str, arguments: Json) -> bytes:
    """Equal exactly when the calls are the same."""
    return fingerprint((name, arguments))
