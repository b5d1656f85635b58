"""The conformance suite for AggRoot agent files and runtimes."""

__version__ = "0.2.0"
