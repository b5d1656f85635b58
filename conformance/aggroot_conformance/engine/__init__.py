"""Runs the cases, adds up the verdicts, holds them against a baseline, and shrinks what is new."""
