"""Area `registry`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from aggroot_conformance.cases.model import TreeCase
from aggroot_conformance.rules.book import Breach, Chapter, Checks, suspects
from aggroot_conformance.rules.differences import Difference, differences
from aggroot_conformance.rules.layers import HIDDEN, LAYERS, Layers, label
from aggroot_conformance.spec.agents import BUILT_INS
from aggroot_conformance.spec.files import TreeFile
from aggroot_conformance.spec.values import shown
from aggroot_conformance.world.messages import Discovered, Listed

_FINDS: dict[str, str] = {"project": "REGISTRY-1", "global": "REGISTRY-2", "builtin": "REGISTRY-5"}
_PLAINEST_PATH = re.compile(r"[a-z-]+\.(md|json)")


class Listing:
    """What discovery returned, beside what the strict algorithm gives."""

    def __init__(self, case: TreeCase, found: Discovered) -> None:
        self.case = case
        self.found = found
        self.wanted = Layers(case)
        self.strays = "REGISTRY-8" if self.wanted.unread else ""
        """A suspect wherever a file that is not to be read could have made the difference."""
        self.reported = {error.path for error in found.errors}
        self.by_name: dict[str, list[Listed]] = defaultdict(list)
        for listed in found.agents:
            self.by_name[listed.agent["name"]].append(listed)
        self.from_files = [listed.agent["name"] for listed in found.agents if listed.source != "builtin"]
        self.found_by = suspects(*(_FINDS.get(file.place, "") for file in case.files))
        """The core requirements on this tree's files. One that is broken may list them under other names."""

    def misplaced(self, name: str, source: str) -> str:
        """What is wrong, unless the name is listed once and from there."""
        sources = [listed.source for listed in self.by_name.get(name, ())]
        if sources == [source]:
            return ""
        return f"{shown(name)} should be listed once, from {source}, and is listed from {shown(sources)}"

    def differences(self, file: TreeFile) -> list[Difference]:
        assert file.agent
        got = self.by_name[file.agent["name"]][0].agent
        return differences(file.agent, got, has_body=file.path.endswith(".md"))

    def misread(self, file: TreeFile) -> str:
        """What is wrong, unless the good file is listed with the values that it states."""
        assert file.agent
        if problem := self.misplaced(file.agent["name"], file.place):
            return problem
        if label(file) in self.reported:
            return f"the good file {label(file)} is reported"
        return next((f"in {label(file)}, {each}" for each in self.differences(file) if each.at_core), "")

    def overlooked(self, files: Iterable[TreeFile]) -> Iterator[str]:
        """An implementation that does not find these files cannot treat them rightly either."""
        is_plainest = self.case.layout == "apart" and not self.case.made
        for file in files:
            yield "REGISTRY-9" if file.link != "no" else ""
            yield "REGISTRY-7" if file.path.endswith(".json") else ""
            yield "" if is_plainest and _PLAINEST_PATH.fullmatch(file.path) else _FINDS.get(file.place, "")

    def circumstances(self, file: TreeFile | None) -> Iterator[str]:
        """The requirements, besides REGISTRY-7, that could keep this file or a built-in from its place."""
        if file and file.link != "no":
            yield "REGISTRY-9"
        if file and file.agent and file.agent["name"] in self.wanted.contested:
            yield HIDDEN
        if file and self.case.layout == "project is home":
            yield "REGISTRY-11"
        if self.wanted.bad:
            yield "REGISTRY-13"
        if self.wanted.duplicates:
            yield "REGISTRY-16"
        if self.wanted.unread:
            yield "REGISTRY-8"


CORE: Chapter[Listing] = Chapter()
STRICT: Chapter[Listing] = Chapter()


def _verdict(problem: str, *requirements: str) -> Iterable[str | Breach]:
    return [Breach(None, problem, suspects(*requirements))] if problem else filter(None, requirements)


@CORE.rule("REGISTRY-1", "REGISTRY-2")
def project_and_global_agents_are_found(listing: Listing) -> Checks:
    for file in listing.case.files:
        if file.place in LAYERS:
            yield from _verdict(listing.misread(file), _FINDS[file.place])


@CORE.rule("REGISTRY-3")
def other_agents_are_not_found(listing: Listing) -> Checks:
    yield True
    for name in listing.from_files:
        if name not in listing.wanted.listed:
            message = f"{shown(name)} is listed, and neither agent folder has it"
            yield Breach(None, message, suspects("REGISTRY-3", *listing.found_by))


