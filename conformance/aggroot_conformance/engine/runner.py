"""Plays a case through a connector, and judges its trace."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from aggroot_conformance.cases.json_spelling import JsonSpelling
from aggroot_conformance.cases.model import Case, FileCase, Probe, Scenario, TreeCase
from aggroot_conformance.cases.scripting import call, reply, scenario
from aggroot_conformance.cases.variants import agent_file, plain_text
from aggroot_conformance.connectors.interface import Connector
from aggroot_conformance.engine.batches import ItemsOf
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.engine.timeline import timeline
from aggroot_conformance.rules import Judgement, judge
from aggroot_conformance.rules.verdicts import Violated
from aggroot_conformance.spec.features import Feature, Method
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.spec.values import Json
from aggroot_conformance.trace.events import (
    Discovered,
    Event,
    Loaded,
    OpenMissing,
    ProtocolBroken,
    RunStarted,
    RunStopped,
)
from aggroot_conformance.trace.model import ConversationTrace, FileTrace, ProbeTrace, Trace, TreeTrace
from aggroot_conformance.world.incident import Incident
from aggroot_conformance.world.responder import Responder
from aggroot_conformance.world.workspace import Workspace, place_of

SIMPLEST: dict[Method, Case] = {
    "load": FileCase("json", (agent_file({"name": "a"}, JsonSpelling()),)),
    "discover": TreeCase(),
    "run": scenario({"approval_mode": "always_ask"}, [reply(call("Read"))]),
}
Record = Callable[[Event], None]


class Support(Struct, frozen=True):
    """What an implementation has been found to support."""

    methods: frozenset[Method] = frozenset(SIMPLEST)
    given_up: frozenset[tuple[str, Level]] = frozenset()
    """The methods that kept hanging or crashing, each with the level of those cases."""


class Played(NamedTuple):
    case: Case
    trace: Trace
    held: frozenset[str]
    violations: list[Violated]
    stderr: str

    @property
    def hung(self) -> bool:
        return self.trace.broken is not None and self.trace.broken.trouble == "hang"

    def counterexample(self, violation: Violated) -> Counterexample:
        stderr = self.stderr if violation.event is self.trace.broken else ""
        return Counterexample(violation.why, timeline(self.trace, violation), self.case, stderr=stderr)


class Runner:
    def __init__(
        self,
        connector: Connector,
        folder: str | None = None,
        items_of: ItemsOf = lambda part: part.items(),
        judge: Callable[[Trace], Judgement] = judge,
    ) -> None:
        """Runs on many implementations can cache `items_of` and `judge`, which are pure functions."""
        self._judge = judge
        self.items_of = items_of
        self.connector = connector
        self.workspace = Workspace(folder)
        self.support = Support()

    def close(self) -> None:
        try:
            self.connector.stop()
        finally:
            self.workspace.close()

    def start_afresh(self, before: Iterable[Case] = ()) -> None:
        """From here on, a new instance of the implementation that has served just these cases."""
        self.connector.stop()
        for case in before:
            self.play(case)

    def play(self, case: Case, *, to_show: bool = False) -> Played:
        """Raises `CannotWrite`. A play that is `to_show` waits for the stderr that explains an incident."""
        played = self._judged(case, to_show=to_show)
        if played.violations and _has_two_spellings(case):
            in_utf8 = self._judged(case, to_show=to_show, utf8_names=True)
            return min(played, in_utf8, key=lambda each: len(each.violations))
        return played

    def _judged(self, case: Case, *, to_show: bool, utf8_names: bool = False) -> Played:
        events: list[Event] = []
        stderr = ""
        try:
            self._send(case, events.append, utf8_names=utf8_names)
        except Incident as incident:
            events.append(ProtocolBroken(incident.trouble, str(incident), incident.method))
            if to_show and self.connector.is_running:
                time.sleep(0.1)
            stderr = self.connector.stderr() or incident.stderr
        trace = _trace(case, tuple(events), self.connector.features | self.support.methods)
        return Played(case, trace, *self._judge(trace), stderr)

    def _send(self, case: Case, record: Record, *, utf8_names: bool = False) -> None:
        if isinstance(case, Scenario):
            self._converse(case, record)
        elif isinstance(case, FileCase):
            self._load(case, record)
        elif isinstance(case, TreeCase):
            folders = self.workspace.tree(case, utf8_names=utf8_names)
            found = self.connector.discover(str(folders["project"]), str(folders["global"]))
            errors = tuple(replace(error, path=place_of(error.path, folders)) for error in found.errors)
            record(replace(found, errors=errors))
        else:
            usable = [
                m for m in SIMPLEST if m in self.support.methods and (m, "core") not in self.support.given_up
            ]
            self.connector.probe(case.sends, {method: partial(self._gist, method) for method in usable})

    def _load(self, case: FileCase, record: Record) -> None:
        for file in case.files:
            path = self.workspace.agent_file(case.syntax, file.content)
            record(loaded := self.connector.load(path))
        if loaded.errors and file.agent is None and ("open", "strict") not in self.support.given_up:
            try:
                record(self.connector.open(path, {}))
            except Incident as incident:
                if incident.trouble != "no such method":
                    raise
                record(OpenMissing())

    def _converse(self, case: Scenario, record: Record) -> None:
        path = self.workspace.agent_file(case.syntax, plain_text(case.agent, case.syntax).encode())
        record(opened := self.connector.open(path, case.tools))
        now_ms = 0
        for run in () if opened.errors else case.runs:
            record(RunStarted(run.message))
            responder = Responder(run, now_ms, record)
            record(self.connector.run(run.message, responder))
            now_ms = responder.now_ms

    def _gist(self, method: Method) -> list[object]:
        """What a lawful implementation cannot vary between two plays of a simplest case."""
        events: list[Event] = []
        self._send(SIMPLEST[method], events.append)
        return [
            *(event.agent is None for event in events if isinstance(event, Loaded)),
            *(event.default for event in events if isinstance(event, Discovered)),
            *(event.stop for event in events if isinstance(event, RunStopped)),
        ]


def _has_two_spellings(case: Case) -> bool:
    """Outside a UTF-8 locale, some implementations take file names for UTF-8 and others go by the locale."""
    return isinstance(case, TreeCase) and any(os.fsencode(f.path) != f.path.encode() for f in case.files)


def _trace(case: Case, events: tuple[Event, ...], features: frozenset[Feature]) -> Trace:
    seen: Json = {"events": events, "features": features, "level": case.level}
    if isinstance(case, Scenario):
        return ConversationTrace(case.agent, case.tools, case.syntax, **seen)
    if isinstance(case, TreeCase):
        return TreeTrace(case.files, case.layout, **seen)
    if isinstance(case, Probe):
        return ProbeTrace(case.sends, **seen)
    if isinstance(events[-1], ProtocolBroken):
        # After the last file comes `open`, which only CONFIG-30 asks for.
        unloaded = case.files[len(events) - 1 :]
        seen["level"] = unloaded[0].level if unloaded else "strict"
    return FileTrace(case.syntax, case.files, **seen)
