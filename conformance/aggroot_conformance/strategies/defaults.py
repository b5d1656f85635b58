"""What a default run draws: a strategy for each subject."""

from hypothesis import strategies as st

from aggroot_conformance.cases.model import Case
from aggroot_conformance.strategies import agent_files, invalid_agent_files, scenarios, trees
from aggroot_conformance.strategies.sampling import weighted


def _independent(*branches: tuple[int, st.SearchStrategy[Case]]) -> st.SearchStrategy[Case]:
    """Hypothesis follows each example with about six near copies, but varies nothing inside a unique list."""
    return st.lists(weighted(*branches), min_size=1, max_size=1, unique_by=id).map(lambda cases: cases[0])


GENERATED: dict[str, st.SearchStrategy[Case]] = {
    "json": _independent((1, agent_files()), (19, invalid_agent_files())),
    "markdown": _independent((1, agent_files(syntax="md")), (19, invalid_agent_files(syntax="md"))),
    "trees": _independent((1, trees())),
    "scenarios": _independent((11, scenarios()), (1, scenarios(syntax="md"))),
}
