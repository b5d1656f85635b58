"""Faulty runtimes, a module for each area. A fault's level follows from the specification."""

from tests.mutants.runtime_faults import approval, errors, iterations, loops, prompt, protocol, tools

FAULTS = [
    fault for area in (prompt, tools, approval, errors, iterations, loops, protocol) for fault in area.FAULTS
]
