"""Area `prompt`, apart from what the strict algorithm judges."""

from aggroot_conformance.rules.conversation import ALWAYS, CORE, STRICT, Conversation
from aggroot_conformance.rules.tolerances import lost_in_any_wording, may_be_at_limit
from aggroot_conformance.rules.verdicts import Verdicts, Violated, verdict
from aggroot_conformance.spec.agents import EXAMPLE_PARTS, PERSONA_LISTS
from aggroot_conformance.spec.values import MARKER, shown
from aggroot_conformance.trace.events import ModelAsked, Opened, RunStopped


@ALWAYS.rule("PROMPT-1", "PROMPT-7")
def the_agent_opens(talk: Conversation) -> Verdicts:
    for opened in talk.trace.of(Opened):
        refusal = f"refused: {shown(opened.errors[0].message, 300)}" if opened.errors else ""
        yield verdict("PROMPT-1" if talk.trace.level == "core" else "PROMPT-7", opened, refusal)


@CORE.rule("PROMPT-2")
def the_identity_is_the_system_prompt(talk: Conversation) -> Verdicts:
    if MARKER.search(identity := talk.agent.get("identity", "")):
        for _, request in talk.requests:
            lost = lost_in_any_wording(identity, request.system)
            yield verdict("PROMPT-2", request, lost and f"`system` lacks {lost} of the identity")


@CORE.rule("PROMPT-3")
def the_persona_reaches_the_model(talk: Conversation) -> Verdicts:
    for field in (*PERSONA_LISTS, *EXAMPLE_PARTS):
        if field in talk.agent and MARKER.search(texts := str(talk.agent[field])):
            for _, request in talk.requests:
                lost = lost_in_any_wording(texts, request.text)
                yield verdict("PROMPT-3", request, lost and f"the request lacks {lost} of {field}")


@CORE.rule("PROMPT-4")
def the_message_reaches_the_model(talk: Conversation) -> Verdicts:
    for turn, end in talk.judged:
        if turn.number == 0 and turn.stop:
            yield Violated("PROMPT-4", end, "the run ended without asking the model")
    for turn, request in talk.requests:
        lost = lost_in_any_wording(turn.run.message, request.text)
        yield verdict("PROMPT-4", request, lost and f"the request lacks the user's message {lost}")


@CORE.rule("PROMPT-5")
def a_reply_without_calls_completes_the_run(talk: Conversation) -> Verdicts:
    for turn, end in talk.judged:
        if not turn.reply or turn.calls or may_be_at_limit(turn.previous, talk.core):
            continue
        if isinstance(end, RunStopped) and end.stop == "completed":
            lost = lost_in_any_wording(turn.reply.text, end.text or "")
            yield verdict("PROMPT-5", end, lost and f"the run's text lacks the reply's {lost}")
        else:
            yield Violated("PROMPT-5", end, "the run should have ended completed")


@CORE.rule("PROMPT-6")
def a_conversation_starts_fresh(talk: Conversation) -> Verdicts:
    if talk.turns and (request := talk.turns[0].request):
        own = MARKER.findall(f"{talk.agent} {talk.turns[0].run.message}")
        foreign = min(set(MARKER.findall(request.text)).difference(own), default="")
        yield verdict(
            "PROMPT-6", request, foreign and f"the request holds {foreign}, from another conversation"
        )


@STRICT.rule("PROMPT-8")
def the_identity_is_sent_verbatim(talk: Conversation) -> Verdicts:
    if identity := talk.agent.get("identity"):
        for request in talk.trace.of(ModelAsked):
            problem = "" if identity in request.system else f"`system` is {shown(request.system, 300)}"
            yield verdict("PROMPT-8", request, problem)


@STRICT.rule("PROMPT-9")
def the_preferred_model_is_asked_for(talk: Conversation) -> Verdicts:
    if preferred := talk.agent.get("preferredModel"):
        for request in talk.trace.of(ModelAsked):
            problem = "" if request.model == preferred else f"`model` is {shown(request.model)}"
            yield verdict("PROMPT-9", request, problem)
