"""Plays a case against an adapter."""

from collections.abc import Set
from threading import Event
from typing import Any

from aggroot_conformance.cases.json_spelling import JsonSpelling
from aggroot_conformance.cases.model import Case, FileCase, Probe, Scenario, TreeCase
from aggroot_conformance.cases.scripting import call, reply, scenario
from aggroot_conformance.cases.variants import agent_file, plain_text
from aggroot_conformance.world.client import Adapter
from aggroot_conformance.world.director import Director
from aggroot_conformance.world.messages import Discovered, Loaded, Opened, Stopped
from aggroot_conformance.world.process import Launch
from aggroot_conformance.world.stage import Stage, place_of
from aggroot_conformance.world.transcript import Incident, Transcript

METHODS: dict[type[Case], str] = {FileCase: "load", TreeCase: "discover", Scenario: "run"}
"""What each kind of case needs. `run` stands for `open` too."""

SIMPLEST: dict[str, Case] = {
    "load": FileCase("json", (agent_file({"name": "a"}, JsonSpelling()),)),
    "discover": TreeCase(),
    "run": scenario({"approval_mode": "always_ask"}, [reply(call("Read"))]),
}


class Player:
    def __init__(self, launch: Launch, lacking: Set[str] = frozenset(), halted: Event | None = None) -> None:
        self._halted = halted
        self.adapter = Adapter(launch)
        self.stage = Stage()
        self.lacking = lacking
        self.given_up: set[str] = set()
        """Methods that keep breaking, and that no case is to send just on the side."""

    def close(self) -> None:
        try:
            self.adapter.close()
        finally:
            self.stage.close()

    def play(self, case: Case) -> Transcript:
        if self._halted and self._halted.is_set():
            raise KeyboardInterrupt  # only the main thread gets the real one
        transcript = Transcript(case, self.lacking)
        try:
            self._play(case, transcript)
        except Incident as incident:
            transcript.incident = incident
        return transcript

    def _play(self, case: Case, transcript: Transcript) -> None:
        if isinstance(case, Scenario):
            self._converse(case, transcript)
        elif isinstance(case, FileCase):
            self._load(case, transcript)
        elif isinstance(case, TreeCase):
            self._discover(case, transcript)
        else:
            self._probe(case)

    def _load(self, case: FileCase, transcript: Transcript) -> None:
        for file in case.files:
            transcript.level = file.level
            path = self.stage.agent_file(case.syntax, file.content)
            transcript.loads.append(loaded := self.adapter.request("load", {"path": path}, Loaded))
        if loaded.errors and file.agent is None:
            transcript.open_withheld = "open" in self.given_up
            if transcript.open_withheld:
                return
            try:
                transcript.opened = self.adapter.request("open", {"path": path, "tools": []}, Opened)
            except Incident as incident:
                if incident.trouble != "no such method":
                    transcript.level = "strict"  # only CONFIG-30 asks for this
                    raise

    def _discover(self, case: TreeCase, transcript: Transcript) -> None:
        transcript.level = case.level
        folders = self.stage.tree(case)
        params = {"project": str(folders["project"]), "home": str(folders["global"])}
        transcript.discovered = self.adapter.request("discover", params, Discovered)
        for error in transcript.discovered.errors:
            error.path = place_of(error.path, folders)

    def _converse(self, case: Scenario, transcript: Transcript) -> None:
        transcript.level = case.level
        path = self.stage.agent_file(case.syntax, plain_text(case.agent, case.syntax).encode())
        tools = [{"name": name, "risk": risk} for name, risk in case.tools.items()]
        transcript.opened = self.adapter.request("open", {"path": path, "tools": tools}, Opened)
        now_ms = 0
        for run in () if transcript.opened.errors else case.runs:
            director = Director(run, now_ms)
            transcript.runs.append(director.log)
            director.finish(self.adapter.request("run", {"message": run.message}, Stopped, director.serve))
            now_ms = director.now_ms

    def _probe(self, probe: Probe) -> None:
        if probe.sends == "end of input":
            self.adapter.end_input()
        elif probe.sends == "unknown method":
            self._send_unknown_method()
        else:
            self._send_unknown_members()

    def _send_unknown_method(self) -> None:
        try:
            self.adapter.request("no_such_method", {}, Any)
        except Incident as incident:
            if incident.trouble != "no such method":
                raise
        else:
            raise Incident("error", "the adapter answered the unknown method `no_such_method` with a result")

    def _send_unknown_members(self) -> None:
        methods = [method for method in SIMPLEST if method not in {*self.lacking, *self.given_up}]
        working = {method: seen for method in methods if not (seen := self.play(SIMPLEST[method])).incident}
        if not working:
            with self.adapter.padded():
                self.adapter.start()
        for method, plain in working.items():
            with self.adapter.padded():
                self._play(case := plain.case, padded := Transcript(case))
            # An implementation whose results drift by themselves has another fault.
            if _gist(padded) != _gist(plain) == _gist(self.play(case)):
                raise Incident(
                    "error", f"`{method}` gave another result when the messages had an unknown member"
                )


def _gist(transcript: Transcript) -> object:
    """What a lawful adapter cannot vary between two plays of a simplest case."""
    found = transcript.discovered
    return (
        [loaded.agent is None for loaded in transcript.loads],
        found and found.default,
        [log.result and log.result.stop for log in transcript.runs],
    )
