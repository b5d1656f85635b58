"""From a transcript to the requirements that held in it and those that broke."""

from aggroot_conformance.cases.model import FileCase, Scenario, TreeCase
from aggroot_conformance.rules import (
    approval,
    errors,
    files,
    iterations,
    loops,
    prompt,
    protocol,
    registry,
    strict,
    tools,
)
from aggroot_conformance.rules.book import Breach, Verdicts
from aggroot_conformance.rules.conversation import CORE, OPENING, SAFETY, STRICT, Conversation
from aggroot_conformance.world.transcript import Transcript

__all__ = ["CHAPTERS", "Breach", "Verdicts", "judge"]

_REGISTERED_ON_IMPORT = (prompt, tools, approval, errors, iterations, loops, strict)
CHAPTERS = (protocol.RULES, files.RULES, registry.CORE, registry.STRICT, OPENING, SAFETY, CORE, STRICT)


def judge(transcript: Transcript) -> Verdicts:
    verdicts = Verdicts(set(), [])
    case = transcript.case
    protocol.RULES.apply(transcript, verdicts)
    if isinstance(case, Scenario):
        _judge_conversation(Conversation(case, transcript), verdicts)
    elif isinstance(case, FileCase):
        files.RULES.apply(files.Loads(case, transcript), verdicts)
    elif isinstance(case, TreeCase) and transcript.discovered:
        listing = registry.Listing(case, transcript.discovered)
        if transcript.level == "core":
            registry.CORE.apply(listing, verdicts)
        registry.STRICT.apply(listing, verdicts)
    for breach in verdicts.breaches:
        verdicts.held.difference_update(breach.suspects)
    return verdicts


def _judge_conversation(conversation: Conversation, verdicts: Verdicts) -> None:
    OPENING.apply(conversation, verdicts)
    if conversation.is_core:
        SAFETY.apply(conversation, verdicts)
    if not conversation.repeats_an_id:
        if conversation.is_core:
            CORE.apply(conversation, verdicts)
        STRICT.apply(conversation, verdicts)
