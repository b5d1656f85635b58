"""What real endpoints send and refuse, through the real client."""

import json
import os
import select
import socket
import socketserver
import threading
import time
from email.utils import formatdate

import pytest

from aggroot_reference import Agent
from aggroot_reference.live.console import Console
from aggroot_reference.live.endpoint import Endpoint
from aggroot_reference.live.host import start
from aggroot_reference.live.toolbox import Toolbox
from tests.live.support import DROP, HANG, call, chunk, completion, create, say, wire_call

GLOB = '{"pattern":"*"}'


@pytest.mark.parametrize("url", [None, "", "localhost:8080/v1"])
def test_no_endpoint_is_assumed(run, monkeypatch, url):
    monkeypatch.setattr("openai.AsyncOpenAI", lambda **_: pytest.fail("a client was made"))
    monkeypatch.delenv("OPENAI_BASE_URL") if url is None else monkeypatch.setenv("OPENAI_BASE_URL", url)
    status, _, stderr = run("go")
    assert status == 2
    assert "OPENAI_BASE_URL" in stderr


def test_the_first_line_names_the_endpoint_without_its_password(run, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:hunter2@127.0.0.1:{server.server_port}/v1/?key=hunter2")
    assert run("go")[2].startswith(f"endpoint http://127.0.0.1:{server.server_port}/v1\n")


def test_a_reply_is_streamed_and_the_tokens_are_added_up(run, server):
    server.script = [
        call("Glob", pattern="*"),
        [chunk(reasoning="hm"), chunk(content="a\r"), chunk("stop", content="\nb")],
    ]
    server.script.insert(0, call("DirectoryTree"))
    status, stdout, stderr = run("go")
    assert (status, stdout, server.requests[0]["stream"]) == (0, "a\nb\n", True)
    assert stderr.endswith("~ hm\n| a\n| b\ntokens: 2,000 in, 14 out\n")


def test_parameters_are_added_and_taken_out(run, server):
    server.script = [say("a"), say("b")]
    run(
        "--param",
        "top_p=0.5",
        "--param",
        'thinking={"on": true}',
        "--param=effort=low",
        "--param=stream_options=null",
        "go",
    )
    sent = {name: value for name, value in server.requests[0].items() if name not in ("messages", "tools")}
    assert sent == {"model": "m", "stream": True, "top_p": 0.5, "thinking": {"on": True}, "effort": "low"}
    assert run("--param", "stream=false", "go")[:2] == (0, "b\n")
    assert "stream_options" not in server.requests[1]


@pytest.mark.parametrize(
    "option", ["--param=x", "--param=a={'b': 1}", "--param=a=False", "--param=tools=[]", "--timeout=0"]
)
def test_a_doubtful_option_is_refused(run, option):
    with pytest.raises(SystemExit, match="2"):
        run(option, "go")


def test_a_server_that_does_not_stream_is_understood(run, server):
    server.script = [(200, call("Glob", pattern="*")), (200, say("done"))]
    assert run("go")[:2] == (0, "done\n")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            completion("insufficient_system_resource", content="half a sen"),
            "cut off (insufficient_system_resource)",
        ),
        (completion("length", content="half an ans"), "cut off (length)"),
        (completion("length", tool_calls=[wire_call("DirectoryTree", "", id="c")]), "cut off (length)"),
        (completion(None, content="half"), "broke off"),
        (
            [chunk(tool_calls=[wire_call("Glob", GLOB, id="c", index=0)]), DROP],
            "connection to the endpoint failed",
        ),
        ([chunk(content="half"), {"error": {"message": "overloaded"}}], "overloaded"),
        ([chunk(content="half"), b"{junk"], "unusable"),
        ([chunk("stop", content=[1])], "unusable"),
        (completion(tool_calls=[{"id": "c"}]), "function"),
        (completion("tool_calls"), "has none"),
        (completion("function_call", function_call={"name": "Glob"}), "function_call"),
        ((200, {"choices": []}), "unusable"),
        ((200, {"error": "quota"}), "quota"),
        ((200, b"<html>\x1b[2J\xff"), "<html>"),
        ((200, b""), "unusable"),
    ],
)
def test_only_a_known_good_finish_is_a_success(run, server, reply, cause):
    server.script = [reply] * 3
    status, stdout, stderr = run("go")
    assert (status, stdout, server.results) == (1, "", [])
    assert cause in stderr.partition("stopped (aborted)")[2]
    assert "\x1b" not in stderr


@pytest.mark.parametrize(("end", "cause"), [(DROP, "connection"), (HANG, "--timeout")])
def test_after_a_dropped_or_silent_stream_the_conversation_is_kept(run, server, end, cause):
    server.script = [say("one"), *[[chunk(content="half"), end]] * 3]
    status, _, stderr = run("--timeout=0.5", stdin="1\n2\n") if end is HANG else run(stdin="1\n2\n")
    assert status == 1
    assert cause in stderr.partition("stopped (aborted)")[2]
    assert "that reply failed, and is left out" in stderr
    assert [each["content"] for each in server.requests[-1]["messages"][1:]] == ["1", "one", "2"]


@pytest.mark.parametrize("header", ["5", "4.9", "date"])
def test_retry_after_is_honoured(run, server, pauses, header):
    value = formatdate(time.time() + 60, usegmt=True) if header == "date" else header
    server.script = [(429, {"error": "slow down"}, {"Retry-After": value}), say("ok")]
    assert run("go")[0] == 0
    assert pauses[0] == (pytest.approx(50, abs=10) if header == "date" else float(header))


