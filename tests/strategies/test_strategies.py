"""The public strategies, as a user meets them."""

import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from aggroot_conformance import strategies
from aggroot_conformance.cases.model import Case, is_fair
from aggroot_conformance.spec.agents import level_of
from aggroot_conformance.strategies import (
    agent_files,
    agents,
    calls,
    invalid_agent_files,
    loop_settings,
    replies,
    runs,
    scenarios,
    trees,
)
from aggroot_conformance.strategies.defaults import GENERATED

MANUAL = (Path(__file__).parents[2] / "docs/strategies.md").read_text(encoding="utf-8")
# The health checks stay on, which the profile that Hypothesis picks in CI would not leave them.
SEEDED = settings(settings.get_profile("default"), derandomize=True, database=None)
SYNTAXES = pytest.mark.parametrize("syntax", ["json", "md"])


def sample(strategy, count=100):
    drawn = []

    @settings(SEEDED, max_examples=count)
    @given(strategy)
    def collect(value):
        drawn.append(value)

    collect()
    return drawn


def smallest(strategy, condition):
    return find(strategy, condition, settings=settings(SEEDED, max_examples=1000))


@pytest.mark.parametrize("name", strategies.__all__)
def test_a_strategy_needs_no_arguments_and_is_in_the_manual(name):
    assert len({repr(value) for value in sample(getattr(strategies, name)())}) > 30
    assert f"| `{name}` |" in MANUAL


def test_the_manuals_example_passes():
    names = {"__name__": "example"}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    settings(SEEDED, deadline=None)(names["test_only_the_last_file_is_refused"])()


@pytest.mark.parametrize("subject", GENERATED)
def test_a_default_runs_cases_are_distinct_and_survive_json(subject):
    cases = sample(GENERATED[subject], 250)
    encoded = [msgspec.json.encode(case) for case in cases]
    assert [msgspec.json.decode(each, type=Case) for each in encoded] == cases
    assert len(set(encoded)) > 210


def test_constants_in_a_users_code_do_not_change_the_cases(tmp_path):
    (tmp_path / "mine.py").write_text(f"VALUES = {[*range(100, 400), 'a', 'word', '说明']!a}")
    program = (
        "import msgspec, zlib\n"
        "from hypothesis import given, seed, settings\n"
        "from aggroot_conformance.strategies.defaults import GENERATED\n"
        "for strategy in GENERATED.values():\n"
        "    @seed(1)\n"
        "    @settings(database=None, deadline=None)\n"
        "    @given(strategy)\n"
        "    def show(case): print(zlib.crc32(msgspec.json.encode(case)))\n"
        "    show()\n"
    )
    alone, beside = (
        subprocess.check_output([sys.executable, "-c", first + program], cwd=tmp_path).split()
        for first in ("", "import mine\n")
    )
    assert len(alone) == 400
    assert alone == beside


@SYNTAXES
def test_agents_have_only_the_given_fields_and_texts(syntax):
    drawn = sample(agents(syntax=syntax, fields=["personality"], texts=st.just("x"), max_items=2))
    assert {field for agent in drawn for field in agent} == {"name", "personality"}
    assert {tuple(agent.get("personality", ())) for agent in drawn} == {(), ("x",), ("x", "x")}


def test_loop_settings_are_valid_at_core():
    assert {level_of({"loop": loop}, {}) for loop in sample(loop_settings())} == {"core"}


@SYNTAXES
def test_only_the_last_of_the_invalid_files_must_be_refused(syntax):
    for case in sample(agent_files(syntax=syntax)):
        assert case.syntax == syntax
        assert all(file.agent for file in case.files)
    for case in sample(invalid_agent_files(syntax=syntax, agents=st.just({"name": "mine"}))):
        assert case.files[0].agent["name"] in ("mine", "a")  # a variant of the name starts from the sample
        assert [file for file in case.files if file.agent is None] == [case.files[-1]]


@pytest.mark.parametrize("strategy", [agent_files, invalid_agent_files, trees, scenarios])
def test_the_level_bounds_the_cases(strategy):
    assert {case.level for case in sample(strategy(level="core"), 200)} == {"core"}
    assert {case.level for case in sample(strategy(), 200)} == {"core", "strict"}


@SYNTAXES
def test_scenarios_are_fair(syntax):
    for scenario in sample(scenarios(syntax=syntax), 300):
        assert scenario.syntax == syntax
        assert is_fair(scenario)


def test_scenarios_are_fair_even_if_all_calls_are_the_same():
    same = calls(names=st.just("Write"), arguments=st.just({}), approvals=["yes", "no"], failures=[0, 1])
    assert all(map(is_fair, sample(scenarios(runs=runs(replies=replies(calls=same))))))


def test_scenarios_keep_to_the_given_settings_and_parts():
    denied = calls(names=st.just("Shell"), approvals=["no"], failures=[2])
    two = runs(replies=replies(calls=denied, max_calls=1, gaps=st.just(7)), min_replies=2, max_replies=2)
    for scenario in sample(scenarios(modes=["always_ask"], policies=["retry"], runs=two, max_runs=1)):
        assert scenario.agent["approval_mode"] == "always_ask"
        assert scenario.agent["loop"]["on_error"] == "retry"
        assert [(each.name, each.approval, each.failures) for each in scenario.calls] == [
            ("Shell", "no", 2)
        ] * 2
        first, second, _ = scenario.runs[0].replies
        assert second.now_ms - first.now_ms == 7


@pytest.mark.parametrize("strategy", [scenarios(), GENERATED["scenarios"]], ids=["public", "default run"])
def test_a_scenario_with_a_denial_shrinks_to_one_call(strategy):
    scenario = smallest(strategy, lambda found: any(call.approval == "no" for call in found.calls))
    assert len(scenario.calls) == 1


def test_an_agent_shrinks_to_the_field_that_matters():
    assert smallest(agents(), lambda agent: agent.get("tools")) == {"name": "a", "tools": ["Read"]}


def test_invalid_files_shrink_to_a_bare_twin_and_its_defect():
    case = smallest(invalid_agent_files(), lambda found: found.files[-1].requirements == ("CONFIG-4",))
    assert [file.agent for file in case.files] == [{"name": "a"}, None]


def test_a_tree_with_a_bad_file_shrinks_to_that_file():
    assert len(smallest(trees(), lambda tree: any(not file.agent for file in tree.files)).files) == 1
