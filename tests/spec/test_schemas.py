"""The schemas say what the reference does, as far as a schema can."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from aggroot_conformance.spec.agents import with_defaults
from aggroot_conformance.spec.values import fingerprint
from tests.fixtures.support import ALL, reference_runner
from tests.spec.support import SCHEMAS, load, suite_files, validator


def ids(area, *numbers):
    return {f"{area}-{number}" for number in numbers}


# Rules of syntax and limits, and those that the schemas' descriptions disclaim.
BEYOND_A_SCHEMA = ids("CONFIG", 3, *range(13, 20), 26, 33, 34) | ids("MARKDOWN", 8, *range(11, 16))
EXPRESSED = {
    "json": ids("CONFIG", 4, 5, 6, 7, 21, 22, 23, 25, 27, 32, 35),
    "md": ids("MARKDOWN", 4, 5, 20, 21, 22, 25),
}
COMMENT = re.compile(r'("(?:[^"\\]++|\\.)*+")|//[^\n]*|/\*.*?\*/', re.DOTALL)
TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+")|,(?=\s*[]}])')
FENCE = re.compile(r"^---[ \t]*\r?$", re.MULTILINE)


def document(syntax, file):
    """What an editor would check against the schema."""
    text = file.text.removeprefix("\ufeff")
    if syntax == "json":
        return json.loads(TRAILING_COMMA.sub(r"\1", COMMENT.sub(r"\1 ", text)))
    return yaml.load(FENCE.split(text)[1], yaml.CBaseLoader)


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_schema_is_valid(name):
    assert SCHEMAS[name]["$schema"] == "https://json-schema.org/draft/2020-12/schema"
    Draft202012Validator.check_schema(SCHEMAS[name])


@pytest.mark.parametrize(("syntax", "schema"), [("json", "agent"), ("md", "header")])
def test_the_schemas_the_suite_and_the_reference_agree(runner, syntax, schema):
    refused_for, agents = set(), {}
    for file in suite_files(syntax):
        loaded, rule, shown = load(runner, syntax, file.content), file.requirements[0], file.text[:2000]
        assert fingerprint(loaded.agent) == fingerprint(file.agent and with_defaults(file.agent)), shown
        if loaded.agent:
            validator(schema).validate(document(syntax, file))
            agents[fingerprint(loaded.agent)] = loaded.agent
        elif rule not in BEYOND_A_SCHEMA:
            if not validator(schema).is_valid(document(syntax, file)):
                refused_for.add(rule)
            else:  # this one joins rules that a schema can express with two that it cannot
                assert rule == "MARKDOWN-25", shown
                assert re.search("another spelling|misspelt", loaded.errors[0].message), shown
    assert refused_for == EXPRESSED[syntax]
    for agent in agents.values():
        validator("canonical-agent").validate(agent)


@pytest.mark.parametrize("change", [{"color": "teal"}, {"tools": None}, {"loop": {"max_iterations": 50}}])
def test_an_agent_with_more_or_less_is_not_canonical(change):
    assert not validator("canonical-agent").is_valid(with_defaults({"name": "a"}) | change)


def test_the_messages_on_the_wire_fit_the_protocol_schema(tmp_path):
    with reference_runner(wire_log=str(tmp_path / "wire")) as runner:
        for fixture in ALL.values():
            runner.play(fixture["case"])
    methods, parts = {}, {}
    for line in (tmp_path / "wire").read_bytes().splitlines():
        _, direction, text = line.split(b" ", 2)
        message = json.loads(text)
        parts[fingerprint(("line", message | {"id": 1}))] = None, message
        if "method" in message:
            methods[direction] = method = message["method"]
            part, value = f"{method}.params", message["params"]
        elif "result" in message:  # the reference has one request outstanding at a time, like the suite
            part, value = methods[b"<" if direction == b">" else b">"] + ".result", message["result"]
        parts[fingerprint((part, value))] = part, value
    definitions = SCHEMAS["protocol"]["$defs"]
    for part, value in parts.values():
        validator("protocol").evolve(schema=definitions[part] if part else SCHEMAS["protocol"]).validate(
            value
        )
    assert {part for part, _ in parts.values()} == {None, *(name for name in definitions if "." in name)}
