"""Area `registry`."""

from collections import defaultdict

from aggroot_conformance.rules.differences import differences
from aggroot_conformance.rules.discovery import HIDDEN, LAYERS, Layers, is_read, label
from aggroot_conformance.rules.verdicts import Held, RuleSet, Verdict, Verdicts, verdict
from aggroot_conformance.spec.agents import BUILT_INS
from aggroot_conformance.spec.files import TreeFile
from aggroot_conformance.spec.requirements import Level
from aggroot_conformance.spec.values import shown
from aggroot_conformance.trace.events import Discovered, Listed
from aggroot_conformance.trace.model import TreeTrace

_FINDS = {"project": "REGISTRY-1", "global": "REGISTRY-2"}


class Listing:
    """What discovery returned, beside what the strict algorithm gives."""

    def __init__(self, trace: TreeTrace, found: Discovered) -> None:
        self.trace = trace
        self.found = found
        self.is_core = trace.level == "core"
        self.wanted = Layers(trace.files)
        self.reported = {error.path for error in found.errors}
        self.by_name: dict[str, list[Listed]] = defaultdict(list)
        for listed in found.agents:
            self.by_name[listed.agent["name"]].append(listed)
        from_files = (listed.agent["name"] for listed in found.agents if listed.source != "builtin")
        self.unwanted = [name for name in from_files if name not in self.wanted.listed]

    def verdict(self, requirement: str, problem: str) -> Verdict:
        return verdict(requirement, self.found, problem)

    def misplaced(self, name: str, source: str) -> str:
        """What is wrong, unless the name is listed once and from there."""
        sources = [listed.source for listed in self.by_name.get(name, ())]
        if sources == [source]:
            return ""
        return f"{shown(name)} should be listed once, from {source}, and is listed from {shown(sources)}"

    def misread(self, file: TreeFile, level: Level) -> str:
        """What is wrong, unless the good file is listed with the values that this level compares."""
        assert file.agent
        if problem := self.misplaced(name := file.agent["name"], file.place):
            return problem
        if label(file) in self.reported:
            return f"the good file {label(file)} is reported"
        wrong = differences(file.agent, self.by_name[name][0].agent, has_body=file.path.endswith(".md"))
        return next((f"in {label(file)}, {each}" for each in wrong if each.at_core or level == "strict"), "")


RULES: RuleSet[Listing] = RuleSet()


@RULES.rule(*_FINDS.values())
def project_and_global_agents_are_found(listing: Listing) -> Verdicts:
    for file in listing.trace.files if listing.is_core else ():
        if file.place in _FINDS:
            yield listing.verdict(_FINDS[file.place], listing.misread(file, "core"))


@RULES.rule("REGISTRY-3")
def other_agents_are_not_found(listing: Listing) -> Verdicts:
    if listing.is_core:
        yield Held("REGISTRY-3")
        for name in listing.unwanted:
            yield listing.verdict("REGISTRY-3", f"{shown(name)} is listed, and neither agent folder has it")


@RULES.rule("REGISTRY-4")
def missing_folders_are_fine(listing: Listing) -> Verdicts:
    files = listing.trace.files
    if listing.is_core and not {file.place for file in files} >= set(LAYERS):
        others = listing.reported - set(map(label, files))
        yield listing.verdict("REGISTRY-4", f"{shown(min(others))} is reported" if others else "")


@RULES.rule("REGISTRY-5")
def six_agents_are_built_in(listing: Listing) -> Verdicts:
    for name in BUILT_INS if listing.is_core else ():
        if not (problem := listing.misplaced(name, "builtin")):
            kind = listing.by_name[name][0].agent.get("agent_type")
            problem = "" if kind == "task_oriented" else f"the agent_type of {name} is {shown(kind)}"
        yield listing.verdict("REGISTRY-5", problem)


@RULES.rule("REGISTRY-6")
def the_default_is_coding(listing: Listing) -> Verdicts:
    if listing.is_core:
        default = listing.found.default
        yield listing.verdict("REGISTRY-6", "" if default == "coding" else f"the default is {shown(default)}")


@RULES.rule("REGISTRY-7", "REGISTRY-8", "REGISTRY-9", HIDDEN, "REGISTRY-11", "REGISTRY-13", "REGISTRY-16")
def good_files_are_listed_as_they_load(listing: Listing) -> Verdicts:
    wanted = listing.wanted
    for name, file in wanted.listed.items():
        problem = listing.misread(file, "strict") if file else listing.misplaced(name, "builtin")
        applies = {
            "REGISTRY-9": file and file.link != "no",
            HIDDEN: file and name in wanted.contested,
            "REGISTRY-11": file and listing.trace.layout == "project is home",
            "REGISTRY-13": wanted.bad,
            "REGISTRY-16": wanted.duplicates,
            "REGISTRY-8": wanted.unread,
        }
        further = [requirement for requirement in applies if applies[requirement]]
        # Of the further requirements that ask for this agent, a problem shows only the closest violated.
        for requirement in ("REGISTRY-7", *(further[:1] if problem else further)):
            yield listing.verdict(requirement, problem)


@RULES.rule("REGISTRY-7", "REGISTRY-8", HIDDEN, "REGISTRY-12")
def nothing_else_is_listed_or_reported(listing: Listing) -> Verdicts:
    wanted = listing.wanted
    for name in listing.unwanted:
        if name not in wanted.contested:
            requirement = "REGISTRY-8" if wanted.unread else "REGISTRY-12" if wanted.bad else "REGISTRY-7"
            why = f"{shown(name)} is listed, and no good file in an agent folder has that name"
            yield listing.verdict(requirement, why)
    for path in sorted(listing.reported & set(map(label, wanted.hidden))):
        yield listing.verdict(HIDDEN, f"{path} is only hidden, and is reported")
    for path in sorted(listing.reported - set(map(label, filter(is_read, listing.trace.files)))):
        requirement = "REGISTRY-8" if wanted.unread else "REGISTRY-12"
        yield listing.verdict(requirement, f"{shown(path)} is reported, and is no file to read")


@RULES.rule("REGISTRY-9", "REGISTRY-12", "REGISTRY-16")
def bad_and_duplicate_files_are_reported(listing: Listing) -> Verdicts:
    for file in listing.wanted.bad:
        problem = "" if label(file) in listing.reported else f"{label(file)} is not reported"
        yield listing.verdict("REGISTRY-12" if file.link == "no" else "REGISTRY-9", problem)
    for path in map(label, listing.wanted.duplicates):
        problem = "" if path in listing.reported else f"the duplicate {path} is not reported"
        yield listing.verdict("REGISTRY-16", problem)


@RULES.rule("REGISTRY-14", "REGISTRY-15", "REGISTRY-16")
def names_are_withheld(listing: Listing) -> Verdicts:
    wanted = listing.wanted
    for name in sorted(wanted.contested - wanted.listed.keys()):
        reasons = dict.fromkeys(wanted.taken[name])
        if listed := listing.by_name.get(name):
            why = f"{shown(name)} is withheld, and is listed from {listed[0].source}"
            yield from (listing.verdict(requirement, why) for requirement in reasons)
        elif len(reasons) == 1:
            yield Held(*reasons)


@RULES.rule("REGISTRY-17")
def the_default_needs_coding(listing: Listing) -> Verdicts:
    wanted, got = "coding" if listing.by_name.get("coding") else None, listing.found.default
    problem = "" if got == wanted else f"the default is {shown(got)}, and should be {shown(wanted)}"
    yield listing.verdict("REGISTRY-17", problem)
