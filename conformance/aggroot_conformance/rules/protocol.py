"""Area `protocol`. A connector notices the trouble; these rules say which requirement it violates."""

from aggroot_conformance.rules.verdicts import Held, RuleSet, Verdict, Verdicts, Violated
from aggroot_conformance.trace.events import RunStopped, Trouble
from aggroot_conformance.trace.model import ProbeTrace, Trace

RULES: RuleSet[Trace] = RuleSet()

_TROUBLES: dict[Trouble, str] = {
    "malformed": "PROTOCOL-1",
    "crash": "PROTOCOL-2",
    "hang": "PROTOCOL-2",
    "error": "PROTOCOL-2",
    "overrun": "PROTOCOL-3",
    "no such method": "PROTOCOL-4",
}
_PROBES = {"unknown method": "PROTOCOL-4", "unknown members": "PROTOCOL-5", "end of input": "PROTOCOL-6"}


def _unbroken(requirement: str, trace: Trace) -> Verdict:
    return Violated(requirement, trace.broken, trace.broken.message) if trace.broken else Held(requirement)


@RULES.rule(*dict.fromkeys(_TROUBLES.values()))
def core_cases_keep_the_protocol(trace: Trace) -> Verdicts:
    if trace.level != "core" or isinstance(trace, ProbeTrace):
        return
    if trace.broken:
        yield _unbroken(_TROUBLES[trace.broken.trouble], trace)
        return
    yield from (Held("PROTOCOL-1"), Held("PROTOCOL-2"))
    if "run" not in trace.features or trace.of(RunStopped):  # an adapter without runs has no endless one
        yield Held("PROTOCOL-3")


@RULES.rule(*_PROBES.values())
def probes_are_answered(trace: Trace) -> Verdicts:
    if isinstance(trace, ProbeTrace):
        yield _unbroken(_PROBES[trace.sends], trace)


@RULES.rule("PROTOCOL-7")
def strict_cases_keep_the_protocol(trace: Trace) -> Verdicts:
    if trace.level == "strict":
        yield _unbroken("PROTOCOL-7", trace)
