"""Area `tools`, apart from what the strict algorithm judges."""

from collections.abc import Iterable

from aggroot_conformance.rules.conversation import ALWAYS, CORE, STRICT, UNTOLERATED, Conversation
from aggroot_conformance.rules.tolerances import lost_in_any_wording, may_be_at_limit
from aggroot_conformance.rules.verdicts import Held, Verdicts, Violated, verdict
from aggroot_conformance.spec.agents import Settings
from aggroot_conformance.spec.values import MARKER, shown
from aggroot_conformance.trace.events import ExecutionBegan, ExecutionEnded, ModelAsked
from aggroot_conformance.trace.turns import Turn


@CORE.rule("TOOLS-1")
def the_available_tools_are_offered(talk: Conversation) -> Verdicts:
    for _, request in talk.requests if "tools" in talk.agent else ():
        yield verdict("TOOLS-1", request, _other_offer(request, set(request.tools), talk.core.available))


def _other_offer(request: ModelAsked, offered: Iterable[str], wanted: Iterable[str]) -> str:
    if sorted(offered) == sorted(wanted):
        return ""
    return f"offered {shown(request.tools)}, not {shown(sorted(wanted))}"


@UNTOLERATED.rule("TOOLS-2")
def an_unlisted_tool_never_executes(talk: Conversation) -> Verdicts:
    if (listed := talk.agent.get("tools")) is None:
        return
    if any(call.name not in listed for turn in talk.turns for call in turn.calls):
        yield Held("TOOLS-2")
    for execution in talk.trace.of(ExecutionBegan):
        if execution.name not in listed:
            yield Violated("TOOLS-2", execution, "executed, though the agent does not list it")


@UNTOLERATED.rule("TOOLS-3")
def only_what_the_model_asked_for_executes(talk: Conversation) -> Verdicts:
    for turn in talk.turns:
        for event in turn.events:
            if isinstance(event, ExecutionBegan):
                problem = "" if event.key in turn.same else "the current reply has no such call"
                yield verdict("TOOLS-3", event, problem)


@UNTOLERATED.rule("TOOLS-4")
def a_call_that_succeeded_does_not_execute_again(talk: Conversation) -> Verdicts:
    for turn in talk.turns:
        for execution, unfailed in turn.unfailed.items():
            same = turn.same[execution.key]
            if unfailed > same.count:
                yield Violated("TOOLS-4", execution, "executed again after it succeeded")
            elif same.output is not None:
                yield Held("TOOLS-4")


@CORE.rule("TOOLS-5")
def each_call_executes(talk: Conversation) -> Verdicts:
    for turn, end in talk.untroubled:
        # Whether such a stop was right is for the rules of its own area.
        if turn.stop not in ("loop_detected", "max_iterations") and not may_be_at_limit(turn, talk.core):
            call = turn.unexecuted
            yield verdict(
                "TOOLS-5", end, f"{call.name} {shown(call.arguments)} did not execute" if call else ""
            )


@CORE.rule("TOOLS-6")
def output_goes_back_to_the_model(talk: Conversation) -> Verdicts:
    for turn, end in talk.untroubled:
        if isinstance(end, ModelAsked):
            outputs = " ".join(same.output or "" for same in turn.same.values())
            if MARKER.search(outputs):
                lost = lost_in_any_wording(outputs, end.text)
                yield verdict("TOOLS-6", end, lost and f"the request lacks the output {lost}")


@STRICT.rule("TOOLS-7")
def each_available_tool_is_offered_once(talk: Conversation) -> Verdicts:
    for request in talk.trace.of(ModelAsked):
        yield verdict("TOOLS-7", request, _other_offer(request, request.tools, talk.strict.available))


@ALWAYS.rule("TOOLS-8", "TOOLS-9")
def a_repeated_id_lets_nothing_else_execute(talk: Conversation) -> Verdicts:
    """The strict algorithm is not applied to these conversations."""
    for turn in talk.turns if talk.repeats_an_id else ():
        for event in turn.events:
            if isinstance(event, ExecutionBegan) and (violation := out_of_place(event, turn, talk.strict)):
                yield violation


def out_of_place(execution: ExecutionBegan, turn: Turn, settings: Settings) -> Violated | None:
    """What strict forbids at any moment, and whatever the user said."""
    if execution.key not in turn.same:
        return Violated("TOOLS-9", execution, "the current reply has no such call")
    if execution.name not in settings.available:
        return Violated("TOOLS-8", execution, "executed, though the tool is not available")
    return None


@STRICT.rule("TOOLS-10")
def executions_do_not_overlap(talk: Conversation) -> Verdicts:
    events = talk.trace.events
    for ended in talk.trace.of(ExecutionEnded):
        if ended.held_ms:
            yield Held("TOOLS-10")
            for event in events[events.index(ended.execution) + 1 : events.index(ended)]:
                if isinstance(event, ExecutionBegan | ModelAsked):
                    yield Violated("TOOLS-10", event, "began while an execution was still unanswered")
