"""Whether any case of a default run finds a mutant out."""

import signal
import sys
import warnings
from collections import defaultdict
from contextlib import closing
from functools import cache

from aggroot_conformance.campaigns.examiner import examine
from tests.mutants import hunt
from tests.mutants.edited_reference import PACKAGE
from tests.mutants.mechanical.in_process import forked, player_for

MODULES = {
    **dict.fromkeys(("agent", "keys", "json_format", "markdown_format"), ("loader",)),
    "loader": ("loader", "registry"),
    "registry": ("registry",),
    **dict.fromkeys(("runtime", "approval", "loop_detector", "prompt"), ("runtime",)),
}
"""The modules to mutate, and the profiles whose cases they face."""

_CPU_SECONDS_A_CASE = 2
_killers = defaultdict(list)


@cache
def _cases(profile):
    return list(hunt.cases(profile, ("fixtures", "enumerated", "generated")))


@cache
def coverage(profile):
    """For each path and line of the reference, the numbers of the cases that run it."""
    cases = _cases(profile)

    def measure():
        covered, folder = defaultdict(set), str(PACKAGE)

        def trace(frame, event, _):
            if event == "line":
                covered[frame.f_code.co_filename, frame.f_lineno].add(number)
            return trace if frame.f_code.co_filename.startswith(folder) else None

        number = 0  # what runs on import counts for the first case
        sys.settrace(trace)
        with closing(player_for({})) as player:
            while number < len(cases):
                assert not examine(player, cases[number]).verdicts.breaches, "the reference itself must pass"
                number += 1
        return dict(covered)

    covered = forked(measure)
    assert covered
    return covered


def _reaching(mutant):
    """A case that never runs the changed statement cannot notice the change."""
    for profile in MODULES[mutant.module]:
        runs = [coverage(profile).get((mutant.path, line), ()) for line in mutant.lines or ()]
        numbers = set().union(*runs)
        is_lasting = not mutant.lines or 0 in numbers  # it may have run on import, or filled a cache
        yield from ((profile, n) for n in (range(len(_cases(profile))) if is_lasting else sorted(numbers)))


def survives(mutant):
    killers = _killers[mutant.module]
    tried = list(dict.fromkeys([*killers, *_reaching(mutant)]))

    def first_killer():
        warnings.simplefilter("ignore")  # an adapter's stderr is free
        try:
            player = player_for({mutant.path: mutant.source})
        except Exception:
            return None  # it would never answer `initialize`
        with closing(player):
            for profile, number in tried:
                signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS_A_CASE)
                if examine(player, _cases(profile)[number]).verdicts.breaches:
                    return profile, number
        return ()

    killer = forked(first_killer)
    if killer and killer not in killers:
        killers.append(killer)
    return killer == ()
