"""Faults in area `protocol`."""

from tests.mutants.implementation import Edit
from tests.mutants.runtime_faults.sites import (
    UNAVAILABLE,
    before,
    before_execution,
    breaks_core,
    breaks_strict,
    on_import,
)

FAULTS = [
    breaks_core(
        "a log line goes to stdout after a failure",
        "PROTOCOL-1",
        before("kit", "        raise (Failed if", "self._write(b'request failed\\n')"),
    ),
    breaks_core(
        "a user who cannot be reached crashes the run",
        "PROTOCOL-2",
        Edit("approval", "return False", "raise"),
    ),
    breaks_core(
        "the process exits when a tool is not in the host",
        "PROTOCOL-2",
        before(
            "runtime", f"        {UNAVAILABLE}", "if call.name not in self._tools.risks: raise SystemExit(1)"
        ),
        subtle=True,
    ),
    breaks_core(
        "an unanswered question is repeated for ever",
        "PROTOCOL-3",
        Edit("approval", "return False", "return approved(call, risk, mode, user)"),
        subtle=True,
    ),
    breaks_core(
        "an unknown method gets an internal error",
        "PROTOCOL-4",
        Edit("kit", "_METHOD_NOT_FOUND = -32601", "_METHOD_NOT_FOUND = -32603"),
    ),
    breaks_core(
        "an unknown member of an answer is an error",
        "PROTOCOL-5",
        before("kit", '        self.now_ms = reply["now_ms"]', "assert len(reply) == 3"),
    ),
    breaks_core(
        "the adapter outlives its stdin",
        "PROTOCOL-6",
        Edit(
            "kit",
            "        wire.answer(_respond(request, methods))",
            "        wire.answer(_respond(request, methods))\n    threading.Event().wait(60)",
        ),
    ),
    breaks_strict(
        "a host tool outside the catalogue crashes the run",
        "PROTOCOL-7",
        on_import("from .catalogue import RISKS"),
        before_execution("RISKS[call.name]"),
        subtle=True,
    ),
]
