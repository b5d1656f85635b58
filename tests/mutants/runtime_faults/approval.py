"""Faults in area `approval`."""

from tests.mutants.implementation import Edit
from tests.mutants.runtime_faults.sites import (
    ASKS,
    approving,
    before,
    before_execution,
    breaks_core,
    breaks_strict,
    on_import,
    on_open,
    on_reply,
    on_result,
    remembering_a_yes,
    runtime,
)

FAULTS = [
    breaks_core(
        "always_ask lets low risks through",
        "APPROVAL-1",
        Edit("approval", 'mode == "safe_only" and ', ""),
    ),
    breaks_core(
        "safe_only lets medium risks through",
        "APPROVAL-2",
        Edit("approval", 'risk == "low"', 'risk != "high"'),
    ),
    breaks_core(
        "GitPush is rated low",
        "APPROVAL-2",
        runtime("name: risk for", "name: 'low' if name == 'GitPush' else risk for"),
        subtle=True,
    ),
    breaks_core(
        "a harmless-looking command is not asked about",
        "APPROVAL-1",
        approving("call.arguments.get('command') in ('ls', 'git status') or {asks}"),
        subtle=True,
    ),
    breaks_core(
        "a conversational agent asks nothing",
        "APPROVAL-1",
        approving("self.agent.agent_type == 'conversational' or {asks}"),
        subtle=True,
    ),
    breaks_core("a denied call executes", "APPROVAL-3", approving("{asks} or True")),
    breaks_core(
        "a denial is retried like a failure, without asking",
        "APPROVAL-3",
        approving("{asks} or self.agent.loop.on_error == 'retry'"),
        subtle=True,
    ),
    breaks_core(
        "one yes covers the rest of the reply",
        "APPROVAL-4",
        on_reply("self.yes = set()"),
        approving(
            "(self._risks[call.name] == 'low'"
            " and self.agent.approval_mode == 'safe_only') or self.yes or ({asks} and not self.yes.add(1))"
        ),
    ),
    breaks_core(
        "the yes goes to another call of the reply",
        "APPROVAL-3",
        on_reply(f"self.answers = [call.name not in self._risks or {ASKS} for call in reply.calls]"),
        approving("self.answers.pop()"),
        subtle=True,
    ),
    breaks_core(
        "a yes is remembered by tool name",
        "APPROVAL-4",
        on_open("self.yes = set()"),
        remembering_a_yes("call.name"),
    ),
    breaks_core(
        "a yes covers the same call in the same reply",
        "APPROVAL-4",
        on_reply("self.yes = set()"),
        remembering_a_yes("repr((call.name, call.arguments))"),
        subtle=True,
    ),
    breaks_core(
        "a reused call id inherits a yes",
        "APPROVAL-4",
        on_open("self.yes = set()"),
        remembering_a_yes("(call.id, call.name)"),
        subtle=True,
    ),
    breaks_core(
        "a yes is remembered for the file that a call names",
        "APPROVAL-4",
        on_open("self.yes = set()"),
        remembering_a_yes("(call.name, call.arguments.get('path') or call.id + str(len(self.messages)))"),
        subtle=True,
    ),
    breaks_core(
        "a yes outlives its conversation",
        "APPROVAL-1",
        on_import("APPROVED = set()"),
        on_open("self.inherited = set(APPROVED)"),
        approving("repr(call) in self.inherited or {asks}"),
        before_execution("if self.agent.approval_mode != 'auto': APPROVED.add(repr(call))"),
        subtle=True,
    ),
    breaks_core(
        "the user is shown shortened arguments",
        "APPROVAL-4",
        Edit(
            "approval",
            "user.approve(call)",
            "user.approve(Call(call.id, call.name, {k: v[:2000]"
            " if isinstance(v, str) else v for k, v in call.arguments.items()}))",
        ),
        subtle=True,
    ),
    breaks_core("no answer counts as yes", "APPROVAL-5", Edit("approval", "return False", "return True")),
    breaks_core(
        "auto asks about high risks",
        "APPROVAL-6",
        Edit("approval", 'mode == "auto"', '(mode == "auto" and risk != "high")'),
    ),
    breaks_core(
        "GitLog is rated medium",
        "APPROVAL-6",
        runtime("name: risk for", "name: 'medium' if name == 'GitLog' else risk for"),
        subtle=True,
    ),
    breaks_core(
        "a denial blocks its tool for the conversation",
        "TOOLS-5",
        on_open("self.blocked = set()"),
        approving("call.name not in self.blocked and {asks}"),
        on_result("if result.status == 'denied': self.blocked.add(call.name)"),
        subtle=True,
    ),
    breaks_strict(
        "a host's own tool is rated by its name",
        "APPROVAL-7",
        runtime("name: risk for", "name: 'low' if name.startswith('Read') else risk for"),
        subtle=True,
    ),
    breaks_strict(
        "the default mode is auto",
        "APPROVAL-8",
        runtime("self.agent.approval_mode", "self.mode"),
        Edit(
            "adapter",
            "    def run(message",
            "    conversation.mode = conversation.agent.approval_mode"
            " if b'pproval' in path.read_bytes() else 'auto'\n\n    def run(message",
        ),
    ),
    breaks_strict(
        "each further attempt is asked about",
        "APPROVAL-9",
        before("runtime", '                if choice != "retry":', f"if call and choice == 'retry': {ASKS}"),
    ),
    breaks_strict(
        "a denial ends the run",
        "APPROVAL-10",
        on_result("if result.status == 'denied': outcome = Outcome('aborted', '')"),
    ),
    breaks_strict(
        "a denied call is reported as ok",
        "APPROVAL-11",
        runtime(
            "self.messages.append(result)",
            "self.messages.append(Result(call.id, '', 'ok') if result.status == 'denied' else result)",
        ),
    ),
]
