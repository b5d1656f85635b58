"""Areas `config` and `markdown`. A file names the requirement that it tests, so few rules serve them all."""

from aggroot_conformance.cases.files import is_plainest, loading_forms
from aggroot_conformance.cases.model import FileCase
from aggroot_conformance.rules.book import Breach, Chapter, Checks, suspects
from aggroot_conformance.rules.differences import Difference, differences, states
from aggroot_conformance.spec.files import COMBINED, PLAIN, AgentFile
from aggroot_conformance.spec.requirements import select
from aggroot_conformance.spec.values import shown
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
    """The files of a case that prove something: those whose twin, and forms if any, loaded as they should."""

    def __init__(self, case: FileCase, transcript: Transcript) -> None:
        self.syntax = case.syntax
        self.transcript = transcript
        self.plain: list[Load] = []
        self.variants: list[Load] = []
        self.defects: list[Load] = []
        for index, loaded in enumerate(transcript.loads):
            load = Load(case, index, loaded)
            # A file that core judges is built on the twin alone.
            basis = self.plain[:1] if load.file.level == "core" else (*self.plain, *self.variants)
            if not all(earlier.is_right_at_core for earlier in basis):
                continue
            if load.file.agent is None:
                self.defects.append(load)
            else:
                (self.plain if load.file.requirements[0] == PLAIN[case.syntax] else self.variants).append(
                    load
                )

    @property
    def spelling(self) -> str:
        """The requirement that a refusal may be due to, unless the twin is spelled in the plainest way."""
        return "" if all(is_plainest(self.syntax, twin.file) for twin in self.plain) else PLAIN[self.syntax]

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
    if tested == (COMBINED[loads.syntax],):  # a fixture does not say which forms it combines
        tested = suspects(*tested, *loading_forms(loads.syntax))
    if load.refusal:
        return Breach(load.index, load.refusal, suspects(*tested, loads.spelling))
    # What is wrong in the plain twin too is not the variant's doing.
    known = {difference.path for twin in loads.plain for difference in twin.differences}
    new = [each for each in load.differences if each.at_core or each.path not in known]
    new.sort(key=lambda each: not each.at_core)
    if not new or not (new[0].at_core or load.file.level == "strict"):
        return tested[0]
    first, meant = new[0], load.file.agent or {}
    twins = [twin.file.agent or {} for twin in loads.plain]
    unseen_in_twin = not first.at_core and any(states(twin, first.path[:2]) for twin in twins)
    other = loads.owner(first) if unseen_in_twin or (loads.is_body(first) and not first.at_core) else ""
    # A wrong field that the form leaves alone may come from a fault in plain files, such as a stale cache.
    fields = {str(each.path[0]) for each in new}
    is_stray = any(twin.get(field) == meant.get(field) for twin in twins for field in fields)
    body = loads.owner(first) if loads.is_body(first) and (is_stray or loads.spelling) else ""
    plain = PLAIN[loads.syntax] if is_stray else loads.spelling
    return Breach(load.index, str(first), suspects(*tested, other, body, plain))


@RULES.rule(*_NAMES_THE_FIELD.values())
def a_refusal_names_the_field(loads: Loads) -> Checks:
    requirement = _NAMES_THE_FIELD[loads.syntax]
    for load in loads.defects:
        if load.file.fields and load.loaded.errors:
            named = [error.field for error in load.loaded.errors]
            if set(named).isdisjoint(load.file.fields):
                wanted = " or ".join(load.file.fields)
                message = f"the errors name {shown(named)}, not {wanted}"
                yield Breach(load.index, message, suspects(requirement, loads.spelling))
            else:
                yield requirement


@RULES.rule("CONFIG-30")
def a_refused_file_does_not_open(loads: Loads) -> Checks:
    seen = loads.transcript
    for load in loads.defects:
        if load.refusal and not seen.incident and not seen.open_withheld:
            refused = seen.opened is None or bool(seen.opened.errors)
            yield refused or Breach(load.index, "`load` refuses this file, and `open` accepts it")
