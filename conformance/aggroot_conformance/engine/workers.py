"""Runs tasks in other processes, here or on other machines, through execnet."""

import os
import pickle
import shlex
import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

import execnet
import msgspec
import platformdirs
from msgspec import Struct
from msgspec.structs import replace

from aggroot_conformance.connectors.adapter import AdapterConnector
from aggroot_conformance.connectors.process import Launch, kill_tagged
from aggroot_conformance.engine.runner import Runner
from aggroot_conformance.engine.tasks import Executor, Result, RunBatch, Task

_SERVE = f"import {__name__} as worker; worker.serve(channel)"
_SECONDS_BETWEEN_MESSAGES = 0.1


class WorkerFailure(Exception):
    """A worker was lost, or the suite itself has a fault."""


class _Message(Struct):
    results: list[Result]
    is_last: bool = False
    error: str = ""


@contextmanager
def workers(launch: Launch, specs: Sequence[str], folder: str) -> Iterator[Executor]:
    """`specs` are execnet's. Local workers keep their files in `folder`."""
    group, began = execnet.Group(), time.time()
    inbox: SimpleQueue[tuple[execnet.Channel, bytes | None]] = SimpleQueue()
    channels: dict[execnet.Channel, bool] = {}

    def execute(tasks: Iterable[Task]) -> Iterator[Result]:
        idle, busy = list(channels), 0

        def receive() -> list[Result]:
            nonlocal busy
            channel, data = inbox.get()
            lost = _Message([], error="a worker ended early; is the suite installed wherever --tx points?")
            if (message := msgspec.json.decode(data, type=_Message) if data else lost).error:
                raise WorkerFailure(message.error)
            idle.extend([channel] * message.is_last)
            busy -= message.is_last
            return message.results

        for task in tasks:
            # Failures are shrunk where the user will replay them.
            channel = next(each for each in idle if channels[each] or isinstance(task, RunBatch))
            idle.remove(channel)
            channel.send(pickle.dumps(task))
            busy += 1
            while not any(channels[each] or isinstance(task, RunBatch) for each in idle):
                yield from receive()
        while busy:
            yield from receive()

    grace = 0.05
    try:
        for spec in specs:
            channel, is_local = _start(group, spec, launch, folder)
            channel.setcallback(partial(_forward, inbox, channel), endmarker=None)
            channels[channel] = is_local
        yield execute
        grace = 10  # for the adapters to exit by themselves
        for channel in channels:
            channel.send(None)
        for _ in channels:
            inbox.get()
    finally:
        group.terminate(timeout=grace)
        kill_tagged(launch.tag, began)


def _forward(inbox: SimpleQueue[Any], channel: execnet.Channel, data: bytes | None) -> None:
    inbox.put((channel, data))


def _start(group: execnet.Group, text: str, launch: Launch, folder: str) -> tuple[execnet.Channel, bool]:
    spec = execnet.XSpec(text)
    if spec.popen and not spec.python:  # -P keeps the user's modules from hiding ours
        spec.python = shlex.join([sys.executable, "-P"])
    try:
        channel = group.makegateway(spec).remote_exec(_SERVE)
    except Exception as error:  # execnet has no common class for its errors
        raise WorkerFailure(f"cannot start the worker {text}: {error!r}") from error
    # Another machine has its own folders.
    channel.send(pickle.dumps((launch, folder) if spec.popen else (replace(launch, wire_log=None), None)))
    return channel, bool(spec.popen)


def serve(channel: execnet.Channel) -> None:
    """A worker's main function. The process is ours, so it can keep the user's settings from Hypothesis."""
    launch, folder = pickle.loads(channel.receive())
    connector = AdapterConnector(replace(launch, environment=dict(os.environ)))
    for name in [name for name in os.environ if name.startswith("HYPOTHESIS_")]:
        del os.environ[name]
    storage = platformdirs.user_cache_dir("aggroot-conformance")  # a fresh one would cost a second
    os.environ.update(HYPOTHESIS_NO_PLUGINS="1", HYPOTHESIS_STORAGE_DIRECTORY=storage)
    try:
        with closing(Runner(connector, folder)) as runner:
            while task := channel.receive():
                for message in _messages(pickle.loads(task).perform(runner)):
                    channel.send(msgspec.json.encode(message))
    except Exception:
        with suppress(OSError):  # the suite has gone
            channel.send(msgspec.json.encode(_Message([], error=traceback.format_exc())))


def _messages(results: Iterable[Result]) -> Iterator[_Message]:
    pending, due = [], 0.0
    for result in results:
        pending.append(result)
        if time.monotonic() >= due:
            yield _Message(pending)
            pending, due = [], time.monotonic() + _SECONDS_BETWEEN_MESSAGES
    yield _Message(pending, is_last=True)
