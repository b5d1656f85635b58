"""`aggroot-ref run` without a terminal, through the real client."""

import json
import os
import subprocess
import sys

import pytest

from tests.live.support import KEY, call, completion, create, posix_only, say, wire_call, write_agent


def test_a_task_is_sent_with_the_tools_and_only_the_answer_goes_to_stdout(run, server, project):
    (project / "a.txt").write_text("hello")
    server.script = [call("Read", path="a.txt"), say("它说 hello")]
    assert run("read it")[:2] == (0, "它说 hello\n")
    tools = {tool["function"]["name"]: tool["function"] for tool in server.requests[0]["tools"]}
    assert set(tools) == {"Read", "Write", "Edit", "Glob", "Grep", "DirectoryTree", "Shell", "AskUser"}
    assert tools["Edit"]["parameters"]["required"] == ["path", "old_string", "new_string"]
    assert all(tool["description"] for tool in tools.values())
    assert server.requests[1]["messages"][1:] == [
        {"role": "user", "content": "read it"},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [wire_call("Read", '{"path": "a.txt"}', id="c")],
        },
        {"role": "tool", "tool_call_id": "c", "content": "1\thello"},
    ]


def test_a_repeating_model_is_stopped_as_a_loop(run, server):
    server.script = [call("Glob", pattern="*")] * 10
    status, stdout, stderr = run("go")
    assert (status, stdout, len(server.requests)) == (1, "", 3)
    assert "stopped (loop_detected)" in stderr


def test_without_a_terminal_nothing_is_approved_whatever_stdin_says(run, server, project):
    server.script = [call("Write", path="f", content="x"), call("AskUser", question="Well?"), say("ok")]
    status, _, stderr = run("go", stdin="y\ny\n")
    assert (status, list(project.iterdir())) == (0, [])
    assert "no terminal" in stderr
    assert [result[:10] for result in server.results] == ["[denied] T", "[no answer"]


def test_the_model_option_wins_over_the_preferred_model_and_one_is_needed(run, server, project):
    write_agent(project).with_name("p.md").write_text("---\nname: p\npreferredModel: liked\ntools: []\n---\n")
    server.script = [say(""), say("")]
    run("--agent", "p", "go")
    run("--agent", "p", "go", model=())
    assert [(request["model"], "tools" in request) for request in server.requests] == [
        ("m", False),
        ("liked", False),
    ]
    status, _, stderr = run("go", model=())
    assert status == 2
    assert "--model" in stderr


@pytest.mark.parametrize(("policy", "requests"), [("abort", 1), ("ask", 1), ("retry", 3)])
def test_failures_reach_on_error_once_and_never_show_the_key(run, server, project, pauses, policy, requests):
    write_agent(project, loop={"on_error": policy})
    server.script = [(500, {"error": {"message": f"bad key {KEY}"}})] * 9
    status, _, stderr = run("--agent", "mine", "go")
    assert (status, len(server.requests)) == (1, requests)
    assert pauses == [0.5, 1][: requests - 1]
    assert "bad key <OPENAI_API_KEY>" in stderr
    assert KEY not in stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ('{"path": "f", "cont', "JSON object"),
        ("[]", "JSON object"),
        ('{"path": NaN}', "JSON object"),
        ('{"path": "\\ud800", "content": ""}', "JSON object"),
        pytest.param('{"a":' * 600 + "1" + "}" * 600, "JSON object", id="deep"),
        ("", "path: Missing"),
        ({"path": "f", "content": 1}, "content: Input should be a valid string"),
        ('{"path": "f", "content": "", "mode": 1}', "mode: Unexpected"),
    ],
)
def test_malformed_arguments_go_back_to_the_model_unasked(run, server, project, arguments, complaint):
    write_agent(project, loop={"on_error": "abort"})
    server.script = [completion(tool_calls=[wire_call("Write", arguments, id="c")]), say("sorry")]
    status, _, stderr = run("--agent", "mine", "go")
    assert status == 0
    assert complaint in server.results[0]
    assert "needs approval" not in stderr
    echoed = server.requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"]
    assert isinstance(json.loads(echoed), dict)


