"""The host API: own tools, hooks and memory."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggroot_reference.agent import Agent, Memory
from aggroot_reference.live.host import start
from aggroot_reference.live.memory import Remembering
from aggroot_reference.live.toolbox import Tool, Toolbox
from aggroot_reference.ports import Call, Failure, Reply, Request, Result, UserMessage
from tests.live.support import call, say


def test_a_typed_function_is_a_tool_and_checking_its_arguments_does_not_run_it():
    received = []

    def post(json: dict[str, int], retries: int = 2) -> str:
        """Post it."""
        received.append((json, retries))
        return str(1 / retries)

    toolbox = Toolbox(
        Tool("Post", post), Tool("GitLog", post), Tool("Peek", post, "low"), Tool("GitAdd", post)
    )
    assert toolbox.risks == {"Post": "high", "GitLog": "low", "Peek": "low", "GitAdd": "medium"}
    assert toolbox.tools["Post"].description == "Post it."
    assert toolbox.tools["Post"].parameters["required"] == ["json"]
    assert "json.a" in toolbox.objection(Call("1", "Post", {"json": {"a": "x"}}))
    assert toolbox.objection(Call("1", "Post", {"json": {}})) is None
    assert received == []
    assert toolbox.execute(Call("1", "Post", {"json": {"a": 1}})) == "0.5"
    with pytest.raises(Failure, match="ZeroDivisionError"):
        toolbox.execute(Call("1", "Post", {"json": {}, "retries": 0}))


def test_hooks_are_called_in_the_agents_order():
    log = []
    hooks = {name: lambda event, name=name: log.append((name, event.point)) for name in "abc"}
    agent = Agent.model_validate({"name": "x", "loop": {"hooks": ["b", "a"]}})
    start(agent, model=lambda _: Reply(""), tools=Toolbox(), user=None, hooks=hooks).run("go")
    assert log == [(name, point) for point in ["before_iteration", "after_iteration"] for name in "ba"]


def test_the_example_in_the_manual_runs(server, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "running-agents.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    server.script = [call("CountWords", text="one two three"), say("Three.")]
    exec(example, {"__name__": "example"})
    assert server.results == ["3"]
    assert capsys.readouterr().out == "CountWords ok\ncompleted Three.\n"


def history(*runs):
    """Each run is a list of its replies' numbers of calls."""
    messages = []
    for run in runs:
        messages.append(UserMessage(f"task {len(messages)}"))
        for count in run:
            calls = tuple(Call(f"{len(messages)}.{n}", "Read", {}) for n in range(count))
            messages += [Reply(str(len(messages)), calls), *(Result(c.id, "x" * 300, "ok") for c in calls)]
    return messages


def remembering(embed=None, **memory):
    """A function from the conversation's messages to those that the model gets."""
    model = Remembering(lambda request: request.messages, Memory.model_validate(memory), embed)
    return lambda messages: model(Request("", messages, (), None))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.lists(st.integers(1, 3), max_size=3), min_size=1, max_size=3), st.integers(1, 14))
def test_short_term_size_sends_as_much_as_fits_and_never_parts_a_call_from_its_result(runs, size):
    messages = history(*runs)
    sent = remembering(shortTermSize=size)(messages)
    *earlier, current = runs
    task = len(history(*earlier))
    whole_runs = [messages[len(history(*runs[:n])) :] for n in range(len(runs))]
    tails = [[messages[task], *messages[len(history(*earlier, current[:n])) :]] for n in range(len(current))]
    lawful = whole_runs + tails
    assert sent == next((choice for choice in lawful if len(choice) <= size), lawful[-1])


def test_nothing_is_dropped_unless_asked():
    messages = history([3] * 200, [1])
    assert remembering()(messages) == messages


def test_sensory_size_is_how_many_recent_results_are_whole():
    messages = history([2, 1])
    sent = remembering(sensorySize=2)(messages)
    assert sent[2].text == "x" * 200 + "\n[100 more characters left out]"
    assert sent[:2] + sent[3:] == messages[:2] + messages[3:]
    assert messages == history([2, 1])


def test_vector_search_recalls_the_nearest_dropped_messages_and_embeds_each_once():
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return [[text.count("cat"), text.count("dog")] for text in texts]

    texts = ["cat 1", *(f"dog {n}" for n in range(20)), "", "cat dog", "cat cat", "my cat?"]
    messages = list(map(UserMessage, texts))
    send = remembering(embed, shortTermSize=1, enableVectorSearch=True)
    [sent] = send(messages)
    assert sent.text.split("\n")[1:] == ['user: "cat 1"', 'user: "cat dog"', 'user: "cat cat"', "", "my cat?"]
    send([*messages, UserMessage("next")])
    assert len(embedded) == len(texts) + 1
    assert remembering(embed, shortTermSize=1)(messages) == messages[-1:]
    with pytest.raises(Failure, match="embeddings"):
        remembering(lambda _: [], shortTermSize=1, enableVectorSearch=True)(messages)
