"""Faults in loading JSON files, and in the steps that both syntaxes share."""

from tests.mutants.implementation import Edit
from tests.mutants.loader_edits import (
    decoding,
    faults,
    on_fields,
    on_json_fields,
    on_json_text,
    on_result,
    on_unknown_key,
    overlooking,
)

breaks_core = faults("loader", None, subtle=False)
subtly_breaks_core = faults("loader", None, subtle=True)
breaks_strict = faults("loader", "core", subtle=False)
subtly_breaks_strict = faults("loader", "core", subtle=True)

_WHOLE = "return int(value) if isinstance(value, float) and value.is_integer() else value"
_STRING = r'"(?:[^"\\]|\\.)*"'


def _outside_strings(pattern, replacement):
    """Rewrites the text as a careful person would: strings and comments are left alone."""
    skipped = rf"{_STRING}|/\*.*?\*/|//[^\n]*"
    return on_json_text(
        f"text = re.sub({f'(?s)({skipped})|{pattern}'!r}, lambda m: m[1] or {replacement!r}, text)"
    )


def _in_loop(code):
    return on_json_fields(f"if isinstance(loop := fields.get('loop'), dict):\n    {code}")


_CORE = [
    subtly_breaks_core(
        "line-comments-cut-inside-strings",
        "CONFIG-1",
        on_json_text(r"text = re.sub(r'//[^\n]*', '', text)"),
    ),
    subtly_breaks_core(
        "block-comments-cut-inside-strings",
        "CONFIG-1",
        on_json_text(r"text = re.sub(r'(?s)//[^\n]*|/\*.*?\*/', lambda m: m[0] * (m[0][1] == '/'), text)"),
    ),
    subtly_breaks_core(
        "trailing-commas-cut-inside-strings",
        "CONFIG-1",
        on_json_text(r"text = re.sub(r',\s*]', ']', text)"),
    ),
    subtly_breaks_core(
        "false-is-dropped",
        "CONFIG-1",
        on_result("if 'memory' in agent: agent['memory'] = {k: v for k, v in agent['memory'].items() if v}"),
    ),
    subtly_breaks_core(
        "empty-tools-become-absent",
        "CONFIG-1",
        on_fields("if fields.get('tools') == []: del fields['tools']"),
    ),
    subtly_breaks_core(
        "repeated-guidelines-are-merged",
        "CONFIG-1",
        on_result(
            "if 'behavior_guidelines' in agent:\n"
            "    agent['behavior_guidelines'] = list(dict.fromkeys(agent['behavior_guidelines']))"
        ),
    ),
    breaks_core("tools-are-sorted", "CONFIG-1", on_result("agent.get('tools', []).sort()")),
    subtly_breaks_core(
        "text-is-normalised",
        "CONFIG-1",
        decoding(
            "__import__('unicodedata').normalize('NFC', raw.decode('utf-8-sig')).replace('\\r\\n', '\\n')"
        ),
    ),
    subtly_breaks_core(
        "long-descriptions-are-cut",
        "CONFIG-1",
        on_result("if 'description' in agent: agent['description'] = agent['description'][:1024]"),
    ),
    subtly_breaks_core(
        "only-ten-examples-are-kept", "CONFIG-1", on_result("del agent.get('examples', [])[10:]")
    ),
    subtly_breaks_core(
        "example-text-is-trimmed",
        "CONFIG-1",
        on_result("for each in agent.get('examples', ()): each['assistant'] = each['assistant'].strip()"),
    ),
    subtly_breaks_core(
        "iterations-are-capped",
        "CONFIG-1",
        on_result("agent['loop']['max_iterations'] = min(agent['loop']['max_iterations'], 65535)"),
    ),
    subtly_breaks_core(
        "conversational-agents-lose-their-loop",
        "CONFIG-1",
        on_result(
            "if agent['agent_type'] == 'conversational':\n"
            "    agent['loop'] = Agent(name='a').canonical()['loop']"
        ),
    ),
    subtly_breaks_core(
        "chunks-are-decoded-apart",
        "CONFIG-1",
        decoding(
            "raw.decode() and ''.join(raw[at : at + 65536].decode(errors='replace')"
            " for at in range(0, len(raw), 65536)).removeprefix('\\ufeff').replace('\\r\\n', '\\n') or ''"
        ),
    ),
    subtly_breaks_core(
        "exactly-1-mib-is-refused",
        "CONFIG-1",
        Edit("loader", "st_size > MAX_BYTES", "st_size >= MAX_BYTES"),
    ),
    subtly_breaks_core(
        "cache-by-path",
        "CONFIG-1",
        on_result("agent = SEEN.setdefault(path, agent)"),
    ),
    subtly_breaks_core(
        "cache-by-name",
        "CONFIG-1",
        on_result("agent = SEEN.setdefault((path, agent['name']), agent)"),
    ),
    subtly_breaks_core(
        "hooks-pile-up-across-loads",
        "CONFIG-1",
        on_result(
            "if hooks := agent['loop']['hooks']:\n"
            "    agent['loop']['hooks'], SEEN['hooks'] = SEEN.get('hooks', []) + hooks, hooks"
        ),
    ),
    breaks_core(
        "names-must-be-lower-case",
        "CONFIG-2",
        Edit("agent", "if not name.strip(", "if name != name.lower() or not name.strip("),
    ),
    subtly_breaks_core(
        "names-are-at-most-64-bytes",
        "CONFIG-2",
        Edit("agent", "if not name.strip(", "if len(name.encode()) > 64 or not name.strip("),
    ),
    subtly_breaks_core(
        "text-after-the-object-is-ignored",
        "CONFIG-3",
        Edit("json_format", "value = _decode(text)", "value = _decode(_first_value(text))"),
        Edit(
            "json_format",
            "def _refuse_swallowed_line(",
            "def _first_value(text):\n"
            "    try: return text[: __import__('json').JSONDecoder().raw_decode(text)[1]]\n"
            "    except ValueError: return text\n"
            "def _refuse_swallowed_line(",
        ),
    ),
    breaks_core(
        "a-list-of-one-agent-is-unwrapped",
        "CONFIG-4",
        Edit(
            "loader",
            "    if not isinstance(data, dict):",
            "    if body is None and isinstance(data, list) and data: data = data[0]\n"
            "    if not isinstance(data, dict):",
        ),
    ),
    breaks_core(
        "a-missing-name-gets-a-default", "CONFIG-5", on_json_fields("fields.setdefault('name', 'agent')")
    ),
    subtly_breaks_core(
        "true-is-an-integer",
        "CONFIG-6",
        Edit("agent", _WHOLE, _WHOLE.replace("else value", "else 1 if value is True else value")),
    ),
    subtly_breaks_core("fractions-are-cut", "CONFIG-6", Edit("agent", " and value.is_integer()", "")),
    breaks_core(
        "digits-in-quotes-are-an-integer",
        "CONFIG-6",
        Edit(
            "agent",
            "if isinstance(value, float)",
            "if isinstance(value, str) and value.isdigit() or isinstance(value, float)",
        ),
    ),
    subtly_breaks_core(
        "falsy-values-skip-the-type-check",
        "CONFIG-6",
        on_json_fields("fields = {k: v for k, v in fields.items() if v not in (0, False)}"),
    ),
    subtly_breaks_core(
        "only-the-first-item-is-checked",
        "CONFIG-6",
        Edit(
            "agent",
            "        errors = 0\n",
            "        errors = 0\n"
            "        items = items[:1] + [str(i) if type(i) is int else i for i in items[1:]]\n",
        ),
    ),
    subtly_breaks_core(
        "the-mode-ignores-case",
        "CONFIG-7",
        on_fields(
            "if isinstance(mode := fields.get('approval_mode'), str): fields['approval_mode'] = mode.lower()"
        ),
    ),
    breaks_core(
        "an-unknown-policy-falls-back",
        "CONFIG-7",
        _in_loop(
            "if isinstance(p := loop.get('on_error'), str) and p not"
            " in ('retry', 'abort'): del loop['on_error']"
        ),
    ),
]

