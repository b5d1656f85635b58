import json

import pytest

from tests.support import ABORT_IGNORED, NAMES_ONLY, REFERENCE, certify, edited, suite

RUNTIME = (
    "--jobs=1",
    "--level=strict",
    "--only=runtime",
    "--cases=fixtures",
    "--cases=generated",
    "--scale=0.1",
)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    path = folder / "baseline.json"
    return path, certify(folder, *RUNTIME, "--write-baseline", path, adapter=edited(ABORT_IGNORED))


def test_the_baseline_holds_each_failure_with_its_shrunk_case(written):
    path, done = written
    stored = json.loads(path.read_text())
    assert done.status == 1
    assert stored["format"] == 2
    known = [entry for entry in stored["entries"] if "case" in entry]
    assert {entry["requirement"] for entry in known} == done.failed.keys()
    first = known[0]
    assert (first["requirement"], first["case"]) == ("ERRORS-1", done.failed["ERRORS-1"]["case"])
    assert (first["when"]["policy"], first["seen"]) == ("abort", "went on after the abort")
    assert len(path.read_text().splitlines()) <= 8 * len(stored["entries"]) + 5


def test_rewriting_changes_nothing_and_keeps_a_reason(tmp_path):
    words = ("--only=ERRORS-1", "--scale=0.1", "--write-baseline", path := tmp_path / "baseline.json")
    certify(tmp_path, *words, adapter=edited(ABORT_IGNORED))
    explained = path.read_text().replace('   "case"', '   "reason": "Due in 2.0, 见工单",\n   "case"')
    path.write_text(explained, "utf-8")
    for more in (["--jobs=1"], ["--seed=2", "--baseline", path]):
        certify(tmp_path, *words, *more, adapter=edited(ABORT_IGNORED))
        assert path.read_text("utf-8") == explained


@pytest.mark.parametrize("seed", [2, 3])
def test_known_failures_are_green_on_other_seeds_and_certify_nothing(written, tmp_path, seed):
    path, first = written
    done = certify(tmp_path, *RUNTIME, "--seed", seed, "--baseline", path, adapter=edited(ABORT_IGNORED))
    assert done.status == 0
    assert done.failed == first.failed


def test_a_second_fault_is_red(written, tmp_path):
    done = certify(tmp_path, *RUNTIME, "--baseline", written[0], adapter=edited(ABORT_IGNORED, NAMES_ONLY))
    new = {
        each["id"]
        for each in done.report["requirements"]
        if each["status"] == "fail" and not each.get("excused")
    }
    assert done.status == 1
    assert "LOOPS-2" in new
    assert new.isdisjoint(written[1].failed)


def test_a_second_fault_does_not_hide_behind_a_known_one(tmp_path):
    words, path = ("--jobs=1", "--level=strict", "--only=loops", "--cases=fixtures"), tmp_path / "known.json"
    never_expires = ("loop_detector", "> self._window_ms", "> 10**15")
    certify(tmp_path, *words, "--write-baseline", path, adapter=edited(NAMES_ONLY))
    assert certify(tmp_path, *words, "--baseline", path, adapter=edited(NAMES_ONLY)).status == 0
    done = certify(tmp_path, *words, "--baseline", path, adapter=edited(NAMES_ONLY, never_expires))
    assert done.status == 1
    assert "FAIL LOOPS-6 " in done.out


def test_a_fixed_fault_is_red_for_its_stale_entry(written, tmp_path):
    done = certify(tmp_path, *RUNTIME, "--baseline", written[0])
    assert (done.status, done.failed) == (1, {})
    assert "the baseline entry ERRORS-1 is stale" in done.out


def changed(path, folder, change):
    stored = json.loads(path.read_text())
    stored["entries"] = change(stored["entries"])
    (copy := folder / "changed.json").write_text(json.dumps(stored))
    return copy


def test_an_entry_excuses_one_requirement_only(written, tmp_path):
    path = changed(
        written[0], tmp_path, lambda entries: [e for e in entries if e["requirement"] != "ERRORS-1"]
    )
    done = certify(tmp_path, *RUNTIME, "--baseline", path, adapter=edited(ABORT_IGNORED))
    assert done.status == 1
    assert "FAIL ERRORS-1 " in done.out


def test_an_entry_that_names_no_requirement_is_red(written, tmp_path):
    path = changed(
        written[0], tmp_path, lambda entries: [*entries, entries[0] | {"requirement": "ERRORS-99"}]
    )
    done = certify(tmp_path, *RUNTIME, "--baseline", path, adapter=edited(ABORT_IGNORED))
    assert done.status == 1
    assert "ERRORS-99 names no requirement" in done.out


