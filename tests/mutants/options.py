"""The command line that the measurements share."""

import argparse
import os
import re
from pathlib import Path


def _positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse(module, description, seeds, out):
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    add = parser.add_argument
    add("--seeds", type=_positive, default=seeds, metavar="N", help=f"use the seeds 1 to N ({seeds})")
    add("--jobs", type=_positive, default=os.cpu_count(), metavar="N")
    add("--match", default="", metavar="REGEX", help="only implementations with this in name, profile or id")
    add("--out", type=Path, default=Path(out), metavar="FILE")
    options = parser.parse_args()
    options.seeds = range(1, options.seeds + 1)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    return options


def matching(options, implementations):
    return [i for i in implementations if re.search(options.match, f"{i.profile} {i.requirement} {i.name}")]
