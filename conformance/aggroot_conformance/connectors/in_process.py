"""An implementation in this process: the adapter protocol's methods, as functions."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from traceback import format_exc

import msgspec

from aggroot_conformance.connectors.jsonrpc import JsonRpcConnector, decode_request
from aggroot_conformance.spec.values import Json
from aggroot_conformance.world.incident import Incident
from aggroot_conformance.world.responder import Responder, held_ms

Ask = Callable[[str, Json], Json]
"""Sends a request to the suite, and returns the `result` or the `error` under that key."""
Start = Callable[[Ask], Mapping[str, Callable[[Json], object]]]
"""Makes a fresh instance of the implementation, and returns its methods by name."""

_encode = msgspec.json.Encoder(enc_hook=os.fspath).encode
_decode = msgspec.json.Decoder(Json).decode


class _Abandoned(BaseException):
    """Unwinds the implementation after an incident. A retry loop would catch an `Exception`."""


class InProcessConnector(JsonRpcConnector):
    """Values still pass through JSON, so that the two sides share nothing. No timeout can end a hang."""

    def __init__(self, start: Start, *, has_clock: bool = True) -> None:
        super().__init__(frozenset(["clock"] if has_clock else []))
        self._make = start
        self._methods: Mapping[str, Callable[[Json], object]] | None = None
        self._responder: Responder | None = None
        self._incident: Incident | None = None
        self._answering = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._methods is not None

    def stop(self) -> None:
        self._methods = None

    def _start(self) -> None:
        self._methods = self._make(self._ask)

    def _exchange(self, method: str, params: Json, responder: Responder | None) -> bytes:
        if not self._methods or method not in self._methods:
            raise Incident("no such method", f"the implementation has no method `{method}`")
        self._responder, self._incident = responder, None
        try:
            result = _encode(self._methods[method](params))
        except (SystemExit, _Abandoned) as error:
            self._incident = self._incident or Incident("crash", f"the implementation raised {error!r}")
        except Exception as error:
            if not self._incident:
                raise Incident("error", f"the implementation raised {error!r:.2000}", format_exc()) from error
        if self._incident:
            self.stop()
            raise self._incident
        return result

    def _ask(self, method: str, params: Json) -> Json:
        try:
            if not (responder := self._responder):
                raise Incident(
                    "malformed", f"the implementation sent the request `{method[:80]}` outside a run"
                )
            with self._answering:
                answer = responder.answer(decode_request(method, _encode(params)))
        except Incident as incident:
            self._incident = self._incident or incident
            raise _Abandoned from incident
        if held_ms(answer):
            time.sleep(held_ms(answer) / 1000)
            responder.record(answer)
        return _decode(_encode(self._response(answer)))
