"""What an agent means depends neither on its file's syntax nor on the version of YAML."""

from aggroot_conformance import strategies
from aggroot_conformance.cases import agents
from aggroot_conformance.cases.variants import plain_text
from aggroot_conformance.spec.agents import with_defaults
from tests.fixtures.core_files import assert_valid_at_core
from tests.spec.support import load, sample, suite_files


def test_a_json_agent_and_its_markdown_twin_load_alike(runner):
    for drawn in sample(strategies.agents(syntax="md"), 200):
        agent = {field: value for field, value in drawn.items() if field in agents.FIELDS["json"]}
        for syntax in ("json", "md"):
            assert load(runner, syntax, plain_text(agent, syntax).encode()).agent == with_defaults(agent)


def test_the_suites_core_markdown_reads_the_same_under_yaml_1_1_and_1_2():
    core = [file for file in suite_files("md") if file.level == "core" and file.agent]
    assert len(core) > 300
    for file in core:
        assert_valid_at_core("md", file.text, file.agent)


def test_the_suites_core_json_is_plain_json_within_the_limits_of_core():
    core = [file for file in suite_files("json") if file.level == "core" and file.agent]
    assert len(core) > 300
    for file in core:
        assert_valid_at_core("json", file.text, file.agent)
