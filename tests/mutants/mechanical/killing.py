"""Whether any case of a default run finds a mutant out."""

import os
import pickle
import resource
import signal
import sys
import traceback
import warnings
from collections import defaultdict
from contextlib import closing
from functools import cache

from aggroot_conformance.engine.runner import Runner
from tests.mutants.edited_reference import PACKAGE
from tests.mutants.implementation import in_process
from tests.mutants.runs import cases

MODULES = {
    **dict.fromkeys(("agent", "keys", "json_format", "markdown_format"), ("loader",)),
    "loader": ("loader", "registry"),
    "registry": ("registry",),
    **dict.fromkeys(("runtime", "approval", "loop_detector", "prompt"), ("runtime",)),
}
"""The modules to mutate, and the profiles whose cases they face."""

_CPU_SECONDS_A_CASE = 2
_MEMORY = 2 << 30
_killers = defaultdict(list)


@cache
def _cases(profile):
    return list(cases(profile, ("fixtures", "enumerated", "generated")))


@cache
def coverage(profile):
    """For each path and line of the reference, the numbers of the cases that run it."""
    every = _cases(profile)

    def measure():
        covered, folder = defaultdict(set), str(PACKAGE)

        def trace(frame, event, _):
            if event == "line":
                covered[frame.f_code.co_filename, frame.f_lineno].add(number)
            return trace if frame.f_code.co_filename.startswith(folder) else None

        number = 0  # what runs on import counts for the first case
        sys.settrace(trace)
        with closing(Runner(in_process(_unchanged()))) as runner:
            while number < len(every):
                assert not runner.play(every[number]).violations, "the reference itself must pass"
                number += 1
        return dict(covered)

    covered = forked(measure)
    assert covered
    return covered


def _unchanged():
    """As sources, so that every module runs its import again."""
    return {str(path): path.read_text("utf-8") for path in (PACKAGE / f"{name}.py" for name in MODULES)}


def forked(job):
    """What the job returns in a child process, or None if the child is killed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(job(), pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        result = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(result) if result else None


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
            (connector := in_process({mutant.path: mutant.source})).restart()
        except Exception:
            return None  # it would never answer `initialize`
        with closing(Runner(connector)) as runner:
            for profile, number in tried:
                signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS_A_CASE)
                if runner.play(_cases(profile)[number]).violations:
                    return profile, number
        return ()

    killer = forked(first_killer)
    if killer and killer not in killers:
        killers.append(killer)
    return killer == ()
