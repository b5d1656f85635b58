"""The exit status, and the files that a run leaves, tell the truth."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support import ABORT_IGNORED, QUICK, REFERENCE, SUITE, broken, certify, edited, suite

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals, locales and resource limits")
COUNTING = ("adapter", 'P = ParamSpec("P")', 'P, SERVED = ParamSpec("P"), __import__("itertools").count()')
DEAD = (sys.executable, "-c", "pass")


def test_a_relative_path_finds_what_the_shell_would_run(tmp_path):
    for folder, adapter in (("build", edited(ABORT_IGNORED)), ("installed", REFERENCE)):
        (script := tmp_path / folder / "agent").parent.mkdir()
        script.write_text(f"#!/bin/sh\nexec {shlex.join(adapter)}\n")
        script.chmod(0o755)
    environment = os.environ | {"PATH": f"build:{tmp_path / 'installed'}"}
    done = certify(tmp_path, *QUICK, "--only=ERRORS-1", adapter=["agent"], cwd=tmp_path, env=environment)
    assert (done.status, set(done.failed)) == (1, {"ERRORS-1"})


@pytest.fixture
def in_locale(tmp_path):
    """A locale that is built for the test, since few machines have these."""

    def environment(language, encoding):
        name = f"{language}.{encoding}"
        command = ["localedef", "-i", language, "-f", encoding, tmp_path / name]
        if not shutil.which("localedef") or subprocess.run(command, capture_output=True).returncode > 1:
            pytest.skip("this machine cannot build locales")
        return os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": name, "PYTHONUTF8": "0"}

    return environment


def test_trees_that_the_locale_cannot_write_fail_the_gate(tmp_path, in_locale):
    junit = tmp_path / "junit.xml"
    done = certify(
        tmp_path,
        "--only=registry",
        "--scale=0.1",
        "--junit",
        junit,
        env=in_locale("en_US", "ISO-8859-1"),
        errors="replace",
    )
    assert done.status == 1
    assert "the locale cannot encode" in done.out
    assert "<failure" in junit.read_text("utf-8")


@pytest.mark.parametrize("names", ["locale", "UTF-8"])
def test_under_gbk_file_names_may_be_read_either_way(tmp_path, in_locale, names):
    adapter = REFERENCE if names == "locale" else ("env", "PYTHONUTF8=1", *REFERENCE)
    done = certify(
        tmp_path,
        "--only=registry",
        "--level=strict",
        adapter=adapter,
        env=in_locale("zh_CN", "GBK"),
        errors="replace",
    )
    assert (done.status, done.report["certified"]["registry"]) == (0, "strict")


def test_cases_that_find_no_room_on_the_disk_fail_the_gate():
    import resource

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

    done = suite(
        "certify",
        *QUICK,
        "--only=REGISTRY-6",
        "--",
        *REFERENCE,
        preexec_fn=no_room,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.status == 1
    assert "this system cannot make their files (File too large)" in done.out


def test_the_lifetime_of_a_process_does_not_depend_on_the_jobs(tmp_path):
    forgetful = "discover(project, home if next(SERVED) < 500 else project / 'none')"
    adapter = edited(("adapter", "discover(project, home)", forgetful), COUNTING)
    one, two = (
        certify(tmp_path, "--only=REGISTRY-2,PROMPT-1", "--scale=0.3", f"--jobs={jobs}", adapter=adapter)
        for jobs in (1, 2)
    )
    assert (one.status, set(one.failed)) == (1, {"REGISTRY-2"})
    assert one.report == two.report


@pytest.mark.parametrize("trouble", ["no adapter", "an unwritable path", "no baseline"])
def test_no_report_of_the_last_run_outlives_this_one(tmp_path, trouble):
    badge, junit, file = (tmp_path / name for name in ("badge.json", "junit.xml", "file"))
    for path in (badge, junit, file):
        path.write_text("green")
    more = {"an unwritable path": ["--html", file / "page.html"], "no baseline": ["--baseline", file]}
    marking = (sys.executable, "-c", "open('started', 'w')")
    done = suite(
        "certify", "--badge", badge, "--junit", junit, *more.get(trouble, ()), "--", *marking, cwd=tmp_path
    )
    assert (done.status, badge.exists(), junit.exists()) == (2, False, False)
    assert (tmp_path / "started").exists() == (trouble == "no adapter")


@pytest.mark.parametrize("adapter", [DEAD, broken("crashes")], ids=["at its start", "in its first run"])
def test_a_baseline_is_kept_when_the_adapter_dies_at_once(tmp_path, adapter):
    words = ("--only=errors", "--write-baseline", path := tmp_path / "baseline.json")
    certify(tmp_path, *QUICK, *words, adapter=edited(ABORT_IGNORED))
    stored = path.read_bytes()
    assert certify(tmp_path, *words, adapter=adapter).status != 0
    assert path.read_bytes() == stored


@pytest.mark.parametrize(
    "words",
    [
        "report kept --badge kept",
        "report kept --json link",
        "replay kept ERRORS-1 --wire-log kept -- x",
        "certify --json kept -- python kept",
        "certify --html kept -- bash -c 'python ./kept'",
        "certify --junit kept -- agent --config=link",
        "certify --write-baseline kept -- python kept",
        "certify --baseline kept --markdown hard -- x",
    ],
)
def test_no_output_replaces_an_input(tmp_path, words):
    stored = (Path(__file__).parents[1] / "report" / "stored" / "report-1.json").read_bytes()
    (kept := tmp_path / "kept").write_bytes(stored)
    (tmp_path / "link").symlink_to(kept)
    (tmp_path / "hard").hardlink_to(kept)
    done = suite(*shlex.split(words), cwd=tmp_path)
    assert (done.status, kept.read_bytes()) == (2, stored)
    assert "would overwrite" in done.err


def started(log, *words, adapter=REFERENCE):
    """The suite's process, once the adapter has been sent a run."""
    process = subprocess.Popen(
        [*SUITE, "certify", *words, f"--wire-log={log}", "--", *adapter], stdout=subprocess.PIPE, text=True
    )
    while process.poll() is None and not (log.exists() and b'"run"' in log.read_bytes()):
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("delay", [0.3, 0.7, 1.1, 1.5])
def test_sigterm_during_generated_cases_is_obeyed(tmp_path, delay):
    with started(tmp_path / "log", "--jobs=1", "--cases=generated", "--scale=100") as process:
        time.sleep(delay)
        process.terminate()
        out, _ = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "interrupted" in out


