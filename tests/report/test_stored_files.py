"""What users have stored must open whole in every later release."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from aggroot_conformance.engine.baseline import Baseline
from aggroot_conformance.engine.result import Report
from aggroot_conformance.report import storage
from tests.support import ABORT_IGNORED, REFERENCE, certify, edited, suite

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize(
    ("name", "kind"),
    [("report-1.json", Report), ("baseline-1.json", Baseline), ("baseline-2.json", Baseline)],
)
def test_nothing_of_a_stored_file_is_lost(name, kind):
    assert json.loads(storage.as_json(storage.read(STORED / name, kind))) == json.loads(
        (STORED / name).read_bytes()
    )


@pytest.mark.parametrize("requirement", ["CONFIG-29", "REGISTRY-6", "ERRORS-1", "PROTOCOL-4"])
def test_each_kind_of_stored_case_still_plays(requirement):
    assert suite("replay", STORED / "report-1.json", requirement, "--", *REFERENCE).status == 0


def test_a_stored_case_still_shows_its_fault():
    assert suite("replay", STORED / "report-1.json", "ERRORS-1", "--", *edited(ABORT_IGNORED)).status == 1


def test_a_baseline_in_format_1_still_excuses_and_is_rewritten_in_format_2(tmp_path):
    old = storage.read(STORED / "baseline-1.json", Baseline)
    old = replace(old, entries=old.entries[:-1])  # the last is of a fault that this adapter lacks
    (path := tmp_path / "baseline.json").write_text(storage.as_json(old), "utf-8")
    words, adapter = ("--only=ERRORS-1", "--baseline", path), edited(ABORT_IGNORED)
    first = certify(tmp_path, *words, "--write-baseline", path, adapter=adapter)
    assert first.status == 0
    assert "--write-baseline narrows them" in first.out
    new = storage.read(path, Baseline)
    assert new.format == 2
    assert [e for e in new.entries if e.when is None] == [
        e for e in old.entries if e.requirement != "ERRORS-1"
    ]
    assert certify(tmp_path, *words, "--seed=2", "--scale=0.1", adapter=adapter).status == 0
