"""Simpler versions of a file case."""

from collections.abc import Iterator

from msgspec.structs import replace

from aggroot_conformance.cases.model import FileCase
from aggroot_conformance.cases.twists import plain_text


def simpler_files(case: FileCase) -> Iterator[FileCase]:
    """A variant's text cannot be written again from the case, so only a plain file loses fields."""
    *twins, last = case.files
    if twins:
        yield replace(case, files=tuple(twins))
    elif stated := last.agent:
        for dropped in (None, *(field for field in stated if field != "name")):
            agent = {field: value for field, value in stated.items() if field != dropped}
            yield replace(case, files=(replace(last, agent=agent, text=plain_text(agent, case.syntax)),))
