"""Other test tools, in cases each second. Each gets light work, which favours it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.bench.measure import ROOT, median, once, script

AGENT_SCHEMA = ROOT / "spec" / "schemas" / "agent.schema.json"
_BOWTIE_CASES = 1299
_BODY = {
    "type": "object",
    "required": ["name"],
    "properties": {
        "name": {"type": "string"},
        "limit": {"type": "integer"},
        "tools": {"type": "array", "items": {"type": "string"}},
    },
}
_POST = {"requestBody": {"required": True, "content": {"application/json": {"schema": _BODY}}}}
_API = {
    "openapi": "3.0.3",
    "info": {"title": "trivial", "version": "1"},
    "paths": {"/agents": {"post": _POST | {"responses": {"204": {"description": "taken"}}}}},
}


def schemathesis(folder, count=2000):
    """The cases that a trivial loopback API received, and the seconds."""
    received = []

    class Api(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            received.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    (folder / "api.json").write_text(json.dumps(_API))
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = (
            "--phases=fuzzing",
            "--mode=positive",
            "--checks=not_a_server_error",
            "--seed=1",
            f"-n{count}",
        )
        url = f"--url=http://127.0.0.1:{server.server_port}"
        timing = median(
            "schemathesis", "run", "api.json", url, "--generation-database=none", *options, cwd=folder
        )
        server.shutdown()
    return len(received) // 3, timing.seconds


def hypothesis_jsonschema(folder):
    timing = once(*script("generate_agents", AGENT_SCHEMA, 1000), cwd=folder)
    return int(timing.out.split()[-1]) / timing.seconds


def bowtie(folder):
    """One-keyword schemas with three instances each, much as in the JSON Schema test suite."""
    keywords = ("minimum", "maximum", "minLength", "maxItems")
    groups = (
        {
            "description": f"group {n}",
            "schema": {keywords[n % len(keywords)]: n},
            "tests": [{"description": repr(each), "instance": each} for each in (n + 1, "text", [n])],
        }
        for n in range(_BOWTIE_CASES // 3)
    )
    (cases := folder / "bowtie.jsonl").write_text("\n".join(map(json.dumps, groups)))
    timing = median("bowtie", "run", "-i", "direct:python-jsonschema", cases, cwd=folder)
    assert timing.out.count('"valid"') >= _BOWTIE_CASES
    return _BOWTIE_CASES / timing.seconds
