"""An adapter's process, with JSON-RPC on its stdin and stdout."""

import os
import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from aggroot_conformance.connectors.jsonrpc import JsonRpcConnector, decode, decode_request
from aggroot_conformance.connectors.process import AdapterProcess, Launch
from aggroot_conformance.spec.values import Json
from aggroot_conformance.trace.events import Request, Trouble
from aggroot_conformance.world.incident import Incident
from aggroot_conformance.world.responder import Responder, held_ms

_START_UP_TIMEOUTS = 3
"""`initialize` may take this many, since it includes loading the implementation."""
_METHOD_NOT_FOUND = -32601
_SURROGATE = re.compile(rb"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")


class _Error(Struct):
    code: int
    message: str


class _Envelope(Struct):
    jsonrpc: Literal["2.0"]
    id: int | float | str | None
    method: str | None = None
    params: Raw = Raw(b"null")
    result: Raw = Raw(b"null")
    error: _Error | None = None


class AdapterConnector(JsonRpcConnector):
    def __init__(self, launch: Launch) -> None:
        super().__init__(frozenset(["clock", "process"]))
        self._launch = launch
        self._process: AdapterProcess | None = None
        self._writing = threading.Lock()
        self._held: list[object] = []
        self._last_id = 0

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def stderr(self) -> str:
        return self._process.stderr() if self._process else ""

    def stop(self) -> None:
        """Give it a moment to exit by itself, so that it can write its coverage data or logs."""
        try:
            if self._process:
                self._process.exits_at_end_of_input(min(self._launch.timeout, 2))
        finally:
            self._kill()

    def _kill(self) -> str:
        process, self._process = self._process, None
        return process.stop() if process else ""

    def _start(self) -> None:
        self._last_id, self._held = 0, []
        self._process = AdapterProcess(self._launch)

    def _end_input(self) -> None:
        assert self._process
        exited, stderr = self._process.exits_at_end_of_input(seconds := self._launch.timeout), self._kill()
        if not exited:
            raise Incident("hang", f"the adapter still ran {seconds:g} s after its stdin was closed", stderr)

    def _exchange(self, method: str, params: Json, responder: Responder | None) -> Raw:
        process = self._process
        assert process
        process.timeout = self._launch.timeout * (_START_UP_TIMEOUTS if method == "initialize" else 1)
        self._last_id += 1
        try:
            self._send(process, {"id": self._last_id, "method": method, "params": params})
            response = self._serve(process, method, responder)
        except Incident as incident:  # the two sides are out of step
            incident.stderr = self._kill()
            raise
        if error := response.error:
            trouble: Trouble = "no such method" if error.code == _METHOD_NOT_FOUND else "error"
            raise Incident(trouble, f"the adapter answered with error {error.code}: {error.message[:2000]}")
        return response.result

    def _serve(self, process: AdapterProcess, method: str, responder: Responder | None) -> _Envelope:
        """Answers the adapter's requests until it answers ours."""
        while (message := self._receive(process, method)).method is not None:
            if message.method == "initialize":
                raise Incident("malformed", "the command echoes its input instead of answering it")
            if responder is None:
                raise Incident(
                    "malformed", f"the adapter sent the request `{message.method[:80]}` outside a run"
                )
            if message.id is None or message.id in self._held:
                raise Incident("malformed", "the adapter sent a request whose id is null or still in use")
            self._answer(process, message.id, responder, decode_request(message.method, message.params))
        if message.id != self._last_id:
            raise Incident(
                "malformed", f"the adapter answered with id {message.id!r:.80}, not {self._last_id}"
            )
        if self._held:
            raise Incident("malformed", "the adapter answered `run` while its own request was outstanding")
        return message

    def _receive(self, process: AdapterProcess, method: str) -> _Envelope:
        line = process.read()
        self._log(b"<", line)
        if b"\\ud" in line or b"\\uD" in line:
            # A refusal may quote a lone surrogate from the file. JSON allows that, but the decoder does not.
            line = _SURROGATE.sub(lambda match: rb"\ufffd" if match[1] else match[0], line)
        what = "the adapter wrote a line that is no JSON-RPC message"
        if self._launch.check and (problem := self._launch.check(decode(line, object, what), method)):
            raise Incident("malformed", problem)
        return decode(line, _Envelope, what)

    def _answer(self, process: AdapterProcess, id_: object, responder: Responder, request: Request) -> None:
        answer = responder.answer(request)
        message = {"id": id_} | self._response(answer)
        if not held_ms(answer):
            self._send(process, message)
            return
        held = self._held
        held.append(id_)

        def release() -> None:
            responder.record(answer)  # first, or a prompt and lawful next request would seem to overlap
            held.remove(id_)
            with suppress(Incident):  # the reader meets it too
                self._send(process, message)

        threading.Timer(held_ms(answer) / 1000, release).start()

    def _send(self, process: AdapterProcess, message: Json) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0", **message, **self._padding}) + b"\n"
        with self._writing:
            self._log(b">", line)
            process.write(line)

    def _log(self, direction: bytes, line: bytes) -> None:
        if self._launch.wire_log:
            with Path(self._launch.wire_log).open("ab", buffering=0) as log:
                log.write(b"%d.%d %s %s" % (os.getpid(), self.starts, direction, line))
