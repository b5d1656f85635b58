"""The specification's pages and schemas, and a sample of the suite's files."""

import json
from functools import cache

from hypothesis import HealthCheck, Phase, given, seed, settings
from jsonschema import Draft202012Validator

from aggroot_conformance.cases import files, fixtures
from aggroot_conformance.strategies import agent_files, invalid_agent_files
from tests.fixtures.support import ROOT

SPEC = ROOT / "spec"
PAGES = {path.name: path.read_text(encoding="utf-8") for path in sorted(SPEC.glob("*.md"))}
SCHEMAS = {
    path.name.removesuffix(".schema.json"): json.loads(path.read_bytes())
    for path in sorted(SPEC.glob("schemas/*"))
}


@cache
def validator(name):
    return Draft202012Validator(SCHEMAS[name])


def load(runner, syntax, content):
    return runner.connector.load(runner.workspace.agent_file(syntax, content))


def sample(strategy, count):
    drawn = []

    @seed(1)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(value):
        drawn.append(value)

    collect()
    return drawn


@cache
def suite_files(syntax):
    """Each distinct file of the fixtures, the enumerated cases and some generated ones."""
    generated = sample(agent_files(syntax=syntax) | invalid_agent_files(syntax=syntax), 200)
    cases = [*fixtures.agent_files(syntax), *files.enumerated(syntax), *generated]
    return list({file.content: file for case in cases for file in case.files}.values())
