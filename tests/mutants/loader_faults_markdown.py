"""Faults in loading Markdown files."""

from tests.mutants.implementation import Edit
from tests.mutants.loader_edits import (
    decoding,
    fence,
    on_entry,
    on_header_fields,
    on_markdown_text,
    on_result,
    overlooking,
)
from tests.mutants.loader_faults_json import (
    breaks_core,
    breaks_strict,
    subtly_breaks_core,
    subtly_breaks_strict,
)


def _body(expression):
    return Edit("markdown_format", "body.strip(_BLANK)", expression)


def _header(expression):
    return Edit("markdown_format", "return Parts(header,", f"return Parts({expression},")


def _scalars(code):
    """Sees the `event` of each scalar that is a value."""
    line = "        if isinstance(event, yaml.ScalarEvent):\n"
    return Edit("markdown_format", line, f"{line}            if trail[-1:] != ('?',) and {code}\n")


_CORE = [
    breaks_core(
        "when-not-to-use-is-lost",
        "MARKDOWN-1",
        on_entry(
            "if key == 'whenNotToUse' and isinstance(value, list)"
            " and all(isinstance(i, str) for i in value): continue"
        ),
    ),
    subtly_breaks_core(
        "a-hash-always-starts-a-comment", "MARKDOWN-1", _header(r"re.sub(r'(?m)(?<=\w)#.*$', '', header)")
    ),
    subtly_breaks_core(
        "comment-lines-are-cut-from-block-text", "MARKDOWN-1", _header(r"re.sub(r'(?m)^ *#.*\n', '', header)")
    ),
    subtly_breaks_core(
        "blank-lines-are-cut-from-block-text",
        "MARKDOWN-1",
        _header(r"re.sub(r'\n\n+(?= )', '\n', header)"),
    ),
    subtly_breaks_core(
        "a-comment-ends-a-block-list",
        "MARKDOWN-1",
        _header(r"re.sub(r'(?m)^((?:  )?- .*\n)(?:  )?#.*\n(?:(?:  )?- .*\n)+', r'\1', header)"),
    ),
    subtly_breaks_core(
        "folded-text-loses-its-paragraphs",
        "MARKDOWN-1",
        _scalars(r"event.style == '>': return re.sub(r'\n(?=.)', ' ', event.value)"),
    ),
    subtly_breaks_core(
        "list-items-are-split-on-commas",
        "MARKDOWN-1",
        on_entry(
            "if key == 'whenToUse' and isinstance(value, list):\n"
            "    value = [p for i in value for p in (i.split(', ') if isinstance(i, str) else [i])]"
        ),
    ),
    subtly_breaks_core(
        "a-title-is-cut-from-the-body", "MARKDOWN-2", _body(r"re.sub(r'\A\s*# .*\n', '', body).strip(_BLANK)")
    ),
    subtly_breaks_core(
        "blank-lines-of-the-body-are-merged",
        "MARKDOWN-2",
        _body(r"re.sub(r'\n{3,}', '\n\n', body).strip(_BLANK)"),
    ),
    subtly_breaks_core(
        "lines-of-the-body-lose-their-last-spaces",
        "MARKDOWN-2",
        _body(r"re.sub(r'(?<! ) +\n', '\n', body).strip(_BLANK)"),
    ),
    subtly_breaks_core(
        "html-comments-are-cut-from-the-body",
        "MARKDOWN-2",
        _body(r"re.sub(r'(?s)<!--.*?-->', '', body).strip(_BLANK)"),
    ),
    subtly_breaks_core(
        "unicode-line-ends-become-lf",
        "MARKDOWN-2",
        _body(r"'\n'.join(body.strip(_BLANK).splitlines())"),
    ),
    breaks_core("dashes-in-a-value-cut-the-header", "MARKDOWN-3", fence(r"(?<!-)---[ \t]*(?:\n|\Z)")),
    subtly_breaks_core(
        "the-body-ends-at-a-rule", "MARKDOWN-3", _body(r"re.split(r'(?m)^---$', body)[0].strip(_BLANK)")
    ),
    subtly_breaks_core("an-indented-fence-closes-the-header", "MARKDOWN-3", fence(r"^ *---[ \t]*(?:\n|\Z)")),
    breaks_core(
        "an-unknown-mode-falls-back",
        "MARKDOWN-4",
        on_entry(
            "if key == 'approvalMode' and isinstance(value, str)"
            " and value not in ('', 'auto', 'always_ask'):\n"
            "    value = 'safe_only'"
        ),
    ),
    breaks_core(
        "a-mapping-of-tools-grants-its-keys",
        "MARKDOWN-5",
        on_entry("if key == 'tools' and isinstance(value, dict): value = list(value)"),
    ),
    subtly_breaks_core(
        "a-mapping-in-a-list-becomes-text",
        "MARKDOWN-5",
        on_entry("if isinstance(value, list): value = [str(i) if isinstance(i, dict) else i for i in value]"),
    ),
]

