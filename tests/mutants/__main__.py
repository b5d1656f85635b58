"""Try the suite on every faulty and lawful implementation. Exits 1 on a miss or a false alarm."""

import sys
from functools import partial

from tests.mutants.figures import figures, markdown, worst_share
from tests.mutants.options import matching, parse
from tests.mutants.roster import FAULTS, LAWFUL
from tests.mutants.runs import in_parallel
from tests.mutants.trials import try_implementation

_BY_GENERATED_CASES = 0.95


def main():
    options = parse("tests.mutants", __doc__, 10, "reports/faults.md")
    if not (chosen := matching(options, [*LAWFUL, *FAULTS])):  # the slowest first
        return f"nothing matches {options.match!r}"
    faults, lawful, seeds = [], [], options.seeds
    for trial in in_parallel(partial(try_implementation, seeds=seeds), chosen, options.jobs, seeds):
        (faults if trial.implementation.requirement else lawful).append(trial)
        print("WRONG" if trial.problems else "ok   ", trial.implementation.name, flush=True)
        for problem in trial.problems:
            print("       ", problem, flush=True)
    faults.sort(key=lambda trial: FAULTS.index(trial.implementation))
    print(*figures(faults, lawful, seeds), sep="\n")
    options.out.write_text(markdown(faults, lawful, seeds), encoding="utf-8")
    is_weak = len(faults) == len(FAULTS) and worst_share(faults) < _BY_GENERATED_CASES
    return int(is_weak or any(trial.problems for trial in (*faults, *lawful)))


if __name__ == "__main__":
    sys.exit(main())
