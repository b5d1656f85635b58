"""The conformance suite for AggRoot agent files and runtimes."""
