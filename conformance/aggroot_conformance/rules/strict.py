"""The strict walk: follow the algorithm through a conversation, up to the first thing that departs from it.

Whatever comes after a departure is only its consequence, and is not judged.
"""

from collections.abc import Iterator

from aggroot_conformance.rules import history
from aggroot_conformance.rules.algorithm import Algorithm, Exchange, Settings, Step
from aggroot_conformance.rules.book import Breach, Checks, suspects
from aggroot_conformance.rules.conversation import STRICT, Conversation, repeat_suspect
from aggroot_conformance.spec.values import shown
from aggroot_conformance.world.transcript import Event, RunLog, Turn

_STEPS = (
    *("PROMPT-11", "TOOLS-8", "TOOLS-9", "APPROVAL-7", "APPROVAL-9", "APPROVAL-10"),
    *("ERRORS-7", "ERRORS-8", "ERRORS-9", "ERRORS-10", "ERRORS-11", "ITERATIONS-5", "ITERATIONS-6"),
    *("LOOPS-4", "LOOPS-5", "LOOPS-6", "LOOPS-7", "LOOPS-8", "LOOPS-9"),
)
DEFAULTS = {
    "APPROVAL-8": ("APPROVAL-7",),
    "ERRORS-12": ("ERRORS-9", "ERRORS-10", "ERRORS-11"),
    "LOOPS-10": ("LOOPS-4", "LOOPS-5", "LOOPS-6", "LOOPS-7"),
}
"""The requirements about defaults, each with those that show what the default is."""


@STRICT.rule(*_STEPS, *DEFAULTS, *history.REQUIREMENTS)
def the_run_follows_the_algorithm(talk: Conversation) -> Checks:
    unstated = {
        "APPROVAL-8": talk.mode is None,
        "ERRORS-12": talk.policy is None,
        "LOOPS-10": not talk.loop.keys() >= {"loopThreshold", "maxCallHistory", "loopTimeWindowMs"},
    }
    shows = {each: default for default, applies in unstated.items() if applies for each in DEFAULTS[default]}
    walk = _Walk(talk)
    for log in talk.transcript.runs:
        if departure := walk.follow(log):
            default = shows.get(departure.suspects[0], "")
            unlisted = "TOOLS-7" if "tools" not in talk.agent and "TOOLS-9" in departure.suspects else ""
            yield departure._replace(suspects=suspects(default, *departure.suspects, unlisted))
            break
    yield from walk.results
    yield from (default for each, default in shows.items() if each != "LOOPS-5" and each in walk.results)


