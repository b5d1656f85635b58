"""LangChain's `create_agent` behind the adapter protocol."""

from collections.abc import Sequence
from typing import Any

import langsmith
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware, ModelCallLimitMiddleware
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import StructuredTool, ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, GraphOutput

from aggroot_reference.kit import Json, Run
from conformance.adapters.host import ANY_OBJECT, Aborted, GivenUp, Host, serve

STATUSES = {"success": "ok", "error": "error"}
THREAD: RunnableConfig = {"configurable": {"thread_id": "conversation"}}


def on_the_wire(message: BaseMessage) -> Json:
    text = str(message.text)
    match message:
        case HumanMessage():
            return {"role": "user", "text": text}
        case AIMessage():
            calls = [{"id": c["id"], "name": c["name"], "arguments": c["args"]} for c in message.tool_calls]
            return {"role": "assistant", "text": text, "calls": calls}
        case ToolMessage():
            return {
                "role": "tool",
                "id": message.tool_call_id,
                "text": text,
                "status": STATUSES[message.status],
            }
    raise TypeError(f"the protocol has no message for a {type(message).__name__}")


class SuiteModel(BaseChatModel):
    host: Host

    @property
    def _llm_type(self) -> str:
        return "suite"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Runnable[Any, AIMessage]:
        return self.bind(tools=[tool.name for tool in tools])

    def _generate(
        self, messages: list[BaseMessage], stop: object = None, run_manager: object = None, **options: Any
    ) -> ChatResult:
        system, *others = messages
        reply = self.host.model(str(system.text), [*map(on_the_wire, others)], options.get("tools", []))
        calls = [{"id": c["id"], "name": c["name"], "args": c["arguments"]} for c in reply["calls"]]
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply["text"], tool_calls=calls))])


def tool_of(host: Host, name: str) -> StructuredTool:
    def execute(**arguments: Any) -> str:
        try:
            return host.execute(name, arguments)
        except GivenUp as failure:
            raise ToolException(str(failure)) from failure

    return StructuredTool(func=execute, name=name, args_schema=ANY_OBJECT, handle_tool_error=True)


def converse(host: Host) -> Run:
    middleware: list[AgentMiddleware[Any, Any]] = [
        ModelCallLimitMiddleware(run_limit=host.limit, exit_behavior="error"),
        HumanInTheLoopMiddleware(interrupt_on={**host.tools}),
    ]
    agent = create_agent(
        SuiteModel(host=host),
        [tool_of(host, name) for name in host.tools],
        system_prompt=host.system,
        middleware=middleware,
        checkpointer=InMemorySaver(),
    )

    def advance(step: Any) -> GraphOutput[Any]:
        return agent.invoke(step, THREAD, durability="exit", version="v2")

    def run(message: str) -> Json:
        try:
            result = advance({"messages": [HumanMessage(message)]})
            while result.interrupts:
                decisions = [
                    {"type": "approve" if host.approve(action["name"], action["args"]) else "reject"}
                    for action in result.interrupts[0].value["action_requests"]
                ]
                result = advance(Command(resume={"decisions": decisions}))
        except ModelCallLimitExceededError:
            return {"stop": "max_iterations"}
        except Aborted:
            return {"stop": "aborted"}
        return {"stop": "completed", "text": str(result.value["messages"][-1].text)}

    return run


if __name__ == "__main__":
    langsmith.configure(enabled=False)
    serve("langchain", "langchain", converse)
