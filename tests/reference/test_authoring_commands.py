import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from aggroot_reference import load_agent, system_prompt
from aggroot_reference.cli import main
from aggroot_reference.terminal import printable

ROOT = Path(__file__).parents[2]
PROJECT, HOME = Path(".aggroot/agents"), Path("../home/.aggroot/agents")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))


@pytest.fixture
def ref(capsys):
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())


@pytest.fixture
def validate(ref):
    def validate(*words):
        status, out, _ = ref("validate", "--format", "json", *words)
        return status, [(Path(found["file"]).name, found["code"]) for found in json.loads(out)["diagnostics"]]

    return validate


def put(path, name="a", more="", body=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nname: {name}\ntools: Read\n{more}\n---\n{body}", encoding="utf-8")
    return path


def test_a_valid_file_passes(ref):
    assert ref("validate", put("a.md")) == (0, "1 file, 0 errors, 0 warnings\n", "")


def test_one_bad_file_stops_no_other(ref):
    assert ref("validate", put("a.md", more="tols: x"), put("b.md"), put("c.md", more="color: red"))[:2] == (
        1,
        "a.md:4:1: error: unknown key `tols` cannot be ignored: it looks like a misspelt field; "
        "did you mean `tools`? [unknown-key]\n"
        "c.md:4:1: warning: `color` is not a field and is ignored; "
        "remove it, or start it with `x-` to keep it as a note [ignored-key]\n"
        "3 files, 1 error, 1 warning\n",
    )


def test_warnings_fail_only_when_asked(validate):
    path = put("a.md", more="color: red")
    assert (validate(path)[0], validate("--fail-on-warnings", path)[0]) == (0, 1)


def test_json_output(ref):
    assert json.loads(ref("validate", "--format", "json", put("a.md", more="approvalMode: Auto"))[1]) == {
        "files": 1,
        "errors": 1,
        "warnings": 0,
        "diagnostics": [
            {
                "file": "a.md",
                "line": 4,
                "column": 15,
                "severity": "error",
                "code": "bad-choice",
                "field": "approvalMode",
                "message": "`approvalMode` must be 'auto', 'safe_only' or 'always_ask'",
                "fix": "did you mean `auto`?",
            }
        ],
    }


def test_github_annotations_keep_text_as_text(ref):
    out = ref("validate", "--format", "github", put("a,%.md", more='"%0A\\n::error::x": 1'))[1]
    annotation, _summary = out.splitlines()
    assert annotation.startswith(
        "::warning file=a%2C%25.md,line=4,col=1,title=ignored-key::`%250A\\n::error::x`"
    )


def test_a_missing_path_is_wrong_use_but_the_rest_is_checked(ref):
    assert ref("validate", "nowhere.md", put("a.md")) == (
        2,
        "1 file, 0 errors, 0 warnings\n",
        "aggroot-ref validate: no such file or folder: nowhere.md\n",
    )


@pytest.mark.parametrize("paths", [[], ["."]])
def test_finding_nothing_to_check_is_no_success(ref, paths):
    status, _, err = ref("validate", *paths)
    assert (status, "nothing to check" in err) == (2, True)


def test_by_default_both_folders_are_checked_as_discovery_reads_them(validate):
    put(PROJECT / "a.md", "twin")
    put(PROJECT / "b.md", "twin")
    put(PROJECT / "c.MD")
    put(PROJECT / "old" / "d.md")
    put(HOME / "plan.md", more="tols: x")
    status, found = validate()
    assert (status, sorted(found)) == (
        1,
        [
            ("a.md", "duplicate-name"),
            ("b.md", "duplicate-name"),
            ("c.MD", "file-not-read"),
            ("old", "file-not-read"),
            ("plan.md", "unknown-key"),
            ("plan.md", "withheld-name"),
        ],
    )


def test_a_project_stands_for_its_agents_folder(validate):
    put(PROJECT / "a.md")
    Path("package.json").write_text("{}")
    assert validate(".") == (0, [])


def test_named_files_clash_only_inside_an_agents_folder(validate):
    assert validate(put("a.md"), put("b.md")) == (0, [])
    put(PROJECT / "unchanged.md")
    put(PROJECT / "broken.md", more="tols: x")
    assert validate(put(PROJECT / "new.md")) == (1, [("new.md", "duplicate-name")])


def test_list_shows_sources_descriptions_and_what_is_hidden_or_withheld(ref):
    mine = put(PROJECT / "mine.md", "coding", 'description: "Ours\\e[2J"\nwhenToUse: always')
    bad = put(PROJECT / "plan.md", more="tols: x")
    status, out, err = ref("list")
    assert status == 0
    assert out.startswith(
        f"coding  (project: {mine}, default)\n    Ours\\u001b[2J\n    use: always\n    hides: builtin\n"
    )
    assert f"plan  (withheld: {bad} is refused)\n    hides: builtin\n" in out
    assert err.startswith(f"{bad}: error: unknown key `tols`")
    listed = json.loads(ref("list", "--format", "json")[1])
    assert (listed["default"], listed["agents"][0]["description"]) == ("coding", "Ours\x1b[2J")


def test_show_takes_a_file_or_a_name_and_keeps_warnings_off_stdout(ref):
    path = put(PROJECT / "a.md", "审查员", "color: red", "text\u202e\x9b")
    put("审查员", "not an agent file")
    for word in (path, "审查员"):
        status, out, err = ref("show", word)
        assert (status, json.loads(out)) == (0, load_agent(path).canonical())
        assert "\u202e" not in out
        assert "[ignored-key]" in err


@pytest.mark.parametrize("command", ["show", "prompt"])
def test_a_refused_withheld_or_unknown_agent_prints_nothing(ref, command):
    path = put(PROJECT / "plan.md", more="tols: x")
    for word, expected, cause in [
        (path, 1, "`tols`"),
        ("plan", 1, "`tols`"),
        ("nobody", 2, "no file or agent"),
    ]:
        status, out, err = ref(command, word)
        assert (status, out, cause in err) == (expected, "", True)


def test_prompt_is_exact_in_a_pipe_and_escaped_on_a_terminal(ref, monkeypatch):
    path = put(PROJECT / "a.md", body="one\n\ttwo\x1b[2J")
    assert ref("prompt", "a") == (0, system_prompt(load_agent(path)) + "\n", "")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "one\n\ttwo\\u001b[2J" in ref("prompt", "a")[1]


def test_printable_escapes_what_could_hide_or_reorder_text():
    assert printable("审\u3000\n\x7f\x9b\u202e\u200b\u2028\udc80") == "审\u3000" + (
        r"\n\u007f\u009b\u202e\u200b\u2028\udc80"
    )


def test_output_is_utf8_in_any_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "aggroot_reference", "show", put("a.md", "审查员")]
    assert (
        "审查员".encode() in subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    )


@posix
def test_a_closed_pipe_keeps_the_exit_status_and_prints_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "aggroot_reference", "validate", put("a.md")]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_pre_commit_hook_selects_the_files_that_discovery_reads():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    read = [".aggroot/agents/a.md", "app/.aggroot/agents/a.b.json"]
    unread = ["README.md", ".aggroot/agents/.a.md", ".aggroot/agents/old/a.md", ".aggroot/agents/a.md.bak"]
    assert [path for path in read + unread if re.search(hook["files"], path)] == read
