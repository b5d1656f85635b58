"""Faults in area `prompt`."""

from tests.mutants.implementation import Edit
from tests.mutants.runtime_faults.sites import (
    after_reply,
    before,
    breaks_core,
    breaks_strict,
    on_import,
    on_open,
    on_reply,
    on_run,
    requesting,
    runtime,
)

FAULTS = [
    breaks_core(
        "an agent without an identity does not open",
        "PROMPT-1",
        Edit(
            "adapter",
            "    ports = SuitePorts(",
            "    if not read_agent(path).identity:\n        raise kit.Refused('no identity')\n"
            "    ports = SuitePorts(",
        ),
    ),
    breaks_core(
        "the identity is sent as a message",
        "PROMPT-2",
        requesting(
            system="self._request.system.replace(self.agent.identity or '', '')",
            messages="[UserMessage(self.agent.identity or ''), *self.messages]",
        ),
    ),
    breaks_core(
        "only the first run has the system prompt",
        "PROMPT-2",
        on_open("self.runs = 0"),
        on_run("self.runs += 1"),
        requesting(system="self._request.system * (self.runs == 1)"),
        subtle=True,
    ),
    breaks_core(
        "prohibited actions are left out",
        "PROMPT-3",
        Edit("prompt", "_bullets(agent.prohibited_actions)", "''"),
    ),
    breaks_core(
        "speaking style is only a fallback for personality",
        "PROMPT-3",
        Edit(
            "prompt",
            "_bullets(agent.speaking_style)",
            "'' if agent.personality else _bullets(agent.speaking_style)",
        ),
        subtle=True,
    ),
    breaks_core(
        "only five examples are sent",
        "PROMPT-3",
        Edit("prompt", "in agent.examples or ()", "in (agent.examples or ())[:5]"),
        subtle=True,
    ),
    breaks_core(
        "a long run loses the user's message",
        "PROMPT-4",
        requesting(messages="self.messages[-41:]"),
        subtle=True,
    ),
    breaks_core(
        "an empty reply is asked for again",
        "PROMPT-5",
        after_reply("if not (reply.calls or reply.text): outcome = None"),
        subtle=True,
    ),
    breaks_core(
        "the system prompt is cached by the agent's name",
        "PROMPT-2",
        on_import("PROMPTS = {}"),
        runtime("system_prompt(agent),", "PROMPTS.setdefault(agent.name, system_prompt(agent)),"),
        subtle=True,
    ),
    breaks_core(
        "the last answer leaks into the next conversation",
        "PROMPT-6",
        on_import("LAST = ['']"),
        on_reply("LAST[0] = reply.text"),
        runtime("system_prompt(agent),", "system_prompt(agent) + LAST[0],"),
        subtle=True,
    ),
    breaks_strict(
        "a host tool outside the catalogue is refused",
        "PROMPT-7",
        Edit(
            "adapter",
            "    ports = SuitePorts(",
            "    from .catalogue import RISKS\n    if risks.keys() - RISKS.keys():\n"
            "        raise kit.Refused('unknown tool')\n    ports = SuitePorts(",
        ),
    ),
    breaks_strict(
        "the identity is escaped as HTML",
        "PROMPT-8",
        Edit("prompt", "[identity, ", "[__import__('html').escape(identity), "),
        subtle=True,
    ),
    breaks_strict(
        "only the first request names the preferred model",
        "PROMPT-9",
        requesting(model="self._request.model if len(self.messages) == 1 else None"),
        subtle=True,
    ),
    breaks_strict("each run forgets the earlier ones", "PROMPT-10", on_run("self.messages.clear()")),
    breaks_strict(
        "a run without a reply takes its message back",
        "PROMPT-10",
        before(
            "runtime",
            '                return Outcome("aborted", reply.message)',
            "if isinstance(self.messages[-1], UserMessage): self.messages.pop()",
        ),
        subtle=True,
    ),
    breaks_strict(
        "the answer gets a signature",
        "PROMPT-11",
        runtime('Outcome("completed", reply.text)', 'Outcome("completed", reply.text + " (done)")'),
    ),
]
