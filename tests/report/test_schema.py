import json

import pytest
from jsonschema import Draft202012Validator

from aggroot_conformance.cases.model import Probe, TreeCase
from aggroot_conformance.engine.result import Counterexample
from aggroot_conformance.report.storage import as_json
from aggroot_conformance.spec.files import TreeFile
from tests.report import schema
from tests.report.samples import CLEAN, MIXED, report

PUBLISHED = json.loads(schema.PATH.read_text(encoding="utf-8"))
VALIDATOR = Draft202012Validator(PUBLISHED)
TREE = TreeCase((TreeFile("project", "a.md", "text"),))
OTHER_CASES = report(failed={"REGISTRY-1": Counterexample("m", (), TREE, before=(Probe("end of input"),))})


def test_the_published_schema_follows_the_types():
    Draft202012Validator.check_schema(PUBLISHED)
    assert schema.derive() == PUBLISHED, "run: python -m tests.report.schema"


@pytest.mark.parametrize("result", [CLEAN, MIXED, OTHER_CASES])
def test_a_written_report_is_valid_even_with_unknown_members(result):
    document = json.loads(as_json(result))
    VALIDATOR.validate(document)
    document["later"] = document["requirements"][0]["later"] = 1
    VALIDATOR.validate(document)


@pytest.mark.parametrize(
    "change",
    [
        {"format": 2},
        {"certified": {"loader": "gold"}},
        {"cases": {"total": 1}},
        {"requirements": [{"id": "A-1"}]},
    ],
)
def test_a_wrong_report_is_invalid(change):
    assert not VALIDATOR.is_valid(json.loads(as_json(CLEAN)) | change)