_FRAME = [
    breaks_strict(
        "a-bom-hides-the-header",
        "MARKDOWN-6",
        decoding("raw.decode('utf-8' if is_markdown(path) else 'utf-8-sig').replace('\\r\\n', '\\n')"),
    ),
    breaks_strict("crlf-does-not-load", "MARKDOWN-7", decoding("raw.decode('utf-8-sig')")),
    subtly_breaks_strict(
        "the-body-keeps-its-crlf",
        "MARKDOWN-7",
        decoding("raw.decode('utf-8-sig')"),
        fence(r"^---[ \t]*(?:\r?\n|\Z)"),
    ),
    subtly_breaks_strict("no-tab-after-a-fence", "MARKDOWN-8", fence(r"^--- *(?:\n|\Z)")),
    subtly_breaks_strict("a-fence-needs-a-line-end", "MARKDOWN-8", fence(r"^---[ \t]*\n")),
    subtly_breaks_strict(
        "the-header-loses-its-last-line-end", "MARKDOWN-9", _header(r"header.removesuffix('\n')")
    ),
    subtly_breaks_strict("the-body-is-trimmed-of-any-space", "MARKDOWN-10", _body("body.strip()")),
    subtly_breaks_strict("four-dashes-are-a-fence", "MARKDOWN-11", fence(r"^-{3,}[ \t]*(?:\n|\Z)")),
    breaks_strict(
        "an-unclosed-header-runs-to-the-end",
        "MARKDOWN-11",
        on_markdown_text(r"if len(re.findall(r'(?m)^---[ \t]*$', text)) == 1: text += '\n---\n'"),
    ),
    breaks_strict(
        "a-colon-in-the-description-is-repaired",
        "MARKDOWN-12",
        _header(r"""re.sub(r'(?m)^(.?description.?: )(\w[\w ]*: [\w ]*)$', r'\1"\2"', header)"""),
    ),
    breaks_strict(
        "the-last-duplicate-wins-in-a-header",
        "MARKDOWN-13",
        Edit("markdown_format", "if key in members and", "if False and"),
    ),
    subtly_breaks_strict(
        "equal-duplicates-are-let-through",
        "MARKDOWN-13",
        Edit(
            "markdown_format",
            "            if key in members and",
            "            value = self.value(self._next(), (*trail, key))\n           "
            " if members.get(key, value) != value and",
        ),
        Edit(
            "markdown_format",
            "members[key] = self.value(self._next(), (*trail, key))",
            "members[key] = value",
        ),
    ),
    subtly_breaks_strict(
        "standard-tags-are-allowed",
        "MARKDOWN-14",
        Edit(
            "markdown_format",
            "if event.tag is not None:",
            "if event.tag and not event.tag.startswith('tag:yaml'):",
        ),
    ),
    subtly_breaks_strict(
        "aliases-in-ignored-values-are-allowed",
        "MARKDOWN-14",
        overlooking("p.code == 'yaml-alias' and p.trail[0] not in keys.MARKDOWN.keys"),
    ),
    subtly_breaks_strict(
        "depth-32-is-refused-in-a-header",
        "MARKDOWN-15",
        Edit("markdown_format", ">= MAX_DEPTH", ">= MAX_DEPTH - 1"),
    ),
    subtly_breaks_strict(
        "a-bom-and-crlf-do-not-load-together",
        "MARKDOWN-28",
        decoding(
            "raw[3:].decode() if raw[:3] == b'\\xef\\xbb\\xbf' else raw.decode().replace('\\r\\n', '\\n')"
        ),
    ),
]

