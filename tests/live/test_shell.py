import locale
import shlex
import sys

import pytest

from aggroot_reference.live.toolbox import MAX_OUTPUT
from tests.live.support import KEY, ends, posix_only

pytestmark = posix_only


def test_a_command_runs_in_the_folder_without_input_and_a_bad_status_is_a_result(use, project):
    output = use("Shell", command=r"pwd -P; cat; printf 'bad \377' >&2; exit 3")
    assert output == f"{project.resolve()}\nbad \ufffd\n[exit status 3]"


@pytest.mark.parametrize(("system", "written"), [("gbk", "gbk"), ("ANSI_X3.4-1968", "utf-8")])
def test_output_is_decoded_as_the_system_says(use, project, monkeypatch, system, written):
    monkeypatch.setattr(locale, "getencoding", lambda: system)
    (project / "f").write_text("找不到文件", written)
    assert use("Shell", command="cat f") == "找不到文件\n[exit status 0]"


def test_the_key_is_not_inherited_under_any_name(use, monkeypatch):
    monkeypatch.setenv("COPY", f"Bearer {KEY}")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "admin")
    monkeypatch.setenv("OTHER", "kept")
    assert (
        use("Shell", command="echo $OPENAI_API_KEY/$COPY/$OPENAI_ADMIN_KEY/$OTHER")
        == "///kept\n[exit status 0]"
    )


def test_long_output_keeps_its_start_and_end(use):
    output = use("Shell", command="echo first; yes | head -c 5000000; echo last")
    assert len(output) <= MAX_OUTPUT
    assert output.startswith("first\n")
    assert "bytes left out]" in output
    assert output.endswith("last\n[exit status 0]")


def test_a_timeout_kills_children_that_ignore_signals_or_left_the_group(use):
    leaver = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(99)"
    command = f"trap '' TERM; (sleep 99 & echo $!); {shlex.join([sys.executable, '-Sc', leaver])}; true"
    *pids, ending = use("Shell", command=command, timeout_seconds=2).split("\n")
    assert ending == "[timed out after 2 s and was killed]"
    assert [ends(int(pid)) for pid in pids] == [True, True]


def test_a_background_job_does_not_outlive_its_command(use):
    pid, ending = use("Shell", command="sleep 99 & echo $!").split("\n")
    assert ending == "[exit status 0]"
    assert ends(int(pid))