@CORE.rule("REGISTRY-4")
def missing_folders_are_fine(listing: Listing) -> Checks:
    files = listing.case.files
    if not {file.place for file in files} >= set(LAYERS):
        others = listing.reported - set(map(label, files))
        yield not others or Breach(None, f"{shown(min(others))} is reported")


@CORE.rule("REGISTRY-5")
def six_agents_are_built_in(listing: Listing) -> Checks:
    for name in BUILT_INS:
        if problem := listing.misplaced(name, "builtin"):
            yield Breach(None, problem)
        else:
            kind = listing.by_name[name][0].agent.get("agent_type")
            yield kind == "task_oriented" or Breach(None, f"the agent_type of {name} is {shown(kind)}")


@CORE.rule("REGISTRY-6")
def the_default_is_coding(listing: Listing) -> Checks:
    yield listing.found.default == "coding" or Breach(None, f"the default is {shown(listing.found.default)}")


@STRICT.rule("REGISTRY-7", "REGISTRY-9", HIDDEN, "REGISTRY-11", "REGISTRY-13")
def good_files_are_listed_as_they_load(listing: Listing) -> Checks:
    for name, file in listing.wanted.listed.items():
        problem = listing.misread(file) if file else listing.misplaced(name, "builtin")
        found = _FINDS[file.place if file else "builtin"] if problem else ""
        yield from _verdict(problem, *listing.circumstances(file), "REGISTRY-7", found)
        for difference in listing.differences(file) if file and not problem else ():
            merged = (HIDDEN, *listing.found_by) if name in listing.wanted.contested else ()
            yield from _verdict(f"in {shown(name)}, {difference}", *merged, "REGISTRY-7")


@STRICT.rule("REGISTRY-8")
def nothing_else_is_listed_or_reported(listing: Listing) -> Checks:
    wanted, strays = listing.wanted, listing.strays
    for name in listing.from_files:
        if name not in wanted.listed and name not in wanted.contested:
            causes = (strays, "REGISTRY-12" if wanted.bad else "")
            message = f"{shown(name)} is listed, and no good file in an agent folder has that name"
            yield from _verdict(message, *causes, "REGISTRY-7", "REGISTRY-3", *listing.found_by)
    for path in listing.reported & set(map(label, wanted.hidden)):
        yield from _verdict(
            f"{path} is only hidden, and is reported", HIDDEN, "REGISTRY-11", strays, *listing.found_by
        )
    read = {label(file) for file in listing.case.files if file not in wanted.unread}
    for path in sorted(listing.reported - read):
        causes = (strays, "REGISTRY-12")
        nearby = "REGISTRY-3" if path.startswith(("beside/", "inside/")) else ""
        yield from _verdict(
            f"{shown(path)} is reported, and is no file to read", *causes, "REGISTRY-4", nearby
        )


@STRICT.rule("REGISTRY-12")
def bad_files_are_reported(listing: Listing) -> Checks:
    for file in listing.wanted.bad:
        first = "REGISTRY-9" if file.link != "no" else "REGISTRY-12"
        if label(file) in listing.reported:
            yield first
        else:
            causes = (first, "REGISTRY-12", *listing.overlooked([file]))
            yield from _verdict(f"{label(file)} is not reported", *causes)


@STRICT.rule("REGISTRY-14", "REGISTRY-15", "REGISTRY-16")
def names_are_withheld(listing: Listing) -> Checks:
    wanted = listing.wanted
    unusual = suspects(*listing.overlooked([*wanted.bad, *wanted.duplicates]))
    for name in sorted(wanted.contested - wanted.listed.keys()):
        reasons = suspects(*wanted.taken[name])
        if listed := listing.by_name.get(name):
            message = f"{shown(name)} is withheld, and is listed from {listed[0].source}"
            yield from _verdict(message, *reasons, *unusual, listing.strays)
        elif len(reasons) == 1:
            yield reasons[0]
    for file in wanted.duplicates:
        if label(file) not in listing.reported:
            yield from _verdict(f"the duplicate {label(file)} is not reported", "REGISTRY-16", *unusual)


@STRICT.rule("REGISTRY-17")
def the_default_needs_coding(listing: Listing) -> Checks:
    wanted, got = "coding" if listing.by_name.get("coding") else None, listing.found.default
    problem = "" if got == wanted else f"the default is {shown(got)}, and should be {shown(wanted)}"
    yield from _verdict(problem, "REGISTRY-17", "REGISTRY-6" if problem and wanted else "")
