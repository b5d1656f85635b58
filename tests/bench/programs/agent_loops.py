"""Seconds an iteration, with an instant model and tool: `agent_loops.py LOOP ITERATIONS [HISTORY]`."""

import itertools
import statistics
import sys
import time
from types import SimpleNamespace

ITERATIONS = int(sys.argv[2])
executed = []


def read(n: int) -> str:
    """Read something."""
    executed.append(n)
    return "text"


def next_call():
    """The number of the next call, or None once the run has made enough."""
    return len(executed) if len(executed) < ITERATIONS else None


def reference():
    from aggroot_reference import Agent, Conversation
    from aggroot_reference.ports import Call, Reply

    def model(_):
        n = next_call()
        return Reply("done", ()) if n is None else Reply("", (Call(f"c{n}", "Read", {"n": n}),))

    loop = {"max_iterations": ITERATIONS + 1, "maxCallHistory": int(sys.argv[3]) if sys.argv[3:] else 100}
    agent = Agent(name="a", loop=loop)
    tools = SimpleNamespace(
        risks={"Read": "low"}, objection=lambda _: None, execute=lambda c: read(**c.arguments)
    )
    return lambda: Conversation(agent, model=model, tools=tools, user=None, clock=lambda: 0).run("go")


def langchain():
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    def reply(_):
        n = next_call()
        return AIMessage(
            "done", tool_calls=[] if n is None else [{"id": f"c{n}", "name": "read", "args": {"n": n}}]
        )

    agent = create_agent(Model(messages=map(reply, itertools.count())), [read])
    return lambda: agent.invoke({"messages": [("user", "go")]}, {"recursion_limit": 10 * ITERATIONS})


def pydantic_ai():
    from pydantic_ai import Agent, UsageLimits
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    async def reply(*_):
        n = next_call()
        return ModelResponse([TextPart("done") if n is None else ToolCallPart("read", {"n": n})])

    agent = Agent(FunctionModel(reply), tools=[read])
    return lambda: agent.run_sync("go", usage_limits=UsageLimits(request_limit=None))


def timed(run):
    executed.clear()
    began = time.perf_counter()
    run()
    assert len(executed) == ITERATIONS
    return (time.perf_counter() - began) / (ITERATIONS + 1)


loop = {"reference": reference, "langchain": langchain, "pydantic-ai": pydantic_ai}[sys.argv[1]]()
print(statistics.median(timed(loop) for _ in range(15)))