class _Walk:
    def __init__(self, talk: Conversation) -> None:
        self.results: list[bool | str | Breach] = []
        self._settings = Settings(talk.case)
        self._algorithm = Algorithm(self._settings)
        self._history = history.HistoryCheck()
        self._number, self._turn = 0, Turn(None)
        self._answers: dict[bytes | None, list[str]] = {}
        self._started: dict[bytes | None, int] = {}

    def follow(self, log: RunLog) -> Breach | None:
        steps = self._algorithm.steps(log.run)
        step = next(steps)
        for self._number, self._turn in enumerate(log.turns):
            self._answers, self._started = {}, {}
            for event in self._turn.events:
                if event.kind == "approve":
                    departure = self._question(event, step)
                elif not (departure := self._departure(event, step)):
                    self.results += self._held(event, step)
                    step = next(steps, step)  # after the stop, this lets the algorithm finish its results
                if departure:
                    # After a reply of several calls, a departure may come from their order.
                    order = (
                        "TOOLS-9" if any(len(turn.keys) > 1 for turn in log.turns[: self._number + 1]) else ""
                    )
                    return departure._replace(suspects=suspects(*departure.suspects, order))
        return None

    def _question(self, event: Event, step: Step) -> Breach | None:
        answers = self._answers.setdefault(event.key, [])
        answers.append(event.answer)
        group, name = self._turn.groups.get(event.key or b""), event.params.name
        alarm = "LOOPS-4" if step.about == "loop_detected" else ""
        if group and name not in self._settings.risks:
            return Breach(event, "asked about a tool that is not available", suspects("TOOLS-8", alarm))
        if group and self._settings.needs_approval(name):
            if len(answers) <= len(group.calls):
                return None
            again = "APPROVAL-9" if group.calls[0].failures and event.key in self._started else ""
            return Breach(event, "asked again about one call", suspects(again, "APPROVAL-7", alarm))
        return Breach(event, "asked, though this needs no approval", suspects(alarm, "APPROVAL-7"))

    def _departure(self, event: Event, step: Step) -> Breach | None:
        about = event.answer if event.kind == "stop" else event.key if event.kind == "tool" else None
        is_step = event.kind == step.kind and about == step.about
        if event.kind == "tool" and (breach := self._forbidden(event, is_step=is_step)):
            too_late = (step.requirement,) if step.kind == "stop" else ()
            return breach._replace(suspects=(*breach.suspects, *too_late))
        if not is_step:
            causes = suspects(*self._causes(event, step), *self._remote_causes(event, step))
            return Breach(event, f"expected {_described(step)}", causes)
        if event.kind in ("model", "stop") and (unasked := self._unasked()):
            too_early = history.EARLY_STOPS.get(event.answer, ())
            causes = suspects("APPROVAL-7", *step.passed, *too_early)
            return Breach(event, f"the user was not asked about {unasked}", causes)
        if about == "completed" and (reply := self._turn.reply) and (event.params.text or "") != reply.text:
            wrong = f"the run's text is {shown(event.params.text)}, not {shown(reply.text)}"
            return Breach(event, wrong, ("PROMPT-11",))
        return None

    def _forbidden(self, event: Event, *, is_step: bool) -> Breach | None:
        """An execution that is wrong at any moment."""
        group, name = self._turn.groups.get(event.key or b""), event.params.name
        if not group:
            return Breach(event, "the current reply has no such call", ("TOOLS-9",))
        if name not in self._settings.risks:
            return Breach(event, "executed, though the tool is not available", ("TOOLS-8",))
        started = self._started[event.key] = min(self._started.get(event.key, 0) + 1, len(group.calls))
        answers = self._answers.get(event.key, [])
        if self._settings.needs_approval(name) and started > answers.count("yes"):
            refused = "APPROVAL-10" if len(answers) >= started and not is_step else ""
            causes = suspects(refused, "APPROVAL-7", repeat_suspect(self._turn, event))
            return Breach(event, "executed without its own yes", causes)
        return None

    def _unasked(self) -> str:
        """A call that was to be denied, and was passed over without the question."""
        exchange = self._algorithm.history[-1]
        if not isinstance(exchange, Exchange) or exchange.reply != self._turn.reply:
            return ""
        reached = [result.key for result in exchange.results if result.status != "skipped"]
        for result in exchange.results:
            if result.status == "denied" and len(self._answers.get(result.key, ())) < reached.count(
                result.key
            ):
                return f"{result.call.name} {shown(result.call.arguments)}"
        return ""

    def _causes(self, event: Event, step: Step) -> Iterator[str]:
        """The requirements that a departure may break, the likeliest first."""
        stop = event.answer if event.kind == "stop" else ""
        if stop == "loop_detected":
            yield from (*(reason for reasons in step.no_loop for reason in reasons), "LOOPS-5")
        elif stop == "max_iterations":
            yield from (step.requirement if step.kind == "stop" else "", "ITERATIONS-6")
            yield step.requirement if self._number >= self._settings.limit else ""
        elif step.requirement.startswith("ERRORS"):
            yield step.requirement
        elif step.kind == "stop" and event.kind in ("model", "tool"):
            yield from (step.requirement, *step.passed)
        else:
            yield from step.passed
            yield "ERRORS-9" if event.kind == "ask_error" else ""
            yield step.requirement

    def _remote_causes(self, event: Event, step: Step) -> Iterator[str]:
        """Those of a fault that showed nothing itself, such as a call passed over, and led to this."""
        yield from step.passed
        if step.requirement.startswith("ERRORS"):
            yield step.requirement
        if step.call and self._settings.needs_approval(step.call.name) and step.about not in self._answers:
            yield "" if event.answer == "loop_detected" and len(self._turn.keys) == 1 else "APPROVAL-7"
        if self._unasked():
            yield "APPROVAL-7"
        if event.kind == "tool":
            group = self._turn.groups[event.key or b""]
            yield "TOOLS-9" if group.attempts - group.failures > len(group.calls) else ""
        elif event.answer == "completed" and self._turn.keys:
            yield "TOOLS-9"

    def _held(self, event: Event, step: Step) -> Checks:
        yield step.requirement
        yield from step.passed
        yield from (reasons[0] for reasons in step.no_loop if len(reasons) == 1)
        if step.call:
            yield from ("LOOPS-5", "APPROVAL-7")
            if step.requirement != "TOOLS-9" and self._answers.get(event.key):
                yield "APPROVAL-9"
        elif event.kind == "model":
            yield self._turn.reply is not None and "ITERATIONS-6"
            yield from self._history.check(event, self._algorithm.history)


def _described(step: Step) -> str:
    if step.call:
        call = f"{step.call.name} {shown(step.call.arguments)}"
        return f"{call} to execute" if step.requirement == "TOOLS-9" else f"another attempt at {call}"
    if step.kind == "stop":
        return f"the stop {step.about!s}"
    return "a model request" if step.kind == "model" else "a question about the failure"
