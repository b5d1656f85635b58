"""The user at a terminal. Answers go to stdout and all else to stderr, always as inert text."""

import json
import sys
from contextlib import suppress

import msgspec

from ..ports import Call, Choice, Event, Failure
from ..terminal import printable
from . import api_key

_IN_PROSE = "\n\t\u200c\u200d"  # the two joiners belong to emoji and to several scripts
_SUMMARY_LENGTH = 160


class Console:
    """The `User` port."""

    def __init__(self) -> None:
        # A question that cannot be seen must not be answered.
        self.interactive = sys.stdin.isatty() and sys.stderr.isatty()
        self._edits_lines = self.interactive and sys.stdout.isatty()
        if self._edits_lines:
            with suppress(ImportError):  # Windows has none, and edits lines by itself
                import readline  # noqa: F401 - importing it is what gives `input` line editing

    def answer(self, text: str) -> None:
        print(_safe(text.replace("\r\n", "\n"), _IN_PROSE), flush=True)

    def note(self, line: str) -> None:
        print(_safe(line), file=sys.stderr, flush=True)

    def show(self, event: Event) -> None:
        """An `Observer` that shows the work as it goes."""
        if event.result:
            self.note(f"  {event.result.status}: {_summary(event.result.text)}")
        elif event.call and event.reply:
            if event.call is event.reply.calls[0]:
                self._quote(event.reply.text)
            self.note(_summary(f"* {event.call.name} {json.dumps(event.call.arguments, ensure_ascii=False)}"))

    def trace(self, event: Event) -> None:
        """An `Observer` that writes each event whole, as one line of JSON."""
        self.note(json.dumps(msgspec.to_builtins(event), ensure_ascii=False))

    def read(self, prompt: str) -> str:
        """One line, or `EOFError`."""
        if not self.interactive:
            return input()
        try:
            if self._edits_lines:
                return input(_safe(prompt))
            print(_safe(prompt), end="", file=sys.stderr, flush=True)  # `input` would put it on stdout
            return input()
        except (EOFError, KeyboardInterrupt):
            self.note("")
            raise

    def confirm(self, question: str) -> bool:
        try:
            return self._ask(f"{question} [y/N] ").lower() in {"y", "yes"}
        except Failure:
            return False

    def approve(self, call: Call) -> bool:
        if not self.interactive:
            self.note(f"  {call.name} needs approval, and there is no terminal to ask on")
            return False
        for line in f"{call.name} {json.dumps(call.arguments, ensure_ascii=False, indent=2)}".split("\n"):
            self.note(f"  {line}")
        return self.confirm(f"Allow this {call.name} call?")

    def ask_error(self, message: str, call: Call | None) -> Choice:
        choices: list[Choice] = ["retry", "skip", "abort"] if call else ["retry", "abort"]
        if self.interactive:
            self.note(f"  failed: {message}")
        while True:
            answer = self._ask(", ".join(f"[{each[0]}]{each[1:]}" for each in choices) + "? ").lower()
            for choice in choices:
                if answer in {choice, choice[0]}:
                    return choice

    def ask_user(self, question: str) -> str:
        """Ask the user a question that you cannot settle yourself, and get the answer."""
        self._quote(question)
        try:
            return self._ask("Your answer: ")
        except Failure as failure:
            return f"[no answer: {failure}]"

    def _quote(self, text: str) -> None:
        """The margin keeps the model's words apart from ours, so that they cannot pass for a prompt."""
        for line in text.splitlines():
            print(_safe(f"| {line}", _IN_PROSE), file=sys.stderr, flush=True)

    def _ask(self, prompt: str) -> str:
        if not self.interactive:
            raise Failure("there is no terminal to ask on")
        _discard_typeahead()
        try:
            return self.read(prompt).strip()
        except EOFError:
            raise Failure("the user ended the input") from None


def _safe(text: str, keep: str = "") -> str:
    return printable(api_key.hidden_in(text), keep=keep)


def _summary(text: str) -> str:
    text = api_key.hidden_in(text)  # before the cut, which could leave half of it
    return text if len(text) <= _SUMMARY_LENGTH else f"{text[:_SUMMARY_LENGTH]}..."


def _discard_typeahead() -> None:
    """What was typed before a question appeared is no answer to it."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
