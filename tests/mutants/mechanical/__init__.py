"""Mutants that mutmut's operators make of the reference, which only the suite's default cases kill."""
