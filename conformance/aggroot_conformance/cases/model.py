"""Cases as plain data. Each is whole before it runs, and survives a trip through JSON."""

import re

from aggroot_conformance.spec.agents import BUILT_INS, Risk, Settings, level_of, with_defaults
from aggroot_conformance.spec.features import Feature, Method
from aggroot_conformance.spec.files import AgentFile, Data, Layout, Made, Syntax, TreeFile
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.spec.values import Approval, Choice, Json, Probing, call_key

_PLAIN_MARKDOWN_NAME = re.compile(r"[^./][^/]*\.md")


class FileCase(Data, frozen=True, tag_field="kind", tag="file"):
    syntax: Syntax
    files: tuple[AgentFile, ...]
    """A file that is valid at core, then variants. Each counts only if those it builds on loaded rightly."""

    @property
    def level(self) -> Level:
        return self.files[-1].level


class TreeCase(Data, frozen=True, tag_field="kind", tag="tree"):
    files: tuple[TreeFile, ...] = ()
    layout: Layout = "apart"
    made: Made = ""
    """How much of an agent folder exists where it has no files."""

    @property
    def level(self) -> Level:
        """Core if it has only plain Markdown files with distinct names that are not built in."""
        names = {file.agent["name"] for file in self.files if file.agent} - set(BUILT_INS)
        is_core = (
            len(names) == len(self.files)
            and self.layout != "project is home"
            and all(
                _PLAIN_MARKDOWN_NAME.fullmatch(file.path) and file.link == "no" and file.place != "above"
                for file in self.files
            )
        )
        return "core" if is_core else "strict"


class Call(Data, frozen=True):
    id: str
    name: str
    arguments: Json
    output: str = ""
    approval: Approval = "yes"
    failures: int = 0
    """This many attempts fail before one succeeds."""
    choices: tuple[Choice, ...] = ()
    """The user's answers about those failures. After the last, it is `abort`."""
    hold_ms: int = 0
    """The answer to an execution is held back this long."""


class Reply(Data, frozen=True):
    calls: tuple[Call, ...] = ()
    text: str = ""
    now_ms: int = 0
    failures: int = 0
    """This many model requests fail before one gets this reply."""
    choices: tuple[Choice, ...] = ()


class Run(Data, frozen=True):
    message: str
    replies: tuple[Reply, ...] = ()
    """After the last of these, the model replies without calls."""


class Scenario(Data, frozen=True, tag_field="kind", tag="scenario"):
    agent: Json
    """The canonical agent without its defaults."""
    tools: dict[str, Risk]
    runs: tuple[Run, ...]
    syntax: Syntax = "json"

    @property
    def level(self) -> Level:
        return level_of(self.agent, self.tools)

    @property
    def calls(self) -> list[Call]:
        return [call for run in self.runs for reply in run.replies for call in reply.calls]


class Probe(Data, frozen=True, tag_field="kind", tag="probe"):
    """A check of the protocol itself."""

    sends: Probing

    @property
    def level(self) -> Level:
        return "core"


Case = FileCase | TreeCase | Scenario | Probe


def method_of(case: Case) -> Method | None:
    methods: dict[type[Case], Method] = {FileCase: "load", TreeCase: "discover", Scenario: "run"}
    return methods.get(type(case))


def needs(case: Case, feature: Feature) -> bool:
    if feature == "process":
        return case == Probe("end of input")
    if feature == "clock" and isinstance(case, Scenario):
        times = {reply.now_ms for run in case.runs for reply in run.replies}
        repeats = len({call_key(call.name, call.arguments) for call in case.calls}) < len(case.calls)
        return repeats and (len(times) > 1 or Settings(case.agent, case.tools).window < 1000)
    return feature == method_of(case)


def is_fair(scenario: Scenario) -> bool:
    """Whether all lawful implementations must treat it alike, though approvals and executions have no ids."""
    loop = with_defaults(scenario.agent)["loop"]
    may_loop = len(scenario.calls) >= loop["loopThreshold"]
    for run in scenario.runs:
        for reply in run.replies:
            positions: dict[bytes, list[int]] = {}
            for position, call in enumerate(reply.calls):
                positions.setdefault(call_key(call.name, call.arguments), []).append(position)
            for places in (places for places in positions.values() if len(places) > 1):
                same = [reply.calls[place] for place in places]
                if any(call.failures or call.output != same[0].output for call in same):
                    return False
                # Which of them gets which answer is free, so it must not matter.
                apart = places[-1] - places[0] >= len(places)
                if len({call.approval for call in same}) > 1 and (apart or may_loop):
                    return False
    return bool(loop["maxCallHistory"] >= loop["loopThreshold"])
