"""The user at a terminal. Answers go to stdout and all else to stderr, always as inert text."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress

from ..ports import Call, Choice, Event, Failure
from ..terminal import printable
from . import api_key
from .preview import lines_with_ends, preview_of

_IN_PROSE = "\n\t\u200c\u200d"  # the two joiners belong to emoji and to several scripts
_SUMMARY_LENGTH = 160


class Console:
    """The `Frontend`, and so a `User` port."""

    def __init__(self) -> None:
        # A question that cannot be seen must not be answered.
        self.interactive = sys.stdin.isatty() and sys.stderr.isatty()
        self._edits_lines = self.interactive and sys.stdout.isatty()
        self._shows_both = sys.stdout.isatty() and sys.stderr.isatty()
        self._margin: str | None = None
        """Of the reply that is being streamed."""
        self._held = ""
        self._is_mid_line = False
        if self._edits_lines:
            with suppress(ImportError):  # Windows has none, and edits lines by itself
                import readline  # noqa: F401 - importing it is what gives `input` line editing

    def answer(self, text: str) -> None:
        """It has been streamed to stderr already, which is enough where both go to the terminal."""
        self._end_stream()
        if not self._shows_both:
            print(_safe(text.replace("\r\n", "\n"), _IN_PROSE), flush=True)

    def stream(self, text: str, *, is_thought: bool) -> None:
        margin = "~ " if is_thought else "" if self._shows_both else "| "
        if margin != self._margin:
            self._end_stream()
            self._margin = margin
        # A piece may end within the key, or between CR and LF.
        text = api_key.hidden_in(self._held + text)
        shown = len(text) - (api_key.begun_at_end_of(text) or text.endswith("\r"))
        self._held = text[shown:]
        self._write(text[:shown])

    def note(self, line: str) -> None:
        self._end_stream()
        print(_safe(line, "\t"), file=sys.stderr, flush=True)

    def warn(self, text: str) -> None:
        self.note(f"warning: {text}")

    def show(self, event: Event) -> None:
        if event.result:
            self.note(f"  {event.result.status}: {_summary(event.result.text)}")
        elif event.call:
            self.note(_summary(f"* {event.call.name} {json.dumps(event.call.arguments, ensure_ascii=False)}"))

    def read(self, prompt: str) -> str:
        """One line, or `EOFError`."""
        self._end_stream()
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

    def confirm(self, question: str, details: Sequence[str] = ()) -> bool:
        for line in details:
            self.note(f"  {line}")
        try:
            return self._ask(f"{question} [y/N] ").lower() in {"y", "yes"}
        except Failure:
            return False

    def approve(self, call: Call) -> bool:
        preview = preview_of(call)
        if not self.interactive:
            for line in [*preview.notes, f"{call.name} needs approval, and there is no terminal to ask on"]:
                self.note(f"  {line}")
            return False
        whole = f"{call.name} {json.dumps(call.arguments, ensure_ascii=False, indent=2)}"
        lines = preview.change.diff() if preview.change else whole.split("\n")
        target = f" on {preview.change.name}" if preview.change else ""
        return self.confirm(f"Allow this {call.name} call{target}?", [*lines, *preview.notes])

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
        for line in question.splitlines():  # the margin keeps the model's words from passing for a prompt
            self.note(f"| {line}")
        try:
            return self._ask("Your answer: ")
        except Failure as failure:
            return f"[no answer: {failure}]"

    def _write(self, text: str) -> None:
        for line in lines_with_ends(text.replace("\r\n", "\n")):
            margin = "" if self._is_mid_line else self._margin
            print(f"{margin}{printable(line, keep=_IN_PROSE)}", end="", file=sys.stderr, flush=True)
            self._is_mid_line = not line.endswith("\n")

    def _end_stream(self) -> None:
        held, self._held = self._held, ""
        self._write(held)
        if self._is_mid_line:
            self._write("\n")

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
