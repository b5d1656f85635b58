"""Putting a real conversation together: the loop, the standard tools, hooks and memory."""

import time
from collections.abc import Mapping
from types import MappingProxyType

from ..agent import Agent
from ..ports import Event, Model, Observer, Tools, User
from ..runtime import Conversation
from .files import Files
from .memory import Embed, Remembering
from .search import Search
from .shell import Shell
from .toolbox import Tool
from .workspace import Workspace


class CannotStart(Exception):
    """The agent needs something that this host does not give it."""


def standard_tools(workspace: Workspace) -> list[Tool]:
    files, search = Files(workspace), Search(workspace)
    return [
        Tool("Read", files.read),
        Tool("Write", files.write),
        Tool("Edit", files.edit),
        Tool("Glob", search.glob),
        Tool("Grep", search.grep),
        Tool("DirectoryTree", search.tree),
        Tool("Shell", Shell(workspace.root).run),
    ]


def start(
    agent: Agent,
    *,
    model: Model,
    tools: Tools,
    user: User,
    hooks: Mapping[str, Observer] = MappingProxyType({}),
    embed: Embed | None = None,
    observe: Observer | None = None,
) -> Conversation:
    """A conversation that honours `loop.hooks` and `memory`. `observe` is called before the agent's hooks."""
    if unknown := [name for name in agent.loop.hooks if name not in hooks]:
        raise CannotStart(
            f"unknown hooks: {', '.join(unknown)} (this host has: {', '.join(hooks) or 'none'})"
        )
    if agent.memory:
        if agent.memory.enable_vector_search and not embed:
            raise CannotStart("memory.enableVectorSearch needs embeddings (--embedding-model, or `embed=`)")
        model = Remembering(model, agent.memory, embed)
    observers = ([observe] if observe else []) + [hooks[name] for name in agent.loop.hooks]

    def tell_all(event: Event) -> None:
        for observer in observers:
            observer(event)

    return Conversation(agent, model=model, tools=tools, user=user, clock=_now_ms, observe=tell_all)


def _now_ms() -> int:
    return time.monotonic_ns() // 1_000_000
