"""The methods of the adapter protocol, whatever carries its messages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal, TypeVar, cast

import msgspec
from msgspec import Raw

from aggroot_conformance.connectors.interface import Implementation
from aggroot_conformance.spec.agents import Risk
from aggroot_conformance.spec.features import Feature
from aggroot_conformance.spec.requirements import PROTOCOL
from aggroot_conformance.spec.values import Json, Probing
from aggroot_conformance.trace.events import (
    REQUESTS,
    Answer,
    ApprovalAnswered,
    Discovered,
    ExecutionEnded,
    Loaded,
    ModelFailed,
    ModelReplied,
    Opened,
    Request,
    RunStopped,
)
from aggroot_conformance.world.incident import Incident
from aggroot_conformance.world.responder import Responder

T = TypeVar("T")


class _Initialized(Implementation, frozen=True):
    protocol: Literal[1]


def decode(data: bytes | Raw, kind: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        shown = bytes(data)[:200].decode(errors="backslashreplace").rstrip("\n")
        raise Incident("malformed", f"{what} ({error}): {shown or 'an empty line'}") from error


def decode_request(method: str, params: bytes | Raw) -> Request:
    if method not in REQUESTS:
        raise Incident("malformed", f"the adapter sent a request for the unknown method `{method[:80]}`")
    return decode(params, REQUESTS[method], f"the params of `{method}` are malformed")


class JsonRpcConnector(ABC):
    def __init__(self, features: frozenset[Feature]) -> None:
        self.features = features
        self.starts = 0
        self._padding: Json = {}

    @property
    @abstractmethod
    def is_running(self) -> bool: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _exchange(self, method: str, params: Json, responder: Responder | None) -> bytes | Raw:
        """Returns the result, having served the implementation's own requests meanwhile."""

    def _end_input(self) -> None:
        raise NotImplementedError("only a process has an input")

    def stderr(self) -> str:
        return ""

    def restart(self) -> Implementation:
        self.stop()
        self.starts += 1
        self._start()
        try:
            initialized = self._request("initialize", {"protocol": PROTOCOL}, _Initialized)
        except Incident:
            self.stop()
            raise
        return Implementation(initialized.name, initialized.version)

    def load(self, path: str) -> Loaded:
        return self._request("load", {"path": path}, Loaded)

    def discover(self, project: str, home: str) -> Discovered:
        return self._request("discover", {"project": project, "home": home}, Discovered)

    def open(self, path: str, host: Mapping[str, Risk]) -> Opened:
        tools = [{"name": name, "risk": risk} for name, risk in host.items()]
        return self._request("open", {"path": path, "tools": tools}, Opened)

    def run(self, message: str, responder: Responder) -> RunStopped:
        return self._request("run", {"message": message}, RunStopped, responder)

    def probe(self, sends: Probing, plays: Mapping[str, Callable[[], object]]) -> None:
        if not self.is_running:
            self.restart()
        if sends == "end of input":
            self._end_input()
        elif sends == "unknown members":
            self._send_unknown_members(plays)
        else:
            try:
                self._request("no_such_method", {}, object)
            except Incident as incident:
                if incident.trouble == "no such method":
                    return
                raise
            raise Incident("error", "the adapter answered the unknown method `no_such_method` with a result")

    def _send_unknown_members(self, plays: Mapping[str, Callable[[], object]]) -> None:
        plain = {}
        for method, play in plays.items():
            with suppress(Incident):  # that is another requirement's business
                plain[method] = play()
        if not plain:
            self._padded(self.restart)
        for method, result in plain.items():
            # An implementation whose results drift by themselves has another fault.
            if self._padded(plays[method]) != result == plays[method]():
                raise Incident(
                    "error", f"`{method}` gave another result when the messages had an unknown member"
                )

    def _padded(self, action: Callable[[], T]) -> T:
        self._padding = {"x-later": {"added": [1]}}
        try:
            return action()
        finally:
            self._padding = {}

    def _request(self, method: str, params: Json, kind: type[T], responder: Responder | None = None) -> T:
        if not self.is_running:
            self.restart()
        try:
            result = self._exchange(method, params | self._padding, responder)
            return decode(result, kind, f"the result of `{method}` is malformed")
        except Incident as incident:
            incident.method, incident.stderr = method, incident.stderr or self.stderr()
            raise

    def _response(self, answer: Answer) -> Json:
        """The `result` or the `error` of the message that carries it."""
        failure, result = "the user cannot be reached", cast(Json, {})
        if isinstance(answer, ModelReplied):
            result = {"text": answer.text, "calls": answer.calls, "now_ms": answer.now_ms}
        elif isinstance(answer, ModelFailed):
            failure = answer.message
        elif isinstance(answer, ExecutionEnded):
            failure, result = answer.text, {} if answer.failed else {"output": answer.text}
        elif isinstance(answer, ApprovalAnswered):
            result = {} if answer.answer == "unreachable" else {"approved": answer.answer == "yes"}
        elif answer.choice != "unreachable":
            result = {"choice": answer.choice}
        return {"result": result | self._padding} if result else {"error": {"code": 1, "message": failure}}
