import json

import pytest

from aggroot_reference import Agent, InvalidAgent, load_agent

EVERY_FIELD = {
    "name": "Release 审查员",
    "version": "1.0.0-rc.1+b2",
    "description": "Reads https://example.org/* and [a,] 👩‍🔬",
    "agent_type": "conversational",
    "approval_mode": "always_ask",
    "tools": ["Read", "Bash", "Read"],
    "loop": {
        "max_iterations": 1,
        "maxCallHistory": 2,
        "loopThreshold": 2,
        "loopTimeWindowMs": 2**31 - 1,
        "on_error": "retry",
        "hooks": ["audit"],
    },
    "identity": ' a\0b\u2028\r\n"\\ ',
    "personality": [""],
    "speaking_style": [],
    "behavior_guidelines": ["b", "a"],
    "prohibited_actions": ["// no"],
    "thinking_examples": [{"task": "t", "reasoning": "r", "action": "a"}],
    "examples": [{"user": "u", "assistant": "a"}],
    "memory": {"sensorySize": 1, "shortTermSize": 7, "enableVectorSearch": False},
}


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "a.json").write_bytes(text.encode())
        return load_agent(tmp_path / "a.json")

    return load


@pytest.fixture
def problems(load):
    def problems(text):
        with pytest.raises(InvalidAgent) as caught:
            load(text)
        return [(problem.code, problem.field) for problem in caught.value.diagnostics]

    return problems


@pytest.mark.parametrize("escaped", [True, False])
def test_every_field_comes_back_unchanged(load, escaped):
    assert load(json.dumps(EVERY_FIELD, ensure_ascii=escaped)).canonical() == EVERY_FIELD


@pytest.mark.parametrize(
    "text",
    ['{"name": "a", // no shell\r"tools": [],\n}', '// mine\r{"name": "a"}\r', '{"name": "a"} //\r\r x'],
)
def test_a_comment_that_would_hide_the_line_after_a_bare_cr_is_refused(load, text):
    with pytest.raises(InvalidAgent, match="line 1: a `//` comment ends in a CR"):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "a\\"//",\r"tools": []}',
        '{"name": "a", /* //\r */ "tools": []} // x\r',
        '//\r\r\n{"name": "a", "tools": []}',
    ],
)
def test_a_bare_cr_that_hides_nothing_is_white_space(load, text):
    assert load(text).tools == ()


def test_comments_stand_wherever_white_space_may(load):
    tokens = ["", "{", '"name"', ":", '"a"', ",", '"tools"', ":", "[", '"Read"', ",", "]", ",", "}", ""]
    for comment in ["/**/", '/* " // ***/', "// /* 注释\r\n"]:
        assert load(comment.join(tokens) + "// no line end") == Agent(name="a", tools=["Read"])


@pytest.mark.parametrize("number", ["50.0", "5e1", "500E-1"])
def test_a_whole_number_is_an_integer(load, number):
    size = load(f'{{"name": "a", "memory": {{"sensorySize": {number}}}}}').canonical()["memory"][
        "sensorySize"
    ]
    assert repr(size) == "50"


@pytest.mark.parametrize(
    "value",
    [
        *[
            "NaN",
            "-Infinity",
            "01",
            "+1",
            "0x1",
            "1/**/2",
            "1.",
            "'a'",
            "[,]",
            "[1,,]",
            "1 # c",
            "1 /*",
            "\f1",
        ],
        *[r'"\ud800"', r'"\udc00"', r'"\ud800a"', r'{"\udc00": 1}', r'"\x"', '"\t"', "\xa01", "1e999"],
        pytest.param("9" * 5000, id="huge"),
    ],
)
def test_what_is_not_json_is_refused_even_in_an_ignored_value(problems, value):
    assert problems(f'{{"name": "a", "x-note": {value}}}') == [("json-syntax", None)]


@pytest.mark.parametrize("tail", ["\0", "\0junk", "//\0\njunk", "{}", ","])
def test_nothing_may_follow_the_object(problems, tail):
    assert problems('{"name": "a"}' + tail) == [("json-syntax", None)]


@pytest.mark.parametrize("text", ['[["name", "a"]]', '"a"', "1", "null"])
def test_the_top_level_is_an_object(problems, text):
    assert problems(text) == [("not-an-object", None)]


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"k":', "}")])
def test_nesting_stops_at_32(load, problems, opening, closing):
    def nested(depth):
        return f'{{"name": "a", "x-": {opening * (depth - 2)}[]{closing * (depth - 2)}}}'

    assert load(nested(32)).name == "a"
    assert [code for depth in (33, 100_000) for code, _ in problems(nested(depth))] == ["too-deep"] * 2


@pytest.mark.parametrize(
    ("fields", "code", "field"),
    [
        ({"name": " \t\n\f\r"}, "blank-name", "name"),
        ({"description": None}, "wrong-type", "description"),
        ({"tools": None}, "wrong-type", "tools"),
        ({"tools": "Read"}, "wrong-type", "tools"),
        ({"tools": {}}, "wrong-type", "tools"),
        ({"tools": ["Read", 1]}, "wrong-type", "tools.1"),
        ({"memory": None}, "wrong-type", "memory"),
        ({"loop": []}, "wrong-type", "loop"),
        ({"memory": {"enableVectorSearch": 1}}, "wrong-type", "memory.enableVectorSearch"),
        ({"examples": [["u", "a"]]}, "wrong-type", "examples.0"),
        ({"examples": [{"assistant": "a"}]}, "missing-field", "examples.0.user"),
        ({"approval_mode": "Auto"}, "bad-choice", "approval_mode"),
        ({"loop": {"on_error": "skip"}}, "bad-choice", "loop.on_error"),
        ({"loop": {"loopThreshold": 1}}, "out-of-range", "loop.loopThreshold"),
        ({"loop": {"loopThreshold": 101}}, "short-history", "loop.loopThreshold"),
        ({"loop": {"maxCallHistory": 2}}, "short-history", "loop.maxCallHistory"),
        *(({"loop": {"max_iterations": n}}, "wrong-type", "loop.max_iterations") for n in ("5", True, 1.5)),
        *(
            ({"memory": {"sensorySize": n}}, "out-of-range", "memory.sensorySize")
            for n in (0, 2**31, 1e300, -(10**400))
        ),
        *(
            ({"version": v}, "bad-version", "version")
            for v in ("1.0", "01.0.0", "1.0.0\n", "1.0.0-01", "１.0.0")
        ),
    ],
)
def test_a_refusal_names_the_value(problems, fields, code, field):
    assert problems(json.dumps({"name": "a", **fields})) == [(code, field)]


def test_every_problem_is_reported_at_once(problems):
    text = r"""{"tols": [], "x-a": [{"k": 1, "\u006b": 1}], "tools": [1, 2],
                "loop": {"maxCallHistory": 2, "on_error": "", "hook": 1}}"""
    assert problems(text) == [
        ("duplicate-key", "x-a.0.k"),
        ("unknown-key", "tols"),
        ("unknown-key", "loop.hook"),
        ("missing-field", "name"),
        ("wrong-type", "tools.0"),
        ("wrong-type", "tools.1"),
        ("short-history", "loop.maxCallHistory"),
        ("bad-choice", "loop.on_error"),
    ]
