from aggroot_reference.agent import Agent
from aggroot_reference.prompt import system_prompt


def prompt(**fields):
    return system_prompt(Agent.model_validate({"name": "helper", **fields}))


def test_the_identity_comes_first_and_verbatim():
    identity = "  你是 {name} <b>\r\n\n## $1 \\n  "
    assert prompt(identity=identity).startswith(identity + "\n\n")


def test_an_agent_without_a_persona_gets_its_name_and_no_empty_section():
    text = prompt(personality=[], examples=[])
    assert text.startswith("You are the agent helper.")
    assert text.count("##") == 1


def test_the_agent_type_sets_the_way_of_working():
    assert "Carry the task through" in prompt()
    assert "Talk with the user" in prompt(agent_type="conversational")


def test_each_part_of_the_persona_stands_under_its_own_heading():
    text = prompt(
        personality=["calm", "exact"],
        speaking_style=["brief"],
        behavior_guidelines=["read first"],
        prohibited_actions=["no force push"],
        thinking_examples=[{"task": "t", "reasoning": "r", "action": "a"}],
        examples=[{"user": "u1", "assistant": "a1"}, {"user": "u2", "assistant": "a2"}],
    )
    assert text.split("\n\n## ")[2:] == [
        "Personality\n\n- calm\n- exact",
        "Speaking style\n\n- brief",
        "Guidelines\n\n- read first",
        "Prohibited actions\n\n- no force push",
        "Examples of reasoning\n\nTask: t\nReasoning: r\nAction: a",
        "Examples of conversation\n\nUser: u1\nAssistant: a1\n\nUser: u2\nAssistant: a2",
    ]
