"""Checks an adapter's messages against `protocol.schema.json`. It is too slow for a whole certification."""

import json
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from aggroot_conformance.spec.requirements import read_spec

_DEFINITIONS = json.loads(read_spec("schemas/protocol.schema.json"))["$defs"]


def schema_problem(message: Any, outstanding: str) -> str:
    """The member that is wrong, and how."""
    is_request = isinstance(message, dict) and "method" in message
    if problem := _problem(message, "request" if is_request else "response", "message"):
        return f"the adapter wrote a line that is no JSON-RPC message: {problem}"
    method, part = (message["method"], "params") if is_request else (outstanding, "result")
    if part in message and f"{method}.{part}" in _DEFINITIONS:
        problem = _problem(message[part], f"{method}.{part}", part)
    return problem and f"a `{method}` message does not fit the protocol's schema: {problem}"


def _problem(value: Any, definition: str, name: str) -> str:
    validator = Draft202012Validator({"$ref": f"#/$defs/{definition}", "$defs": _DEFINITIONS})
    if not (error := next(validator.iter_errors(value), None)):
        return ""
    while error.context:
        error = _of_meant_alternative(error.context)
    return f"`{name}{error.json_path[1:]}` is wrong: {error.message[:300]}"


def _of_meant_alternative(errors: list[ValidationError]) -> ValidationError:
    """One with another `role` was not meant. Of the rest, the deepest error is the most telling."""
    other_roles = {error.schema_path[0] for error in errors if error.validator == "const"}
    return max(errors, key=lambda error: (error.schema_path[0] not in other_roles, len(error.path)))
