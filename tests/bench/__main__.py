"""Prints the table of docs/speed.md: `tox -e bench [-- GROUP...]`."""

import sys
import tempfile
from pathlib import Path

from tests.bench import reference_rows, suite_rows

GROUPS = {
    "peers": suite_rows.against_peers,
    "itself": suite_rows.against_itself,
    "commands": suite_rows.small_commands,
    "validate": reference_rows.validate,
    "loop": reference_rows.loop,
}

if unknown := set(sys.argv[1:]) - GROUPS.keys():
    sys.exit(f"no group {min(unknown)}; choose from {', '.join(GROUPS)}")
print("| what | ours | beside | ratio | target |\n| --- | --- | --- | --- | --- |")
for name in sys.argv[1:] or GROUPS:
    with tempfile.TemporaryDirectory() as folder:
        for row in GROUPS[name](Path(folder)):
            print(f"| {' | '.join(row)} |", flush=True)
