"""The trials as figures, and as a table of faults by requirement."""

from statistics import median

from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS
from tests.mutants.trials import fault_gate


def figures(faults, lawful, seeds):
    yield f"seeds: {seeds[0]} to {seeds[-1]}"
    yield f"lawful variants as expected: {_as_expected(lawful)}"
    yield f"faults as expected: {_as_expected(faults)} ({sum(t.variant.subtle for t in faults)} subtle)"
    for profile in (None, *PROFILES):
        if trials := [trial for trial in faults if profile in (None, trial.variant.profile)]:
            caught = [sum(each) for each in zip(*(trial.generated for trial in trials), strict=True)]
            yield (
                f"{profile or 'all profiles'}: generated cases alone catch {min(caught)} to {max(caught)} of "
                f"{len(trials)} on a seed (at least {min(caught) * 1000 // len(trials) / 10}%)"
            )
    if faults:
        yield f"requirements blamed for a fault: {_spread([len(trial.blamed) for trial in faults])}"
    if calls := [size for trial in faults for size in trial.calls]:
        small = sum(size <= 4 for size in calls)
        yield f"calls in a runtime counterexample: {_spread(calls)}; at most 4 in {small} of {len(calls)}"


def _as_expected(trials):
    return f"{sum(not trial.problems for trial in trials)} of {len(trials)}"


def _spread(numbers):
    return f"median {median(numbers):g}, most {max(numbers)}"


def markdown(faults, lawful, seeds):
    lines = ["# Faults and the requirements blamed for them", ""]
    lines += [f"- {line}" for line in figures(faults, lawful, seeds)]
    lines += [
        "",
        "| profile | fault | fails | blamed on | seeds caught by generated cases |",
        "| --- " * 5 + "|",
    ]
    for trial in faults:
        fault, blamed = trial.variant, [each for each in REQUIREMENTS if each in trial.blamed]
        lines.append(
            _row(fault.profile, _text(fault.name), fault_gate(fault), ", ".join(blamed), sum(trial.generated))
        )
    lines += ["", "| requirement | faults blamed on it |", "| --- | --- |"]
    lines += [_row(each, sum(each in trial.blamed for trial in faults)) for each in REQUIREMENTS]
    return "\n".join([*lines, ""])


def _row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def _text(name):
    return "".join(f"\\{each}" if each in "\\|*_<[&" else each for each in name)
