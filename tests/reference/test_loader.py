"""What both syntaxes share: reading the file, limits, unknown keys, and the public names."""

import json
import os
import pickle
import subprocess
import sys

import pytest
from pydantic import ValidationError

import aggroot_reference
from aggroot_reference import Agent, InvalidAgent, load_agent
from aggroot_reference.keys import one_edit_apart

MIB = 1024 * 1024
SMALLEST = {"a.json": b'{"name": "a"}', "a.md": b"---\nname: a\n---\n"}
both = pytest.mark.parametrize(("name", "content"), SMALLEST.items())
posix = pytest.mark.skipif(os.name != "posix", reason="needs FIFOs, devices and links")


def saved(path, content):
    path.write_bytes(content)
    return path


def refusal(path):
    with pytest.raises(InvalidAgent) as caught:
        load_agent(path)
    return caught.value


def problems(path):
    return [(problem.code, problem.field) for problem in refusal(path).diagnostics]


@both
def test_defaults_are_filled_in_and_nothing_else_is(tmp_path, name, content):
    assert load_agent(str(saved(tmp_path / name, content))).canonical() == {
        "name": "a",
        "agent_type": "task_oriented",
        "approval_mode": "safe_only",
        "loop": {
            "max_iterations": 50,
            "maxCallHistory": 100,
            "loopThreshold": 3,
            "loopTimeWindowMs": 60000,
            "on_error": "ask",
            "hooks": [],
        },
    }


@both
def test_the_size_limit_counts_bytes_and_the_bom(tmp_path, name, content):
    largest = (b"\xef\xbb\xbf" + content).ljust(MIB)
    assert load_agent(saved(tmp_path / name, largest)) == Agent(name="a")
    assert problems(saved(tmp_path / name, largest + b" ")) == [("too-large", None)]


@both
@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_other_encodings_are_refused(tmp_path, name, content, encoding):
    assert problems(saved(tmp_path / name, content.decode().encode(encoding))) == [("not-utf8", None)]


def test_the_first_bad_byte_is_placed_in_characters(tmp_path):
    content = "\ufeff---\nname: 审查".encode() + b"\xff\n---\n"
    error = refusal(saved(tmp_path / "a.md", content))
    assert error.diagnostics[0].position == (2, 9)
    assert str(error) == "line 2: not UTF-8"


@pytest.mark.parametrize("name", ["a.JSON", "a.txt", "json"])
def test_the_suffix_decides_the_syntax(tmp_path, name):
    assert problems(saved(tmp_path / name, SMALLEST["a.json"])) == [("wrong-suffix", None)]


@posix
def test_only_regular_files_are_opened(tmp_path):
    os.mkfifo(tmp_path / "fifo.md")
    (tmp_path / "device.json").symlink_to("/dev/zero")
    (tmp_path / "dangling.md").symlink_to("nowhere")
    (tmp_path / "circle.md").symlink_to("circle.md")
    (tmp_path / "folder.md").mkdir()
    for path in [*tmp_path.iterdir(), tmp_path / "missing.md"]:
        assert problems(path) == [("unreadable", None)], path


@pytest.mark.parametrize(
    ("section", "key"),
    [
        *((None, key) for key in ["<<", "工具", "tοols", "approvalMode", "whenToUse", "when_to_use", "Name"]),
        *((None, key) for key in ["max_iterations", "sensory size", "tols", "toosl", "versoin", "names"]),
        *((None, key) for key in ["allowed-tools", "permissionMode", "needs_approval", "X-tools"]),
        *(("loop", key) for key in ["name", "maxIterations", "loop_threshold", "hook", "sensorySize"]),
        *(("memory", key) for key in ["on_error", "sensorySizes", "<<"]),
    ],
)
def test_unknown_keys_that_could_hide_a_setting_are_refused(tmp_path, section, key):
    data = {"name": "a", **({section: {key: None}} if section else {key: None})}
    field = f"{section}.{key}" if section else key
    assert problems(saved(tmp_path / "a.json", json.dumps(data).encode())) == [("unknown-key", field)]


def test_harmless_unknown_keys_are_left_out(tmp_path):
    data = {
        **dict.fromkeys(
            ["$schema", "color", "model", "x-tools", "x-工具", "Version", "", "hook", "whenToUs"]
        ),
        "name": "a",
        "loop": {"version": 1, "nme": 1},
        "memory": {"note": {"tools": 1}},
        "examples": [{"user": "u", "assistant": "a", "tools": None}],
    }
    agent = load_agent(saved(tmp_path / "a.json", json.dumps(data).encode()))
    assert agent == Agent(name="a", memory={}, examples=[{"user": "u", "assistant": "a"}])
    assert agent.canonical()["memory"] == {}


def test_one_edit_apart_agrees_with_listing_every_edit():
    words = [""]
    for word in words:
        if len(word) < 4:
            words += [word + letter for letter in "abc"]
    for word in words:
        cuts = [(word[:index], word[index:]) for index in range(len(word) + 1)]
        edits = {left + right[1::-1] + right[2:] for left, right in cuts}
        edits |= {
            left + new + right[drop:] for left, right in cuts for new in ["", *"abc"] for drop in (0, 1)
        }
        assert {other for other in words if one_edit_apart(word, other)} == edits.intersection(words) - {word}


def test_a_huge_key_is_not_repeated_for_each_problem_below_it(tmp_path):
    text = '{"name": "a", "' + "k" * 10_000 + '": [{"a": 1, "a": 1}]}'
    (problem,) = refusal(saved(tmp_path / "a.json", text.encode())).diagnostics
    assert len(problem.message + problem.field) < 500


def test_an_agent_cannot_be_changed():
    agent = Agent(name="a", tools=["Read"])
    assert agent.tools == ("Read",)
    with pytest.raises(ValidationError):
        agent.loop.max_iterations = 1


def test_a_refusal_can_cross_processes(tmp_path):
    error = refusal(saved(tmp_path / "a.json", b'{"name": "a", "tools": 1, "version": 1}'))
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.name, str(copy)) == ("a", "`version` must be text; `tools` must be a list")


def test_every_public_name_exists():
    assert all(getattr(aggroot_reference, name) for name in aggroot_reference.__all__)
    assert not hasattr(aggroot_reference, "load_agents")


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import aggroot_reference.kit", "pydantic"),
        ("from aggroot_reference import discover", "aggroot_reference.authoring"),
        ("import aggroot_reference.authoring.commands", "yaml"),
    ],
)
def test_imports_stay_light(statement, unwanted):
    script = f"import sys; {statement}; assert {unwanted!r} not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