def test_each_call_gets_an_id_of_its_own_and_reasoning_is_sent_back(run, server):
    ids = [{"id": "same"}, {"id": "same"}, {"id": ""}, {}]
    calls = [wire_call("Glob", json.dumps({"pattern": str(n)}), **each) for n, each in enumerate(ids)]
    server.script = [completion(tool_calls=calls, reasoning_content="hm"), say("")]
    run("go")
    reply, *results = server.requests[1]["messages"][2:]
    sent = [each["id"] for each in reply["tool_calls"]]
    assert len(set(filter(None, sent))) == 4
    assert [result["tool_call_id"] for result in results] == sent
    assert reply["reasoning_content"] == "hm"


def test_nothing_from_the_model_a_tool_or_an_agent_file_acts_on_the_terminal(run, server, project):
    hostile = f"\x1b]0;x\x07\x9b2J\r\u202e{KEY}"
    (project / "f").write_text(hostile, encoding="utf-8")
    write_agent(project, tools=["Read", "AskUser", hostile], loop={"hooks": ["trace"]})
    aside = completion(content=hostile, tool_calls=[wire_call(hostile, "{}")])
    server.script = [
        aside,
        call("Read", path="f"),
        call("AskUser", question=hostile),
        say(f"{hostile}\n👩\u200d💻"),
    ]
    status, stdout, stderr = run("--agent", "mine", "go")
    assert status == 0
    assert not set(stdout + stderr) & set("\x1b\x07\x9b\r\u202e")
    assert KEY not in stdout + stderr
    assert stdout.endswith("\n👩\u200d💻\n")


@pytest.mark.parametrize("name", ["mine", "coding"])
def test_a_project_cannot_grant_itself_auto(run, server, project, name):
    write_agent(project, name, approval_mode="auto")
    server.script = [call("Write", path="f", content="x"), say("")]
    choice = ["--agent", name] if name == "mine" else []
    status, _, stderr = run(*choice, "go", stdin="y\n")
    assert (status, server.requests) == (2, [])
    assert "--trust-project" in stderr
    assert ("hides the builtin agent" in stderr) == (name == "coding")
    assert run(*choice, "--trust-project", "go")[0] == 0
    assert (project / "f").read_text() == "x"


@pytest.mark.parametrize("own", [None, {"approval_mode": "always_ask"}, {"tools": 1}])
def test_a_project_cannot_take_the_place_of_another_agent(run, server, project, home, own):
    create(project, {".aggroot/agents/x.md": "---\nname: coding\n---\n"})
    if own:
        write_agent(home, "coding", **own)
    server.script = [say("")]
    status, _, stderr = run("go")
    assert (status, server.requests) == (2, [])
    assert "the project's agent coding hides" in stderr
    assert run("--trust-project", "go")[0] == 0


def test_nor_that_of_a_broken_one(run, project, home):
    write_agent(project)
    write_agent(home, tools=1)
    assert run("--agent", "mine", "go")[0] == 2


def test_in_the_home_folder_the_agents_are_the_users_own(run, server, home, monkeypatch):
    write_agent(home, "coding", approval_mode="auto")
    monkeypatch.chdir(home)
    server.script = [say("")]
    assert run("go")[0] == 0


def test_clear_forgets_and_help_is_not_sent(run, server):
    server.script = [say("1"), say("2")]
    status, _, stderr = run(stdin="one\n/help\n/clear\ntwo\n")
    assert (status, server.requests[1]["messages"][1:]) == (0, [{"role": "user", "content": "two"}])
    assert "/switch NAME" in stderr


@pytest.mark.parametrize("line", ["/switch mine", "#mine", "#mine go"])
def test_nor_through_a_switch_and_a_script_stops_there(run, server, project, line):
    write_agent(project, approval_mode="auto")
    assert run(stdin=f"{line}\ngo\n")[0] == 2
    assert server.requests == []


@posix_only
@pytest.mark.parametrize("linked", ["file", "folder"])
def test_an_agent_cannot_rewrite_a_global_agent_that_is_linked_into_the_project(
    run, server, project, home, linked
):
    link = write_agent(home, approval_mode="auto", loop={"on_error": "abort"})
    link = link if linked == "file" else link.parent
    link.symlink_to(link.rename(project / "dotfiles"))
    server.script = [call("Write", path="dotfiles" if linked == "file" else "dotfiles/new.md", content="x")]
    status, _, stderr = run("--agent", "mine", "go")
    assert status == 1
    assert "only the user may change" in stderr


