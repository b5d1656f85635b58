"""A user's exchange with one agent after another: choosing it, trusting it and reporting its runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..agent import Agent
from ..registry import Entry, Registry
from ..runtime import Conversation
from .console import Console
from .host import CannotStart

_HELP = "/switch NAME or #NAME [MESSAGE] changes the agent; /exit or Ctrl-D leaves."


@dataclass
class Session:
    """The registry is read once, so nothing that an agent does to the files changes the session."""

    registry: Registry
    start: Callable[[Agent], Conversation]
    console: Console
    trust_project: bool
    _conversation: Conversation | None = field(default=None, init=False)

    def switch(self, name: str) -> None:
        """Hand the messages so far to this agent, or raise `CannotStart` and change nothing."""
        entry = self._find(name)
        conversation = self.start(entry.agent)
        self._introduce(entry)
        if entry.source == "project" and entry.agent.approval_mode == "auto" and not self.trust_project:
            question = "This project's agent would use its tools without asking you. Trust it?"
            if not self.console.confirm(question):
                raise CannotStart(
                    f"{name} is a project agent in auto mode: confirm it, or pass --trust-project"
                )
        if self._conversation:
            conversation.messages += self._conversation.messages
        self._conversation = conversation

    def run(self, message: str) -> bool:
        """Whether the run completed."""
        assert self._conversation, "switch to an agent first"
        outcome = self._conversation.run(message)
        if outcome.stop == "completed":
            self.console.answer(outcome.text)
        else:
            self.console.note(f"stopped ({outcome.stop}): {outcome.text}")
        return outcome.stop == "completed"

    def converse(self) -> bool:
        """Take messages until the input ends. Whether the last run completed."""
        if not self.console.interactive:
            return self._follow_script()
        self.console.note(_HELP)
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
                self.console.note(f"interrupted. {_HELP}")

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
        if word == "/switch":
            self.switch(line.removeprefix(word).strip())
            return ""
        if word.startswith("#") and word.strip("#"):
            # Names may contain spaces, so take the longest that fits.
            names = [*self.registry.agents, *self.registry.withheld]
            fitting = (name for name in names if f"{line} ".startswith(f"#{name} "))
            name = max(fitting, key=len, default=word[1:])
            self.switch(name)
            return line[1 + len(name) :].strip()
        return line

    def _find(self, name: str) -> Entry:
        if name in self.registry.agents:
            return self.registry.agents[name]
        if bad := self.registry.withheld.get(name):
            raise CannotStart(f"{name} is withheld until {bad.path} is mended")
        raise CannotStart(f"no agent is named '{name}'; there are: {', '.join(sorted(self.registry.agents))}")

    def _introduce(self, entry: Entry) -> None:
        agent = entry.agent
        origin = "built in" if entry.source == "builtin" else f"{entry.source}: {entry.path}"
        self.console.note(f"agent {agent.name} ({origin}), approval {agent.approval_mode}")
        if entry.source != "builtin":
            tools = "all" if agent.tools is None else ", ".join(agent.tools) or "none"
            self.console.note(f"  tools: {tools}")
        for other in self.registry.hidden:
            if other.agent.name == agent.name:
                self.console.note(f"  it hides the {other.source} agent of that name")
