"""An adapter that misbehaves in one way: `broken_adapter.py HOW [PID FILE]`. It has `open` and `run` only."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

HOW = sys.argv[1]
OUT = sys.stdout.buffer


def send(**message):
    write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def write(data):
    OUT.write(data)
    OUT.flush()


def note_pid(pid):
    for path in sys.argv[2:]:
        with Path(path).open("a") as file:
            print(pid, file=file)


def forever(action):
    for number in itertools.count():
        action(number)


def ask_model(number):
    send(id=number, method="model", params={"system": "", "messages": [], "tools": []})


def leave_a_child():
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    note_pid(subprocess.Popen(sleep, start_new_session=True).pid)  # it holds our pipes open, too
    os._exit(3)


def stop_reading(_):
    params = {"system": "", "messages": [], "tools": []}
    forever(lambda number: send(id="x" * 70_000 + str(number), method="model", params=params))


MISDEEDS = {
    "crashes": lambda _: os._exit(7),
    "hangs": lambda _: time.sleep(600),
    "prints junk": lambda _: write(b"Loading \x1b[1mmodel\x1b[0m...\n"),
    "prints bytes": lambda _: write(b"\xff\xfe\x00\n"),
    "floods stdout": lambda _: forever(lambda _: write(b"y\n" * 4096)),
    "floods stderr": lambda _: forever(lambda _: print("last words " * 999, file=sys.stderr)),
    "sends a huge line": lambda _: [write(b"x" * 2**20) for _ in range(100)],
    "drips": lambda _: forever(lambda _: (write(b" "), time.sleep(0.05))),
    "forgets the line end": lambda id_: write(
        json.dumps({"jsonrpc": "2.0", "id": id_, "result": {}}).encode()
    ),
    "closes stdout": lambda _: (os.close(1), time.sleep(600)),
    "stops reading": stop_reading,
    "never stops calling": lambda _: forever(lambda n: (ask_model(n), sys.stdin.readline())),
    "answers a wrong type": lambda id_: send(id=id_, result={"stop": 5}),
    "answers a wrong id": lambda id_: send(id=str(id_), result={"stop": "completed"}),
    "answers an error": lambda id_: send(id=id_, error={"code": -32603, "message": "it went wrong"}),
    "sends wrong params": lambda _: send(id=1, method="tool", params={"name": "Read", "arguments": "{}"}),
    "sends an unknown method": lambda _: send(id=1, method="log", params={}),
    "nests without end": lambda _: write(b'{"jsonrpc": "2.0", "id": 1, "result": ' + b"[" * 200_000 + b"\n"),
    "leaves a child": lambda _: leave_a_child(),
}

note_pid(os.getpid())
for line in sys.stdin.buffer:
    request = json.loads(line)
    if request.get("method") == "initialize":
        send(id=request["id"], result={"protocol": 1, "name": "broken", "version": "1"})
    elif request.get("method") == "open":
        send(id=request["id"], result={})
    elif request.get("method") == "run":
        print("last words", file=sys.stderr, flush=True)
        MISDEEDS[HOW](request["id"])
    elif "method" in request:
        send(id=request["id"], error={"code": -32601, "message": "no such method"})
