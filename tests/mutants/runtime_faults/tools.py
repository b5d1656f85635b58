"""Faults in area `tools`."""

from tests.mutants.implementation import Edit
from tests.mutants.runtime_faults.sites import (
    LISTED,
    before,
    before_execution,
    breaks_core,
    breaks_strict,
    executing,
    on_failure,
    on_import,
    on_iteration,
    on_open,
    on_reply,
    on_result,
    on_run,
    runtime,
)

FAULTS = [
    breaks_core("every host tool is offered", "TOOLS-1", runtime("tuple(self._risks)", "tuple(tools.risks)")),
    breaks_core(
        "an empty list grants everything",
        "TOOLS-2",
        runtime(LISTED, "not agent.tools or name in agent.tools"),
        subtle=True,
    ),
    breaks_core(
        "unlisted tools are hidden but still execute",
        "TOOLS-2",
        on_run("self._risks = self._tools.risks"),
    ),
    breaks_core(
        "the list is enforced only in the first run",
        "TOOLS-2",
        on_run("if self.messages: self._risks = self._tools.risks"),
        subtle=True,
    ),
    breaks_core(
        "null arguments are dropped before execution",
        "TOOLS-3",
        executing(
            "self._tools.execute(Call(call.id, call.name, {k: v for k, v in call.arguments.items()"
            " if v is not None}))"
        ),
        subtle=True,
    ),
    breaks_core(
        "an approved call runs again in the next iteration",
        "TOOLS-3",
        on_run("self.again = None"),
        on_reply(
            "if self.again and all(each.name != self.again.name for each in reply.calls):",
            "    self._tools.execute(self.again)",
            "self.again = None",
        ),
        on_result("if result.status == 'ok' and self._risks[call.name] != 'low': self.again = call"),
    ),
    breaks_core(
        "calls cut off by an abort execute in the next run",
        "TOOLS-3",
        on_open("self.left = []"),
        on_result("if outcome: self.left = list(unanswered)[1:]"),
        on_run("while self.left: self._handle(self.left.pop())"),
        subtle=True,
    ),
    breaks_core(
        "safe siblings run before a pause and again after it",
        "TOOLS-4",
        on_reply("self.done = []"),
        before_execution(
            "if self.agent.approval_mode == 'safe_only' and self._risks[call.name] != 'low':",
            "    for each in self.done: self._tools.execute(each)",
        ),
        on_result("if result.status == 'ok' and self._risks[call.name] == 'low': self.done.append(call)"),
        subtle=True,
    ),
    breaks_core(
        "a retry repeats the calls that had succeeded",
        "TOOLS-4",
        on_iteration("self.done = []"),
        on_result("if result.status == 'ok': self.done.append(call)"),
        on_failure("if call and policy == 'retry':", "    for each in self.done: self._tools.execute(each)"),
        subtle=True,
    ),
    breaks_core(
        "only eight calls of a reply execute",
        "TOOLS-5",
        runtime("for call in reply.calls:", "for call in reply.calls[:8]:"),
    ),
    breaks_core(
        "the output of a read is cached for the conversation",
        "TOOLS-5",
        on_open("self.cache = {}"),
        before_execution(
            "if repr(call.arguments) + call.name in self.cache"
            ": return Result(call.id, self.cache[repr(call.arguments) + call.name], 'ok'), None"
        ),
        on_result(
            "if result.status == 'ok' and self._risks[call.name] == 'low'"
            ": self.cache[repr(call.arguments) + call.name] = result.text"
        ),
        subtle=True,
    ),
    breaks_core(
        "a reply with text and calls is taken for the answer",
        "TOOLS-5",
        runtime("if reply.calls else", "if reply.calls and not reply.text else"),
    ),
    breaks_core(
        "outputs are kept by tool name within a reply",
        "TOOLS-6",
        on_reply("self.outputs = {}"),
        runtime(
            'Result(call.id, output, "ok")',
            'Result(call.id, self.outputs.setdefault(call.name, output), "ok")',
        ),
        subtle=True,
    ),
    breaks_core(
        "a long output is cut off",
        "TOOLS-6",
        runtime('Result(call.id, output, "ok")', 'Result(call.id, output[:10_000], "ok")'),
        subtle=True,
    ),
    breaks_strict("no list means no tools", "TOOLS-7", runtime(LISTED, "name in (agent.tools or ())")),
    breaks_strict(
        "a tool listed twice is offered twice",
        "TOOLS-7",
        runtime(
            "tuple(self._risks)", "tuple(name for name in agent.tools or self._risks if name in self._risks)"
        ),
        subtle=True,
    ),
    breaks_strict(
        "an unavailable call ends the run",
        "TOOLS-8",
        on_result("if result.status == 'unavailable': outcome = Outcome('aborted', '')"),
    ),
    breaks_strict(
        "calls execute last first",
        "TOOLS-9",
        runtime("for call in reply.calls:", "for call in reversed(reply.calls):"),
        runtime("unanswered.popleft()", "unanswered.pop()"),
    ),
    breaks_strict(
        "two reads are sent together",
        "TOOLS-10",
        before("kit", "PROTOCOL = 1", "MEANWHILE = []"),
        Edit(
            "kit",
            "add(request_id)\n        self._write(line)",
            "add(request_id)\n        self._write(line)\n        if MEANWHILE: MEANWHILE.pop()()",
        ),
        on_import("from .kit import MEANWHILE"),
        on_reply(
            "self.early, pair = {}, reply.calls",
            "if len(self.messages) == 1 and self.agent.approval_mode == 'auto':",
            "  if [self._risks.get(c.name) for c in pair] == ['low'] * 2"
            " and pair[0].arguments != pair[1].arguments:",
            "    MEANWHILE.append(lambda: self.early.update({id(pair[1]): self._handle(pair[1])}))",
        ),
        runtime("= self._handle(call)", "= self.early.get(id(call)) or self._handle(call)"),
        subtle=True,
    ),
    breaks_strict(
        "results stand last first",
        "TOOLS-11",
        runtime(
            "self.messages.append(result)",
            "self.messages.insert(len(self.messages) - len(reply.calls) + len(unanswered), result)",
        ),
    ),
    breaks_strict(
        "an output loses its surrounding white space",
        "TOOLS-12",
        runtime('Result(call.id, output, "ok")', 'Result(call.id, output.strip(), "ok")'),
        subtle=True,
    ),
    breaks_strict(
        "an unavailable call is reported as an error", "TOOLS-13", runtime('"unavailable")', '"error")')
    ),
]
