"""Areas `config` and `markdown`. A file names the requirement that it tests, so few rules serve them all."""

from aggroot_conformance.rules.differences import Difference, differences
from aggroot_conformance.rules.verdicts import Held, RuleSet, Verdicts, Violated, verdict
from aggroot_conformance.spec.files import PLAIN, AgentFile, Syntax
from aggroot_conformance.spec.requirements import select
from aggroot_conformance.spec.values import shown
from aggroot_conformance.trace.events import Loaded, Opened, OpenMissing
from aggroot_conformance.trace.model import FileTrace

_DEFAULTS = {"json": "CONFIG-20", "md": "MARKDOWN-26"}
_NAMES_THE_FIELD = {"json": "CONFIG-29", "md": "MARKDOWN-27"}
_OF_PLAIN_FILES = (*PLAIN.values(), *_DEFAULTS.values(), "MARKDOWN-2")
_OF_VARIANTS = [
    requirement.id
    for requirement in select(["config", "markdown"])
    if requirement.id not in (*_OF_PLAIN_FILES, *_NAMES_THE_FIELD.values(), "CONFIG-30")
]


class Load:
    """One file, and what the implementation made of it."""

    def __init__(self, syntax: Syntax, file: AgentFile, loaded: Loaded) -> None:
        self.file = file
        self.loaded = loaded
        self.refusal = f"refused: {shown(loaded.errors[0].message, 300)}" if loaded.errors else ""
        self.differences: list[Difference] = []
        if file.agent is not None and loaded.agent is not None:
            self.differences = differences(file.agent, loaded.agent, has_body=syntax == "md")

    @property
    def is_right_at_core(self) -> bool:
        return not self.refusal and not any(difference.at_core for difference in self.differences)


class Loads:
    """The files of a case that prove something: those whose twin, and forms if any, loaded as they should."""

    def __init__(self, trace: FileTrace) -> None:
        self.trace = trace
        self.syntax = trace.syntax
        self.plain: list[Load] = []
        self.variants: list[Load] = []
        self.defects: list[Load] = []
        for file, loaded in zip(trace.files, trace.of(Loaded), strict=False):
            # A file that core judges is built on the twin alone.
            basis = self.plain[:1] if file.level == "core" else (*self.plain, *self.variants)
            if all(earlier.is_right_at_core for earlier in basis):
                loading = self.plain if file.requirements[0] == PLAIN[self.syntax] else self.variants
                (self.defects if file.agent is None else loading).append(Load(self.syntax, file, loaded))


RULES: RuleSet[Loads] = RuleSet()


@RULES.rule(*_OF_PLAIN_FILES, "MARKDOWN-10")
def a_plain_file_gives_its_values_and_the_defaults(loads: Loads) -> Verdicts:
    for load in loads.plain:
        yield verdict(PLAIN[loads.syntax], load.loaded, load.refusal)
        if not load.refusal:
            yield Held(_DEFAULTS[loads.syntax])
            if loads.syntax == "md" and "identity" in (load.file.agent or ()):
                yield Held("MARKDOWN-2")
        for difference in load.differences:
            if loads.syntax == "md" and difference.path == ("identity",):
                requirement = "MARKDOWN-2" if difference.at_core else "MARKDOWN-10"
            else:
                requirement = PLAIN[loads.syntax] if difference.at_core else _DEFAULTS[loads.syntax]
            yield Violated(requirement, load.loaded, str(difference))


@RULES.rule(*_OF_VARIANTS)
def a_variant_loads_with_its_meaning(loads: Loads) -> Verdicts:
    # What is wrong in the plain twin too is not the variant's doing.
    in_twin = {difference.path for twin in loads.plain for difference in twin.differences}
    for load in loads.variants:
        wrong = [each for each in load.differences if each.at_core]
        if load.file.level == "strict":
            wrong += [each for each in load.differences if each.path not in in_twin]
        yield verdict(load.file.requirements[0], load.loaded, str(wrong[0]) if wrong else load.refusal)


@RULES.rule(*_OF_VARIANTS)
def a_defect_is_refused(loads: Loads) -> Verdicts:
    for load in loads.defects:
        problem = "" if load.refusal else "loaded, and must be refused"
        yield verdict(load.file.requirements[0], load.loaded, problem)


@RULES.rule(*_NAMES_THE_FIELD.values())
def a_refusal_names_the_field(loads: Loads) -> Verdicts:
    for load in loads.defects:
        if load.file.fields and load.loaded.errors:
            named, wanted = [error.field for error in load.loaded.errors], load.file.fields
            problem = (
                ""
                if set(named) & set(wanted)
                else f"the errors name {shown(named)}, not {' or '.join(wanted)}"
            )
            yield verdict(_NAMES_THE_FIELD[loads.syntax], load.loaded, problem)


@RULES.rule("CONFIG-30")
def a_refused_file_does_not_open(loads: Loads) -> Verdicts:
    if any(load.refusal for load in loads.defects):
        yield from (Held("CONFIG-30") for _ in loads.trace.of(OpenMissing))
        for opened in loads.trace.of(Opened):
            problem = "" if opened.errors else "`load` refuses this file, and `open` accepts it"
            yield verdict("CONFIG-30", opened, problem)
