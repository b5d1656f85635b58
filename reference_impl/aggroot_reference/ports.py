"""What the loop needs from its host, and the values that pass between them.

The messages encode, with msgspec, to the shapes of the adapter protocol.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

Status = Literal["ok", "error", "denied", "unavailable", "skipped"]
Choice = Literal["retry", "skip", "abort"]


class Failure(Exception):
    """Raised by a port: the model or a tool failed, or the user could not be reached.

    Any other exception is a bug or an interrupt, and passes through `Conversation.run`.
    """


class FinalFailure(Failure):
    """Another attempt cannot succeed, or could repeat an effect, so `on_error: retry` makes none."""


class Call(Struct, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any]


class UserMessage(Struct, frozen=True, tag_field="role", tag="user"):
    text: str


class Reply(Struct, frozen=True, tag_field="role", tag="assistant"):
    text: str
    calls: tuple[Call, ...] = ()


class Result(Struct, frozen=True, tag_field="role", tag="tool"):
    id: str
    text: str
    status: Status


Message = UserMessage | Reply | Result


class Request(Struct, frozen=True):
    system: str
    messages: Sequence[Message]
    """The conversation's own list, which goes on growing: copy it to keep it."""
    tools: Sequence[str]
    model: str | None


class Event(Struct, frozen=True):
    """A point in the loop. Each member is set from the moment that it is known."""

    point: Literal["before_iteration", "before_call", "after_call", "after_iteration"]
    reply: Reply | None = None
    call: Call | None = None
    result: Result | None = None


Model = Callable[[Request], Reply]
Clock = Callable[[], int]
"""Milliseconds that never go back."""
Observer = Callable[[Event], None]


class Tools(Protocol):
    @property
    def risks(self) -> Mapping[str, str]:
        """The host's tools, each rated `low`, `medium` or `high`."""

    def objection(self, call: Call) -> str | None:
        """Why these arguments do not fit the tool. It goes to the model, and nobody is asked."""

    def execute(self, call: Call) -> str:
        """The tool's output."""


class User(Protocol):
    def approve(self, call: Call) -> bool:
        """Whether this one call may execute."""

    def ask_error(self, message: str, call: Call | None) -> Choice:
        """What to do about a failed call or, without one, a failed model request."""
