"""The reference loader and runtime."""
