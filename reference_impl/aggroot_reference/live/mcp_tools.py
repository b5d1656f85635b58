"""The MCP servers of a session: which ones there are, and which may start."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from ..ports import Failure
from .errors import CannotStart
from .frontend import Frontend
from .mcp_config import PROJECT_FILE, USER_FILE, ServerConfig, read_servers
from .toolbox import Toolbox


class Servers:
    def __init__(self, project: Path, frontend: Frontend, timeout: float | None, is_trusted: bool) -> None:
        self._project = project
        self._frontend = frontend
        self._timeout = timeout
        self._is_trusted = is_trusted
        self._pending: dict[str, ServerConfig] = {}
        self._untrusted: dict[str, ServerConfig] = {}
        """The servers yet to start, and those that first need trust."""
        self._warnings: list[str] = []
        self._names: set[str] = set()
        self._running = ExitStack()

    def configure(self, home: Path, files: Iterable[Path], passed: Mapping[str, ServerConfig]) -> None:
        """Of the user's servers with one name the later is used, and the project's never hides one."""
        own = self._found_in(home / USER_FILE)
        for file in files:
            own |= read_servers(file)
        own |= passed
        others = {
            name: each
            for name, each in self._found_in(self._project / PROJECT_FILE).items()
            if name not in own
        }
        self._pending, self._untrusted = self._startable(own), self._startable(others)

    def supply(self, toolbox: Toolbox) -> set[str]:
        """Start the servers, once, and add their tools. Returns the names of these."""
        if self._untrusted and not (self._is_trusted or self._user_trusts_project()):
            self._warnings.append(
                f"the servers of {PROJECT_FILE} need your yes or --trust-project, and are off"
            )
            self._untrusted = {}
        while self._warnings:
            self._frontend.warn(self._warnings.pop(0))
        self._pending, self._untrusted = self._pending | self._untrusted, {}
        if self._pending:
            self._start(toolbox)
        return self._names

    def close(self) -> None:
        self._running.close()

    def _start(self, toolbox: Toolbox) -> None:
        from .mcp_server import Server  # takes a second to import

        with ExitStack() as starting:  # after a cancel, the next `supply` begins anew
            servers = {}
            for name, config in self._pending.items():
                servers[name] = Server(name, config, self._project, self._timeout, self._frontend.warn)
                starting.callback(servers[name].close)
            for name, server in servers.items():
                try:
                    for tool in server.tools(taken=toolbox.tools):
                        toolbox.add(tool)
                        self._names.add(tool.name)
                except Failure as failure:
                    self._frontend.warn(str(failure))
                del self._pending[name]
                self._running.callback(server.close)
            starting.pop_all()

    def _user_trusts_project(self) -> bool:
        commands = [f"{name}: {each.command_line}" for name, each in self._untrusted.items()]
        return self._frontend.confirm(f"This project's {PROJECT_FILE} would run these. Trust it?", commands)

    def _found_in(self, file: Path) -> dict[str, ServerConfig]:
        try:
            return read_servers(file) if file.exists() else {}
        except CannotStart as problem:
            self._warnings.append(f"{problem}; no server of that file starts")
            return {}

    def _startable(self, servers: Mapping[str, ServerConfig]) -> dict[str, ServerConfig]:
        enabled = {name: each for name, each in servers.items() if each.enabled and not each.disabled}
        self._warnings += (
            f"the MCP server {name} has no command, and only stdio is supported"
            for name, each in enabled.items()
            if not each.command
        )
        return {name: each for name, each in enabled.items() if each.command}
