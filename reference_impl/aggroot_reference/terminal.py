"""Make text from files and models safe to show in a terminal."""

import json
import unicodedata

# Controls, format characters (bidi overrides, zero-width marks), surrogates, line and paragraph separators.
_HIDDEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def printable(text: str, *, keep: str = "") -> str:
    """Escape each character that could move the cursor, or hide or reorder text.

    Line ends and tabs are escaped too, unless they are in `keep`. Escapes are those of JSON, so JSON text
    stays valid and keeps its meaning.
    """
    if text.isprintable():
        return text
    return "".join(_escape(c) if c not in keep and unicodedata.category(c) in _HIDDEN else c for c in text)


def _escape(character: str) -> str:
    return json.dumps(character)[1:-1]
