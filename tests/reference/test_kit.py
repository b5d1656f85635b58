"""The kit and the reference's adapter, as processes. The test plays the suite."""

import json
import os
import subprocess
import sys
import textwrap
import threading
import time

import pytest

PRELUDE = """
import os, subprocess, sys, threading
from concurrent.futures import ThreadPoolExecutor
from aggroot_reference.kit import Failed, Refused, serve

def serve_run(run):
    serve(name="n", version="1", open=lambda path, tools, world: lambda message: run(world, message))
"""
REFERENCE = "from aggroot_reference.adapter import main; main()"


class Adapter:
    def __init__(self, process):
        self.process = process

    def send(self, **message):
        self.process.stdin.write(
            json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode() + b"\n"
        )
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline().decode())

    def request(self, method, **params):
        self.send(id=1, method=method, params=params)
        return self.receive()

    def start_run(self):
        assert self.request("open", path="/a.json", tools=[])["result"] == {}
        return self.request("run", message="go")

    def answer(self, request, **result):
        self.send(id=request["id"], result=result)
        return self.receive()

    def fail(self, request, code=1):
        self.send(id=request["id"], error={"code": code, "message": "boom"})
        return self.receive()

    def finish(self):
        stdout, stderr = self.process.communicate()
        assert (self.process.returncode, stdout) == (0, b"")
        return stderr.decode()


@pytest.fixture
def start():
    started = []

    def start(code, **variables):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"} | variables
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(
            [sys.executable, "-c", PRELUDE + textwrap.dedent(code)], env=environment, **pipes
        )
        watchdog = threading.Timer(60, process.kill)  # turns a deadlock into a failure
        watchdog.start()
        started.append((process, watchdog))
        return Adapter(process)

    yield start
    for process, watchdog in started:
        watchdog.cancel()
        with process:
            process.kill()


def test_initialize_and_missing_callbacks(start):
    adapter = start("serve(name='n', version='1')")
    assert adapter.request("initialize", protocol=1) == {
        "jsonrpc": "2.0",
        "id": 1,
        "result": {"protocol": 1, "name": "n", "version": "1"},
    }
    for method in ["load", "discover", "open", "run", "other"]:
        assert adapter.request(method)["error"]["code"] == -32601
    assert adapter.finish() == ""


@pytest.mark.parametrize(
    "body", ["1 / 0", "object()", "{'name': '\\ud800'}", "exec('raise OSError(chr(0xd800))')"]
)
def test_a_broken_callback_gives_an_error_and_a_traceback_and_the_adapter_lives(start, body):
    adapter = start(f"serve(name='n', version='1', load=lambda path: {body})")
    assert adapter.request("load", path="/a.json")["error"]["code"] == -32603
    assert "result" in adapter.request("initialize")
    assert "Traceback" in adapter.finish()


def test_a_line_that_is_not_json_gives_a_parse_error(start):
    adapter = start("serve(name='n', version='1')")
    adapter.process.stdin.write(b"{oops\n")
    assert adapter.request("initialize")["error"]["code"] == -32700
    assert "result" in adapter.receive()


def test_a_refused_open_ends_the_earlier_conversation(start):
    adapter = start("""
        def open(path, tools, world):
            if path.stem == "bad":
                raise Refused("no list", field="tools")
            return lambda message: {"stop": "completed", "text": tools["Read"]}
        serve(name="n", version="1", open=open)
    """)
    adapter.request("open", path="/good.json", tools=[{"name": "Read", "risk": "low"}])
    assert adapter.request("run", message="")["result"]["text"] == "low"
    refusal = adapter.request("open", path="/bad.json", tools=[])
    assert refusal["result"] == {"errors": [{"message": "no list", "field": "tools"}]}
    assert adapter.request("run", message="")["error"]["code"] == -32603


def test_nothing_else_can_write_to_the_stream_or_read_from_it(start):
    adapter = start("""
        print("buffered before")
        def load(path):
            print("python")
            os.write(1, b"descriptor")
            subprocess.run([sys.executable, "-c", "import sys; print('child', sys.stdin.read())"])
            return {"name": sys.stdin.read()}
        serve(name="n", version="1", load=load)
    """)
    assert adapter.request("load", path="/a.json")["result"] == {"agent": {"name": ""}}
    stderr = adapter.finish()
    assert all(text in stderr for text in ["buffered before", "python", "descriptor", "child"])


