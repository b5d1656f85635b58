"""The examples of this folder leave out no rule and no requirement."""

from importlib import import_module
from pathlib import Path

import pytest

from aggroot_conformance.rules import RULE_SETS, judge
from aggroot_conformance.rules.verdicts import Held, Violated
from aggroot_conformance.spec.requirements import REQUIREMENTS, select

MODULES = sorted(path.stem for path in Path(__file__).parent.glob("test_*.py") if path != Path(__file__))
EXAMPLES = [each for name in MODULES for each in import_module(f"tests.rules.{name}").EXAMPLES.values()]
ONLY_VIOLATED = {
    "a_repeated_id_inherits_no_yes",
    "a_repeated_id_lets_nothing_else_execute",
    "nothing_else_is_listed_or_reported",
}

each_rule = pytest.mark.parametrize(
    ("rule_set", "rule"),
    [pytest.param(rule_set, rule, id=rule.__name__) for rule_set in RULE_SETS for rule in rule_set.rules],
)


def verdicts_of(rule_set, rule, monkeypatch):
    """Each example to which the rule is applied, with what the rule yields there."""
    views = []
    monkeypatch.setattr(rule_set, "apply", lambda view: views.append(view) or [])
    for example in EXAMPLES:
        judge(example.trace)
        if views:
            yield example, list(rule(views.pop()))


def test_the_rules_judge_exactly_the_requirements_of_the_specification():
    registered = {each for rule_set in RULE_SETS for names in rule_set.rules.values() for each in names}
    assert registered == REQUIREMENTS.keys()


@pytest.mark.parametrize("requirement", [each.id for each in select(["runtime", "registry", "protocol"])])
def test_a_requirement_holds_in_one_example_and_is_violated_in_another(requirement):
    assert any(requirement in example.holds for example in EXAMPLES)
    assert any(requirement == name for example in EXAMPLES for name, _ in example.violations)


@each_rule
def test_a_rule_yields_only_requirements_that_it_registered(rule_set, rule, monkeypatch):
    yielded = {each.requirement for _, found in verdicts_of(rule_set, rule, monkeypatch) for each in found}
    assert yielded
    assert yielded <= set(rule_set.rules[rule])


@each_rule
def test_a_rule_passes_one_example_and_fails_another(rule_set, rule, monkeypatch):
    seen = list(verdicts_of(rule_set, rule, monkeypatch))
    verdicts = [(example, each) for example, found in seen for each in found]
    assert any(
        (each.requirement, example.trace.events.index(each.event)) in example.violations
        for example, each in verdicts
        if isinstance(each, Violated)
    )
    if rule.__name__ in ONLY_VIOLATED:
        assert all(isinstance(each, Violated) for _, each in verdicts)
        assert any(not found and not example.violations for example, found in seen)
    else:
        assert any(isinstance(each, Held) and each.requirement in example.holds for example, each in verdicts)


@each_rule
def test_switching_a_rule_off_changes_an_example(rule_set, rule, monkeypatch):
    before = [example.outcome() for example in EXAMPLES]
    monkeypatch.setattr(
        rule_set, "rules", {each: names for each, names in rule_set.rules.items() if each != rule}
    )
    assert [example.outcome() for example in EXAMPLES] != before
