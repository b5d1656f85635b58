"""What an implementation, or the way to reach it, may lack."""

from typing import Literal

Method = Literal["load", "discover", "run"]
"""What a profile needs. `run` stands for `open` too. Without it, the profile's requirements are untested."""
Feature = Literal["load", "discover", "run", "clock", "process"]
"""`clock`: it takes the time from the model's replies. `process`: it is a program with a stdin."""

METHODS: dict[str, Method] = {"loader": "load", "registry": "discover", "runtime": "run"}
NEEDS: dict[str, Feature] = {"LOOPS-6": "clock", "PROTOCOL-6": "process"}
"""Without the feature, the requirement is not applicable."""
