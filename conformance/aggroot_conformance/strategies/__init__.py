"""Hypothesis strategies for cases and their parts. docs/strategies.md describes them."""

from aggroot_conformance.strategies.agent import agents, loop_settings, texts
from aggroot_conformance.strategies.file import agent_files, invalid_agent_files
from aggroot_conformance.strategies.run import calls, replies, runs
from aggroot_conformance.strategies.scenario import scenarios
from aggroot_conformance.strategies.tree import trees

__all__ = [
    "agent_files",
    "agents",
    "calls",
    "invalid_agent_files",
    "loop_settings",
    "replies",
    "runs",
    "scenarios",
    "texts",
    "trees",
]
