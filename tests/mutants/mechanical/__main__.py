"""Prints the raw score and the survivors by kind. Exits 1 on a survivor with no kind, or a stale rule."""

import argparse
import gc
import multiprocessing
import sys
import tempfile
from collections import Counter

from aggroot_reference import Agent, adapter, markdown_format  # noqa: F401 - every child inherits the libraries
from tests.mutants.mechanical.killing import MODULES, coverage, survives
from tests.mutants.mechanical.mutations import mutants
from tests.mutants.mechanical.survivors import RULES, rule_for


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutants.mechanical", description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--module", action="append", choices=MODULES, help="mutate only this; repeatable")
    parser.add_argument("--list", action="store_true", help="print every survivor with its kind")
    arguments = parser.parse_args()
    modules = arguments.module or list(MODULES)
    total, kinds, used = 0, Counter(), set()
    for module in modules:
        made = list(mutants(module))
        survivors = _survivors(made, arguments.jobs)
        total += len(made)
        print(f"{module}: {len(made) - len(survivors)} of {len(made)} killed", flush=True)
        for mutant in survivors:
            rule = rule_for(str(mutant))
            used.add(rule)
            kinds[kind := rule.kind if rule else "UNCLASSIFIED"] += 1
            if arguments.list or not rule:
                print(f"  {kind}: {mutant}", flush=True)
    killed = total - kinds.total()
    print(f"\nraw score: {killed} of {total} killed ({killed / total:.1%})\nsurvivors, model-labelled:")
    for kind, count in kinds.most_common():
        print(f"{count:6}  {kind}")
    stale = [rule for rule in RULES if rule.module in modules and rule not in used]
    for rule in stale:
        print(f"no survivor is left for {rule}")
    return bool(None in used or stale)


def _survivors(made, jobs):
    for profile in MODULES[made[0].module]:
        coverage(profile)  # once, before the workers are forked
    gc.freeze()
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        return [mutant for mutant, lives in zip(made, pool.map(survives, made, 8), strict=True) if lives]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as tempfile.tempdir:  # a killed child cannot clear up after itself
        sys.exit(main())
