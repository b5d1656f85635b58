"""The OpenAI Agents SDK behind the adapter protocol."""

import asyncio
import json
from typing import Any, NoReturn
from uuid import uuid4

import agents
from agents import (
    Agent,
    FunctionTool,
    Model,
    ModelResponse,
    Runner,
    RunResult,
    RunState,
    SQLiteSession,
    Usage,
)
from agents.exceptions import MaxTurnsExceeded, ModelBehaviorError, UserError
from agents.items import TResponseOutputItem
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

from aggroot_reference.kit import Json, Run
from conformance.adapters.host import ANY_OBJECT, Aborted, GivenUp, Host, serve


def on_the_wire(items: list[Json]) -> list[Json]:
    """A reply is a message item and then its call items. An output item has no status."""
    messages: list[Json] = []
    for item in items:
        match item:
            case {"role": "user", "content": text}:
                messages.append({"role": "user", "text": text})
            case {"role": "assistant", "content": [{"text": text}]}:
                messages.append({"role": "assistant", "text": text, "calls": []})
            case {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}:
                if messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "text": "", "calls": []})
                messages[-1]["calls"].append(
                    {"id": call_id, "name": name, "arguments": json.loads(arguments)}
                )
            case {"type": "function_call_output", "call_id": call_id, "output": text}:
                messages.append({"role": "tool", "id": call_id, "text": text})
            case _:
                raise TypeError(f"the protocol has no message for {item}")
    return messages


class SuiteModel(Model):
    def __init__(self, host: Host) -> None:
        self._host = host

    async def get_response(self, *_: Any, **request: Any) -> ModelResponse:
        reply = self._host.model(
            request["system_instructions"], on_the_wire(request["input"]), [t.name for t in request["tools"]]
        )
        text = ResponseOutputText(type="output_text", text=reply["text"], annotations=[])
        output: list[TResponseOutputItem] = [
            ResponseOutputMessage(
                type="message", id=f"msg_{uuid4().hex}", role="assistant", status="completed", content=[text]
            )
        ]
        output += (
            ResponseFunctionToolCall(
                type="function_call", call_id=c["id"], name=c["name"], arguments=json.dumps(c["arguments"])
            )
            for c in reply["calls"]
        )
        return ModelResponse(output, Usage(), response_id=None)

    def stream_response(self, *_: Any, **request: Any) -> NoReturn:
        raise NotImplementedError("the protocol does not stream")


def tool_of(host: Host, name: str) -> FunctionTool:
    async def execute(_: object, arguments: str) -> str:
        try:
            return await asyncio.to_thread(host.execute, name, json.loads(arguments))
        except GivenUp as failure:
            return f"The tool failed: {failure}"

    return FunctionTool(
        name, name, ANY_OBJECT, execute, strict_json_schema=False, needs_approval=host.tools[name]
    )


def converse(host: Host) -> Run:
    agent = Agent(
        name="agent",
        instructions=host.system,
        model=SuiteModel(host),
        tools=[tool_of(host, name) for name in host.tools],
    )
    session = SQLiteSession("conversation")

    async def advance(step: str | RunState[Any]) -> RunResult:
        return await Runner.run(agent, step, session=session, max_turns=host.limit)

    async def run(message: str) -> Json:
        try:
            result = await advance(message)
            while result.interruptions:
                state = result.to_state()
                for call in result.interruptions:
                    assert call.name is not None
                    assert call.arguments is not None
                    (state.approve if host.approve(call.name, json.loads(call.arguments)) else state.reject)(
                        call
                    )
                result = await advance(state)
        except MaxTurnsExceeded:
            return {"stop": "max_iterations"}
        except (Aborted, ModelBehaviorError):
            return {"stop": "aborted"}
        except UserError as error:
            if isinstance(error.__cause__, Aborted):  # the SDK wraps what a tool raises
                return {"stop": "aborted"}
            raise
        return {"stop": "completed", "text": result.final_output}

    return lambda message: asyncio.run(run(message))


if __name__ == "__main__":
    agents.set_tracing_disabled(True)
    serve("openai-agents", "openai-agents", converse)
