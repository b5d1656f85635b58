"""Runs an agent against a real model, with real tools."""
