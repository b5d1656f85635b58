import pytest

from aggroot_reference.catalogue import RISKS
from aggroot_reference.registry import discover

READERS = ["explore", "plan", "code-reviewer", "risk-control"]


@pytest.fixture
def agents(tmp_path):
    found = discover(tmp_path, tmp_path)
    assert not found.errors
    return {name: entry.agent for name, entry in found.agents.items()}


def test_the_six_agents_are_complete_and_ask_before_they_change_anything(agents):
    assert set(agents) == {"coding", "verification", *READERS}
    for agent in agents.values():
        assert (agent.agent_type, agent.approval_mode) == ("task_oriented", "safe_only")
        assert all([agent.description, agent.identity, agent.behavior_guidelines, agent.prohibited_actions])
        assert set(agent.tools) <= set(RISKS)


@pytest.mark.parametrize("name", READERS)
def test_agents_whose_job_is_to_read_have_only_low_risk_tools(agents, name):
    assert {RISKS[tool] for tool in agents[name].tools} == {"low"}


def test_verification_can_run_checks_but_has_no_editing_tool(agents):
    assert [tool for tool in agents["verification"].tools if RISKS[tool] != "low"] == ["Shell"]
