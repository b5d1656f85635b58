"""JSON-RPC with an adapter, which is started when first needed and again after it breaks."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from aggroot_conformance.spec.requirements import PROTOCOL
from aggroot_conformance.spec.values import Json
from aggroot_conformance.world.messages import Envelope, Initialized
from aggroot_conformance.world.process import AdapterProcess, Launch
from aggroot_conformance.world.transcript import Incident

T = TypeVar("T")

_START_UP_PATIENCE = 3
"""`initialize` may take this many timeouts, since it includes loading the implementation."""
_METHOD_NOT_FOUND = -32601
_SURROGATE = re.compile(rb"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")
_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    result: Json | None = None
    failure: str = ""
    """The message of an error 1, if there is no result."""
    hold_ms: int = 0


Serve = Callable[[str, msgspec.Raw, bool], Answer]
"""Gets a method, its params, and whether an earlier answer is being held back."""


@cache
def _decoder(kind: type[T]) -> Callable[[Any], T]:
    return msgspec.json.Decoder(kind).decode


def decode(data: bytes | msgspec.Raw, kind: type[T], what: str) -> T:
    try:
        return _decoder(kind)(data)  # type: ignore[arg-type, no-any-return]  # `cache` loses the type variable
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        shown = bytes(data)[:200].decode(errors="backslashreplace").rstrip("\n")
        raise Incident("malformed", f"{what} ({error}): {shown or 'an empty line'}") from error


class Adapter:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._process: AdapterProcess | None = None
        self._log = Path(launch.wire_log).open("ab", buffering=0) if launch.wire_log else None  # noqa: SIM115  # closed in `close`
        self._writing = threading.Lock()
        self._held: list[object] = []
        self._last_id = 0
        self.starts = 0
        self.start_up_seconds = 0.0
        self._padding: Json = {}

    @property
    def is_running(self) -> bool:
        return self._process is not None

    @contextmanager
    def padded(self) -> Iterator[None]:
        """Add an unknown member to all that is sent meanwhile."""
        self._padding = {"x-later": {"added": [1]}}
        try:
            yield
        finally:
            self._padding = {}

    def start(self) -> Initialized:
        self.stop()
        began = time.monotonic()
        self.starts += 1
        self._last_id, self._held = 0, []
        self._process = process = AdapterProcess(self._launch)
        process.timeout *= _START_UP_PATIENCE
        try:
            greeting = self.request("initialize", {"protocol": PROTOCOL}, Initialized)
        except Incident as incident:
            incident.stderr = self.stop() or incident.stderr
            raise
        finally:
            self.start_up_seconds = time.monotonic() - began
        process.timeout = self._launch.timeout
        return greeting

    def request(self, method: str, params: Json, kind: type[T], serve: Serve | None = None) -> T:
        if self._process is None:
            self.start()
        assert self._process
        self._last_id += 1
        answered = False
        try:
            self._send(
                self._process, {"id": self._last_id, "method": method, "params": params | self._padding}
            )
            result = self._result(self._process, serve)
            answered = True
            return decode(result, kind, f"the result of `{method}` is malformed")
        except Incident as incident:
            incident.method = method
            in_step = (answered or incident.trouble in ("error", "no such method")) and not self._held
            incident.stderr = self.stderr() if in_step else self.stop()
            raise

    def end_input(self) -> None:
        if self._process is None:
            self.start()
        assert self._process
        exited = self._process.exits_at_end_of_input(self._launch.timeout)
        stderr = self.stop()
        if not exited:
            incident = Incident(
                "hang", f"the adapter still ran {self._launch.timeout:g} s after its stdin was closed"
            )
            incident.stderr = stderr
            raise incident

    def stderr(self) -> str:
        return self._process.stderr() if self._process else ""

    def stop(self) -> str:
        """Returns the end of its stderr."""
        process, self._process = self._process, None
        return process.stop() if process else ""

    def close(self) -> None:
        """Give it a moment to exit by itself, so that it can write its coverage data or logs."""
        try:
            if self._process:
                self._process.exits_at_end_of_input(min(self._launch.timeout, 2))
        finally:
            self.stop()
            if self._log:
                self._log.close()

    def _result(self, process: AdapterProcess, serve: Serve | None) -> msgspec.Raw:
        while (message := self._receive(process)).method is not None:
            if message.method == "initialize":
                raise Incident("malformed", "the command echoes its input instead of answering it")
            if serve is None:
                raise Incident(
                    "malformed", f"the adapter sent the request `{message.method[:80]}` outside a run"
                )
            if message.id is None or message.id in self._held:
                raise Incident("malformed", "the adapter sent a request whose id is null or still in use")
            self._answer(process, message.id, serve(message.method, message.params, bool(self._held)))
        if message.id != self._last_id:
            raise Incident(
                "malformed", f"the adapter answered with id {message.id!r:.80}, not {self._last_id}"
            )
        if self._held:
            raise Incident("malformed", "the adapter answered `run` while its own request was outstanding")
        if error := message.error:
            trouble: Any = "no such method" if error.code == _METHOD_NOT_FOUND else "error"
            raise Incident(trouble, f"the adapter answered with error {error.code}: {error.message[:2000]}")
        return message.result

    def _receive(self, process: AdapterProcess) -> Envelope:
        line = process.read()
        self._note(b"<", line)
        if b"\\ud" in line or b"\\uD" in line:
            # A refusal may quote a lone surrogate from the file. JSON allows that, but the decoder does not.
            line = _SURROGATE.sub(lambda match: rb"\ufffd" if match[1] else match[0], line)
        return decode(line, Envelope, "the adapter wrote a line that is no JSON-RPC message")

    def _answer(self, process: AdapterProcess, request_id: object, answer: Answer) -> None:
        message: Json = {"id": request_id}
        if answer.result is None:
            message["error"] = {"code": 1, "message": answer.failure}
        else:
            message["result"] = answer.result | self._padding
        if not answer.hold_ms:
            self._send(process, message)
            return
        held = self._held
        held.append(request_id)

        def release() -> None:
            held.remove(request_id)  # first, or a prompt and lawful next request would seem to overlap
            with suppress(Incident):  # the reader meets it too
                self._send(process, message)

        threading.Timer(answer.hold_ms / 1000, release).start()

    def _send(self, process: AdapterProcess, message: Json) -> None:
        line = _encode({"jsonrpc": "2.0", **message, **self._padding}) + b"\n"
        with self._writing:
            self._note(b">", line)
            process.write(line)

    def _note(self, direction: bytes, line: bytes) -> None:
        if self._log and not self._log.closed:
            self._log.write(b"%d.%d %s %s" % (os.getpid(), self.starts, direction, line))
