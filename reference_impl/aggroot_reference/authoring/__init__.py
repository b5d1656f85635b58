"""Commands for people who write agent files."""