def test_writing_part_of_a_baseline_keeps_the_rest(written, tmp_path):
    path = changed(written[0], tmp_path, list)
    certify(tmp_path, "--jobs=1", "--cases=fixtures", "--only=registry", "--write-baseline", path)
    kept = [entry for entry in json.loads(written[0].read_text())["entries"] if "case" in entry]
    assert [entry for entry in json.loads(path.read_text())["entries"] if "case" in entry] == kept


def test_a_run_in_part_does_not_overwrite_a_baseline_that_it_cannot_read(written, tmp_path):
    conflicted = written[0].read_text().replace(' "entries"', '<<<<<<< ours\n "entries"')
    (path := tmp_path / "conflicted.json").write_text(conflicted)
    done = suite("certify", "--only=registry", "--write-baseline", path, "--", *REFERENCE)
    assert (done.status, path.read_text()) == (2, conflicted)
    assert "(line 3)" in done.err


def test_a_run_with_fewer_cases_drops_no_known_failure(written, tmp_path):
    path = changed(written[0], tmp_path, list)
    certify(tmp_path, "--jobs=1", "--cases=generated", "--scale=0.01", "--write-baseline", path)
    assert {e["requirement"] for e in json.loads(path.read_text())["entries"] if "case" in e} == {
        *written[1].failed
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not a baseline"),
        (b'{"format": 1, "requirements": []}', "missing required field `entries`"),
        (b'{"format": 3, "entries": []}', "has format 3"),
        (b'{"format": 1, "entries": [{"requirment": "LOOPS-1"}]}', "$.entries[0]"),
        (b'{"format": 2, "entries": [{"requirement": "LOOPS-1", "when": {"tol": "Read"}}]}', "'tol' is no"),
        (
            b'{"format": 2, "entries": [{"requirement": "LOOPS-1", "when": {"without": "ys"}}]}',
            "$.entries[0]",
        ),
        ('{"format": 1, "entries": []}'.encode("utf-16"), "not UTF-8"),
        (
            b'{"format": 1, "entries": [{"requirement": "LOOPS-1", "case": '
            b'{"kind": "scenario", "agent": {"loop": 5}, "tools": {}, "runs": []}}]}',
            "cannot be played",
        ),
    ],
)
def test_an_unusable_baseline_is_wrong_use(tmp_path, content, cause):
    (path := tmp_path / "baseline.json").write_bytes(content)
    done = suite("certify", "--baseline", path, "--", *REFERENCE)
    assert done.status == 2
    assert cause in done.err


def test_a_baseline_saved_on_windows_reads_the_same(written, tmp_path):
    (path := tmp_path / "windows.json").write_text(written[0].read_text(), "utf-8-sig", newline="\r\n")
    assert certify(tmp_path, *RUNTIME, "--baseline", path, adapter=edited(ABORT_IGNORED)).status == 0


def test_replay_fails_until_the_fault_is_fixed(written):
    report = written[0].with_name("report.json")
    failing = suite("replay", report, "errors-1", "--", *edited(ABORT_IGNORED))
    assert failing.status == 1
    assert "FAIL ERRORS-1 " in failing.out
    assert suite("replay", report, "ERRORS-1", "--", *REFERENCE).status == 0
    assert suite("replay", report, "LOOPS-1", "--", *REFERENCE).status == 2


def test_replay_does_not_take_a_crash_for_a_cure(written):
    crashing = edited(
        ("adapter", "        outcome = conversation.run(message)", "        raise SystemExit(9)")
    )
    done = suite("replay", written[0].with_name("report.json"), "ERRORS-1", "--", *crashing)
    assert done.status == 1
    assert "exited with status 9" in done.out


def test_a_race_is_stored_without_what_chance_added_and_is_green_whenever_it_shows(tmp_path):
    def reversing(when):
        return edited(
            (
                "runtime",
                "ATTEMPTS = 3",
                f"import pathlib; SEEN = pathlib.Path({str(tmp_path / 'seen')!r}); ATTEMPTS = 3",
            ),
            ("runtime", "for call in reply.calls:", f"for call in reply.calls[:: -1 if {when} else 1]:"),
        )

    once = "[c.name for c in reply.calls] == ['Read'] * 2 and not (SEEN.exists() or SEEN.touch())"
    words, path = ("--jobs=1", "--level=strict", "--only=TOOLS-9", "--scale=0.1"), tmp_path / "known.json"
    certify(tmp_path, *words, "--write-baseline", path, adapter=reversing(once))
    entries = json.loads(path.read_text())["entries"]
    assert [(entry["when"], entry["flaky"]) for entry in entries] == [
        ({"at": "tool", "with": "several calls"}, True)
    ]
    assert certify(tmp_path, *words, "--seed=2", "--baseline", path, adapter=reversing(True)).status == 0