_VALUES = [
    breaks_strict(
        "yes-becomes-a-boolean",
        "MARKDOWN-16",
        _scalars(
            "not event.style and event.value.lower()"
            " in ('yes', 'no', 'on', 'off'): return event.value.lower() in ('yes', 'on')"
        ),
    ),
    subtly_breaks_strict(
        "numbers-are-respelled",
        "MARKDOWN-16",
        _scalars(
            r"not event.style and re.fullmatch(r'[0-9][0-9.x_A-F]*',"
            r" event.value): return str(yaml.safe_load(event.value))"
        ),
    ),
    subtly_breaks_strict(
        "null-is-an-empty-value",
        "MARKDOWN-16",
        _scalars("not event.style and event.value in ('null', '~'): return ''"),
    ),
    subtly_breaks_strict(
        "every-scalar-is-split-on-commas",
        "MARKDOWN-17",
        Edit("loader", 'if key == "tools" else [value]', "if key == 'tools' or ',' in value else [value]"),
    ),
    subtly_breaks_strict("only-ascii-commas-split", "MARKDOWN-18", Edit("loader", '"[,，]"', '","')),
    subtly_breaks_strict(
        "pieces-are-trimmed-of-any-space",
        "MARKDOWN-18",
        Edit("loader", r'piece.strip(" \t")', "piece.strip()"),
    ),
    subtly_breaks_strict(
        "blank-text-is-absent",
        "MARKDOWN-19",
        on_entry("if key not in ('name', 'tools', 'approvalMode') and value == ' ': continue"),
    ),
    breaks_strict(
        "empty-tools-grant-everything", "MARKDOWN-20", on_entry("if key == 'tools' and value == '': continue")
    ),
    breaks_strict(
        "a-header-needs-no-name",
        "MARKDOWN-21",
        on_header_fields("if data: fields.setdefault('name', 'agent')"),
    ),
    breaks_strict(
        "a-list-is-joined-into-text",
        "MARKDOWN-22",
        on_entry(
            "if key in keys.MARKDOWN_TEXTS and isinstance(value, list): value = ' '.join(map(str, value))"
        ),
    ),
    breaks_strict(
        "tools-outside-the-catalogue-are-dropped",
        "MARKDOWN-23",
        on_result(
            "from .catalogue import RISKS\n"
            "if path.suffix == '.md' and 'tools' in agent: agent['tools'] = [t"
            " for t in agent['tools'] if t in RISKS]"
        ),
    ),
    subtly_breaks_strict(
        "model-stands-in-for-preferred-model",
        "MARKDOWN-24",
        on_header_fields(
            "if isinstance(data.get('model'), str)"
            " and data['model']: fields.setdefault('preferredModel', data['model'])"
        ),
    ),
    breaks_strict(
        "allowed-tools-is-ignored",
        "MARKDOWN-25",
        overlooking("body is not None and p.code == 'unknown-key' and 'seems to be about' in p.message"),
    ),
    subtly_breaks_strict(
        "the-last-body-stands-in-for-none",
        "MARKDOWN-10",
        on_result(
            "if path.suffix == '.md':\n"
            "    agent = SEEN | agent\n"
            "    SEEN.update({k: v for k, v in agent.items() if k == 'identity'})"
        ),
    ),
    breaks_strict(
        "markdown-agents-default-to-auto",
        "MARKDOWN-26",
        on_header_fields("fields.setdefault('approval_mode', 'auto')"),
    ),
    subtly_breaks_strict(
        "a-refusal-names-the-json-field",
        "MARKDOWN-27",
        Edit("loader", "{} if body is None else _MARKDOWN_KEYS", "{}"),
    ),
]

FAULTS = [*_CORE, *_FRAME, *_VALUES]
