"""hypothesis-jsonschema, only generating agents: `generate_agents.py SCHEMA COUNT`. Prints how many."""

import json
import sys
from pathlib import Path

from hypothesis import HealthCheck, given, seed, settings
from hypothesis_jsonschema import from_schema

drawn = []


@seed(1)
@settings(
    max_examples=int(sys.argv[2]), database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(from_schema(json.loads(Path(sys.argv[1]).read_bytes())))
def draw(agent):
    drawn.append(agent)


draw()
print(len(drawn))
