"""Say how to mend a file that does not parse, from the text at the place where the parser stopped."""

import re
import unicodedata

from .. import keys
from ..diagnostics import Diagnostic

QUOTE_COLON = "quote this value: it contains `: `"
SAVE_AS_UTF8 = "save the file as UTF-8"

_HEADER_LINE = re.compile(r"(?P<indent> *)(?:- +|(?P<key>[\w-]+): +)(?P<value>.*)")
_JSON_BY_REASON = {
    "surrogate": "write the character itself, or both halves of its escape",
    "escape": "write a backslash as `\\\\`",
    "quotation mark": 'close the string with `"`',
    "in string": 'close the string with `"`, or write a line break as `\\n` and a tab as `\\t`',
    "too big": "use a smaller number",
    "integer": "use a smaller number",
    "empty": 'start from `{"name": "my-agent"}`',
    "followed by": "remove what follows the object",
    "comma": 'add the comma or bracket; a `"` inside a string is written `\\"`',
    "colon": "add `:` after the key",
    "name for": "put the key in double quotes, or close the object with `}`",
    "Invalid value": "write text in double quotes, a finite number, true, false, a list or an object",
}


def syntax_fix(problem: Diagnostic, text: str) -> str:
    if "\0" in text:
        return f"the file holds NUL bytes, as UTF-16 does; {SAVE_AS_UTF8}"
    if "\r" in text:  # each CRLF has become LF
        return "save the file with LF or CRLF line ends"
    number, column = problem.position or (1, 1)
    line = text.split("\n", number)[number - 1]
    if problem.code == "json-syntax":
        return _json_fix(problem.message, line[column - 1 : column])
    if problem.code == "yaml-syntax":
        return _yaml_fix(problem.message, line, line[column - 1 : column])
    if problem.code == "unclosed-header":
        return "end the header with a line of exactly three dashes"
    return _foreign(line[:1]) or "start with `---`, `name: my-agent` and `---`, each on a line of its own"


def _json_fix(reason: str, character: str) -> str:
    if character == "'":
        return "use double quotes"
    if character == "`":
        return "remove the Markdown code fence around the object"
    if character == "#":
        return "start a comment with `//`"
    by_reason = (fix for phrase, fix in _JSON_BY_REASON.items() if phrase in reason)
    return _foreign(character) or next(by_reason, "check the quotes, brackets and comments here")


def _yaml_fix(reason: str, line: str, character: str) -> str:
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return "indent with spaces, not tabs"
    if "control characters" in reason:
        return "remove the character"
    if "escape" in reason or "hexdecimal" in reason:  # sic
        return "use single quotes, in which a backslash is only text"
    if "second document" in reason or "document start" in reason:
        return "keep the header to one mapping, closed by a line of exactly three dashes"
    if match := _HEADER_LINE.match(line):
        if match["indent"] and match["key"] in keys.MARKDOWN.keys:
            return f"remove the spaces before `{match['key']}`"
        if fix := _value_fix(match["value"]):
            return fix
    if "mapping values" in reason:
        return "each line above must be `key: value`; quote a value that contains `: `"
    return _foreign(character) or "write `key: value` with an ASCII colon and a space, and line up list items"


def _value_fix(value: str) -> str | None:
    if value.startswith(("'", '"')):
        return "the quotes must enclose the whole value, and a quote inside it must be escaped"
    if value.startswith("[") and "]" not in value:
        return "close the list with `]`"
    if value.startswith(tuple("[]{}*&!|>%@`,")):
        return f"quote this value: it starts with `{value[0]}`"
    return QUOTE_COLON if ": " in value or value.endswith(":") else None


def _foreign(character: str) -> str | None:
    """Curly quotes, full-width punctuation and invisible characters look right in an editor."""
    if character.isascii() or character.isalnum():
        return None
    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()
    return f"remove {name}, or type the ASCII character that was meant"
