import json
import os
import socket
import subprocess
import sys
from importlib.metadata import version

import jsonschema
import pytest

from aggroot_conformance.spec.requirements import REQUIREMENTS
from tests.report.schema import PATH as SCHEMA
from tests.support import ABORT_IGNORED, QUICK, REFERENCE, TWO_ATTEMPTS, certify, edited, suite

SMALL = ("--level=strict", "--cases=generated", "--scale=0.1")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return certify(tmp_path_factory.mktemp("plain"), *SMALL, "--jobs=1").report


def test_jobs_change_neither_cases_nor_verdicts(plain, tmp_path):
    assert certify(tmp_path, *SMALL, "--jobs=2").report == plain


def test_another_seed_gives_other_cases(plain, tmp_path):
    other = certify(tmp_path, *SMALL, "--jobs=1", "--seed=random").report
    assert other["seed"] != plain["seed"]
    assert other["requirements"] != plain["requirements"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_users_project_changes_nothing_and_is_left_alone(plain, tmp_path, jobs):
    project, temporary = tmp_path / "我的 project", tmp_path / "临时"
    project.mkdir()
    temporary.mkdir()
    for name in ("conftest.py", "hypothesis.py", "execnet.py", "test_mine.py"):
        (project / name).write_text("raise SystemExit(9)")
    (project / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    before = sorted(project.iterdir())
    settings = {"PYTEST_ADDOPTS": "-k nothing", "PYTEST_PLUGINS": "nothing", "HYPOTHESIS_PROFILE": "nothing"}
    environment = os.environ | settings | {"CI": "true", "LANG": "C", "LC_ALL": "C", "TMPDIR": str(temporary)}
    assert certify(tmp_path, *SMALL, f"--jobs={jobs}", cwd=project, env=environment).report == plain
    assert sorted(project.iterdir()) == before
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_adapter_gets_the_users_folder_and_environment(tmp_path, jobs):
    (tmp_path / "mine.py").write_text(
        "import os\nassert os.environ['PYTEST_MINE'] == 'kept'\n"
        "from aggroot_reference import adapter\nadapter.main()"
    )
    words = (f"--jobs={jobs}", "--only=REGISTRY-1", "--scale=0.1")
    adapter, environment = (sys.executable, "mine.py"), os.environ | {"PYTEST_MINE": "kept"}
    assert certify(tmp_path, *words, adapter=adapter, cwd=tmp_path, env=environment).status == 0


def test_a_remote_worker_shares_the_run(plain, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"
    (remote := tmp_path / "remote").mkdir()
    serve = [sys.executable, "-um", "execnet.script.socketserver", address]
    marking = (
        sys.executable,
        "-c",
        "open('was here', 'w'); from aggroot_reference import adapter; adapter.main()",
    )
    with subprocess.Popen(serve, cwd=remote, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            done = certify(
                tmp_path, *SMALL, "--jobs=1", f"--tx=socket={address}", adapter=marking, cwd=tmp_path
            )
        finally:
            server.kill()
    assert done.report == plain
    assert [path.name for path in remote.iterdir()] == ["was here"]


def test_a_run_in_part_certifies_nothing(plain):
    assert set(plain["certified"].values()) == {None}
    assert "fewer cases than a certificate needs" in plain["notes"][0]


def test_a_whole_profile_is_certified_alone(tmp_path):
    done = certify(tmp_path, "--only=registry", "--jobs=1")
    assert (done.status, done.report["certified"]) == (
        0,
        {"loader": None, "registry": "strict", "runtime": None},
    )


@pytest.mark.parametrize(
    ("words", "status"),
    [(["--only=errors"], 0), (["--only=errors", "--level=strict"], 1), (["--only=ERRORS-8"], 1)],
)
def test_a_strict_failure_blocks_only_a_strict_gate(tmp_path, words, status):
    done = certify(tmp_path, *QUICK, *words, adapter=edited(TWO_ATTEMPTS))
    assert done.status == status
    assert "ERRORS-8" in done.failed


def test_every_view_is_written_and_can_be_made_again(tmp_path):
    def views(folder):
        return [f"--{name}={tmp_path / folder / name}" for name in ("junit", "markdown", "html", "badge")]

    done = certify(tmp_path, *QUICK, "--only=errors", *views("first"), adapter=edited(ABORT_IGNORED))
    jsonschema.validate(done.report, json.loads(SCHEMA.read_bytes()))
    assert suite("report", tmp_path / "report.json", *views("again")).status == 0
    first, again = (
        {p.name: p.read_bytes() for p in (tmp_path / name).iterdir()} for name in ("first", "again")
    )
    assert first == again
    assert b"ERRORS-1" in first["junit"]
    assert "FAIL" in suite("compare", tmp_path / "report.json", tmp_path / "report.json").out


def test_the_wire_log_has_both_directions(tmp_path):
    assert suite("smoke", "--wire-log", tmp_path / "wire", "--", *REFERENCE).status == 0
    first, second = (line.split(" ", 2) for line in (tmp_path / "wire").read_text("utf-8").splitlines()[:2])
    assert (first[1], json.loads(first[2])["method"]) == (">", "initialize")
    assert (second[1], json.loads(second[2])["result"]["protocol"]) == ("<", 1)


def test_list_explain_and_version():
    assert suite("--version").out == f"aggroot-conformance {version('aggroot-conformance')}\n"
    assert len(suite("list").out.splitlines()) == len(REQUIREMENTS)
    assert suite("list", "loops", "--level=core").out.split()[:2] == ["LOOPS-1", "core"]
    assert "Documented: confirmation is for each operation" in suite("explain", "approval-4").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["certify"], "after `--`"),
        (["certify", "node", "adapter.js"], "after `--`"),
        (["certify", "--only=lops", "--", "x"], "did you mean loops?"),
        (["certify", "--only=", "--", "x"], "is no profile"),
        (["certify", "--seed=x", "--", "x"], "--seed"),
        (["certify", "--jobs=0", "--", "x"], "--jobs"),
        (["certify", "--timeout=nan", "--", "x"], "--timeout"),
        (["certify", "--json=.", "--", "x"], "is a folder"),
        (["certify", "--json=a", "--baseline=a", "--", "x"], "would overwrite"),
        (["certify", "--tx=nonsense", "--", *REFERENCE], "--tx"),
        (["certify", "--", "no-such-command"], "cannot start"),
        (["certify", "--", "node adapter.js"], "without quotes"),
        (["replay", "missing.json", "LOOPS-1", "--", "x"], "cannot read the report"),
        (["smoke", "--wire-log=mine.pl", "--", "perl", "mine.pl"], "would overwrite"),
        (["explain", "LOOPS-99"], "LOOPS-99"),
    ],
)
def test_wrong_use_is_status_2_with_its_cause(tmp_path, words, cause):
    done = suite(*words, cwd=tmp_path)
    assert done.status == 2
    assert cause in done.err


def test_a_users_pytest_run_has_one_test_for_each_requirement(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "from aggroot_conformance.testing import requirement_tests\n"
        f"test_errors = requirement_tests({edited(ABORT_IGNORED)!r}, only=['errors'], options={QUICK!r})"
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "FAILED test_mine.py::test_errors[ERRORS-1]" in done.stdout
    assert "went on after the abort" in done.stdout
    assert "1 failed, 6 passed" in done.stdout
