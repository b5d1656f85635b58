"""A user's exchange with one agent after another, in a terminal or an editor."""

import json
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import MappingProxyType

import msgspec

from ..agent import Agent
from ..ports import Event
from ..registry import Entry, agent_folders, discover
from ..runtime import Conversation, Outcome
from . import host, trust
from .endpoint import Endpoint
from .errors import CannotStart
from .frontend import Frontend
from .mcp_config import USER_FILE, ServerConfig
from .mcp_tools import Servers
from .toolbox import Tool, Toolbox
from .workspace import Workspace


class Session:
    """The files are read once, so nothing that an agent does to them changes the session."""

    def __init__(
        self,
        options: Namespace,
        project: Path,
        frontend: Frontend,
        *,
        tools: Iterable[Tool] = (),
        servers: Mapping[str, ServerConfig] = MappingProxyType({}),
    ) -> None:
        """It asks nothing and starts nothing before the first `switch`."""
        self._options, self._frontend = options, frontend
        home = Path.home()
        protected = [*_agent_files(project, home), home / USER_FILE, *options.mcp_config]
        self._toolbox = Toolbox(*host.standard_tools(Workspace(project, protected)), *tools)
        self._endpoint = Endpoint(
            self._toolbox,
            options.model,
            parameters=dict(options.param),
            timeout=options.timeout,
            listener=frontend,
        )
        frontend.note(f"endpoint {self._endpoint.address}")
        self.registry = discover(project, home)
        for bad in self.registry.errors:
            frontend.note(f"warning: {bad.path}: {bad.message}")
        self._is_trusted = options.trust_project or project.resolve() == home.resolve()
        self._servers = Servers(project, frontend, options.timeout, self._is_trusted)
        self._servers.configure(home, options.mcp_config, servers)
        self._conversation: Conversation | None = None

    @property
    def agent(self) -> Agent | None:
        return self._conversation.agent if self._conversation else None

    def switch(self, name: str) -> None:
        """Hand the messages so far to this agent, or raise `CannotStart` and stay with the present one."""
        entry = self.find(name)
        if not (self._options.model or entry.agent.preferred_model):
            raise CannotStart(f"{name} has no preferredModel, so choose one with --model")
        trust.introduce(entry, self.registry, self._frontend, self._is_trusted)
        served = self._servers.supply(self._toolbox)
        if entry.agent.tools is not None and (unlisted := served.difference(entry.agent.tools)):
            self._frontend.warn(f"{name} does not list, and so is not offered: {', '.join(sorted(unlisted))}")
        embedding_model = self._options.embedding_model
        conversation = host.start(
            entry.agent,
            model=self._endpoint.chat,
            tools=self._toolbox,
            user=self._frontend,
            hooks={"trace": self._trace},
            embed=partial(self._endpoint.embed, embedding_model) if embedding_model else None,
            observe=self._frontend.show,
        )
        if self._conversation:
            conversation.messages += self._conversation.messages
        self._conversation = conversation

    def find(self, name: str) -> Entry:
        if name in self.registry.agents:
            return self.registry.agents[name]
        if bad := self.registry.withheld.get(name):
            raise CannotStart(f"{name} is withheld until {bad.path} is mended")
        raise CannotStart(f"no agent is named '{name}'; there are: {', '.join(sorted(self.registry.agents))}")

    def run(self, message: str) -> Outcome:
        assert self._conversation, "switch to an agent first"
        tokens = self._endpoint.tokens
        tokens.clear()
        outcome = self._conversation.run(message)
        if tokens:
            self._frontend.note(f"tokens: {tokens['in']:,} in, {tokens['out']:,} out")
        return outcome

    def clear(self) -> None:
        if self._conversation:
            self._conversation.messages.clear()

    def close(self) -> None:
        self._servers.close()

    def _trace(self, event: Event) -> None:
        self._frontend.note(json.dumps(msgspec.to_builtins(event), ensure_ascii=False))


def _agent_files(project: Path, home: Path) -> Iterator[Path]:
    """The agent folders and their files, any of which may be a link to an ordinary place in the project."""
    for folder in agent_folders(project, home).values():
        yield folder
        with suppress(OSError):
            yield from folder.iterdir()
