"""The strict algorithm of discovery, with the requirement behind each of its decisions."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from aggroot_conformance.spec.agents import BUILT_INS
from aggroot_conformance.spec.files import TreeFile

LAYERS = ("project", "global")
HIDDEN = "REGISTRY-10"


def is_read(file: TreeFile) -> bool:
    plain = "/" not in file.path and not file.path.startswith(".")
    return file.place in LAYERS and plain and file.path.endswith((".md", ".json"))


def label(file: TreeFile) -> str:
    """As a trace spells a reported path."""
    return f"{file.place}/{file.path}"


class Layers:
    def __init__(self, files: Sequence[TreeFile]) -> None:
        self.unread = [file for file in files if not is_read(file)]
        self.bad: list[TreeFile] = []
        self.duplicates: list[TreeFile] = []
        self.hidden: list[TreeFile] = []
        self.listed: dict[str, TreeFile | None] = {}
        """By name; None for a built-in."""
        self.taken: dict[str, list[str]] = defaultdict(list)
        """For each name, the requirements that keep it from the layers below."""
        self.contested: set[str] = set()
        """The taken names that a good file or a built-in wanted."""
        for layer in LAYERS:
            self._read([file for file in files if file.place == layer and is_read(file)])
        self.contested |= self.taken.keys() & BUILT_INS
        self.listed |= {name: None for name in BUILT_INS if name not in self.taken}

    def _read(self, files: list[TreeFile]) -> None:
        by_name: dict[str, list[TreeFile]] = defaultdict(list)
        for file in files:
            if file.agent:
                by_name[file.agent["name"]].append(file)
        for name, good in by_name.items():
            if name in self.taken or len(good) > 1:
                self.contested.add(name)
            else:
                self.listed[name] = good[0]
            if len(good) > 1:
                self.duplicates += good
            elif self.listed.get(name) not in (None, good[0]):
                self.hidden += good
            if len(good) > 1 or self.listed.get(name) is good[0]:
                self.taken[name].append("REGISTRY-16" if len(good) > 1 else HIDDEN)
        for file in (file for file in files if not file.agent):
            self.bad.append(file)
            self.taken[PurePosixPath(file.path).stem].append("REGISTRY-14")
            if file.states is not None:
                self.taken[file.states].append("REGISTRY-15")
