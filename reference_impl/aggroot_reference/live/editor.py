"""The user in an editor: one session's side of the Agent Client Protocol. It runs on the loop's thread."""

import json
import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import acp
from acp import schema

from ..ports import Call, Choice, Event, Failure
from ..terminal import printable
from . import background
from .preview import preview_of

# fmt: off
_KINDS = {
    "Read": "read", "Write": "edit", "Edit": "edit", "Shell": "execute",
    "Glob": "search", "Grep": "search", "DirectoryTree": "search",
}
# fmt: on
_YES_OR_NO = {"allow": "allow_once", "reject": "reject_once"}
_MOST_RETRIES = 10
"""In a row. A client that allows everything by itself would retry for ever."""


class Editor:
    """The `Frontend`."""

    def __init__(self, client: acp.Client, session_id: str, note: Callable[[str], None]) -> None:
        self._client = client
        self._session_id = session_id
        self._log = note
        self._call_id: str | None = None
        """Of the call that is being handled. The model's ids need not be unique in a session."""
        self._retries = 0

    def stream(self, text: str, *, is_thought: bool) -> None:
        content = schema.TextContentBlock(type="text", text=text.encode(errors="replace").decode())
        if is_thought:
            self.update(schema.AgentThoughtChunk(session_update="agent_thought_chunk", content=content))
        else:
            self.update(schema.AgentMessageChunk(session_update="agent_message_chunk", content=content))

    def note(self, line: str) -> None:
        self._log(line)

    def warn(self, text: str) -> None:
        self.stream(f"\n\n{_fenced(text)}\n\n", is_thought=False)

    def show(self, event: Event) -> None:
        self._retries = 0
        if event.result:
            self.end_call("completed" if event.result.status == "ok" else "failed", event.result.text)
        elif event.point != "after_iteration":
            background.check_cancelled()
            if event.call:
                self._call_id = uuid.uuid4().hex
                shown = _shown(event.call)
                self.update(
                    schema.ToolCallStart(
                        session_update="tool_call", tool_call_id=self._call_id, status="pending", **shown
                    )
                )

    def end_call(self, status: str, text: str) -> None:
        """Of the call that is being handled, if any."""
        if self._call_id:
            self._set_status(self._call_id, status, content=[_as_content(text)])
            self._call_id = None

    def approve(self, call: Call) -> bool:
        preview = preview_of(call)
        content: list[Any] = [_as_content(note) for note in preview.notes]
        if change := preview.change:
            path = str(change.file)
            content.append(
                schema.FileEditToolCallContent(
                    type="diff", path=path, old_text=change.before, new_text=change.after
                )
            )
            shown = {"title": printable(f"{call.name} {change.name}"), "locations": [{"path": path}]}
        else:
            content.append(_as_content(json.dumps(call.arguments, ensure_ascii=False, indent=2)))
            shown = {}
        assert self._call_id, "a call is shown before it is asked about"
        if is_yes := self._ask(self._call_id, _YES_OR_NO, **_shown(call) | shown, content=content) == "allow":
            self._set_status(self._call_id, "in_progress")
        return is_yes

    def confirm(self, question: str, details: Sequence[str] = ()) -> bool:
        with suppress(Failure):
            return self._ask_aside(question, "\n".join(map(printable, details)), _YES_OR_NO) == "allow"
        return False

    def ask_error(self, message: str, call: Call | None) -> Choice:
        self._retries += 1
        if self._retries > _MOST_RETRIES:
            return "abort"
        options = {"retry": "allow_once", **({"skip": "reject_once"} if call else {}), "abort": "reject_once"}
        answer = self._ask_aside(f"{call.name if call else 'The model request'} failed", message, options)
        return "retry" if answer == "retry" else "skip" if answer == "skip" else "abort"

    def update(self, update: Any) -> None:
        with suppress(ConnectionError):  # the editor has left, which cancels the run
            background.portal().call(partial(self._client.session_update, self._session_id, update))

    def _set_status(self, call_id: str, status: Any, **members: Any) -> None:
        self.update(
            schema.ToolCallProgress(
                session_update="tool_call_update", tool_call_id=call_id, status=status, **members
            )
        )

    def _ask_aside(self, title: str, text: str, options: Mapping[str, str]) -> str:
        """The protocol has questions only about tool calls, so any other poses as one."""
        call_id = uuid.uuid4().hex
        shown: dict[str, Any] = {"title": printable(title), "content": [_as_content(text)]}
        self.update(schema.ToolCallStart(session_update="tool_call", tool_call_id=call_id, **shown))
        try:
            return self._ask(call_id, options, **shown)
        finally:
            self._set_status(call_id, "completed")

    def _ask(self, call_id: str, options: Mapping[str, Any], **shown: Any) -> str:
        """The chosen option."""
        offered = [
            schema.PermissionOption(option_id=name, name=name.capitalize(), kind=kind)
            for name, kind in options.items()
        ]
        about = schema.ToolCallUpdate(tool_call_id=call_id, **shown)
        try:
            answer = background.run(
                partial(self._client.request_permission, self._session_id, about, offered)
            )
        except (acp.RequestError, ValueError, ConnectionError) as error:
            raise Failure(f"the editor did not answer: {error}") from None
        if not isinstance(answer.outcome, schema.AllowedOutcome):
            raise background.Cancelled
        return answer.outcome.option_id


def _shown(call: Call) -> dict[str, Any]:
    subject = next((each for each in call.arguments.values() if isinstance(each, str)), "")
    title = printable(f"{call.name} {subject}".strip())
    kind = _KINDS.get(call.name, "other")
    return {
        "title": title if len(title) <= 100 else f"{title[:100]}...",
        "kind": kind,
        "raw_input": call.arguments,
    }


def _as_content(text: str) -> schema.ContentToolCallContent:
    return schema.ContentToolCallContent(
        type="content", content=schema.TextContentBlock(type="text", text=_fenced(text))
    )


def _fenced(text: str) -> str:
    """Editors render Markdown, and this is not to be."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    inert = printable(text.replace("\r\n", "\n"), keep="\n\t")
    return f"{fence}\n{inert}\n{fence}"
