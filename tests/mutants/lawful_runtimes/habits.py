"""The ways in which a lawful runtime may differ from the reference. Each value names a variant."""

from enum import Enum


class Free(Enum):
    """What strict leaves free."""

    WRAPS = "puts extra text around messages and results"
    EXAMPLE_MESSAGES = "sends the examples as messages"
    OWN_REQUEST = "shuffles the offered tools, names a default model and explains each stop"
    TERSE_QUESTIONS = "asks about errors without the arguments or the failure's message"
    BATCH_APPROVALS = "asks all of a reply's approvals first"
    CONCURRENT_APPROVALS = "asks all of a reply's approvals at once"


class Tolerated(Enum):
    """What core tolerates or does not judge, and strict forbids."""

    ESCAPES = "escapes every text, and repeats the persona in a last message"
    BARE_HISTORY = "forgets earlier runs, and gives results no status"
    OWN_DEFAULTS = "has its own defaults, and its own ratings where core judges none"
    REVERSES = "executes a reply's calls last first"
    CONCURRENT = "executes a reply's calls at once"
    ASKS_UNAVAILABLE = "asks about a call before it finds the tool unavailable"
    UNAVAILABLE_ABORTS = "aborts on an unavailable tool"
    REFUSALS_FAIL = "puts denied and unavailable calls to on_error"
    APPROVES_RETRIES = "asks for approval again before a retry"
    DENIAL_ENDS_REPLY = "drops the reply's other calls after a denial"
    DENIAL_ABORTS = "aborts on a denial"
    REMEMBERS_DENIALS = "does not ask again about a denied call"
    FAILURES_LAST = "executes the whole reply before it turns to the failures"
    MODEL_RETRIES = "leaves retrying to the model"
    GIVES_UP = "aborts on a call's second failure"
    PERSISTS = "makes 100 attempts"
    OWN_RECOVERY = "aborts on skip, goes on when nobody answers, and retries the model unasked"
    LAST_CALLS_DROPPED = "does not run the last reply's calls"
    CLOSES = "ends with a closing request that offers no tools"
    COUNTS_ATTEMPTS = "counts failed attempts as iterations"
    LATE_ALARM = "raises the alarm at call T+1"
    ALARM_ASKS = "asks the user about a loop, and goes on"
    ALARM_SKIPS = "leaves a looping call unexecuted, and goes on"
    CONSECUTIVE = "matches only consecutive calls"
    SPELLING = "matches only equal key order"
    INSIDE_BOUNDARIES = "takes the near side of each boundary"
    OUTSIDE_BOUNDARIES = "keeps one record more, and has no progress step"
    LASTING_HISTORY = "keeps its call history across runs"
    RECORDS_ATTEMPTS = "records further attempts as calls"
