"""A file with very many problems gives a short list, which says that it is cut."""

import json
import pickle

import pytest
from pydantic import ValidationError

from aggroot_reference import Agent, InvalidAgent, load_agent
from aggroot_reference.cli import main

ERRORS = {
    "items.json": lambda count: json.dumps({"tools": ["Read"] * 250 + [0] * count, "name": "a"}),
    "keys.json": lambda count: json.dumps({f"tool{n}": 0 for n in range(count)} | {"name": "a"}),
    "repeats.json": lambda count: "{" + '"x-": 0, ' * (count + 1) + '"name": "a"}',
    "repeats.md": lambda count: "---\n" + "x-: b\n" * (count + 1) + "name: a\n---\n",
    "aliases.md": lambda count: "---\nx-: [" + "*b, " * count + "]\nname: a\n---\n",
}


@pytest.mark.parametrize("name", ERRORS)
@pytest.mark.parametrize("count", [100, 101, 5000])
def test_errors_are_capped(tmp_path, name, count):
    (tmp_path / name).write_text(ERRORS[name](count))
    with pytest.raises(InvalidAgent) as caught:
        load_agent(tmp_path / name)
    problems = caught.value.diagnostics
    assert [problem.code for problem in problems[100:]] == ["too-many-errors"] * (count > 100)
    assert {problem.code for problem in problems[:100]} == {problems[99].code} != {"too-many-errors"}
    assert caught.value.name == "a"
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == problems


def test_a_long_list_is_checked_only_until_there_are_enough_errors():
    with pytest.raises(ValidationError) as caught:
        Agent(name="a", tools=["Read"] * 250 + [0] * 5000)
    assert [error["loc"] for error in caught.value.errors()] == [("tools", n) for n in range(250, 400)]


@pytest.mark.parametrize(("tool", "status", "kind"), [(0, 1, "error"), ("Bash", 0, "warning")])
def test_validate_says_last_that_there_are_more(tmp_path, capsys, tool, status, kind):
    (tmp_path / "a.json").write_text(json.dumps({"name": "a", "tools": [tool] * 5000}))
    assert main(["validate", "--format", "json", str(tmp_path / "a.json")]) == status
    *listed, last = json.loads(capsys.readouterr().out)["diagnostics"]
    assert [finding["field"] for finding in listed] == [f"tools.{n}" for n in range(100)]
    assert (last["severity"], last["code"]) == (kind, f"too-many-{kind}s")
