"""Keeping the API key out of messages and child processes."""

import os

from .errors import CannotStart

VARIABLE = "OPENAI_API_KEY"
PLACEHOLDER = f"<{VARIABLE}>"
# Local servers take placeholders such as "none", and hiding those would only garble text.
_SHORTEST_SECRET = 8


def read() -> str:
    return os.environ.get(VARIABLE, "").strip()


def checked() -> str:
    if not (key := read()):
        raise CannotStart(f"set {VARIABLE} (to anything, if your endpoint needs no key)")
    if not (key.isascii() and key.isprintable()):  # the HTTP library would quote it in its error
        raise CannotStart(f"{VARIABLE} holds a line break or a character that is not ASCII")
    return key


def hidden_in(text: str) -> str:
    key = read()
    return text.replace(key, PLACEHOLDER) if len(key) >= _SHORTEST_SECRET else text


def begun_at_end_of(text: str) -> int:
    """How many characters at the end may be the start of the key."""
    key = read()
    return max((n for n in range(len(key)) if text.endswith(key[:n])), default=0)


def environment_without() -> dict[str, str]:
    """This process's variables, less the client's own and any other that holds the key."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("OPENAI_") and hidden_in(value) == value
    }
