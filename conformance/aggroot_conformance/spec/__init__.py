"""What the specification says, as data and small functions. It imports nothing else of the suite."""
