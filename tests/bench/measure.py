"""Timing whole commands, start-up included."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent
_QUIET = {"LANGSMITH_TRACING": "false", "PYDANTIC_AI_NO_BANNER": "1", "NO_PROXY": "127.0.0.1"}


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    out: str


class Row(NamedTuple):
    what: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""


def once(*words, status=0, cwd=None):
    program = SCRIPTS / words[0] if (SCRIPTS / words[0]).exists() else words[0]
    environment = os.environ | _QUIET | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    began = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([program, *map(str, words[1:])], cwd=cwd, env=environment, **pipes) as process:
        out = process.stdout.read().decode(errors="replace")
        _, ending, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if os.waitstatus_to_exitcode(ending) != status:
        raise RuntimeError(f"{words[:3]} did not exit with {status}:\n{out[-2000:]}")
    return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), out)


def median(*words, runs=3, **options):
    return statistics.median_low(once(*words, **options) for _ in range(runs))


def side_by_side(commands, runs=7):
    """The median seconds of each, run in turns so that a busy moment hits all alike."""
    rounds = [[once(*words).seconds for words in commands] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def script(name, *words):
    return ("python", Path(__file__).with_name("programs") / f"{name}.py", *words)