def test_the_stream_is_utf8_whatever_the_locale(start):
    code = "serve_run(lambda world, message: print(message) or {'text': message})"
    adapter = start(code, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    adapter.request("open", path="/a.json", tools=[])
    assert adapter.request("run", message="审查 😀\u2028\r\n")["result"] == {"text": "审查 😀\u2028\r\n"}


@pytest.mark.parametrize(("code", "raised"), [(1, "Failed"), (-32602, "RuntimeError")])
def test_only_error_1_is_a_failure(start, code, raised):
    adapter = start("serve_run(lambda world, message: world.tool('Read', {}))")
    assert adapter.fail(adapter.start_run(), code)["error"]["message"] == f"{raised}: boom"


@pytest.mark.parametrize("order", [list, reversed])
def test_concurrent_callers_each_get_their_own_answer_as_soon_as_it_comes(start, order):
    adapter = start("""
        def run(world, message):
            def work(n):
                return world.approve(world.tool(str(n), {}), {})
            return {"text": str(list(ThreadPoolExecutor(8).map(work, range(8))))}
        serve_run(run)
    """)
    waiting = [adapter.start_run(), *(adapter.receive() for _ in range(7))]
    approvals = [adapter.answer(request, output=request["params"]["name"]) for request in order(waiting)]
    for request in approvals:
        adapter.send(id=request["id"], result={"approved": request["params"]["name"] == "2"})
    assert adapter.receive()["result"] == {"text": str([n == 2 for n in range(8)])}


def test_run_is_answered_only_when_no_request_is_outstanding(start):
    adapter = start("""
        def run(world, message):
            threading.Thread(target=world.tool, args=("left behind", {})).start()
            world.tool("awaited", {})
            return {"stop": "aborted"}
        serve_run(run)
    """)
    waiting = {request["params"]["name"]: request for request in [adapter.start_run(), adapter.receive()]}
    adapter.send(id=waiting["awaited"]["id"], result={"output": ""})
    time.sleep(0.1)  # room for a premature answer
    adapter.process.stdin.write(b"{probe\n")  # its parse error shows what was written first
    assert "error" in adapter.answer(waiting["left behind"], output="")
    assert adapter.receive()["result"] == {"stop": "aborted"}


def test_the_adapter_exits_when_stdin_ends_even_if_the_runtime_catches_everything(start):
    adapter = start("""
        def run(world, message):
            while True:
                try:
                    world.tool("Read", {})
                except BaseException:
                    pass
        serve_run(run)
    """)
    adapter.start_run()
    assert adapter.finish() == ""


def test_the_kit_imports_nothing_else_from_the_package(start):
    adapter = start(
        "print(*[m for m in sys.modules if m.startswith(('aggroot', 'pydantic'))], file=sys.stderr)"
    )
    assert sorted(adapter.finish().split()) == ["aggroot_reference", "aggroot_reference.kit"]


def test_the_reference_loads_refuses_and_discovers(start, tmp_path):
    folder = tmp_path / ".aggroot" / "agents"
    folder.mkdir(parents=True)
    (folder / "good.json").write_text('{"name": "good"}')
    (folder / "bad.json").write_text('{"name": "bad", "tools": 1}')
    adapter = start(REFERENCE)
    agent = adapter.request("load", path=str(folder / "good.json"))["result"]["agent"]
    assert agent["name"] == "good"
    for method in ["load", "open"]:
        [error] = adapter.request(method, path=str(folder / "bad.json"), tools=[])["result"]["errors"]
        assert error["field"] == "tools"
    found = adapter.request("discover", project=str(tmp_path), home=str(tmp_path / "home"))["result"]
    assert found["default"] == "coding"
    assert {"source": "project", "agent": agent} in found["agents"]
    assert [error["path"] for error in found["errors"]] == [str(folder / "bad.json")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any bytes as a name")
def test_a_bad_file_whose_name_is_not_utf8_is_reported(start, tmp_path):
    folder = tmp_path / ".aggroot" / "agents"
    folder.mkdir(parents=True)
    for name in (b"caf\xe9.md", "tab\t\u200d茶.md".encode()):
        (folder / os.fsdecode(name)).write_text("no header")
    found = start(REFERENCE).request("discover", project=str(tmp_path), home=str(tmp_path / "home"))["result"]
    paths = [error["path"] for error in found["errors"]]
    assert paths == [f"{folder}/caf\\udce9.md", f"{folder}/tab\t\u200d茶.md"]


def test_the_reference_runs_over_the_wire(start, tmp_path):
    path = tmp_path / "a.json"
    path.write_text('{"name": "a", "loop": {"loopThreshold": 2, "loopTimeWindowMs": 5}}')
    adapter = start(REFERENCE)
    adapter.request("open", path=str(path), tools=[{"name": "Edit", "risk": "medium"}])
    edit = {"name": "Edit", "arguments": {}}
    call = {"id": "c", **edit}

    request = adapter.fail(adapter.request("run", message="go"))
    assert (request["method"], request["params"]) == ("ask_error", {"message": "boom"})
    request = adapter.answer(adapter.answer(request, choice="retry"), text="t", calls=[call], now_ms=0)
    assert (request["method"], request["params"]) == ("approve", edit)
    request = adapter.answer(request, approved=True)
    assert (request["method"], request["params"]) == ("tool", edit)
    request = adapter.fail(request)
    assert request["params"] == {"message": "boom", **edit}
    request = adapter.answer(request, choice="skip")
    assert set(request["params"]) == {"system", "messages", "tools"}
    assert request["params"]["messages"] == [
        {"role": "user", "text": "go"},
        {"role": "assistant", "text": "t", "calls": [call]},
        {"role": "tool", "id": "c", "text": "boom", "status": "error"},
    ]
    request = adapter.fail(adapter.answer(request, text="", calls=[call], now_ms=6))
    assert adapter.answer(request, text="", calls=[call], now_ms=11)["result"] == {"stop": "loop_detected"}
    request = adapter.request("run", message="again")
    assert adapter.answer(request, text="bye", calls=[], now_ms=11)["result"] == {
        "stop": "completed",
        "text": "bye",
    }
