"""Secrets, and what git ignores, reach the endpoint only after a yes."""

import json
import shutil
import subprocess

import pytest

from aggroot_reference.live.ignore_rules import IgnoreRules
from aggroot_reference.ports import Call, Failure
from tests.live.support import KEY, call, create, posix_only, say, write_agent

SECRET = "password=hunter2"
PRIVATE = [
    *(".env", "api/.env.production", "deploy/PROD.ENV", "tls/server.key", ".ssh/config", "id_ed25519"),
    *(
        ".git/config",
        ".npmrc",
        "config/secrets.yml",
        "client_secret_1.json",
        ".mcp.json",
        ".env~",
        "a.key.bak",
    ),
    *("local.cfg", "build/out.txt", "sub/own.txt"),
]
PUBLIC = [".env.example", "id_ed25519.pub", "secrets.py", "environment.md", "own.txt"]


@pytest.fixture
def files(project):
    create(project, dict.fromkeys(PRIVATE, f"[a]\n{SECRET}") | dict.fromkeys(PUBLIC, "password="))
    create(project, {".gitignore": "\ufefflocal.cfg\r\nbuild/\r\n", "sub/.gitignore": "/own.txt"})


@pytest.mark.usefixtures("files")
def test_searches_pass_over_them(run, server):
    server.script = [call("Grep", pattern="password|key"), call("Glob", pattern="**"), say("")]
    assert run("go")[0] == 0
    found, listed = (result.split("\n")[:-1] for result in server.results)
    assert server.results[0].endswith(f"likely to be secret: {len(PRIVATE) - 1}]")
    assert {line.partition(":")[0] for line in found} == set(PUBLIC)
    assert set(listed) == {*PUBLIC, ".gitignore", "sub/.gitignore"}


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("mode", ["safe_only", "auto"])
def test_reading_one_needs_a_yes_in_any_mode(run, server, home, mode):
    write_agent(home, approval_mode=mode)
    calls = [call("Read", path=path) for path in [*PRIVATE, "sub/../.env"]]
    calls += [call("Grep", pattern="pass", path=path) for path in (".env", ".git", "build")]
    calls += [call("Edit", path=".env", old_string=old, new_string="") for old in ("hunter2", "hunter3")]
    calls += [call("Write", path=".env", content=""), call("Write", path="sub/.gitignore", content="")]
    calls += [call("Edit", path=".gitignore", old_string="build/", new_string="build/\n!local.cfg")]
    server.script = [*calls, say("")]
    status, _, stderr = run("--agent", "mine", "go")
    assert (status, [result[:8] for result in server.results]) == (0, ["[denied]"] * len(calls))
    assert "local.cfg is ignored by git" in stderr


@posix_only
@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_also_through_a_link(run, server, project, link):
    create(project, {".env": SECRET})
    getattr(project / "notes.txt", link)(project / ".env")
    server.script = [call("Read", path="notes.txt"), call("Grep", pattern="pass"), say("")]
    run("go")
    assert [result[:8] for result in server.results] == ["[denied]", "[nothing"]


@posix_only
def test_and_where_only_the_link_has_a_secrets_name(use, project):
    create(project, {"stage": SECRET})
    (project / ".env").symlink_to("stage")
    with pytest.raises(Failure, match="needs the user's yes"):
        use("Read", path=".env")


def test_a_yes_to_an_ignored_folder_does_not_cover_its_secrets(toolbox, project):
    class Agrees:
        def approve(self, question):
            return question.preview.is_private

    create(project, {".gitignore": "out", "out/a.log": "password?", "out/.env": SECRET})
    search = Call("1", "Grep", {"pattern": "pass", "path": "out"})
    assert toolbox.ask(Agrees(), search)
    assert toolbox.execute(search).split("\n")[:-1] == ["out/a.log:1:password?"]


def test_a_key_that_is_shown_as_hidden_is_hidden_and_is_not_written_over(run, server, project, home):
    create(project, {"app.py": f"key = '{KEY}'\n"})
    write_agent(home, approval_mode="auto", loop={"on_error": "retry"})
    server.script = [
        call("Read", path="app.py"),
        call("Shell", command="cat app.py"),
        call("Write", path="app.py", content="KEY = '<OPENAI_API_KEY>'\n"),
        say(""),
    ]
    run("--agent", "mine", "go")
    assert KEY not in json.dumps(server.requests)
    assert "only hides the key" in server.results[2]
    assert KEY in (project / "app.py").read_text()


def test_a_read_is_asked_about_if_the_rules_cannot_be_read(run, server, project, monkeypatch):
    def unreadable(*_):
        raise PermissionError(".gitignore")

    monkeypatch.setattr(IgnoreRules, "_read", unreadable)
    create(project, {"local.cfg": SECRET})
    server.script = [call("Read", path="local.cfg"), say("")]
    assert "cannot tell" in run("go")[2]
    assert server.results[0].startswith("[denied]")


needs_git = pytest.mark.skipif(not shutil.which("git"), reason="compares with git")


def git(folder, *words):
    return subprocess.run(["git", *words], cwd=folder, capture_output=True, check=True).stdout.decode()


@needs_git
def test_the_rules_agree_with_git(project, home):
    git(project, "init")
    git(project, "config", "core.ignorecase", "yes")
    create(
        home,
        {".gitconfig": '[includeIf "gitdir:**"]\npath = work\n', "work": "[core]\nexcludesFile = mine\n"},
    )
    patterns = "*.LOG !keep.log /top dir/ some/* !some/a **/deep/b all/** !all/a d !d/** \\#x [0-9]? 中* [z"
    create(project, {".gitignore": "\ufeff" + patterns.replace(" ", "\n"), "mine": "*.swp"})
    create(project, {"app/.gitignore": "!a.log\r\n/b\r\n!x.swp", ".git/info/exclude": "c"})
    folders = ["", "app/", "app/dir/", "app/deep/", "some/", "all/", "app/some/", "d/", "other/top/"]
    names = ["a", "b", "c", "a.log", "b.log", "keep.log", "top", "#x", "1a", "x.swp", "中文", "[z"]
    paths = [folder + name for folder in folders for name in names] + ["other/dir"]
    create(project, dict.fromkeys(paths, ""))
    ignored = set(
        git(project, "ls-files", "-z", "--others", "--ignored", "--exclude-standard").split("\0")[:-1]
    )
    assert 0 < len(ignored) < len(paths)
    for root in (project, project / "app"):
        rules, inside = IgnoreRules(root), {path for path in paths if root in (project / path).parents}
        assert {path for path in inside if rules.covers(project / path)} == ignored & inside


@needs_git
def test_an_ignored_working_folder_keeps_the_other_rules_and_an_inner_repository_has_its_own(project):
    git(project, "init")
    create(project, {".gitignore": "*\n*.log\n", "work/inner/a": "", "store/a": ""})
    git(root := project / "work", "init", "--separate-git-dir", project / "store" / "inner", "inner")
    create(project, {"store/inner/info/exclude": "b"})
    rules = IgnoreRules(root)
    assert [name for name in ("a", "a.log", "b", "inner/a", "inner/b") if rules.covers(root / name)] == [
        "a.log",
        "inner/b",
    ]
