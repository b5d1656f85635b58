"""pydantic-ai behind the adapter protocol."""

import asyncio
from collections.abc import Iterator
from typing import Any

import pydantic_ai
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RunUsage, Tool, UsageLimits
from pydantic_ai.exceptions import ToolFailed, UnexpectedModelBehavior, UsageLimitExceeded, UserError
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
    repair_messages,
)
from pydantic_ai.models.function import AgentInfo, FunctionModel

from aggroot_reference.kit import Json, Run
from conformance.adapters.host import ANY_OBJECT, Aborted, GivenUp, Host, serve

STATUSES = {
    "success": "ok",
    "failed": "error",
    "denied": "denied",
    "retried": "unavailable",  # any arguments are valid, so only an unknown name is sent back
    "interrupted": "skipped",
    "skipped": "skipped",
}


def on_the_wire(message: ModelMessage) -> Iterator[Json]:
    if isinstance(message, ModelResponse):
        calls = [
            {"id": call.tool_call_id, "name": call.tool_name, "arguments": call.args_as_dict()}
            for call in message.tool_calls
        ]
        yield {"role": "assistant", "text": message.text or "", "calls": calls}
        return
    for part in message.parts:
        if isinstance(part, UserPromptPart):
            yield {"role": "user", "text": part.content}
        elif isinstance(part, ToolReturnPart):
            text = part.model_response_str(wrap_if_error=False)
            yield {"role": "tool", "id": part.tool_call_id, "text": text, "status": STATUSES[part.outcome]}
        else:
            raise TypeError(f"the protocol has no message for a {type(part).__name__}")


def model_of(host: Host) -> FunctionModel:
    async def request(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        reply = host.model(
            info.instructions or "",
            [each for message in messages for each in on_the_wire(message)],
            [tool.name for tool in info.function_tools],
        )
        calls = [ToolCallPart(call["name"], call["arguments"], call["id"]) for call in reply["calls"]]
        return ModelResponse([TextPart(reply["text"]), *calls])

    return FunctionModel(request)


def tool_of(host: Host, name: str) -> Tool[None]:
    def execute(**arguments: Any) -> str:
        try:
            return host.execute(name, arguments)
        except GivenUp as failure:
            raise ToolFailed(str(failure)) from failure

    return Tool.from_schema(execute, name, name, ANY_OBJECT, requires_approval=host.tools[name])


def converse(host: Host) -> Run:
    agent: Agent[None, str | DeferredToolRequests] = Agent(
        model_of(host),
        name="agent",
        instructions=host.system,
        tools=[tool_of(host, name) for name in host.tools],
        output_type=[str, DeferredToolRequests],
    )
    limits = UsageLimits(request_limit=host.limit)
    history: list[ModelMessage] = []

    async def advance(
        prompt: str | None, answers: DeferredToolResults | None, usage: RunUsage
    ) -> str | DeferredToolRequests:
        nonlocal history
        so_far = repair_messages(history) if answers is None else history
        with pydantic_ai.capture_run_messages() as history:  # unlike a result, this outlives an exception
            result = await agent.run(
                prompt,
                message_history=so_far,
                deferred_tool_results=answers,
                usage_limits=limits,
                usage=usage,
            )
        return result.output

    async def run(message: str) -> Json:
        usage = RunUsage()  # each resumption counts on from here
        try:
            output = await advance(message, None, usage)
            while isinstance(output, DeferredToolRequests):
                answers = DeferredToolResults()
                for call in output.approvals:
                    answers.approvals[call.tool_call_id] = host.approve(call.tool_name, call.args_as_dict())
                output = await advance(None, answers, usage)
        except UsageLimitExceeded:
            return {"stop": "max_iterations"}
        except (Aborted, UnexpectedModelBehavior, UserError):  # the last refuses a repeated call id
            return {"stop": "aborted"}
        return {"stop": "completed", "text": output}

    return lambda message: asyncio.run(run(message))


if __name__ == "__main__":
    pydantic_ai.BANNER_ENABLED = False  # the banner also looks online for a newer version
    Agent.instrument_all(False)
    serve("pydantic-ai", "pydantic-ai-slim", converse)