_SYNTAX = [
    breaks_strict(
        "a-bom-is-refused-in-json",
        "CONFIG-8",
        decoding("raw.decode('utf-8-sig' if is_markdown(path) else 'utf-8').replace('\\r\\n', '\\n')"),
    ),
    breaks_strict("no-comments", "CONFIG-9", Edit("json_format", "rapidjson.PM_COMMENTS | ", "")),
    subtly_breaks_strict(
        "a-last-comment-needs-a-line-end",
        "CONFIG-9",
        on_json_text(
            "if any(m[0][:2] == '//' and m.end() == len(text) for m"
            " in _STRING_OR_COMMENT.finditer(text)): text = ''"
        ),
    ),
    breaks_strict(
        "no-trailing-commas", "CONFIG-10", Edit("json_format", " | rapidjson.PM_TRAILING_COMMAS", "")
    ),
    breaks_strict("whole-floats-are-refused", "CONFIG-11", Edit("agent", _WHOLE, "return value")),
    subtly_breaks_strict(
        "a-comment-hides-a-trailing-comma",
        "CONFIG-12",
        Edit("json_format", " | rapidjson.PM_TRAILING_COMMAS", ""),
        _outside_strings(r"(?<=[^\s,\[{])\s*,(?=\s*[\]}])", ""),
    ),
    subtly_breaks_strict(
        "a-lone-comma-is-an-empty-list", "CONFIG-13", _outside_strings(r"\[\s*,\s*\]", "[]")
    ),
    subtly_breaks_strict(
        "a-comment-joins-two-tokens",
        "CONFIG-13",
        on_json_text(
            "text = _STRING_OR_COMMENT.sub(lambda m: ''"
            " if re.fullmatch(r'(?s)/\\*.*\\*/', m[0]) else m[0], text)"
        ),
    ),
    breaks_strict(
        "bad-bytes-are-replaced",
        "CONFIG-14",
        decoding("raw.decode('utf-8-sig', 'replace').replace('\\r\\n', '\\n')"),
    ),
    breaks_strict(
        "the-last-duplicate-wins", "CONFIG-15", Edit("json_format", "if key in members and", "if False and")
    ),
    subtly_breaks_strict(
        "duplicates-only-at-the-top",
        "CONFIG-15",
        Edit("json_format", "if key in members and", "if not trail and key in members and"),
    ),
    subtly_breaks_strict(
        "a-falsy-first-value-hides-a-duplicate",
        "CONFIG-15",
        Edit("json_format", "if key in members and", "if members.get(key) and"),
    ),
    breaks_strict(
        "nan-is-a-number", "CONFIG-16", Edit("json_format", "rapidjson.NM_NONE", "rapidjson.NM_NAN")
    ),
    subtly_breaks_strict(
        "a-lone-low-surrogate-is-replaced",
        "CONFIG-17",
        on_json_text(
            r"text = re.sub(r'(?i)\\\\|\\ud[89ab]..\\u....|(\\ud[c-f]..)', lambda m: '?'"
            r" if m[1] else m[0], text)"
        ),
    ),
    subtly_breaks_strict(
        "size-in-characters",
        "CONFIG-18",
        Edit(
            "loader",
            "if status.st_size > MAX_BYTES:",
            "if len(open(path, 'rb').read().decode(errors='replace')) > MAX_BYTES:",
        ),
    ),
    subtly_breaks_strict(
        "the-bom-is-not-counted",
        "CONFIG-18",
        Edit(
            "loader",
            "st_size > MAX_BYTES",
            "st_size > MAX_BYTES + 3 * (open(path, 'rb').read(1) == b'\\xef')",
        ),
    ),
    subtly_breaks_strict("depth-33-loads", "CONFIG-19", Edit("json_format", ">= MAX_DEPTH", "> MAX_DEPTH")),
    subtly_breaks_strict(
        "empty-containers-add-no-depth",
        "CONFIG-19",
        Edit("json_format", "if len(trail) >= MAX_DEPTH", "if container and len(trail) >= MAX_DEPTH"),
    ),
]

