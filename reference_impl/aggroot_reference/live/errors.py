"""Why an agent cannot start."""


class CannotStart(Exception):
    """The agent needs something that this host does not give it."""
