"""Running the suite's command as a user would."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from tests.mutants.implementation import Edit, command

SUITE = (sys.executable, "-Pm", "aggroot_conformance")
REFERENCE = (sys.executable, "-Pm", "aggroot_reference", "adapter")
QUICK = ("--jobs=1", "--cases=fixtures")


class Done(NamedTuple):
    status: int
    out: str
    err: str
    report: dict | None = None

    @property
    def failed(self):
        """The counterexamples, by requirement."""
        return {r["id"]: r["counterexample"] for r in self.report["requirements"] if r["status"] == "fail"}


def suite(*words, **options):
    done = subprocess.run([*SUITE, *map(str, words)], capture_output=True, encoding="utf-8", **options)
    assert not any(line.startswith("Traceback") for line in done.stderr.splitlines()), done.stderr
    return Done(done.returncode, done.stdout, done.stderr)


def certify(folder, *words, adapter=REFERENCE, **options):
    path = Path(folder, "report.json")
    path.unlink(missing_ok=True)
    done = suite("certify", *words, "--json", path, "--", *adapter, **options)
    return done._replace(report=json.loads(path.read_bytes()) if path.exists() else None)


def edited(*edits):
    """The reference's adapter with these `(module, old, new)` edits."""
    return command(SimpleNamespace(edits=[Edit(*edit) for edit in edits]))


def broken(*words):
    return (
        sys.executable,
        "-S",
        str(Path(__file__).parent / "connectors" / "broken_adapter.py"),
        *map(str, words),
    )


NAMES_ONLY = ("loop_detector", "(call.name, _comparable(call.arguments))", "(call.name,)")
TWO_ATTEMPTS = ("runtime", "ATTEMPTS = 3", "ATTEMPTS = 2")
ABORT_IGNORED = (
    "runtime",
    'if policy == "abort":\n            return "abort"',
    'if policy == "abort":\n            return "skip"',
)
