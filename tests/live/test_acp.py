"""`aggroot-ref acp` as a process, driven by a client on the official package."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

import acp
import pytest
from acp import schema

from tests.live.support import (
    DROP,
    HANG,
    NOTES,
    call,
    chunk,
    completion,
    create,
    ends,
    eventually,
    posix_only,
    say,
    wire_call,
    write_agent,
)


class Editor:
    """Each answer is an option, or an async function that gives the outcome."""

    def __init__(self):
        self.answers, self.questions, self.updates = [], [], []

    async def request_permission(self, tool_call, **_):
        self.questions.append(tool_call)
        answer = self.answers.pop(0)
        outcome = await answer() if callable(answer) else {"outcome": "selected", "optionId": answer}
        return schema.RequestPermissionResponse(outcome=outcome)

    async def session_update(self, update, **_):
        self.updates.append(update)

    @property
    def text(self):
        return "".join(u.content.text for u in self.updates if u.session_update == "agent_message_chunk")

    @property
    def statuses(self):
        return list({u.tool_call_id: u.status for u in self.updates if hasattr(u, "tool_call_id")}.values())

    async def prompt(self, text="go"):
        block = schema.TextContentBlock(type="text", text=text)
        return (await self.agent.prompt(session_id=self.id, prompt=[block])).stop_reason

    async def cancel(self):
        await self.agent.cancel(session_id=self.id)

    async def cancelled_once(self, condition):
        prompt = asyncio.create_task(self.prompt())
        assert await asyncio.to_thread(eventually, condition)
        await self.cancel()
        return await prompt == "cancelled"

    async def choose(self, mode):
        await self.agent.set_session_mode(session_id=self.id, mode_id=mode)


@asynccontextmanager
async def opened(project, *options, servers=()):
    editor = Editor()
    words = (sys.executable, "-m", "aggroot_reference", "acp", "--model", "m", *options)
    spawn = acp.spawn_agent_process(editor, *words, env=os.environ, cwd=project.parent)
    async with asyncio.timeout(120), spawn as (editor.agent, editor.process):
        await editor.agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
        session = await editor.agent.new_session(cwd=str(project), mcp_servers=list(servers))
        editor.id, editor.modes = session.session_id, session.modes
        yield editor


@pytest.fixture
def anyio_backend():
    return "asyncio"


pytestmark = pytest.mark.anyio


async def test_a_task_with_an_mcp_server_a_denied_call_and_a_cancelled_one(server, project, home):
    write_agent(home)
    log = project / "log"
    calls = [wire_call("slow", "{}", id="s"), wire_call("note", '{"text": "queued"}', id="q")]
    server.script = [
        call("note", text="first"),
        call("note", text="refused"),
        completion("tool_calls", tool_calls=calls),
        say("went on"),
    ]
    async with opened(
        project, "--agent=mine", servers=[schema.McpServerStdio(name="notes", env=[], **NOTES)]
    ) as editor:
        editor.answers = ["allow", "reject", "allow"]
        assert await editor.cancelled_once(lambda: log.exists() and "slow began" in log.read_text())
        assert [each.raw_input for each in editor.questions] == [{"text": "first"}, {"text": "refused"}, {}]
        assert editor.statuses == ["completed", "failed", "failed"]
        assert await asyncio.to_thread(eventually, lambda: "slow ended" in log.read_text())
        assert (await editor.prompt(), editor.text) == ("end_turn", "went on")
    assert log.read_text() == "first\nslow began\nslow ended\n"
    assert [result[:9] for result in server.results] == ["noted fir", "[denied] ", "[skipped]", "[skipped]"]


@posix_only
async def test_a_cancel_stops_a_request_a_question_and_a_command_and_so_does_leaving(server, project):
    sleeps = call("Shell", command="sleep 99 & echo $! > draft; mv draft pid; wait")
    write = call("Write", path="f", content="x")
    server.script = [[chunk(content="half"), HANG], write, write, sleeps, sleeps]
    async with opened(project) as editor:
        assert await editor.cancelled_once(lambda: editor.text)
        assert await asyncio.to_thread(server.left.wait, 30)

        async def late_yes():
            await editor.cancel()
            return {"outcome": "selected", "optionId": "allow"}

        async def closed():
            return {"outcome": "cancelled"}

        editor.answers = [late_yes, closed, "allow", "allow"]
        assert [await editor.prompt(), await editor.prompt()] == ["cancelled"] * 2
        pid = project / "pid"
        assert await editor.cancelled_once(pid.exists)
        assert ends(int(pid.read_text()))
        pid.unlink()
        prompt = asyncio.create_task(editor.prompt())
        assert await asyncio.to_thread(eventually, pid.exists)
        prompt.cancel()
    assert ends(int(pid.read_text()))
    assert not (project / "f").exists()


async def test_a_question_has_the_diff_and_only_the_yes_is_a_yes(server, project):
    create(project, {"f": "old\n"})
    edit = call("Edit", path="f", old_string="old", new_string="new")
    server.script = [edit, edit, say(""), edit, say("")]

    async def broken():
        raise acp.RequestError.internal_error()

    async with opened(project) as editor:
        editor.answers = ["yes", broken, "allow"]
        await editor.prompt()
        assert (project / "f").read_text() == "old\n"
        await editor.prompt()
    [diff] = editor.questions[0].content
    assert (diff.path, diff.old_text, diff.new_text) == (str(project / "f"), "old\n", "new\n")
    assert (project / "f").read_text() == "new\n"


async def test_agents_are_modes_and_a_projects_agent_and_servers_need_trust(server, project):
    write_agent(project, approval_mode="auto", loop={"max_iterations": 1})
    create(
        project, {".mcp.json": json.dumps({"mcpServers": {"own": {"command": "touch", "args": ["started"]}}})}
    )
    server.script = [
        call("Write", path="f", content="x"),
        [HANG],
        call("Write", path="g", content="x"),
        say(""),
    ]
    async with opened(project) as editor:
        assert editor.modes.current_mode_id == "coding"
        assert {"mine", "plan"} < {mode.id for mode in editor.modes.available_modes}
        with pytest.raises(acp.RequestError, match="no agent is named"):
            await editor.choose("nobody")
        await editor.choose("mine")
        editor.answers = ["reject", "allow", "reject"]
        with pytest.raises(acp.RequestError, match="without asking you"):
            await editor.prompt()
        assert await editor.prompt() == "max_turn_requests"
        assert "touch started" in editor.questions[2].content[0].content.text
        running = asyncio.create_task(editor.prompt())
        assert await asyncio.to_thread(eventually, lambda: len(server.requests) == 2)
        await editor.choose("plan")
        assert (await running, await editor.prompt()) == ("cancelled", "end_turn")
    assert sorted(path.name for path in project.iterdir()) == [".aggroot", ".mcp.json", "f"]


async def test_a_mentioned_file_reaches_the_model_as_a_path(server, project):
    server.script = [say("")]
    link = schema.ResourceContentBlock(type="resource_link", name="f", uri=(project / "f").as_uri())
    async with opened(project) as editor:
        await editor.agent.prompt(session_id=editor.id, prompt=[link])
    assert server.requests[0]["messages"][1]["content"] == str(project / "f")


async def test_failures_are_asked_about_or_are_errors_and_the_conversation_is_kept(server, project, home):
    write_agent(home)
    server.script = [call("Read", path="```\n# absent"), [chunk(content="half"), DROP], say("done")]
    async with opened(project, "--agent=mine") as editor:
        editor.answers = ["retry", "skip", "abort"]
        with pytest.raises(acp.RequestError, match="connection to the endpoint failed"):
            await editor.prompt("one")
        assert await editor.prompt("two") == "end_turn"
        with pytest.raises(acp.RequestError, match="absolute path"):
            await editor.agent.new_session(cwd="here", mcp_servers=[])
        await editor.agent.close_session(session_id=editor.id)
        with pytest.raises(acp.RequestError, match="not found"):
            await editor.prompt()
    assert editor.questions[0].content[0].content.text.startswith("````\n")
    assert [each["role"] for each in server.requests[-1]["messages"][1:]] == [
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]
    assert editor.process.returncode == 0
