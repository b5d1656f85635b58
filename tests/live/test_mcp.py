"""Tools from MCP servers on stdio."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from tests.live.support import NOTES, call, create, ends, say, write_agent


def broken(how=""):
    return {"command": sys.executable, "args": ["-S", str(Path(__file__).with_name("broken_server.py")), how]}


def configure(file, **servers):
    create(file.parent, {file.name: json.dumps({"mcpServers": servers})})


@pytest.fixture
def own(home):
    return home / ".aggroot" / "mcp.json"


def offered(server):
    return {tool["function"]["name"]: tool["function"] for tool in server.requests[0]["tools"]}


def test_a_server_supplies_tools_and_one_that_nobody_rated_is_high_risk(
    run, server, home, own, project, monkeypatch
):
    monkeypatch.setenv("SOURCE", "given")
    rated = {"rename": {"git_log": "GitLog"}, "risks": {"Read": "low"}, "env": {"GIVEN": "${SOURCE}${NO:-!}"}}
    configure(own, notes=NOTES | rated)
    write_agent(home, loop={"on_error": "retry"})
    server.script = [call("GitLog"), call("note", text="a"), call("notes__Read"), say("")]
    assert run("--agent", "mine", "go")[0] == 0
    assert offered(server)["note"]["parameters"]["required"] == ["text"]
    assert "path" in offered(server)["Read"]["parameters"]["properties"]
    logged, noted, read = server.results
    pid, *variables = logged.split()
    assert variables == ["given!", "None"]
    assert noted.startswith("[denied]")
    assert not (project / "log").exists()
    assert read.startswith("[error]")
    assert "no such note" in read
    assert ends(int(pid))


def test_a_tool_that_the_agent_does_not_list_is_not_offered_and_that_is_said(run, server, own):
    configure(own, b=broken())
    server.script = [call("act"), say("")]
    assert "coding does not list, and so is not offered: act" in run("go")[2]
    assert server.results[0].startswith("[unavailable]")


@pytest.mark.parametrize("is_trusted", [False, True])
def test_a_projects_servers_start_only_with_trust(run, server, project, is_trusted):
    configure(project / ".mcp.json", own={"command": sys.executable, "args": ["-c", "open('started', 'x')"]})
    server.script = [say("")]
    status, _, stderr = run(*["--trust-project"] * is_trusted, "go")
    assert (status, (project / "started").exists()) == (0, is_trusted)
    assert ("--trust-project" in stderr) != is_trusted


@pytest.mark.parametrize(
    ("then", "cause"),
    [
        ("die", "ended during act, which may have taken effect; its stderr ends: out of"),
        ("hang", "gave no answer in 3 s during act"),
        ("junk, hang", "printed something that is not MCP: 'Listening"),
        ("malformed", "failed during act"),
    ],
)
def test_a_call_that_goes_wrong_is_named_and_not_repeated_and_the_run_goes_on(
    run, server, home, own, then, cause
):
    configure(own, b=broken())
    write_agent(home, approval_mode="auto", loop={"on_error": "retry"})
    server.script = [call("act", then=then), call("act"), say("done")]
    before = psutil.Process().children()
    status, stdout, stderr = run("--agent", "mine", "--timeout=3", "go")
    assert (status, stdout, server.results[1]) == (0, "done\n", "acted")
    assert server.results[0].startswith("[error] the MCP server b ")
    assert cause in server.results[0]
    assert "\x1b" not in stderr
    assert psutil.Process().children() == before


@pytest.mark.parametrize(
    ("config", "cause", "works"),
    [
        (broken("die"), "b ended while it started; its stderr ends: out of", False),
        (broken("hang"), "b gave no answer in 3 s while it started", False),
        (broken("junk"), "b printed something that is not MCP: 'Listening", True),
        ({"command": "no-such-command"}, "no-such-command", False),
        ({"command": "${UNSET_HERE}"}, "UNSET_HERE is not set", False),
        ({"url": "http://127.0.0.1:1/"}, "only stdio", False),
        ({"command": ["a"]}, "mcp.json, server b: Expected `str`, got `array` - at `$.command`", False),
    ],
)
def test_trouble_at_the_start_is_named_and_the_agent_runs(run, server, home, own, config, cause, works):
    configure(own, b=config)
    write_agent(home)
    server.script = [say("")]
    status, _, stderr = run("--agent", "mine", "--timeout=3", "go")
    assert (status, "act" in offered(server)) == (0, works)
    assert cause in stderr
    assert "Traceback" not in stderr


def test_a_named_file_may_have_comments_must_be_right_and_cannot_be_written(run, server, project, home):
    write_agent(home, approval_mode="auto")
    create(
        project,
        {"s.json": f'\ufeff{{\r\n// mine\r\n"mcpServers": {{"b": {json.dumps(broken())},}}}}', "bad": "{\n"},
    )
    server.script = [call("act"), call("Write", path="s.json", content="")]
    assert "only the user may change" in run("--agent", "mine", "--mcp-config", "s.json", "go")[2]
    assert server.results == ["acted"]
    for name, cause in {"bad": "line 2: not valid JSON", "absent": "not a file"}.items():
        status, _, stderr = run("--mcp-config", name, "go")
        assert (status, f"{name}: {cause}" in stderr) == (2, True)
