"""Derives spec/schemas/report.schema.json from the result types: `python -m tests.report.schema`."""

import inspect
import json
from pathlib import Path

import msgspec

from aggroot_conformance.engine.result import Report

PATH = Path(__file__).parents[2] / "spec" / "schemas" / "report.schema.json"


def derive():
    types = msgspec.json.schema(Report)["$defs"]
    for described in types.values():
        if "description" in described:
            described["description"] = inspect.cleandoc(described["description"])
    # `discriminator` belongs to OpenAPI, and strict validators refuse a schema with an unknown keyword.
    types = json.loads(
        json.dumps(types), object_hook=lambda node: {k: v for k, v in node.items() if k != "discriminator"}
    )
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return head | types.pop("Report") | {"title": "Conformance report, format 1", "$defs": types}


if __name__ == "__main__":
    PATH.write_bytes((json.dumps(derive(), indent=2) + "\n").encode())
