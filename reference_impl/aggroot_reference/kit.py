"""The adapter protocol for Python implementations: pass your callbacks to `serve`.

    def open_conversation(path, tools, world):
        agent = my_runtime.start(path, tools, model=world.model, execute=world.tool, ...)
        return lambda message: {"stop": "completed", "text": agent.send(message)}

    serve(name="mine", version="1.0", open=open_conversation)

This module stands alone: it imports nothing else from the package.
"""

import itertools
import os
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import msgspec

__all__ = ["Failed", "Refused", "World", "in_process", "serve"]

PROTOCOL = 1

_FAILED = 1
_PARSE_ERROR = -32700
_METHOD_NOT_FOUND = -32601
_INTERNAL_ERROR = -32603

Json = dict[str, Any]
Run = Callable[[str], Mapping[str, Any]]


class Failed(Exception):
    """The suite answered error 1: the model or the tool failed, or the user could not be reached."""


class Refused(Exception):
    """Raise this from `load` or `open` to refuse the file: `Refused("not a list", field="tools")`."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.errors = [_present(message=message, field=field)]

    @classmethod
    def for_all(cls, problems: Iterable[tuple[str, str | None]]) -> "Refused":
        """One refusal for several `(message, field)` pairs."""
        refusal = cls("the file is not a valid agent")
        refusal.errors = [_present(message=message, field=field) for message, field in problems]
        return refusal


class World:
    """The model, tools, user and clock of one conversation, as the suite plays them.

    Each call blocks until it is answered, and may raise `Failed`. Any number of threads may call
    at once; from asyncio, use `asyncio.to_thread`. Values may be anything that msgspec encodes.
    """

    def __init__(self, request: Callable[[str, Json], Any]) -> None:
        self.request = request
        """Send any method with any params; the four methods below are built on it."""
        self.now_ms = 0
        """The time of the latest model reply."""

    def model(
        self, system: str, messages: Sequence[Any], tools: Sequence[str], model: str | None = None
    ) -> Json:
        """The model's reply: `{"text", "calls": [{"id", "name", "arguments"}], "now_ms"}`."""
        reply: Json = self.request(
            "model", _present(system=system, messages=messages, tools=tools, model=model)
        )
        self.now_ms = reply["now_ms"]
        return reply

    def approve(self, name: str, arguments: Mapping[str, Any]) -> bool:
        """Whether the user lets this call execute."""
        approved: bool = self.request("approve", {"name": name, "arguments": arguments})["approved"]
        return approved

    def tool(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Execute a tool and return its output."""
        output: str = self.request("tool", {"name": name, "arguments": arguments})["output"]
        return output

    def ask_error(
        self, message: str, name: str | None = None, arguments: Mapping[str, Any] | None = None
    ) -> str:
        """`"retry"`, `"skip"` or `"abort"`. Give no `name` when it was the model that failed."""
        choice: str = self.request("ask_error", _present(message=message, name=name, arguments=arguments))[
            "choice"
        ]
        return choice


_Load = Callable[[Path], Mapping[str, Any]]
_Discover = Callable[[Path, Path], Mapping[str, Any]]
_Open = Callable[[Path, dict[str, str], World], Run]
_Methods = dict[str, Callable[[Json], object]]


def serve(
    *,
    name: str,
    version: str,
    load: _Load | None = None,
    discover: _Discover | None = None,
    open: _Open | None = None,
) -> None:
    """Answer the suite until stdin ends. Leave out the callbacks of profiles that you lack.

    - `load(path)` returns the canonical agent, or raises `Refused`.
    - `discover(project, home)` returns `{"default", "agents", "errors"}`.
    - `open(path, tools, world)` gets the host's tools as `{name: risk}`. It raises `Refused`, or
      returns `run(message)`, which returns `{"stop": ..., "text": ...}`.

    From this call on, whatever the process and its children write to stdout goes to stderr.
    """
    wire = _Wire()
    methods = _methods(wire.request, name, version, load, discover, open)
    while request := wire.next_request():
        wire.answer(_respond(request, methods))


def in_process(
    *,
    name: str,
    version: str,
    load: _Load | None = None,
    discover: _Discover | None = None,
    open: _Open | None = None,
) -> Callable[[Callable[[str, Json], Json]], _Methods]:
    """The callbacks of `serve`, as the suite's in-process connector takes them."""

    def start(ask: Callable[[str, Json], Json]) -> _Methods:
        def request(method: str, params: Json) -> Any:
            if "error" in (answer := ask(method, params)):
                raise Failed(answer["error"]["message"])
            return answer["result"]

        return _methods(request, name, version, load, discover, open)

    return start


def _methods(
    request: Callable[[str, Json], Any],
    name: str,
    version: str,
    load: _Load | None,
    discover: _Discover | None,
    open: _Open | None,
) -> _Methods:
    methods: _Methods = {"initialize": lambda _: {"protocol": PROTOCOL, "name": name, "version": version}}
    if load:
        methods["load"] = _refusing(lambda params: {"agent": load(Path(params["path"]))})
    if discover:
        methods["discover"] = lambda params: discover(Path(params["project"]), Path(params["home"]))
    if open:

        def open_conversation(params: Json) -> Json:
            methods["run"] = _not_open  # a refused file must not leave the last conversation running
            risks = {tool["name"]: tool["risk"] for tool in params["tools"]}
            run = open(Path(params["path"]), risks, World(request))
            methods["run"] = lambda params: run(params["message"])
            return {}

        methods |= {"open": _refusing(open_conversation), "run": _not_open}
    return methods


def _refusing(method: Callable[[Json], object]) -> Callable[[Json], object]:
    def refusing(params: Json) -> object:
        try:
            return method(params)
        except Refused as refusal:
            return {"errors": refusal.errors}

    return refusing


def _not_open(_: Json) -> NoReturn:
    raise RuntimeError("`run` needs a successful `open` before it")


def _present(**members: object) -> Json:
    return {key: value for key, value in members.items() if value is not None}


class _Message(msgspec.Struct):
    id: int | str | None = None
    method: str = ""  # empty in an answer
    params: Json = {}
    result: Any = None
    error: Json | None = None


_decode = msgspec.json.Decoder(_Message).decode
_encode = msgspec.json.Encoder(enc_hook=os.fspath).encode


def _line(message_id: object, **members: object) -> bytes:
    return _encode({"jsonrpc": "2.0", "id": message_id, **members}) + b"\n"


def _error(message_id: object, code: int, message: str) -> bytes:
    return _line(message_id, error={"code": code, "message": message.encode(errors="replace").decode()})


def _respond(request: _Message, methods: _Methods) -> bytes:
    if request.method not in methods:
        return _error(request.id, _METHOD_NOT_FOUND, f"this adapter has no method {request.method!r}")
    try:
        return _line(request.id, result=methods[request.method](request.params))
    except Exception as error:
        traceback.print_exc()
        return _error(request.id, _INTERNAL_ERROR, f"{type(error).__name__}: {error}")


class _Wire:
    """JSON-RPC over this process's original stdin and stdout.

    There is no reader thread, since a hand-off would cost more than the round trip. Of the callers
    that wait, one reads the next line and files it for whoever wants it.
    """

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout.flush()  # only now, so that earlier prints land on stderr too
        sys.stdout = sys.stderr

        self._ids = itertools.count(1)
        self._writing = threading.Lock()
        self._changed = threading.Condition()  # guards everything below
        self._reading = False
        self._ended = False
        self._requests: deque[_Message] = deque()
        self._outstanding: set[object] = set()
        self._answers: dict[object, _Message] = {}

    def request(self, method: str, params: Json) -> Any:
        request_id = next(self._ids)
        line = _line(request_id, method=method, params=params)
        with self._changed:
            self._outstanding.add(request_id)
        self._write(line)
        with self._changed:
            if not self._read_until(lambda: request_id in self._answers):
                _leave()
            answer = self._answers.pop(request_id)
        if answer.error is None:
            return answer.result
        raise (Failed if answer.error["code"] == _FAILED else RuntimeError)(answer.error["message"])

    def next_request(self) -> _Message | None:
        with self._changed:
            return self._requests.popleft() if self._read_until(lambda: self._requests) else None

    def answer(self, line: bytes) -> None:
        # A framework may return while its other threads still wait; `run` must be answered last.
        with self._changed:
            self._read_until(lambda: not self._outstanding)
        self._write(line)

    def _write(self, line: bytes) -> None:
        with self._writing:
            try:
                self._output.write(line)
                self._output.flush()
            except OSError:
                _leave()

    def _read_until(self, ready: Callable[[], object]) -> bool:
        """Called with the lock held. False if stdin ends first."""
        while not ready():
            if self._ended:
                return False
            if self._reading:
                self._changed.wait()
                continue
            self._reading = True
            self._changed.release()
            try:
                line = self._input.readline()
            finally:
                self._changed.acquire()
                self._reading = False
                self._changed.notify_all()
            self._file(line)
        return True

    def _file(self, line: bytes) -> None:
        if not line:
            self._ended = True
            return
        try:
            message = _decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            self._write(_error(None, _PARSE_ERROR, str(error)))
            return
        if message.method:
            self._requests.append(message)
        elif message.id in self._outstanding:
            self._outstanding.remove(message.id)
            self._answers[message.id] = message


def _leave() -> NoReturn:
    """The suite has gone. An exception would not do: the runtime could catch it and retry for ever."""
    sys.stderr.flush()
    os._exit(0)
