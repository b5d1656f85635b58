"""What a session needs from the terminal or the editor in front of it."""

from collections.abc import Sequence
from typing import Protocol

from ..ports import Event, User


class Listener(Protocol):
    def stream(self, text: str, *, is_thought: bool) -> None:
        """The next piece of a reply."""

    def note(self, line: str) -> None:
        """Something that is good to know."""

    def warn(self, text: str) -> None:
        """Something that the user must see."""


class Frontend(Listener, User, Protocol):
    def show(self, event: Event) -> None:
        """An `Observer` that shows the work as it goes."""

    def confirm(self, question: str, details: Sequence[str] = ()) -> bool:
        """Whether the user says yes."""
