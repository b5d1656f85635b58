"""`aggroot-ref acp`: sessions of the Agent Client Protocol, with the agents as their modes."""

import threading
import uuid
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

import acp
from acp import schema
from anyio import to_thread

from ..runtime import Outcome
from . import background
from .console import Console
from .editor import Editor
from .errors import CannotStart
from .mcp_config import ServerConfig
from .session import Session

_INVALID_PARAMS, _INTERNAL_ERROR = -32602, -32603


def run(options: Namespace, console: Console) -> bool:
    agent = _Agent(options, console.note)
    try:
        # The library routes to whichever of the protocol's methods an agent has.
        background.run(partial(acp.run_agent, cast(acp.Agent, agent)))
    finally:
        for session in agent.sessions.values():
            session.close()
    return True


class _EditorSession:
    """Its prompts run one after another, each on a thread."""

    def __init__(self, session: Session, editor: Editor, mode: str) -> None:
        self.session = session
        self.mode = mode
        """The agent for the next prompt. Only then can the user be asked to trust it."""
        self._editor = editor
        self._cancel = threading.Event()
        self._busy = threading.Lock()

    async def prompt(self, message: str) -> schema.PromptResponse:
        cancel = self._cancel
        try:
            outcome = await to_thread.run_sync(self._run, message, cancel, abandon_on_cancel=True)
        except CannotStart as refusal:
            raise acp.RequestError(_INTERNAL_ERROR, str(refusal)) from None
        except BaseException:  # such as the editor withdrawing the request
            self.cancel()
            raise
        if cancel.is_set() or not outcome:
            return schema.PromptResponse(stop_reason="cancelled")
        if outcome.stop == "aborted":
            raise acp.RequestError(_INTERNAL_ERROR, outcome.text)
        return schema.PromptResponse(
            stop_reason="max_turn_requests" if outcome.stop == "max_iterations" else "end_turn"
        )

    def cancel(self) -> None:
        self._cancel.set()
        self._cancel = threading.Event()

    def close(self) -> None:
        self.cancel()
        with self._busy:
            self.session.close()

    def _run(self, message: str, cancel: threading.Event) -> Outcome | None:
        """None if it was cancelled."""
        background.cancel_signal.set(cancel)
        with self._busy:
            try:
                background.check_cancelled()
                if not self.session.agent or self.session.agent.name != self.mode:
                    self.session.switch(self.mode)
                outcome = self.session.run(message)
            except background.Cancelled:
                self._editor.end_call("failed", "Cancelled.")
                return None
            if outcome.stop in ("loop_detected", "max_iterations"):
                self._editor.warn(f"stopped ({outcome.stop}): {outcome.text}")
            return outcome


class _Agent:
    def __init__(self, options: Namespace, note: Callable[[str], None]) -> None:
        self.sessions: dict[str, _EditorSession] = {}
        self._options = options
        self._note = note

    def on_connect(self, client: acp.Client) -> None:
        self._client = client

    async def initialize(self, **_: object) -> schema.InitializeResponse:
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION,
            agent_info=schema.Implementation(name="aggroot-ref", version=version("aggroot-conformance")),
            agent_capabilities=schema.AgentCapabilities(
                prompt_capabilities=schema.PromptCapabilities(embedded_context=True),
                session_capabilities=schema.SessionCapabilities(close=schema.SessionCloseCapabilities()),
            ),
        )

    async def new_session(
        self, cwd: str, mcp_servers: Sequence[Any] | None = None, **_: object
    ) -> schema.NewSessionResponse:
        if not (Path(cwd).is_absolute() and Path(cwd).is_dir()):
            raise acp.RequestError(_INVALID_PARAMS, f"{cwd} is not the absolute path of a folder")
        editor = Editor(self._client, session_id := uuid.uuid4().hex, self._note)
        servers = {each.name: _config_of(each) for each in mcp_servers or ()}
        try:
            session = await to_thread.run_sync(
                partial(Session, self._options, Path(cwd), editor, servers=servers)
            )
            session.find(self._options.agent)
        except CannotStart as refusal:
            raise acp.RequestError(_INTERNAL_ERROR, str(refusal)) from None
        self.sessions[session_id] = _EditorSession(session, editor, self._options.agent)
        modes = [
            schema.SessionMode(id=name, name=name, description=entry.agent.description or None)
            for name, entry in session.registry.agents.items()
        ]
        state = schema.SessionModeState(current_mode_id=self._options.agent, available_modes=modes)
        return schema.NewSessionResponse(session_id=session_id, modes=state)

    async def set_session_mode(
        self, session_id: str, mode_id: str, **_: object
    ) -> schema.SetSessionModeResponse:
        chosen = self._session(session_id)
        try:
            chosen.session.find(mode_id)
        except CannotStart as refusal:
            raise acp.RequestError(_INVALID_PARAMS, str(refusal)) from None
        if mode_id != chosen.mode:
            chosen.cancel()  # or a run would go on with rights that the user has just taken away
            chosen.mode = mode_id
        return schema.SetSessionModeResponse()

    async def prompt(self, session_id: str, prompt: Sequence[Any], **_: object) -> schema.PromptResponse:
        return await self._session(session_id).prompt("\n".join(map(_text_of, prompt)))

    async def cancel(self, session_id: str, **_: object) -> None:
        if session_id in self.sessions:
            self.sessions[session_id].cancel()

    async def close_session(self, session_id: str, **_: object) -> schema.CloseSessionResponse:
        await to_thread.run_sync(self._session(session_id).close)
        self.sessions.pop(session_id, None)
        return schema.CloseSessionResponse()

    def _session(self, session_id: str) -> _EditorSession:
        if session_id not in self.sessions:
            raise acp.RequestError.session_not_found(session_id)
        return self.sessions[session_id]


def _config_of(server: object) -> ServerConfig:
    if not isinstance(server, schema.McpServerStdio):
        return ServerConfig()
    return ServerConfig(server.command, server.args, {each.name: each.value for each in server.env})


def _place(uri: str) -> str:
    """The tools take paths."""
    return url2pathname(urlsplit(uri).path) if uri.startswith("file:") else uri


def _text_of(block: object) -> str:
    if isinstance(block, schema.TextContentBlock):
        return block.text
    if isinstance(block, schema.ResourceContentBlock):
        return _place(block.uri)
    if isinstance(block, schema.EmbeddedResourceContentBlock) and isinstance(
        block.resource, schema.TextResourceContents
    ):
        return f"{_place(block.resource.uri)}:\n{block.resource.text}"
    raise acp.RequestError(_INVALID_PARAMS, "a prompt can hold only text, links and text files")
