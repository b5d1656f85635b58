"""Area `prompt`, apart from what the strict algorithm judges."""

import pytest

from aggroot_conformance.trace.events import UserMessage
from tests.rules.traces import (
    QUESTION,
    READ,
    agent,
    core,
    model,
    model_fails,
    opens,
    rounds,
    stop,
    strict,
    user,
)

WHO = agent(identity="You are <b> WHO1Z")
PERSONA = agent(personality=["calm TRAIT1Z"], examples=[{"user": "TRAIT2Z", "assistant": "TRAIT3Z"}])
PREFERS = agent(preferredModel="big", on_error="retry")

EXAMPLES = {
    "a core agent opens": core(agent(), opens(), holds="PROMPT-1"),
    "a core agent is refused": core(agent(), opens("no").breaks("PROMPT-1")),
    "a host with a tool of its own opens": strict(agent(), opens(), holds="PROMPT-7"),
    "a host with a tool of its own is refused": strict(agent(), opens("no").breaks("PROMPT-7")),
    "the identity is in the system prompt": core(WHO, user(), model(), stop(), holds="PROMPT-2"),
    "the identity is only in the first request": core(
        WHO, user(), *rounds(READ), model(system="").breaks("PROMPT-2"), stop()
    ),
    "the identity is sent as a message": core(
        WHO,
        user(),
        model(system="", messages=(UserMessage("WHO1Z"), UserMessage(QUESTION))).breaks("PROMPT-2"),
        stop(),
    ),
    "the persona is in the system prompt": core(
        PERSONA, user(), model(system="TRAIT1Z TRAIT2Z TRAIT3Z"), stop(), holds="PROMPT-3"
    ),
    "a trait is left out": core(PERSONA, user(), model(system="TRAIT2Z TRAIT3Z").breaks("PROMPT-3"), stop()),
    "half of an example is left out": core(
        PERSONA, user(), model(system="TRAIT1Z TRAIT2Z").breaks("PROMPT-3"), stop()
    ),
    "a plain question gets its answer": core(
        agent(), user(), model(), stop(), holds="PROMPT-4 PROMPT-5 PROMPT-6"
    ),
    "the user's message is left out": core(agent(), user(), model(messages=()).breaks("PROMPT-4"), stop()),
    "a second run sends the first run's message": core(
        agent(),
        user(),
        model(),
        stop(),
        user("ASK2Z"),
        model(messages=(UserMessage(QUESTION),)).breaks("PROMPT-4"),
        stop(),
    ),
    "the model is never asked": core(agent(), user(), stop().breaks("PROMPT-4")),
    "the model is asked again after its answer": core(
        agent(), user(), model(), model().breaks("PROMPT-5"), stop()
    ),
    "an answer ends the run aborted": core(agent(), user(), model(), stop("aborted").breaks("PROMPT-5")),
    "the answer's text is lost": core(agent(), user(), model(), stop(text=None).breaks("PROMPT-5")),
    "another agent's identity is still there": core(
        WHO, user(), model(system="WHO1Z WHO2Z").breaks("PROMPT-6"), stop()
    ),
    "text may stand around the identity": strict(
        WHO, user(), model(system="Hi. You are <b> WHO1Z. Bye."), stop(), holds="PROMPT-8"
    ),
    "the identity is escaped": strict(
        WHO, user(), model(system="You are &lt;b&gt; WHO1Z").breaks("PROMPT-8"), stop()
    ),
    "the preferred model is asked for": strict(PREFERS, user(), model(), stop(), holds="PROMPT-9"),
    "a retry switches models": strict(
        PREFERS, user(), model_fails(), model(model="small").breaks("PROMPT-9"), stop()
    ),
    "without a preference any model will do": strict(agent(), user(), model(model="small"), stop()),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_verdicts_are_those_of_the_specification(name):
    assert EXAMPLES[name].outcome() == EXAMPLES[name].expected
