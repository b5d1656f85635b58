"""Areas `config` and `markdown`. A file names the requirement that it tests, so few rules serve them all."""

from aggroot_conformance.cases.model import AgentFile, FileCase
from aggroot_conformance.cases.twists import PLAIN
from aggroot_conformance.cases.values import shown
from aggroot_conformance.rules.book import Breach, Chapter, Checks, suspects
from aggroot_conformance.rules.differences import Difference, differences, states
from aggroot_conformance.spec import select
from aggroot_conformance.world.messages import Loaded
from aggroot_conformance.world.transcript import Transcript

_DEFAULTS = {"json": "CONFIG-20", "md": "MARKDOWN-26"}
_NAMES_THE_FIELD = {"json": "CONFIG-29", "md": "MARKDOWN-27"}
_JUDGED_ON_OTHER_FILES = {*_DEFAULTS.values(), *_NAMES_THE_FIELD.values(), "CONFIG-30", "MARKDOWN-2"}
_VARIANTS = [
    requirement.id
    for requirement in select(["config", "markdown"])
    if requirement.id not in {*_JUDGED_ON_OTHER_FILES, *PLAIN.values()}
]


class Load:
    """One file, and what the implementation made of it."""

    def __init__(self, case: FileCase, index: int, loaded: Loaded) -> None:
        self.index = index
        self.file: AgentFile = case.files[index]
        self.loaded = loaded
        self.differences: list[Difference] = []
        if self.file.agent is not None and loaded.agent is not None:
            self.differences = differences(self.file.agent, loaded.agent, has_body=case.syntax == "md")

    @property
    def refusal(self) -> str:
        return f"refused: {shown(self.loaded.errors[0].message, 300)}" if self.loaded.errors else ""

    @property
    def is_right_at_core(self) -> bool:
        return not self.loaded.errors and not any(difference.at_core for difference in self.differences)


class Loads:
    """The files of a case, up to the first that did not load as it should: the rest would prove nothing."""

    def __init__(self, case: FileCase, transcript: Transcript) -> None:
        self.syntax = case.syntax
        self.transcript = transcript
        self.plain: list[Load] = []
        self.variants: list[Load] = []
        self.defects: list[Load] = []
        for index, loaded in enumerate(transcript.loads):
            load = Load(case, index, loaded)
            if load.file.agent is None:
                self.defects.append(load)
            else:
                (self.plain if load.file.requirements[0] == PLAIN[case.syntax] else self.variants).append(
                    load
                )
            if not load.is_right_at_core:
                break

    def is_body(self, difference: Difference) -> bool:
        return self.syntax == "md" and difference.path == ("identity",)

    def owner(self, difference: Difference) -> str:
        """The requirement that a difference in a plain file breaks."""
        if self.is_body(difference):
            return "MARKDOWN-2" if difference.at_core else "MARKDOWN-10"
        return (PLAIN if difference.at_core else _DEFAULTS)[self.syntax]


RULES: Chapter[Loads] = Chapter()


@RULES.rule(*PLAIN.values(), *_DEFAULTS.values(), "MARKDOWN-2")
def a_plain_file_gives_its_values_and_the_defaults(loads: Loads) -> Checks:
    for load in loads.plain:
        if load.refusal:
            yield Breach(load.index, load.refusal, (PLAIN[loads.syntax],))
            continue
        yield from (PLAIN[loads.syntax], _DEFAULTS[loads.syntax])
        if loads.syntax == "md" and "identity" in (load.file.agent or ()):
            yield "MARKDOWN-2"
        for difference in load.differences:
            yield Breach(load.index, str(difference), (loads.owner(difference),))


@RULES.rule(*_VARIANTS)
def a_variant_loads_or_is_refused(loads: Loads) -> Checks:
    for load in loads.variants:
        yield _variant(loads, load)
    for load in loads.defects:
        requirement = load.file.requirements[0]
        yield (
            requirement if load.refusal else Breach(load.index, "loaded, and must be refused", (requirement,))
        )


def _variant(loads: Loads, load: Load) -> str | Breach:
    tested = load.file.requirements
    if load.refusal:
        return Breach(load.index, load.refusal, tested)
    for difference in load.differences:
        if difference.at_core:
            return Breach(load.index, str(difference), tested)
    # What is wrong in the plain twin too is not the variant's doing.
    known = {difference.path for twin in loads.plain for difference in twin.differences}
    for difference in load.differences if load.file.level == "strict" else ():
        if difference.path not in known:
            unseen_in_twin = any(states(twin.file.agent, difference.path[:2]) for twin in loads.plain)
            other = loads.owner(difference) if unseen_in_twin or loads.is_body(difference) else ""
            return Breach(load.index, str(difference), suspects(*tested, other))
    return tested[0]


@RULES.rule(*_NAMES_THE_FIELD.values())
def a_refusal_names_the_field(loads: Loads) -> Checks:
    requirement = _NAMES_THE_FIELD[loads.syntax]
    for load in loads.defects:
        if load.file.fields and load.loaded.errors:
            named = [error.field for error in load.loaded.errors]
            if set(named).isdisjoint(load.file.fields):
                wanted = " or ".join(load.file.fields)
                yield Breach(load.index, f"the errors name {shown(named)}, not {wanted}", (requirement,))
            else:
                yield requirement


@RULES.rule("CONFIG-30")
def a_refused_file_does_not_open(loads: Loads) -> Checks:
    seen = loads.transcript
    for load in loads.defects:
        if load.refusal and not seen.incident:
            refused = seen.opened is None or bool(seen.opened.errors)
            yield refused or Breach(load.index, "`load` refuses this file, and `open` accepts it")
