"""An agent's system prompt."""

from collections.abc import Iterable

from .agent import Agent

_WAYS_OF_WORKING = {
    "task_oriented": (
        "Carry the task through to its end: plan the steps, use your tools and check the result. "
        "Reply without a tool call only when you are done or cannot go on."
    ),
    "conversational": "Talk with the user and answer directly. Use a tool only when you need one.",
}


def system_prompt(agent: Agent) -> str:
    """The identity verbatim, then a section for each part of the persona that the agent has."""
    sections = {
        "Way of working": _WAYS_OF_WORKING[agent.agent_type],
        "Personality": _bullets(agent.personality),
        "Speaking style": _bullets(agent.speaking_style),
        "Guidelines": _bullets(agent.behavior_guidelines),
        "Prohibited actions": _bullets(agent.prohibited_actions),
        "Examples of reasoning": "\n\n".join(
            f"Task: {example.task}\nReasoning: {example.reasoning}\nAction: {example.action}"
            for example in agent.thinking_examples or ()
        ),
        "Examples of conversation": "\n\n".join(
            f"User: {example.user}\nAssistant: {example.assistant}" for example in agent.examples or ()
        ),
    }
    identity = agent.identity or f"You are the agent {agent.name}."
    return "\n\n".join([identity, *(f"## {title}\n\n{body}" for title, body in sections.items() if body)])


def _bullets(items: Iterable[str] | None) -> str:
    return "\n".join(f"- {item}" for item in items or ())