def test_an_interrupt_that_a_finaliser_swallows_comes_again():
    code = """
import os, signal, time
from aggroot_conformance.cli import main, reading
class Doomed:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
reading.list_requirements = lambda _: (Doomed() is None, time.sleep(30), 0)[-1]
raise SystemExit(main(["list"]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "interrupted\n")


def test_a_fault_of_the_suite_has_its_own_status(tmp_path):
    sabotage = "from aggroot_conformance.engine import batches\nbatches.Stripe.items = lambda _: 1 / 0"
    (tmp_path / "sitecustomize.py").write_text(sabotage)
    done = certify(tmp_path, *QUICK, "--only=ERRORS-1", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.status, done.report) == (3, None)
    assert "the suite itself failed" in done.err
    assert "ZeroDivisionError" in done.err


def test_a_suite_that_is_stopped_does_not_blame_the_adapter(tmp_path):
    pause = "__import__('time').sleep(0.5 * (next(SERVED) == 0))"
    slow = edited(("adapter", "        outcome = conv", f"        {pause}\n        outcome = conv"), COUNTING)
    with started(tmp_path / "log", *QUICK, "--only=PROMPT-1", "--timeout=3", adapter=slow) as process:
        psutil.Process(process.pid).suspend()
        time.sleep(4)
        psutil.Process(process.pid).resume()
        out, _ = process.communicate(timeout=60)
    assert process.returncode == 0, out


def test_a_variable_that_is_not_utf8_reaches_the_adapter(tmp_path):
    check = "import os; assert os.environb[b'ODD'] == b'\\xff'"
    code = f"{check}; from aggroot_reference import adapter; adapter.main()"
    adapter = (sys.executable, "-c", code, os.fsdecode(b"\xfe"))
    done = certify(
        tmp_path,
        "--jobs=2",
        "--cases=fixtures",
        adapter=adapter,
        env=os.environ | {"ODD": os.fsdecode(b"\xff")},
    )
    assert done.status == 0
