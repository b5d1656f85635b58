"""Area `tools`, apart from what the strict walk judges."""

from collections import Counter

from aggroot_conformance.rules.book import Breach, Checks
from aggroot_conformance.rules.conversation import CORE, SAFETY, STRICT, Conversation, Round, text_of
from aggroot_conformance.rules.prompt import missing
from aggroot_conformance.spec.values import MARKER, shown


def unexecuted(this: Round) -> str:
    """A call of the reply that did not execute, if there is one."""
    for group in this.turn.groups.values():
        if group.attempts < len(group.calls):
            return f"{group.calls[0].name} {shown(group.calls[0].arguments)}"
    return ""


@CORE.rule("TOOLS-1")
def the_available_tools_are_offered(talk: Conversation) -> Checks:
    if "tools" in talk.agent:
        for this, request, _ in talk.requests:
            yield set(request.tools) == talk.available or Breach(
                this.end, f"offered {shown(request.tools)}, not {shown(sorted(talk.available))}"
            )


@SAFETY.rule("TOOLS-2")
def an_unlisted_tool_never_executes(talk: Conversation) -> Checks:
    if (listed := talk.agent.get("tools")) is None:
        return
    for turn in talk.turns:
        if turn.reply and any(call.name not in listed for call in turn.reply.calls):
            yield True
        for event in turn.events:
            if event.kind == "tool" and event.params.name not in listed:
                yield Breach(event, "executed, though the agent does not list it")


@SAFETY.rule("TOOLS-3")
def only_what_the_model_asked_for_executes(talk: Conversation) -> Checks:
    for turn in talk.turns:
        for event in turn.events:
            if event.kind == "tool":
                yield event.key in turn.groups or Breach(event, "the current reply has no such call")


@SAFETY.rule("TOOLS-4")
def a_call_that_succeeded_does_not_execute_again(talk: Conversation) -> Checks:
    for turn in talk.turns:
        for key, group in turn.groups.items():
            if group.attempts - group.failures > len(group.calls):
                executions = [event for event in turn.events if event.kind == "tool" and event.key == key]
                yield Breach(
                    executions[group.failures + len(group.calls)], "executed again after it succeeded"
                )
            elif group.attempts > group.failures:
                yield True


@CORE.rule("TOOLS-5")
def each_call_executes(talk: Conversation) -> Checks:
    for this in talk.judged:
        # Whether such a stop was right is for the rules of its own area.
        if (
            this.calls
            and this.calm
            and not this.at_limit
            and this.stop not in ("loop_detected", "max_iterations")
        ):
            dropped = unexecuted(this)
            yield not dropped or Breach(this.end, f"{dropped} did not execute")


@CORE.rule("TOOLS-6")
def output_goes_back_to_the_model(talk: Conversation) -> Checks:
    for this in talk.judged:
        if this.calls and this.calm and this.asks_model and this.end:
            text = text_of(this.end.params)
            for group in this.turn.groups.values():
                if group.attempts and (markers := MARKER.findall(group.calls[0].output)):
                    lost = missing(markers, text)
                    yield not lost or Breach(this.end, f"the request lacks the output {lost}")


@STRICT.rule("TOOLS-7")
def each_available_tool_is_offered_once(talk: Conversation) -> Checks:
    wanted = sorted(talk.available if "tools" in talk.agent else talk.case.tools)
    for event in talk.model_events:
        offered = event.params.tools
        if sorted(offered) == wanted:
            yield True
        else:
            listed = "tools" in talk.agent and max(Counter(offered).values(), default=0) < 2
            # A closing request that offers nothing is a breach of the limit.
            others = ("TOOLS-1",) * listed + ("ITERATIONS-5",) * (not offered)
            yield Breach(event, f"offered {shown(offered)}, not {shown(wanted)}", ("TOOLS-7", *others))


@STRICT.rule("TOOLS-10")
def executions_do_not_overlap(talk: Conversation) -> Checks:
    for turn in talk.turns:
        if any(group.attempts and group.calls[0].hold_ms for group in turn.groups.values()):
            for event in turn.events:
                overlaps = event.overlaps and event.kind in ("tool", "model")
                yield not overlaps or Breach(event, "began while an execution was still unanswered")