@pytest.mark.parametrize(
    "reply",
    [
        (401, {"error": "bad key"}),
        (404, {"error": "no such model"}),
        (400, {"error": "bad parameter"}),
        (200, {"error": {"code": 400}}),
        (429, {"error": {"code": "insufficient_quota"}}),
        (429, {"error": "tomorrow"}, {"Retry-After": "86400"}),
    ],
)
def test_what_cannot_succeed_is_not_sent_again(run, server, pauses, reply):
    server.script = [reply] * 3
    status, _, stderr = run("go")
    assert (status, len(server.requests), pauses) == (1, 1, [])
    assert "the endpoint answered 4" in stderr


def test_a_reply_goes_back_as_it_came(run, server):
    signed = wire_call(
        "Glob", GLOB, id="functions.Glob:0", extra_content={"google": {"thought_signature": "S"}}
    )
    details = [{"type": "reasoning.text", "index": 0, "text": piece} for piece in ("h", "m")]
    pieces = [chunk(role="assistant", reasoning=each["text"], reasoning_details=[each]) for each in details]
    server.script = [[*pieces, chunk("stop", tool_calls=[signed])]] * 2 + [say("")]
    run("go")
    whole = {"role": "assistant", "content": None, "reasoning": "hm", "tool_calls": [signed]}
    whole["reasoning_details"] = [{"type": "reasoning.text", "index": 0, "text": "hm"}]
    assert server.requests[-1]["messages"][2::2] == [whole, whole]


@pytest.mark.parametrize(
    "pieces",
    [
        pytest.param(lambda a, b: [a, b], id="no index"),
        pytest.param(lambda a, b: [a | {"index": 0}, b | {"index": 0}], id="one index"),
        pytest.param(
            lambda *calls: [
                {
                    "index": n,
                    "id": each["id"],
                    "function": {"name": "Glob", "arguments": each["function"]["arguments"][part]},
                }
                for part in (slice(4), slice(4, None))
                for n, each in enumerate(calls)
            ],
            id="interleaved, with id and name repeated",
        ),
    ],
)
def test_calls_are_put_together_however_they_are_streamed(run, server, pieces):
    calls = [wire_call("Glob", json.dumps({"pattern": name}), id=name) for name in "ab"]
    server.script = [[*(chunk(tool_calls=[each]) for each in pieces(*calls)), chunk("tool_calls")], say("")]
    run("go")
    assert server.requests[1]["messages"][2]["tool_calls"] == calls


@pytest.mark.parametrize("empty", [say(""), say("\n"), completion(reasoning_content="hm")])
def test_an_empty_reply_is_left_out(run, server, empty):
    server.script = [empty, say("b")]
    assert run(stdin="1\n2\n")[0] == 0
    assert server.requests[1]["messages"][1:] == [{"role": "user", "content": "1\n\n2"}]


def test_a_conversation_goes_on_after_an_overflow(run, server, project):
    create(project, {"big": "some line of text\n" * 2000})
    server.context = 6000
    server.script = [call("Read", path="big"), *(say(f"{n} {'word ' * 100}") for n in range(20))]
    status, _, stderr = run(stdin="".join(f"message {n}\n" for n in range(20)))
    assert (status, server.script) == (0, [])
    assert "context is full" in stderr
    assert server.requests[1]["messages"][3]["content"].startswith("1\tsome line of text\n2\t")
    last = [each["content"][:10] for each in server.requests[-1]["messages"][-3:]]
    assert last == ["message 18", "18 word wo", "message 19"]


def test_reasoning_counts_towards_the_context(run, server):
    server.context, server.script = 9000, [completion(content="a", reasoning_content="hm " * 4000), say("b")]
    assert run(stdin="1\n2\n")[:2] == (0, "a\nb\n")


def test_content_may_come_in_parts(run, server):
    def thinking(text):
        return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}

    pieces = ["", [thinking("h")], [thinking("m"), {"type": "text", "text": "Ans"}], "wer"]
    server.script = [[*(chunk(content=each) for each in pieces), chunk("stop")], say("")]
    _, stdout, stderr = run(stdin="1\n2\n")
    assert (stdout, "~ hm\n| Answer\n" in stderr) == ("Answer\n\n", True)
    assert server.requests[1]["messages"][2]["content"] == [
        thinking("hm"),
        {"type": "text", "text": "Answer"},
    ]


def test_a_message_that_can_never_fit_fails_and_the_next_one_does_not(server):
    server.context, server.script = 3000, [say("one"), say("two")]
    tools = Toolbox()
    conversation = start(Agent(name="a"), model=Endpoint(tools, "m").chat, tools=tools, user=Console())
    outcomes = [conversation.run(message) for message in ("1", "long " * 1000, "2")]
    assert [each.stop for each in outcomes] == ["completed", "aborted", "completed"]
    assert "do not fit the model's context" in outcomes[1].text


class Socks5(socketserver.BaseRequestHandler):
    """Relays to the test's own endpoint, whatever is asked for."""

    def handle(self):
        for answer in (b"\x05\x00", b"\x05\x00\x00\x01" + bytes(6)):
            self.server.asked = self.request.recv(512)
            self.request.sendall(answer)
        with socket.create_connection(self.server.target) as target:
            other = {target: self.request, self.request: target}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def test_a_socks_proxy_is_used(run, server, monkeypatch):
    server.script = [say("through")]
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.TCPServer(("127.0.0.1", 0), Socks5) as proxy:
        proxy.target = server.server_address
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert run("go")[:2] == (0, "through\n")
    assert proxy.asked.endswith(server.server_port.to_bytes(2))