_VALUES = [
    breaks_strict("another-default-window", "CONFIG-20", Edit("agent", "60_000", "30_000")),
    subtly_breaks_strict(
        "stated-settings-become-the-defaults",
        "CONFIG-20",
        _in_loop(
            "fields['loop'] = _LAST | loop; _LAST.update({k: v for k, v"
            " in loop.items() if v == 'retry' and k == 'on_error'})"
        ),
        Edit("loader", "StrPath = ", "_LAST = {}\nStrPath = "),
    ),
    breaks_strict(
        "null-means-absent",
        "CONFIG-21",
        on_json_fields("fields = {k: v for k, v in fields.items() if v is not None}"),
    ),
    subtly_breaks_strict("a-version-may-end-a-line", "CONFIG-22", Edit("agent", ')*)?$"', ')*)?\\n?$"')),
    subtly_breaks_strict(
        "any-digits-in-a-version", "CONFIG-22", Edit("agent", '"(0|[1-9][0-9]*)"', r'r"(0|[1-9]\d*)"')
    ),
    subtly_breaks_strict(
        "unicode-space-is-blank", "CONFIG-23", Edit("agent", r'strip(" \t\n\v\f\r")', "strip()")
    ),
    subtly_breaks_strict(
        "empty-text-is-dropped",
        "CONFIG-24",
        on_json_fields(
            "if fields.get('description') == '': del fields['description']\n"
            "if fields.get('identity') == '': del fields['identity']"
        ),
    ),
    subtly_breaks_strict("two-to-the-31-loads", "CONFIG-25", Edit("agent", "2**31 - 1", "2**31")),
    subtly_breaks_strict(
        "zero-means-the-default",
        "CONFIG-25",
        _in_loop(
            "fields['loop'] = {k: v for k, v in loop.items() if repr(v) != '0' or k in ('on_error', 'hooks')}"
        ),
    ),
    subtly_breaks_strict(
        "history-must-exceed-the-threshold",
        "CONFIG-26",
        Edit("agent", "history < threshold", "history <= threshold"),
    ),
    subtly_breaks_strict(
        "the-default-history-is-not-compared", "CONFIG-26", Edit("agent", ", validate_default=True", "")
    ),
    breaks_strict(
        "half-an-example-loads", "CONFIG-27", Edit("agent", "    assistant: str", "    assistant: str = ''")
    ),
    subtly_breaks_strict(
        "repeated-tools-are-merged",
        "CONFIG-28",
        on_result("if 'tools' in agent: agent['tools'] = list(dict.fromkeys(agent['tools']))"),
    ),
    subtly_breaks_strict(
        "indexes-count-from-one",
        "CONFIG-29",
        Edit(
            "loader",
            'key, *rest = error["loc"]',
            'key, *rest = [s + 1 if type(s) is int else s for s in error["loc"]]',
        ),
    ),
    subtly_breaks_strict(
        "open-skips-the-key-checks",
        "CONFIG-30",
        Edit("adapter", "read_agent(path), model=", "_leniently(path), model="),
        Edit(
            "adapter",
            "def load(",
            "def _leniently(path):\n"
            "    from . import keys\n"
            "    careful, keys.Scope.objection = keys.Scope.objection, lambda *_: None\n"
            "    try: return read_agent(path)\n"
            "    finally: keys.Scope.objection = careful\n"
            "def load(",
        ),
    ),
]