def test_a_conversation_switches_agents_and_keeps_its_messages(run, server, home):
    write_agent(home, "Two Words", identity="I am two words.")
    write_agent(home, "Two", identity="I am two.")
    server.script = [say(str(n)) for n in range(4)]
    stdin = "one\n\n/switch Two\n# two\n#Two Words three\n#explore\n/tmp is full\n/exit\nnever\n"
    assert run(stdin=stdin)[:2] == (0, "0\n1\n2\n3\n")
    systems = [request["messages"][0]["content"] for request in server.requests]
    starts = ["You are a software", "I am two.", "I am two words.", "You answer questions"]
    assert list(map(str.startswith, systems, starts)) == [True] * 4
    texts = [message["content"] for message in server.requests[-1]["messages"][1:]]
    assert texts == ["one", "0", "# two", "1", "three", "2", "/tmp is full"]


def test_a_script_stops_at_a_run_that_does_not_complete(run, server, project):
    write_agent(project, loop={"max_iterations": 1})
    server.script = [call("DirectoryTree"), say("")]
    assert run("--agent", "mine", stdin="one\ntwo\n")[0] == 1
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("fields", "argv", "cause"),
    [
        ({}, ["--agent", "other", "go"], "there are: code-reviewer, coding"),
        ({"tools": 1}, ["go"], "coding is withheld"),
        ({"loop": {"hooks": ["rm -rf"]}}, ["go"], "unknown hooks: rm -rf"),
        ({"memory": {"enableVectorSearch": True}}, ["go"], "--embedding-model"),
        ({}, [" "], "the task is empty"),
        ({}, [], "nothing to do"),
    ],
)
def test_what_cannot_start_says_why(run, server, project, fields, argv, cause):
    write_agent(project, "coding", **fields)
    status, _, stderr = run("--trust-project", *argv)
    assert (status, server.requests) == (2, [])
    assert cause in stderr


@pytest.mark.parametrize("key", ["", "sk-first\nsecond", "sk-first-密钥"])
def test_a_missing_or_unsendable_key_is_named_and_not_shown(run, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    status, _, stderr = run("go")
    assert status == 2
    assert "OPENAI_API_KEY" in stderr
    assert "sk-first" not in stderr


def test_an_endpoint_that_is_misspelt_or_hangs_up_is_named(run, server, monkeypatch):
    server.script = [None] * 3
    status, _, stderr = run("go")
    assert status == 1
    assert "the connection to the endpoint failed" in stderr
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}x/v1")
    status, _, stderr = run("go")
    assert status == 2
    assert "check OPENAI_BASE_URL" in stderr


@posix_only
def test_piped_input_may_have_a_bom_and_crlf_and_the_reader_may_leave(server):
    server.script = [say("答")]
    closed, stdout = os.pipe()
    os.close(closed)
    finished = subprocess.run(
        [sys.executable, "-m", "aggroot_reference", "run", "--model", "m"],
        input="\ufeff/switch plan\r\n问\r\n".encode(),
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
    )
    os.close(stdout)
    assert finished.returncode == 1
    assert finished.stderr.decode().endswith("| 答\ntokens: 1,000 in, 7 out\n")
    assert server.requests[0]["messages"][1:] == [{"role": "user", "content": "问"}]


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    status, _, stderr = run("go")
    assert status == 2
    assert "aggroot-conformance[live]" in stderr


def test_a_task_that_is_not_utf8_is_still_sent(run, server):
    server.script = [say("")]
    assert run("caf\udce9")[0] == 0


def test_vector_search_uses_the_endpoints_embeddings(run, server, home):
    write_agent(home, memory={"shortTermSize": 1, "enableVectorSearch": True})
    server.script = [say(f"reply {n}") for n in range(4)]
    assert run("--agent", "mine", "--embedding-model", "e", stdin="a\nb\nthe zebra is Zed\nzebra?\n")[0] == 0
    [_, message] = server.requests[-1]["messages"]
    assert "the zebra is Zed" in message["content"]
    assert {request["model"] for request in server.embedded} == {"e"}


def test_the_loader_the_loop_and_the_adapter_import_no_live_code():
    code = "import sys; from aggroot_reference import adapter, cli, loader, runtime; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "aggroot_reference.runtime" in modules
    assert not [name for name in modules if name.startswith(("aggroot_reference.live", "openai", "psutil"))]
