"""The code in the guides, and the shell steps of the GitHub Action, are run as they stand."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from aggroot_conformance.engine.conditions import CIRCUMSTANCES, NAMES
from tests.support import QUICK, REFERENCE, suite

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "adapters.md").read_text("utf-8")
CI = (ROOT / "docs" / "ci.md").read_text("utf-8")


def blocks(page, info):
    return re.findall(rf"^```{info}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


@pytest.fixture
def folder(tmp_path):
    for name, code in re.findall(r"^```\w+ (\w+\.\w+)\n(.*?)^```", GUIDE + CI, re.MULTILINE | re.DOTALL):
        (tmp_path / name).write_text(code, "utf-8")
    return tmp_path


def test_the_commands_of_the_guide_do_what_it_says(folder):
    lines = [line for block in blocks(GUIDE, "sh") for line in block.splitlines()]
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("aggroot-conformance")]
    smoke, certify, explain, replay = (
        suite(*(sys.executable if word == "python" else word for word in words), cwd=folder)
        for words in commands
    )
    assert (smoke.status, certify.status, explain.status, replay.status) == (1, 1, 0, 1)
    (shown,) = blocks(GUIDE, "text shown")
    assert shown in certify.out
    assert shown in replay.out
    assert "PROTOCOL" not in certify.out


def test_the_node_adapter_of_the_guide_keeps_the_protocol(folder):
    done = suite("smoke", "--", "node", "adapter.mjs", cwd=folder)
    assert done.status == 1
    assert "FAIL CONFIG-7" in done.out


def test_the_pytest_lines_give_a_test_for_each_requirement(folder):
    listing = [sys.executable, "-m", "pytest", "--collect-only", "-q"]
    collected = subprocess.run(listing, cwd=folder, capture_output=True, text=True).stdout
    expected = [line.split()[0] for line in suite("list", "runtime", "--level=core").out.splitlines()]
    assert re.findall(r"test_conformance\[(.+)\]", collected) == [*expected, "gate"]


@pytest.mark.parametrize(("only", "status"), [("CONFIG-1 PROTOCOL-6", 0), ("CONFIG-7", 1)])
def test_the_action_gates_and_writes_the_summary(folder, only, status):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: each.get("default") for name, each in action["inputs"].items()}
    inputs |= {"adapter": "node 'adapter.mjs'", "only": only}
    step = action["runs"]["steps"][-1]
    given = {
        name: inputs[re.fullmatch(r"\${{ inputs\.(\w+) }}", value)[1]] for name, value in step["env"].items()
    }
    (folder / "aggroot-conformance").symlink_to(sys.prefix)
    runner = {
        "RUNNER_TEMP": str(folder),
        "RUNNER_OS": "Linux",
        "GITHUB_STEP_SUMMARY": str(folder / "summary"),
    }
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=os.environ | given | runner
    )
    assert done.returncode == status
    assert "my-loader" in (folder / "summary").read_text("utf-8").replace("\\", "")
    assert len(list((folder / inputs["reports"]).iterdir())) == 5


def test_the_actions_first_step_removes_the_last_runs_reports(tmp_path):
    first, *_, last = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    (reports := tmp_path / "my reports").mkdir()
    for name in (*re.findall(r'REPORTS/(\w+\.\w+)"', last["run"]), "mine.txt"):
        (reports / name).write_text("green")
    subprocess.run(["bash", "-ec", first["run"]], env=os.environ | {"REPORTS": str(reports)}, check=True)
    assert [path.name for path in reports.iterdir()] == ["mine.txt"]


def test_the_baseline_entry_of_the_guide_is_played_and_its_words_are_all_explained(tmp_path):
    (entry,) = blocks(CI, "json")
    (path := tmp_path / "baseline.json").write_text(f'{{"format": 2, "entries": [{entry}]}}')
    done = suite("certify", *QUICK, "--only=APPROVAL-2", "--baseline", path, "--", *REFERENCE)
    assert "the baseline entry APPROVAL-2 is stale" in done.out
    assert [word for word in (*NAMES, *CIRCUMSTANCES) if f"`{word}`" not in CI] == []
