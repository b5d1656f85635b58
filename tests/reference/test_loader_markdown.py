import pytest

from aggroot_reference import Agent, InvalidAgent, load_agent

EVERY_KEY = """\
---
name: 审查 bot
description: "before --- after"
preferredModel: 'small'
approvalMode: auto
tools: [Read, "Grep, Glob"]
whenToUse:
  - one
  - two
whenNotToUse: never, ever
personality: []
behaviorGuidelines:
- >-
  folded
  text
prohibitedActions: |
  ---
  kept
---

\u3000First

---

Last\x0c
\t
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "a.md").write_bytes(text.encode())
        return load_agent(tmp_path / "a.md")

    return load


@pytest.fixture
def problems(load):
    def problems(text):
        with pytest.raises(InvalidAgent) as caught:
            load(text)
        return [(problem.code, problem.field) for problem in caught.value.diagnostics]

    return problems


def with_header(lines):
    return f"---\nname: a\n{lines}\n---\n"


@pytest.mark.parametrize("text", [EVERY_KEY, "\ufeff \t\r\n\r\n" + EVERY_KEY.replace("\n", "\r\n")])
def test_every_key_and_the_body_load(load, text):
    assert load(text) == Agent(
        name="审查 bot",
        description="before --- after",
        preferred_model="small",
        approval_mode="auto",
        tools=["Read", "Grep, Glob"],
        when_to_use=["one", "two"],
        when_not_to_use=["never, ever"],
        personality=[],
        behavior_guidelines=["folded text"],
        prohibited_actions=["---\nkept\n"],
        identity="\u3000First\n\n---\n\nLast\x0c",
    )


def test_a_fence_may_have_trailing_blanks_and_end_the_file(load):
    assert load("--- \t\nname: a\n---\t") == Agent(name="a")


@pytest.mark.parametrize("text", ["off", "10086", "010", "1.10", "2026-02-03", "null", "~", "=", ".nan"])
def test_a_scalar_is_the_text_as_typed(load, text):
    assert load(with_header(f"description: {text}")).description == text


@pytest.mark.parametrize("mark", "\x85\u2028\u2029")
def test_only_lf_ends_a_line(load, mark):
    agent = load(
        with_header(
            f"description: a {mark}---{mark} \U00010000\n"
            f'preferredModel: "\\U00010001{mark}"\n'
            f"# note{mark}approvalMode: auto"
        )
    )
    assert agent == Agent(
        name="a", description=f"a {mark}---{mark} \U00010000", preferred_model=f"\U00010001{mark}"
    )


@pytest.mark.parametrize(
    ("value", "tools"),
    [
        ("Read, Grep，Bash,", ("Read", "Grep", "Bash")),
        ('"\\tRead , ,\u3000Grep"', ("Read", "\u3000Grep")),
        ('","', ()),
        ("[]", ()),
    ],
)
def test_a_scalar_for_tools_is_split(load, value, tools):
    assert load(with_header(f"tools: {value}")).tools == tools


def test_empty_values_and_harmless_keys_are_left_out(load):
    lines = (
        "description:\npersonality: ''\nversion: 1\nversoin: 1\ncontent: c\nmodel: m\nx-tools: {Shell: on}"
    )
    assert load(with_header(lines)) == Agent(name="a")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "no-header"),
        ("# Title\n---\nname: a\n---\n", "no-header"),
        (" ---\nname: a\n---\n", "no-header"),
        ("\x0c\n---\nname: a\n---\n", "no-header"),
        ("----\nname: a\n---\n", "no-header"),
        ("---\nname: a\n", "unclosed-header"),
        ("---\nname: a\n----\n--- x\n---\x0c\n", "unclosed-header"),
        ("---\n- name\n---\n", "not-an-object"),
        ("---\nname\n---\n", "not-an-object"),
    ],
)
def test_a_file_needs_a_closed_header_that_is_a_mapping(problems, text, code):
    assert problems(text) == [(code, None)]


@pytest.mark.parametrize("text", ["---\n---\n", "---\nname:\n---\n"])
def test_the_name_is_required(problems, text):
    assert problems(text) == [("missing-field", "name")]


@pytest.mark.parametrize(
    ("lines", "code", "field"),
    [
        ("description: Use when: asked", "yaml-syntax", None),
        ("description: a\0b", "yaml-syntax", None),
        ('x-a: "\\ud800"', "yaml-syntax", None),
        ("x-a: !%ed%a0%80 b", "yaml-syntax", None),
        ("--- {tools: []}", "yaml-syntax", None),
        ("...\ntools: []", "yaml-syntax", None),
        ("'name': a", "duplicate-key", "name"),
        ("x-a: [{k: 1, k: 1}]", "duplicate-key", "x-a.0.k"),
        ("x-a: &a b\ndescription: *a", "yaml-alias", "description"),
        ("description: !!str b", "yaml-tag", "description"),
        ("x-a: ! []", "yaml-tag", "x-a"),
        ("[tools]: Read", "yaml-key", None),
        ("tools:", "empty-value", "tools"),
        ('approvalMode: ""', "empty-value", "approvalMode"),
        ("approvalMode: yolo", "bad-choice", "approvalMode"),
        ("tools: {Shell: false}", "wrong-type", "tools"),
        ("description: [draft]", "wrong-type", "description"),
        ("prohibitedActions:\n- a\n- note: b", "wrong-type", "prohibitedActions.1"),
        *((f"{key}:", "unknown-key", key) for key in ["approval_mode", "loop", "identity", "<<", "whenToUs"]),
    ],
)
def test_a_refusal_names_the_key_as_markdown_spells_it(problems, lines, code, field):
    assert problems(with_header(lines)) == [(code, field)]


def test_nesting_stops_at_32(load, problems):
    def nested(depth):
        return with_header(f"x-a: {'[' * (depth - 1)}{']' * (depth - 1)}")

    assert load(nested(32)).name == "a"
    assert [code for depth in (33, 100_000) for code, _ in problems(nested(depth))] == ["too-deep"] * 2


def test_an_alias_bomb_is_not_expanded(problems):
    levels = "".join(f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 50))
    assert {code for code, _ in problems(with_header(f"x-0: &a0 [b]\n{levels}tools: *a49"))} == {"yaml-alias"}
