"""Area `prompt`, apart from what the strict walk judges."""

from typing import Any

import msgspec

from aggroot_conformance.rules.book import Breach, Checks
from aggroot_conformance.rules.conversation import CORE, OPENING, STRICT, Conversation, text_of
from aggroot_conformance.spec.agents import EXAMPLE_PARTS, PERSONA_LISTS
from aggroot_conformance.spec.values import MARKER, shown


def missing(markers: list[str], text: str) -> str:
    for marker in markers:
        if marker not in text:
            return marker
    return ""


def _markers(value: Any) -> list[str]:
    return MARKER.findall(msgspec.json.encode(value).decode())


@OPENING.rule("PROMPT-1", "PROMPT-7")
def the_agent_opens(talk: Conversation) -> Checks:
    requirement = "PROMPT-1" if talk.is_core else "PROMPT-7"
    if opened := talk.transcript.opened:
        errors = opened.errors
        yield (
            Breach(None, f"refused: {shown(errors[0].message, 300)}", (requirement,))
            if errors
            else requirement
        )


@CORE.rule("PROMPT-2")
def the_identity_is_the_system_prompt(talk: Conversation) -> Checks:
    if markers := MARKER.findall(talk.agent.get("identity", "")):
        for this, request, _ in talk.requests:
            lost = missing(markers, request.system)
            yield not lost or Breach(this.end, f"`system` lacks {lost} of the identity")


@CORE.rule("PROMPT-3")
def the_persona_reaches_the_model(talk: Conversation) -> Checks:
    for field in (*PERSONA_LISTS, *EXAMPLE_PARTS):
        if field in talk.agent and (markers := _markers(talk.agent[field])):
            for this, _, text in talk.requests:
                lost = missing(markers, text)
                yield not lost or Breach(this.end, f"the request lacks {lost} of {field}")


@CORE.rule("PROMPT-4")
def the_message_reaches_the_model(talk: Conversation) -> Checks:
    for this in talk.judged:
        if this.number == 0 and not this.asks_model:
            yield Breach(this.end, "the run ended without asking the model")
    for this, _, text in talk.requests:
        lost = missing(MARKER.findall(this.run.message), text)
        yield not lost or Breach(this.end, f"the request lacks the user's message {lost}")


@CORE.rule("PROMPT-5")
def a_reply_without_calls_completes_the_run(talk: Conversation) -> Checks:
    for this in talk.judged:
        if this.turn.reply and this.end and not this.calls and not this.closing:
            if this.stop != "completed":
                yield Breach(this.end, "the run should have ended completed")
            else:
                lost = missing(MARKER.findall(this.turn.reply.text), this.end.params.text or "")
                yield not lost or Breach(this.end, f"the run's text lacks the reply's {lost}")


@CORE.rule("PROMPT-6")
def a_conversation_starts_fresh(talk: Conversation) -> Checks:
    if talk.rounds and (first := talk.rounds[0]).asks_model and first.end:
        own = _markers([talk.agent, first.run.message])
        foreign = set(MARKER.findall(text_of(first.end.params))).difference(own)
        yield not foreign or Breach(first.end, f"the request holds {min(foreign)}, from another conversation")


@STRICT.rule("PROMPT-8")
def the_identity_is_sent_verbatim(talk: Conversation) -> Checks:
    if identity := talk.agent.get("identity"):
        for event in talk.model_events:
            system = event.params.system
            yield identity in system or Breach(event, f"`system` is {shown(system, 300)}")


@STRICT.rule("PROMPT-9")
def the_preferred_model_is_asked_for(talk: Conversation) -> Checks:
    if preferred := talk.agent.get("preferredModel"):
        for event in talk.model_events:
            yield event.params.model == preferred or Breach(event, f"`model` is {shown(event.params.model)}")
