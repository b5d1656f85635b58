"""What ends a case early."""

from aggroot_conformance.trace.events import Trouble


class Incident(Exception):
    """The implementation broke the protocol."""

    def __init__(self, trouble: Trouble, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.trouble = trouble
        self.stderr = stderr
        self.method = ""


class CannotWrite(Exception):
    """This system cannot make the case's files, as when Windows forbids symbolic links."""
