"""A user port for faulty runtimes to import."""


class Remembering:
    """Notes the tools that got a yes, and says yes unasked while `waives` is set."""

    def __init__(self, user, approved):
        self._user, self._approved = user, approved
        self.ask_error = user.ask_error
        self.waives = False

    def approve(self, call):
        if is_approved := self.waives or self._user.approve(call):
            self._approved.add(call.name)
        return is_approved
