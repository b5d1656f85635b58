"""Try the suite on every faulty and lawful variant. Exits 1 on a miss, a wrong blame or a false alarm."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.mutants.figures import figures, markdown
from tests.mutants.roster import FAULTS, LAWFUL
from tests.mutants.trials import draw_each_shard_once, try_fault, try_lawful


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutants", description=__doc__)
    parser.add_argument("--seeds", type=positive, default=10, metavar="N", help="use the seeds 1 to N (10)")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count(), metavar="N")
    parser.add_argument(
        "--match", default="", metavar="TEXT", help="only variants with this in name or profile"
    )
    parser.add_argument("--out", type=Path, default=Path("reports/faults.md"), metavar="FILE")
    options = parser.parse_args()
    seeds = range(1, options.seeds + 1)
    tasks = [
        (trial, variant)
        for trial, variants in ((try_lawful, LAWFUL), (try_fault, FAULTS))  # the slowest first
        for variant in variants
        if options.match in f"{variant.profile} {variant.name}"
    ]
    if not tasks:
        parser.error(f"no variant matches {options.match!r}")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    done = {try_fault: [], try_lawful: []}
    with ProcessPoolExecutor(options.jobs, initializer=draw_each_shard_once) as pool:
        for kind, future in [(kind, pool.submit(kind, variant, seeds)) for kind, variant in tasks]:
            done[kind].append(trial := future.result())
            print("WRONG" if trial.problems else "ok   ", trial.variant.name, flush=True)
            for problem in trial.problems:
                print("       ", problem, flush=True)
    faults, lawful = done.values()
    print(*figures(faults, lawful, seeds), sep="\n")
    options.out.write_text(markdown(faults, lawful, seeds), encoding="utf-8")
    return int(any(trial.problems for trial in (*faults, *lawful)))


if __name__ == "__main__":
    sys.exit(main())
