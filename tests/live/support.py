"""A scripted OpenAI-compatible server on loopback, and the replies for its script."""

import json
import os
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

KEY = "sk-made-up-for-these-tests"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes, signals or a pty")


def completion(finish_reason="stop", **message):
    return {"choices": [{"message": {"role": "assistant", **message}, "finish_reason": finish_reason}]}


def say(text):
    return completion(content=text)


def wire_call(name, arguments, **members):
    return {"type": "function", "function": {"name": name, "arguments": arguments}, **members}


def call(name, **arguments):
    return completion("tool_calls", content=None, tool_calls=[wire_call(name, json.dumps(arguments), id="c")])


class Server(HTTPServer):
    """Each item of `script` is a body, a status and a body, or None to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.embedded = [], [], []

    @property
    def results(self):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != f"Bearer {KEY}":
            reply = (401, {"error": {"message": "wrong key"}})
        elif self.path == "/v1/embeddings":
            self.server.embedded.append(request)
            data = [{"index": n, "embedding": [int("zebra" in t), 1]} for n, t in enumerate(request["input"])]
            reply = {"data": data[::-1]}
        else:
            self.server.requests.append(request)
            reply = self.server.script.pop(0) if self.server.script else (400, {"error": "script ended"})
        if reply is None:
            return
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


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
