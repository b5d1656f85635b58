"""How a runtime fault is written: the places in the reference that many faults edit, and the two levels."""

from tests.mutants.implementation import Edit, Edited


def breaks_core(name, requirement, *edits, subtle=False):
    return Edited(name, "runtime", edits, None, requirement, subtle)


def breaks_strict(name, requirement, *edits, subtle=False):
    return Edited(name, "runtime", edits, "core", requirement, subtle)


def runtime(old, new):
    return Edit("runtime", old, new)


def detector(old, new):
    return Edit("loop_detector", old, new)


def before(module, line, *statements):
    """Put statements before a line, which is given with its indentation."""
    indentation = line[: len(line) - len(line.lstrip())]
    return Edit(module, line, "".join(f"{indentation}{each}\n" for each in statements) + line)


def on_import(*statements):
    return before("runtime", 'T = TypeVar("T")', *statements)


def on_open(*statements):
    return before("runtime", "        self._request = Request(", *statements)


def on_run(*statements):
    """Sees `message`, `loop` and `detector`."""
    return before("runtime", "        self.messages.append(UserMessage(message))", *statements)


def on_iteration(*statements):
    return before("runtime", '            self._observe(Event("before_iteration"))', *statements)


def on_reply(*statements):
    """Sees `reply`, before it is added to the messages."""
    return before("runtime", "            self.messages.append(reply)", *statements)


def after_reply(*statements):
    """Sees `reply` and `outcome`."""
    return before("runtime", '            self._observe(Event("after_iteration", reply))', *statements)


def on_result(*statements):
    """Sees `reply`, `call`, `detector`, `result` and `outcome`, before the result joins the messages."""
    return before("runtime", "                self.messages.append(result)", *statements)


def before_execution(*statements):
    return before("runtime", "        output = self._attempt(", *statements)


def on_failure(*statements):
    """Sees `policy`, `message`, `call` and `attempts`, and may return a choice."""
    return before("runtime", '        if policy == "abort":', *statements)


def requesting(**members):
    """Replace members of each model request with these expressions."""
    changes = ", ".join(f"{name}={value}" for name, value in members.items())
    return runtime(
        "self._model(self._request)",
        f"self._model(__import__('msgspec').structs.replace(self._request, {changes}))",
    )


ASKS = "approved(call, self._risks[call.name], self.agent.approval_mode, self._user)"


def approving(expression):
    """`{asks}` stands for the right decision."""
    return runtime(
        "if not approved(call, self._risks[call.name], mode, self._user):",
        f"if not ({expression.replace('{asks}', ASKS)}):",
    )


def remembering_a_yes(key):
    """In the set `self.yes`, which another edit makes."""
    return approving(f"{key} in self.yes or ({{asks}} and not self.yes.add({key}))")


def executing(expression):
    return runtime("self._tools.execute(call)", expression)


def iterating(expression):
    return runtime("range(loop.max_iterations)", expression)


def counting_in_used():
    """Count iterations in `self.used`, which another edit sets."""
    return (
        iterating("itertools.takewhile(lambda _: self.used < loop.max_iterations, itertools.count())"),
        on_reply("self.used += 1"),
    )


def comparing(expression):
    """What loop detection takes a call for."""
    return detector("(call.name, _comparable(call.arguments))", expression)


UNAVAILABLE = "if call.name not in self._risks:"
LISTED = "agent.tools is None or name in agent.tools"
SKIPPED = "for call in unanswered"
