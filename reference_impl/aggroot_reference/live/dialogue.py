"""`aggroot-ref run`: one task, or messages and commands from the terminal or a pipe."""

from argparse import Namespace
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .console import Console
from .errors import CannotStart
from .session import Session
from .toolbox import Tool

_HINT = "/help lists the commands; /exit or Ctrl-D leaves."
_HELP = (
    "/switch NAME, #NAME [MESSAGE]  hand the conversation to another agent",
    "/clear                         forget the conversation",
    "/exit, Ctrl-D                  leave",
    "Ctrl-C                         stop the run",
)


def run(options: Namespace, console: Console) -> bool:
    """Whether the last run completed."""
    if options.task is not None and not options.task.strip():
        raise CannotStart("the task is empty")
    with closing(Session(options, Path.cwd(), console, tools=[Tool("AskUser", console.ask_user)])) as session:
        session.switch(options.agent)
        dialogue = _Dialogue(session, console)
        return dialogue.converse() if options.task is None else dialogue.run(options.task)


@dataclass
class _Dialogue:
    session: Session
    console: Console

    def run(self, message: str) -> bool:
        """Whether the run completed."""
        outcome = self.session.run(message)
        if outcome.stop == "completed":
            self.console.answer(outcome.text)
        else:
            self.console.note(f"stopped ({outcome.stop}): {outcome.text}")
        return outcome.stop == "completed"

    def converse(self) -> bool:
        """Take messages until the input ends. Whether the last run completed."""
        if not self.console.interactive:
            return self._follow_script()
        self.console.note(_HINT)
        completed = True
        while True:
            try:
                message = self._next_message()
                if message is None:
                    return completed
                completed = False  # in case of an interrupt
                completed = self.run(message)
            except CannotStart as refusal:
                self.console.note(str(refusal))
            except KeyboardInterrupt:
                self.console.note(f"interrupted. {_HINT}")

    def _follow_script(self) -> bool:
        """With nobody watching, later lines must not run on after a failure or with the wrong agent."""
        message = self._next_message()
        if message is None:
            raise CannotStart("nothing to do: give a task, or messages on stdin")
        while message is not None:
            if not self.run(message):
                return False
            message = self._next_message()
        return True

    def _next_message(self) -> str | None:
        """Read on, obeying commands, up to a message for the model. None at the end."""
        while True:
            try:
                line = self.console.read("> ").strip()
            except EOFError:
                return None
            if line == "/exit":
                return None
            if message := self._obey(line):
                return message

    def _obey(self, line: str) -> str:
        """Carry out the command in a line, if any, and return what is left of it."""
        word = line.split(maxsplit=1)[0] if line else ""
        if line == "/help":
            for each in [*_HELP, f"agents: {', '.join(sorted(self.session.registry.agents))}"]:
                self.console.note(each)
            return ""
        if line == "/clear":
            self.session.clear()
            self.console.note("the conversation is cleared")
            return ""
        if word == "/switch":
            self.session.switch(line.removeprefix(word).strip())
            return ""
        if word.startswith("#") and word.strip("#"):
            # Names may contain spaces, so take the longest that fits.
            names = [*self.session.registry.agents, *self.session.registry.withheld]
            fitting = (name for name in names if f"{line} ".startswith(f"#{name} "))
            name = max(fitting, key=len, default=word[1:])
            self.session.switch(name)
            return line[1 + len(name) :].strip()
        return line
