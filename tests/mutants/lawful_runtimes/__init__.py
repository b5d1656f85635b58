"""Runtimes that differ from the reference in what the specification allows: each habit alone, and mixes."""

from tests.mutants.implementation import Edit, Edited
from tests.mutants.lawful_runtimes.habits import Free, Tolerated

_MIXES = {
    "takes every freedom of strict": " ".join(habit.name for habit in Free),
    "is cautious": (
        "BATCH_APPROVALS ASKS_UNAVAILABLE UNAVAILABLE_ABORTS APPROVES_RETRIES DENIAL_ABORTS GIVES_UP "
        "LAST_CALLS_DROPPED COUNTS_ATTEMPTS OUTSIDE_BOUNDARIES LASTING_HISTORY RECORDS_ATTEMPTS ALARM_ASKS"
    ),
    "is lenient": (
        "ESCAPES EXAMPLE_MESSAGES BARE_HISTORY OWN_DEFAULTS REVERSES PERSISTS OWN_RECOVERY CLOSES LATE_ALARM "
        "CONSECUTIVE SPELLING INSIDE_BOUNDARIES DENIAL_ENDS_REPLY"
    ),
    "works like a graph framework": (
        "CONCURRENT CONCURRENT_APPROVALS FAILURES_LAST MODEL_RETRIES LAST_CALLS_DROPPED CLOSES ALARM_SKIPS "
        "LASTING_HISTORY REMEMBERS_DENIALS WRAPS"
    ),
    "does everything in threads": (
        "CONCURRENT REFUSALS_FAIL APPROVES_RETRIES COUNTS_ATTEMPTS CLOSES REMEMBERS_DENIALS "
        "OUTSIDE_BOUNDARIES"
    ),
    "asks late and tersely": (
        "REVERSES FAILURES_LAST TERSE_QUESTIONS REFUSALS_FAIL DENIAL_ENDS_REPLY OUTSIDE_BOUNDARIES"
    ),
}


def _variant(description, *habits):
    replacement = (
        "from tests.mutants.lawful_runtimes.runtime import opener\n"
        f"open_conversation = opener(read_agent, *{habits!r})\n"
    )
    level = "strict" if Free.__members__.keys() >= set(habits) else "core"
    edit = Edit("adapter", "def main()", f"{replacement}def main()")
    return Edited(f"a runtime that {description}", "runtime", (edit,), level)


MIXES = [_variant(description, *habits.split()) for description, habits in _MIXES.items()]
LAWFUL = [*MIXES, *(_variant(habit.value, habit.name) for habit in (*Free, *Tolerated))]
