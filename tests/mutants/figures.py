"""The trials as figures, and as a table of faults by requirement."""

from statistics import median

from aggroot_conformance.spec.requirements import PROFILES, REQUIREMENTS


def figures(faults, lawful, seeds):
    yield f"seeds: {seeds[0]} to {seeds[-1]}"
    yield f"lawful ones as expected: {_as_expected(lawful)}"
    subtle = sum(trial.implementation.subtle for trial in faults)
    yield f"faults as expected: {_as_expected(faults)} ({subtle} subtle)"
    for profile in (None, *PROFILES):
        if trials := [trial for trial in faults if profile in (None, trial.implementation.profile)]:
            caught, at_core = _caught(trials), sum(t.implementation.gate == "core" for t in trials)
            yield (
                f"{profile or 'all profiles'} ({at_core} must fail core): generated cases alone catch "
                f"{min(caught)} to {max(caught)} of {len(trials)} ({worst_share(trials):.1%} at worst)"
            )
    if faults:
        yield f"requirements that fail for a fault: {_spread([len(trial.failed) for trial in faults])}"
        yield f"of them shown in full: {_spread([len(trial.shown) for trial in faults])}"
        yield f"bytes of a counterexample: {_spread([size for trial in faults for _, size in trial.sizes])}"
    if calls := [calls for trial in faults for calls, _ in trial.sizes if calls is not None]:
        small = sum(size <= 4 for size in calls)
        yield f"calls in a runtime counterexample: {_spread(calls)}; at most 4 in {small} of {len(calls)}"


def _caught(trials):
    return [sum(each) for each in zip(*(trial.generated for trial in trials), strict=True)]


def worst_share(trials):
    return min(_caught(trials)) / len(trials)


def _as_expected(trials):
    return f"{sum(not trial.problems for trial in trials)} of {len(trials)}"


def _spread(numbers):
    return f"median {median(numbers):g}, most {max(numbers)}"


def markdown(faults, lawful, seeds):
    lines = ["# Faults and the requirements that they fail", ""]
    lines += [f"- {line}" for line in figures(faults, lawful, seeds)]
    lines += [
        "",
        "| profile | fault | own requirement | shown in full | seeds caught by generated cases |",
        "| --- " * 5 + "|",
    ]
    for trial in faults:
        fault, shown = trial.implementation, ", ".join(trial.shown)
        lines.append(_row(fault.profile, _text(fault.name), fault.requirement, shown, sum(trial.generated)))
    lines += ["", "| requirement | faults that fail it |", "| --- | --- |"]
    lines += [_row(each, sum(each in trial.failed for trial in faults)) for each in REQUIREMENTS]
    return "\n".join([*lines, ""])


def _row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def _text(name):
    return "".join(f"\\{each}" if each in "\\|*_<[&" else each for each in name)
