"""A scripted OpenAI-compatible server on loopback, and the replies for its script."""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

KEY = "sk-made-up-for-these-tests"
NOTES = {"command": sys.executable, "args": [str(Path(__file__).with_name("notes_server.py"))]}

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes, signals or a pty")


def completion(finish_reason="stop", **message):
    return {"choices": [{"message": {"role": "assistant", **message}, "finish_reason": finish_reason}]}


def say(text):
    return completion(content=text)


def wire_call(name, arguments, **members):
    return {"type": "function", "function": {"name": name, "arguments": arguments}, **members}


def call(name, **arguments):
    return completion("tool_calls", content=None, tool_calls=[wire_call(name, json.dumps(arguments), id="c")])


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def chunks_of(body):
    """As OpenAI streams a completion, three characters at a time."""
    message = dict(body["choices"][0]["message"])
    calls, text = message.pop("tool_calls", None) or (), message.get("content") or ""
    yield chunk(**message | ({"content": ""} if text else {}))
    yield from (chunk(content=text[n : n + 3]) for n in range(0, len(text), 3))
    for index, each in enumerate(calls):
        arguments = each.get("function", {}).get("arguments")
        if not isinstance(arguments, str):
            yield chunk(tool_calls=[each | {"index": index}])
            continue
        yield chunk(tool_calls=[each | {"index": index, "function": each["function"] | {"arguments": ""}}])
        for piece in (arguments[:5], arguments[5:]):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    yield chunk(body["choices"][0]["finish_reason"])
    yield {"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 7}}


class Raw(NamedTuple):
    """An answer that is not streamed."""

    status: int
    body: object
    headers: tuple = ()


HANG, DROP = object(), object()


class Server(ThreadingHTTPServer):
    """Each item of `script` is a completion, the fields of `Raw`, None to hang up, or a list of chunks.

    Among chunks, an event is waited for, HANG waits until the client leaves, and DROP cuts the connection.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.embedded = [], [], []
        self.context = None
        """The most characters in a request's messages."""
        self.left = threading.Event()

    @property
    def results(self):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != f"Bearer {KEY}":
            reply = (401, {"error": {"message": "wrong key"}})
        elif self.path == "/v1/embeddings":
            self.server.embedded.append(request)
            data = [{"index": n, "embedding": [int("zebra" in t), 1]} for n, t in enumerate(request["input"])]
            reply = (200, {"data": data[::-1]})
        elif self.server.context and len(json.dumps(request["messages"])) > self.server.context:
            reply = (400, {"error": {"code": 400, "message": "request exceeds the available context size"}})
        else:
            self.server.requests.append(request)
            reply = self.server.script.pop(0) if self.server.script else (400, {"error": "script ended"})
        self.close_connection = True
        if isinstance(reply, dict):
            reply = list(chunks_of(reply)) if request.get("stream") else (200, reply)
        if isinstance(reply, list):
            self.stream(reply)
        elif reply:
            self.answer(*Raw(*reply))

    def stream(self, chunks):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for each in [*chunks, b"[DONE]"]:
            if each is DROP:
                return
            if each is HANG:
                self.rfile.read(1)
                self.server.left.set()
                return
            if isinstance(each, threading.Event):
                each.wait(60)
            else:
                event = b"data: %b\n\n" % encoded(each)
                self.wfile.write(b"%x\r\n%b\r\n" % (len(event), event))
        self.wfile.write(b"0\r\n\r\n")

    def answer(self, status, body, headers):
        content = encoded(body)
        self.begin(
            status, {"Content-Type": "application/json", "Content-Length": len(content), **dict(headers)}
        )
        self.wfile.write(content)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def encoded(body):
    return body if isinstance(body, bytes) else json.dumps(body).encode()


def create(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_agent(folder, name="mine", **fields):
    path = folder / ".aggroot" / "agents" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"name": name, **fields}))
    return path


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def ends(pid):
    def has_ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(has_ended)
