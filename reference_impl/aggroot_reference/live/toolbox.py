"""Typed Python functions, and other sources of tools, as the loop's tools."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from ..catalogue import RISKS, Risk
from ..ports import Call, Failure, FinalFailure, User
from . import api_key
from .preview import Preview, Question

MAX_OUTPUT = 30_000
"""Characters of one tool result."""

UNPARSED = "<unparsed>"
"""The only argument of a call whose arguments were not a JSON object. It holds their text."""


@dataclass
class BaseTool:
    name: str
    description: str
    parameters: dict[str, Any]
    bind: Callable[[dict[str, Any]], "partial[str]"]
    """Checks a call's arguments, and gives what executes it."""
    risk: Risk | None = None
    preview: Callable[..., Preview] | None = None
    """Takes the bound arguments."""


class Tool(BaseTool):
    """The function's signature is the tool's schema, and its docstring tells the model how to use it."""

    def __init__(
        self,
        name: str,
        function: Callable[..., str],
        risk: Risk | None = None,
        *,
        preview: Callable[..., Preview] | None = None,
    ) -> None:
        @wraps(function)
        def bind(*args: object, **kwargs: object) -> "partial[str]":
            return partial(function, *args, **kwargs)

        # pydantic validates arguments by calling; calling `bind` lets it check without executing.
        adapter: TypeAdapter[partial[str]] = TypeAdapter(cast(Any, bind))
        description = inspect.getdoc(function) or ""
        super().__init__(name, description, adapter.json_schema(), adapter.validate_python, risk, preview)


class Toolbox:
    """The `Tools` port. Of two tools with one name, the later is used."""

    def __init__(self, *tools: BaseTool) -> None:
        self.tools: dict[str, BaseTool] = {}
        self.risks: dict[str, Risk] = {}
        self._approved: tuple[Call, Preview] | None = None
        for tool in tools:
            self.add(tool)

    def add(self, tool: BaseTool) -> None:
        self.tools[tool.name] = tool
        self.risks[tool.name] = tool.risk or RISKS.get(tool.name, "high")

    def objection(self, call: Call) -> str | None:
        if UNPARSED in call.arguments:
            return "The arguments must be one complete JSON object. Send the call again."
        try:
            self.tools[call.name].bind(call.arguments)
        except ValidationError as invalid:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in invalid.errors())
            return clip(f"Wrong arguments for {call.name}. " + "; ".join(problems))
        return None

    def must_ask(self, call: Call) -> bool:
        return self._preview(call).is_private

    def ask(self, user: User, call: Call) -> bool:
        """A yes holds only for what the question showed."""
        preview = self._preview(call)
        is_yes = user.approve(Question(call.id, call.name, call.arguments, preview))
        self._approved = (call, preview) if is_yes else None
        return is_yes

    def execute(self, call: Call) -> str:
        if self._approved and self._approved[0] is call:
            if self._preview(call) != self._approved[1]:
                raise FinalFailure(
                    "The file changed while the user was asked. Look again, and send a new call."
                )
        elif self.must_ask(call):
            raise FinalFailure("This call needs the user's yes, and nobody was asked.")
        try:
            return _for_model(self.tools[call.name].bind(call.arguments)())
        except Exception as error:  # whatever a tool raises is a failure for `on_error` to decide
            kind = FinalFailure if isinstance(error, FinalFailure) else Failure
            raise kind(_for_model(_described(error))) from error

    def _preview(self, call: Call) -> Preview:
        tool = self.tools[call.name]
        try:
            return tool.preview(**tool.bind(call.arguments).keywords) if tool.preview else Preview()
        except Failure as failure:
            return Preview().failing(str(failure))
        except Exception as error:
            return Preview(
                (f"cannot tell what this would read or change: {_described(error)}",), is_private=True
            )


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"


def _for_model(text: str) -> str:
    return clip(api_key.hidden_in(text))


def clip(text: str, limit: int = MAX_OUTPUT) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n[{len(text) - limit} more characters left out]"