_KEYS = [
    breaks_strict(
        "every-unknown-key-is-refused",
        "CONFIG-31",
        on_unknown_key("return 'it is unknown'"),
    ),
    subtly_breaks_strict(
        "the-x-prefix-is-folded",
        "CONFIG-35",
        Edit(
            "keys",
            'key.startswith("x-")',
            'key.startswith(("x-", "x_")) or key.startswith("X-") and key.isascii()',
        ),
    ),
    breaks_strict(
        "translated-keys-are-ignored",
        "CONFIG-32",
        on_unknown_key("if not key.isascii(): return None"),
    ),
    subtly_breaks_strict(
        "misplaced-keys-are-ignored",
        "CONFIG-33",
        Edit("keys", "if folded in _SETTINGS:", "if folded in self.by_fold and folded != 'version':"),
    ),
    subtly_breaks_strict("a-swap-is-two-edits", "CONFIG-34", Edit("keys", " or a == b[1::-1] + b[2:]", "")),
    subtly_breaks_strict(
        "typos-count-against-every-object",
        "CONFIG-31",
        Edit("keys", "for field in self.by_fold)", "for field in {*self.by_fold, *_SETTINGS})"),
    ),
    subtly_breaks_strict(
        "words-are-sought-before-folding",
        "CONFIG-35",
        Edit("keys", "word in folded", "word in key"),
    ),
    subtly_breaks_strict(
        "snake-case-keys-are-read",
        "CONFIG-33",
        Edit("keys", "Scope(keys_of(Loop))", "Scope([*keys_of(Loop), 'loop_time_window_ms'])"),
    ),
    subtly_breaks_strict(
        "keys-inside-memory-are-not-checked",
        "CONFIG-32",
        overlooking("p.code == 'unknown-key' and len(p.trail) == 2 and p.trail[0] == 'memory'"),
    ),
    subtly_breaks_strict(
        "a-risky-key-with-null-is-ignored",
        "CONFIG-32",
        Edit("loader", "elif has_room(problems) and (", "elif value is not None and ("),
    ),
]

FAULTS = [*_CORE, *_SYNTAX, *_VALUES, *_KEYS]
