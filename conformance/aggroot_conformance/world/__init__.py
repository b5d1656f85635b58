"""The outside world of one case: its files, and the model, tools, user and clock that its script plays."""
