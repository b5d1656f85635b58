"""The tools of one MCP server on stdio."""

import json
import logging
import os
import re
import tempfile
from collections.abc import Callable, Container, Iterator
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, TextIO, TypeVar

import anyio
import mcp
from mcp import types
from pydantic import ValidationError

from ..ports import Failure, FinalFailure
from . import background
from .mcp_config import ServerConfig, expanded
from .toolbox import BaseTool, clip

T = TypeVar("T")

_TIMEOUT = 60
_SHUTDOWN_SECONDS = 10
_QUOTED = 300

# Or the library would print a traceback for each stray line of a server, which we report ourselves.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Server:
    """One that died or hung is started again for the next call."""

    def __init__(
        self,
        name: str,
        config: ServerConfig,
        folder: Path,
        timeout: float | None,
        warn: Callable[[str], None],
    ) -> None:
        self._name = name
        self._config = config
        self._folder = folder
        self._timeout = timeout or _TIMEOUT
        self._warn = warn
        self._junk: str | None = None
        self._has_warned = False
        self._task: Future[None] | None = None
        self.start()

    def start(self) -> None:
        """It does not wait, so that several servers start at once."""
        self._ready: Future[tuple[mcp.Client, list[types.Tool]]] = Future()
        self._ended = Event()
        # Kept from the terminal, on which a server's text must not act.
        self._stderr = tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace")  # noqa: SIM115
        self._task = background.portal().start_task_soon(self._serve, self._ready, self._stderr, self._ended)

    def close(self) -> None:
        if self._task:
            self._task.cancel()
            self._ended.wait(_SHUTDOWN_SECONDS)
            self._stderr.close()
            self._task = None

    def tools(self, taken: Container[str]) -> Iterator[BaseTool]:
        """A tool whose name is taken gets the server's in front. Its own hints of risk are not heeded."""
        for tool in self._use(lambda _, listed: listed, "while it started"):
            name = self._config.rename.get(tool.name, tool.name)
            while (name := re.sub(r"[^\w-]", "_", name, flags=re.ASCII)) in taken:
                name = f"{self._name}__{name}"
            bind = partial(partial, self._call, tool.name)
            yield BaseTool(
                name, tool.description or "", tool.input_schema, bind, self._config.risks.get(tool.name)
            )

    def _call(self, name: str, arguments: dict[str, Any]) -> str:
        def call(client: mcp.Client, _: object) -> types.CallToolResult:
            return background.run(partial(client.call_tool, name, arguments))

        result = self._use(call, f"during {name}, which may have taken effect")
        text = "\n".join(map(_text_of, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise Failure(text or f"{name} failed")
        return text

    def _use(self, action: Callable[[mcp.Client, list[types.Tool]], T], when: str) -> T:
        if not self._task:
            self.start()
        try:
            if not background.wait_until(lambda step: wait([self._ready], step).done, self._timeout):
                raise TimeoutError
            result = action(*self._ready.result())
        except (TimeoutError, mcp.RequestTimeoutError):
            raise self._give_up(f"gave no answer in {self._timeout:g} s {when}") from None
        except mcp.ConnectionClosedError:
            raise self._give_up(f"ended {when}") from None
        except mcp.MCPError as error:
            if not self._ready.exception():
                raise Failure(f"the MCP server {self._name} answered: {error}") from None
            raise self._give_up(f"answered {when}: {error}") from None
        except Exception as error:  # it cannot be started, or its answer is malformed
            raise self._give_up(f"failed {when}: {clip(str(error), _QUOTED)}") from None
        if self._junk and not self._has_warned:
            self._has_warned = True
            self._warn(f"the MCP server {self._name} printed something that is not MCP: {self._junk}")
        return result

    def _give_up(self, trouble: str) -> FinalFailure:
        self._stderr.seek(max(os.fstat(self._stderr.fileno()).st_size - _QUOTED, 0))
        said = {
            "it printed something that is not MCP": self._junk,
            "its stderr ends": self._stderr.read().strip(),
        }
        self.close()
        details = (f"{what}: {text}" for what, text in said.items() if text)
        return FinalFailure("; ".join([f"the MCP server {self._name} {trouble}", *details]))

    async def _serve(
        self, ready: Future[tuple[mcp.Client, list[types.Tool]]], stderr: TextIO, ended: Event
    ) -> None:
        try:
            transport = mcp.stdio_client(self._parameters(), stderr)
            client = mcp.Client(
                transport, read_timeout_seconds=self._timeout, message_handler=self._note_junk
            )
            async with client:
                listed = (page := await client.list_tools()).tools
                while page.next_cursor:
                    listed = listed + (page := await client.list_tools(cursor=page.next_cursor)).tools
                ready.set_result((client, listed))
                await anyio.sleep_forever()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if not ready.done():
                ready.set_exception(error)
        finally:
            ended.set()

    def _parameters(self) -> mcp.StdioServerParameters:
        """Of our own variables the library passes on only a few, such as PATH and HOME."""
        config = self._config
        return mcp.StdioServerParameters(
            command=expanded(config.command),
            args=list(map(expanded, config.args)),
            env={name: expanded(value) for name, value in config.env.items()},
            cwd=self._folder / Path(expanded(config.cwd)).expanduser(),
        )

    async def _note_junk(self, message: object) -> None:
        if isinstance(message, ValidationError):
            self._junk = clip(repr(message.errors()[0]["input"]), _QUOTED)


def _text_of(content: types.ContentBlock) -> str:
    inner = content.resource if isinstance(content, types.EmbeddedResource) else content
    if isinstance(inner, types.TextContent | types.TextResourceContents):
        return inner.text
    return str(inner.uri) if isinstance(inner, types.ResourceLink) else f"[{content.type} left out]"
