"""An MCP server that misbehaves at the start as its argument says, and in a call as its `then` says."""

import json
import sys
import time


def misbehave(how):
    if "junk" in how:
        print("Listening \x1b[2J...", flush=True)
    if "die" in how:
        sys.exit("out of \x1b[2Jmemory")
    if "hang" in how:
        time.sleep(600)


misbehave(sys.argv[1])
for request in map(json.loads, sys.stdin):
    misbehave(how := request.get("params", {}).get("arguments", {}).get("then", ""))
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "serverInfo": {"name": "b", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "act", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": 1 if how == "malformed" else [{"type": "text", "text": "acted"}]},
    }
    unknown = {"error": {"code": -32601, "message": "no such method"}}
    answer = {"result": results[request["method"]]} if request["method"] in results else unknown
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
