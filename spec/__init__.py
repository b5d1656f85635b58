"""The specification, shipped as package data."""
