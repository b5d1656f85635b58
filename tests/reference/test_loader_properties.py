"""Seeded properties: any bytes get a verdict, and the two syntaxes and the schema agree."""

import json
from importlib.resources import files

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from aggroot_reference import Agent, InvalidAgent, load_agent
from aggroot_reference.authoring.findings import examine
from aggroot_reference.authoring.output import report

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

SAMPLES = {
    "a.json": b'{"name": "a", // c\n"tools": ["Read"], "loop": {"hooks": []}, "examples": [{"user": "u"}]}',
    "a.md": b"---\nname: a\ntools: [Read]\npersonality:\n  - calm\ndescription: 'd'\n---\nbody\n",
}
PIECES = [
    *"\"'{}[],:\n\r\t #\\\0\ufeff\u2028\x85\x0c，",
    *[": ", "- ", "? ", "&a ", "*a", "!x ", "---\n", "...\n", "|\n", "//", "/*", "\\ud800", "null", "1e999"],
]
edits = st.tuples(
    st.integers(0, 90), st.integers(0, 4), st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3)
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("agents")


def verdict(path, content):
    path.write_bytes(content)
    try:
        return load_agent(path)
    except InvalidAgent as error:
        return error.diagnostics


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(st.lists(edits, max_size=4))
def test_any_bytes_give_an_agent_or_diagnostics_and_validate_agrees(folder, name, changes):
    content = SAMPLES[name]
    for start, length, new in changes:
        content = content[:start] + new + content[start + length :]
    loaded = verdict(folder / name, content)
    findings = examine(folder / name).findings
    errors = [finding.code for finding in findings if finding.severity == "error"]
    assert errors == ([] if isinstance(loaded, Agent) else [problem.code for problem in loaded])
    assert all(finding.fix and finding.line >= 1 and finding.column >= 1 for finding in findings)
    assert len(json.loads("".join(report(findings, 1, "json")).encode())["diagnostics"]) == len(findings)


texts = st.lists(st.sampled_from([*PIECES, "a", "no", "1", "审", "😀"]), min_size=1, max_size=5).map("".join)
SHARED_LISTS = {
    "tools": "tools",
    "personality": "personality",
    "behaviorGuidelines": "behavior_guidelines",
    "prohibitedActions": "prohibited_actions",
}


@seeded
@given(texts, st.dictionaries(st.sampled_from(list(SHARED_LISTS)), st.lists(texts, max_size=3)), texts)
def test_a_json_agent_and_its_markdown_twin_load_alike(folder, name, lists, body):
    name, body = f"a{name}", f"<{body}>".replace("\r", "")
    data = {"name": name, "identity": body, **{SHARED_LISTS[key]: items for key, items in lists.items()}}
    markdown = f"---\n{yaml.safe_dump({'name': name, **lists})}---\n{body}\n"
    agent = verdict(folder / "a.json", json.dumps(data).encode())
    assert agent.canonical().items() >= data.items()
    assert verdict(folder / "a.md", markdown.encode()) == agent


SCHEMA = json.loads((files("aggroot_spec") / "schemas" / "agent.schema.json").read_bytes())
SCALARS = [None, True, 0, 1, 2.0, 2.5, 2**31, "", " ", "a", "1.0.0", "1.0", "auto", "ask", "conversational"]
VALUES = [*SCALARS, {}, [], ["a"], [1], [None], [{}], [{"user": "", "assistant": "", "note": 1}]]


def test_the_schema_and_the_loader_agree_on_each_field(folder):
    validator = Draft202012Validator(SCHEMA)
    fields = [
        (None, key) for key in [*SCHEMA["properties"], "color", "x-tools", "allowed-tools", "工具", "<<"]
    ]
    # The schema cannot compare maxCallHistory with loopThreshold.
    fields += [
        ("loop", key) for key in ["max_iterations", "loopThreshold", "loopTimeWindowMs", "on_error", "hooks"]
    ]
    fields += [("memory", key) for key in ["sensorySize", "shortTermSize", "enableVectorSearch"]]
    for section, key in fields:
        for value in VALUES:
            data = {"name": "a", **({section: {key: value}} if section else {key: value})}
            loads = isinstance(verdict(folder / "a.json", json.dumps(data).encode()), Agent)
            assert loads == validator.is_valid(data), data
