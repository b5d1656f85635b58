"""One result, and its views."""
