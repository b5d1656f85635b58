"""Area `protocol`. The client notices the incidents; these rules say whose they are."""

from aggroot_conformance.cases.model import Probe
from aggroot_conformance.rules.book import Breach, Chapter, Checks
from aggroot_conformance.world.transcript import Transcript, Trouble

RULES: Chapter[Transcript] = Chapter()

_TROUBLES: dict[Trouble, str] = {
    "malformed": "PROTOCOL-1",
    "crash": "PROTOCOL-2",
    "hang": "PROTOCOL-2",
    "error": "PROTOCOL-2",
    "overrun": "PROTOCOL-3",
    "no such method": "PROTOCOL-4",
}
_PROBES = {"unknown method": "PROTOCOL-4", "unknown members": "PROTOCOL-5", "end of input": "PROTOCOL-6"}


@RULES.rule("PROTOCOL-1", "PROTOCOL-2", "PROTOCOL-3")
def core_cases_keep_the_protocol(seen: Transcript) -> Checks:
    if seen.level != "core" or isinstance(seen.case, Probe):
        return
    if seen.incident:
        yield Breach(seen.incident, str(seen.incident), (_TROUBLES[seen.incident.trouble],))
    else:
        yield from ("PROTOCOL-1", "PROTOCOL-2")
        if seen.runs or "run" in seen.lacking:  # an adapter without runs has no endless one
            yield "PROTOCOL-3"


@RULES.rule(*_PROBES.values())
def probes_are_answered(seen: Transcript) -> Checks:
    if isinstance(seen.case, Probe):
        requirement = _PROBES[seen.case.sends]
        yield Breach(seen.incident, str(seen.incident), (requirement,)) if seen.incident else requirement


@RULES.rule("PROTOCOL-7")
def strict_cases_keep_the_protocol(seen: Transcript) -> Checks:
    if seen.level == "strict":
        yield not seen.incident or Breach(seen.incident, str(seen.incident))
