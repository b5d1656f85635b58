"""The table "What core tolerates" of spec/running.md, as predicates.

Concurrent or reordered calls and approvals in a batch need none: core rules count by call, never by order.
"""

from collections.abc import Mapping

from aggroot_conformance.spec.agents import CORE_RISKS, LOOP_DEFAULTS, Risk, asks
from aggroot_conformance.spec.values import MARKER, Json
from aggroot_conformance.trace.events import ErrorAsked
from aggroot_conformance.trace.turns import SameCalls, Turn


class CoreSettings:
    """Core goes by what the file states. The only defaults that it knows are N, and T for a tolerance."""

    def __init__(self, agent: Json, host: Mapping[str, Risk]) -> None:
        self.loop: Json = agent.get("loop", {})
        self.mode: str | None = agent.get("approval_mode")
        self.policy: str | None = self.loop.get("on_error")
        self.limit: int = self.loop.get("max_iterations", LOOP_DEFAULTS["max_iterations"])
        self.threshold: int = self.loop.get("loopThreshold", LOOP_DEFAULTS["loopThreshold"])
        self.states_loop_detection = self.loop.keys() >= {
            "loopThreshold",
            "maxCallHistory",
            "loopTimeWindowMs",
        }
        self.available = host.keys() & agent.get("tools", ())

    def needs_approval(self, name: str) -> bool:
        return asks(self.mode, CORE_RISKS.get(name, "low"))


def lost_in_any_wording(original: str, text: str) -> str | None:
    """Row `prompt`: the first of the original's markers that the text lacks."""
    return next((marker for marker in MARKER.findall(original) if marker not in text), None)


def unavailable_call_may_end_run(turn: Turn, settings: CoreSettings) -> bool:
    """Row `tools`."""
    return any(call.name not in settings.available for call in turn.calls)


def denial_may_end_run(turn: Turn) -> bool:
    """Row `approval`. The same call as a denied one may be denied again without a question."""
    return bool(turn.refusals) or turn.repeats_refused_call


def may_ask_again_before_retry(same: SameCalls, questions: int, failures: int) -> bool:
    """Row `approval`."""
    return questions <= same.count + failures


def may_end_run(turn: Turn, settings: CoreSettings) -> bool:
    """Either of those, or row `errors`: a call's second or later failure."""
    return denial_may_end_run(turn) or unavailable_call_may_end_run(turn, settings) or turn.repeats_failure


def rest_of_run_is_free(turn: Turn, settings: CoreSettings) -> bool:
    """Row `errors`: after `skip`, a failure to ask, a question that is unclear, or a failed model request."""
    if turn.previous and turn.previous.model_failed:
        return True
    return settings.policy not in ("retry", "abort") and any(
        answer.choice in ("skip", "unreachable") or _is_unclear(answer.question, turn)
        for answer in turn.choices
    )


def _is_unclear(question: ErrorAsked, turn: Turn) -> bool:
    """It could be about several failed calls, so the answer may have been meant for another one."""
    failed = [
        same for same in turn.same.values() if same.failures and question.name in (None, same.call.name)
    ]
    is_quoted = any(question.quotes(same.failures[0]) for same in failed)
    return question.arguments is None and len(failed) > 1 and not is_quoted


def may_be_at_limit(turn: Turn | None, settings: CoreSettings) -> bool:
    """Row `iterations`: failed attempts may count. Calls need not run, and a closing request may follow."""
    return turn is not None and turn.spent >= settings.limit


def may_be_loop_alarm(turn: Turn, settings: CoreSettings) -> bool:
    """Row `loops`: once there are T same calls, an alarm or any response to a failure, and all after it."""
    if turn.most_repeats < settings.threshold:
        return False
    asks_more = any(
        len(same.answers) > same.count * settings.needs_approval(same.call.name)
        for same in turn.same.values()
    )
    return bool(turn.failures or turn.stop == "loop_detected" or turn.unexecuted or asks_more)


def may_be_in_range(distance: int, age_ms: int, settings: CoreSettings) -> bool:
    """Row `loops`: either side of an exact boundary."""
    return bool(distance <= settings.loop["maxCallHistory"] and age_ms <= settings.loop["loopTimeWindowMs"])
