"""What a default run draws: for each subject, a strategy and a number of cases."""

from hypothesis import strategies as st

from aggroot_conformance.cases.model import Case
from aggroot_conformance.strategies import agent_files, invalid_agent_files, scenarios, trees
from aggroot_conformance.strategies.sampling import weighted


def _independent(*branches: tuple[int, st.SearchStrategy[Case]]) -> st.SearchStrategy[Case]:
    """Hypothesis follows each example with about six near copies, but varies nothing inside a unique list."""
    return st.lists(weighted(*branches), min_size=1, max_size=1, unique_by=id).map(lambda cases: cases[0])


GENERATED: dict[str, tuple[st.SearchStrategy[Case], int]] = {
    "json": (_independent((1, agent_files()), (19, invalid_agent_files())), 1100),
    "markdown": (_independent((1, agent_files(syntax="md")), (19, invalid_agent_files(syntax="md"))), 800),
    "trees": (_independent((1, trees())), 250),
    "scenarios": (_independent((11, scenarios()), (1, scenarios(syntax="md"))), 2250),
}
