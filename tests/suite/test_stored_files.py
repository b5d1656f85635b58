"""What users have stored must open whole in every later release."""

import json
from pathlib import Path

import pytest

from aggroot_conformance.report import storage
from aggroot_conformance.report.baseline import Baseline
from aggroot_conformance.report.result import Report
from tests.suite.support import ABORT_IGNORED, REFERENCE, edited, suite

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize(("name", "kind"), [("report-1.json", Report), ("baseline-1.json", Baseline)])
def test_nothing_of_a_stored_file_is_lost(name, kind):
    assert json.loads(storage.as_json(storage.read(STORED / name, kind))) == json.loads(
        (STORED / name).read_bytes()
    )


@pytest.mark.parametrize("requirement", ["CONFIG-29", "REGISTRY-6", "ERRORS-1", "PROTOCOL-4"])
def test_each_kind_of_stored_case_still_plays(requirement):
    assert suite("replay", STORED / "report-1.json", requirement, "--", *REFERENCE).status == 0


def test_a_stored_case_still_shows_its_fault():
    assert suite("replay", STORED / "report-1.json", "ERRORS-1", "--", *edited(ABORT_IGNORED)).status == 1
