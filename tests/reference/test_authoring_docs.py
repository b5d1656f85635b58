"""The manual's examples are what the product does."""

import re
from pathlib import Path

import pytest

from aggroot_reference.authoring.findings import WARNINGS
from aggroot_reference.cli import main

DOCS = Path(__file__).parents[2] / "docs"
AUTHORING = (DOCS / "authoring.md").read_text(encoding="utf-8")


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture
def example_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    Path(".aggroot/agents").mkdir(parents=True)
    Path(".aggroot/agents/notes.md").write_text(block(AUTHORING, "markdown"), encoding="utf-8")


@pytest.mark.usefixtures("example_project")
def test_the_validate_example(capsys):
    assert main(["validate"]) == 1
    assert "$ aggroot-ref validate\n" + capsys.readouterr().out.replace("\\", "/") == block(
        AUTHORING, "console"
    )


@pytest.mark.usefixtures("example_project")
def test_the_python_example(capsys):
    exec(block((DOCS / "python-api.md").read_text(encoding="utf-8"), "python"), {})
    assert capsys.readouterr().out.startswith("unknown-key approval_mode\nYou ")


def test_the_warnings_are_those_listed():
    table = AUTHORING.partition("| warning |")[2]
    assert set(re.findall(r"^\| `([a-z-]+)` \|", table, re.MULTILINE)) == WARNINGS
