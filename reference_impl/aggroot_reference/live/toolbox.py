"""Typed Python functions as the loop's tools."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from ..catalogue import RISKS, Risk
from ..ports import Call, Failure

MAX_OUTPUT = 30_000
"""Characters of one tool result."""

UNPARSED = "<unparsed>"
"""The only argument of a call whose arguments were not a JSON object. It holds their text."""


class Tool:
    """The function's signature is the tool's schema, and its docstring tells the model how to use it."""

    def __init__(self, name: str, function: Callable[..., str], risk: Risk | None = None) -> None:
        @wraps(function)
        def bind(*args: object, **kwargs: object) -> Callable[[], str]:
            return partial(function, *args, **kwargs)

        # pydantic validates arguments by calling; calling `bind` lets it check without executing.
        adapter: TypeAdapter[Callable[[], str]] = TypeAdapter(cast(Any, bind))
        self.name = name
        self.risk = risk or RISKS.get(name, "high")
        self.description = inspect.getdoc(function) or ""
        self.parameters: dict[str, Any] = adapter.json_schema()
        self.bind = adapter.validate_python


class Toolbox:
    """The `Tools` port. Of two tools with one name, the later is used."""

    def __init__(self, *tools: Tool) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.risks = {tool.name: tool.risk for tool in tools}

    def objection(self, call: Call) -> str | None:
        if UNPARSED in call.arguments:
            return "The arguments must be one complete JSON object. Send the call again."
        try:
            self.tools[call.name].bind(call.arguments)
        except ValidationError as invalid:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in invalid.errors())
            return clip(f"Wrong arguments for {call.name}. " + "; ".join(problems))
        return None

    def execute(self, call: Call) -> str:
        try:
            return clip(self.tools[call.name].bind(call.arguments)())
        except Failure as failure:
            raise Failure(clip(str(failure))) from failure
        except Exception as error:  # whatever a tool raises is a failure for `on_error` to decide
            raise Failure(clip(f"{type(error).__name__}: {error}")) from error


def clip(text: str, limit: int = MAX_OUTPUT) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n[{len(text) - limit} more characters left out]"
