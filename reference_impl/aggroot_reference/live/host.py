"""Putting a real conversation together: the loop, the standard tools, hooks and memory."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType

from ..agent import Agent
from ..ports import Call, Choice, Event, Model, Observer, Tools, User
from ..runtime import Conversation
from .errors import CannotStart as CannotStart
from .files import Files
from .memory import Embed, Remembering
from .search import Search
from .shell import Shell
from .toolbox import Tool, Toolbox
from .workspace import Workspace


def standard_tools(workspace: Workspace) -> list[Tool]:
    files, search = Files(workspace), Search(workspace)
    return [
        Tool("Read", files.read, preview=workspace.preview_reading),
        Tool("Write", files.write, preview=files.preview_write),
        Tool("Edit", files.edit, preview=files.preview_edit),
        Tool("Glob", search.glob, preview=workspace.preview_reading),
        Tool("Grep", search.grep, preview=workspace.preview_reading),
        Tool("DirectoryTree", search.tree, preview=workspace.preview_reading),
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

    begin = partial(Conversation, agent, model=model, tools=tools, clock=_now_ms, observe=tell_all)
    if isinstance(tools, Toolbox):
        return begin(user=_WithPreviews(user, tools), must_ask=tools.must_ask)
    return begin(user=user)


@dataclass
class _WithPreviews:
    user: User
    toolbox: Toolbox

    def approve(self, call: Call) -> bool:
        return self.toolbox.ask(self.user, call)

    def ask_error(self, message: str, call: Call | None) -> Choice:
        return self.user.ask_error(message, call)


def _now_ms() -> int:
    return time.monotonic_ns() // 1_000_000
