"""Each problem has its place, its code and a fix that fits."""

import pytest

from aggroot_reference.authoring.findings import examine


@pytest.fixture
def findings(tmp_path):
    def findings(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return examine(tmp_path / name).findings

    return findings


def assert_one(findings, place, code, fix):
    assert [(finding.line, finding.column, finding.code) for finding in findings] == [(*place, code)]
    assert fix in findings[0].fix


@pytest.mark.parametrize(
    ("lines", "place", "code", "fix"),
    [
        ("approval_mode: auto", (5, 1), "unknown-key", "did you mean `approvalMode`?"),
        ("allowed-tools: Read", (5, 1), "unknown-key", "did you mean `tools`?"),
        ("identity: x", (5, 1), "unknown-key", "as the body"),
        ("max_iterations: 3", (5, 1), "unknown-key", "only a JSON agent"),
        ("model: small", (5, 1), "ignored-key", "did you mean `preferredModel`?"),
        ("color: red", (5, 1), "ignored-key", "`x-`"),
        ("name: b", (5, 1), "duplicate-key", "keep one"),
        ("approvalMode:", (5, 1), "empty-value", "name a mode"),
        ("approvalMode: safe-only", (5, 15), "bad-choice", "did you mean `safe_only`?"),
        ("description: 审查 when: asked", (5, 21), "yaml-syntax", "quote this value: it contains `: `"),
        ("whenToUse:\n  - a\n  - Note: b", (7, 5), "wrong-type", "quote this value: it contains `: `"),
        ("description: [draft]", (5, 14), "wrong-type", "in quotes"),
        ("description: @me", (5, 14), "yaml-syntax", "it starts with `@`"),
        ("description: *me", (5, 14), "yaml-alias", "starts with `*`"),
        ('description: "open\nmodel: m', (5, 14), "yaml-syntax", "quotes must enclose"),
        ("personality: [a, b", (5, 14), "yaml-syntax", "close the list"),
        ('description: "C:\\work"', (5, 17), "yaml-syntax", "single quotes"),
        (
            "description: a\n  personality: b",
            (6, 14),
            "yaml-syntax",
            "remove the spaces before `personality`",
        ),
        ("personality:\n\t- a", (6, 1), "yaml-syntax", "not tabs"),
        ("description：a\nmodel: m", (5, 1), "yaml-syntax", "ASCII colon"),
        ("description: 审\x1b", (5, 15), "yaml-syntax", "remove the character"),
        ("description: 修复 issue #12", (5, 23), "cut-value", "in quotes"),
        ("description: #1 reviewer", (5, 14), "cut-value", "in quotes"),
        ("personality:\n  - &co are calm", (6, 5), "cut-value", "in quotes"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown(findings, lines, place, code, fix, line_end):
    text = f"\ufeff\n---\nname: a\ntools: []\n{lines}\n---\n"
    assert_one(findings("a.md", text.replace("\n", line_end)), place, code, fix)


@pytest.mark.parametrize(
    ("member", "column", "code", "fix"),
    [
        ('"approvalMode": "auto"', 1, "unknown-key", "did you mean `approval_mode`?"),
        ('"max_iterations": 3', 1, "unknown-key", "belongs in `loop`"),
        ('"whenToUse": []', 1, "unknown-key", "only a Markdown agent"),
        ('"loop": {"on_eror": "ask"}', 10, "unknown-key", "did you mean `on_error`?"),
        ('"loop": {"note": 1}', 10, "ignored-key", "`x-`"),
        ('"examples": [{"user": "", "assistant": "", "n": 1}]', 44, "ignored-key", "`x-`"),
        ('"\\u006eame": "b"', 1, "duplicate-key", "keep one"),
        ('"loop": {"max_iterations": "5"}', 28, "wrong-type", "without quotes"),
        ('"loop": {"loopThreshold": 200}', 27, "short-history", "raise `maxCallHistory`"),
        ('"personality": ["审\\"]", /* , */ null]', 33, "wrong-type", "remove it"),
        ('"x-": [{}, [],], "examples": [{"user": ""}]', 31, "missing-field", "add it"),
        ('"identity": "审查"，', 17, "json-syntax", "U+FF0C FULLWIDTH COMMA"),
        ("'identity': 1", 1, "json-syntax", "double quotes"),
        ('"personality": "calm"', 16, "wrong-type", '`["first", "second"]`'),
        ('"memory": 5', 11, "wrong-type", '`{"key": value}`'),
        ("# note", 1, "json-syntax", "`//`"),
        ('"identity": "C:\\work"', 16, "json-syntax", "backslash"),
        ('"identity": "a\nb"', 15, "json-syntax", "line break"),
    ],
)
def test_json(findings, member, column, code, fix):
    text = f'{{"name": "审查", // "loop": [\r\n"tools": [],\r\n{member}\r\n}}'
    assert_one(findings("a.json", text), (3, column), code, fix)


@pytest.mark.parametrize(
    ("content", "code", "fix"),
    [
        ("---\nname: a\n---\n".encode("utf-16"), "not-utf8", "save the file as UTF-8"),
        ("---\nname: a\n---\n".encode("utf-16-le"), "no-header", "save the file as UTF-8"),
        ("---\rname: a\r---\r", "no-header", "LF or CRLF"),
        ("\ufeff\ufeff---\nname: a\n---\n", "no-header", "U+FEFF"),
        ("---\nname: a\n", "unclosed-header", "three dashes"),
        ("---\nname：a\n---\n", "not-an-object", "ASCII colon"),
        ("---\nname: a\n---\n", "no-tools", "`[]` for none"),
    ],
)
def test_the_whole_file(findings, content, code, fix):
    assert_one(findings("a.md", content), (1, 1), code, fix)


@pytest.mark.parametrize(
    ("tools", "column", "fix"),
    [
        ("Read, Bash", 8, "did you mean `Shell`?"),
        ("[Read, 'Bash(git:*)']", 15, "did you mean `Shell`? That grants all of it"),
        ("[web_fetch]", 9, "did you mean `WebFetch`?"),
        ("[Raed]", 9, "did you mean `Read`?"),
        ("Read Write", 8, "a list item of its own"),
        ("[Read，Write]", 9, "a list item of its own"),
        ("[Deploy]", 9, "unless your host supplies it"),
    ],
)
def test_unknown_tools(findings, tools, column, fix):
    assert_one(findings("a.md", f"---\nname: a\ntools: {tools}\n---\n"), (3, column), "unknown-tool", fix)


@pytest.mark.parametrize(
    ("tools", "place", "code", "fix"),
    [
        ("\n  write: false", (4, 3), "wrong-type", "only the names"),
        ("", (3, 1), "empty-value", "`[]` for none"),
    ],
)
def test_tools_that_are_no_list(findings, tools, place, code, fix):
    assert_one(findings("a.md", f"---\nname: a\ntools:{tools}\n---\n"), place, code, fix)


def test_deliberate_comments_and_notes_draw_no_warning(findings):
    prose = "name: 'a #1' # c\ndescription: C# & F#\nx-a: b # c"
    settings = "tools:  # c\n  - Read # c\napprovalMode: auto # c"
    assert findings("a.md", f"---\n{prose}\n{settings}\n---\n") == []
    assert findings("a.json", '{"$schema": "agent.schema.json", "name": "a", "tools": []}') == []


def test_many_problems_each_get_their_own_place(findings):
    found = findings("a.json", '{"name": "a", "tools": [\n' + "1,\n" * 100 + "]}")
    assert [(finding.field, finding.line) for finding in found] == [(f"tools.{n}", n + 2) for n in range(100)]
