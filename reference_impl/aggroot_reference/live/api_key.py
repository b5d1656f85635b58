"""Keeping the API key out of messages and child processes."""

import os

VARIABLE = "OPENAI_API_KEY"
# Local servers take placeholders such as "none", and hiding those would only garble text.
_SHORTEST_SECRET = 8


def read() -> str:
    return os.environ.get(VARIABLE, "").strip()


def hidden_in(text: str) -> str:
    key = read()
    return text.replace(key, f"<{VARIABLE}>") if len(key) >= _SHORTEST_SECRET else text


def environment_without() -> dict[str, str]:
    """This process's variables, less the client's own and any other that holds the key."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("OPENAI_") and hidden_in(value) == value
    }
