from tests.support import NAMES_ONLY, QUICK, REFERENCE, certify, edited, suite

GENERATED = ("--jobs=1", "--level=strict", "--cases=generated", "--scale=0.15")


def calls(case):
    return [call for run in case["runs"] for reply in run["replies"] for call in reply.get("calls", ())]


def test_a_generated_loop_failure_is_shrunk_to_what_matters(tmp_path):
    done = certify(tmp_path, *GENERATED, "--only=LOOPS-5", adapter=edited(NAMES_ONLY))
    case = done.failed["LOOPS-5"]["case"]
    assert len(calls(case)) <= 3
    assert case["agent"].keys() <= {"name", "loop"}
    assert done.failed["LOOPS-5"]["flaky"] is False


def test_a_generated_file_failure_is_shrunk(tmp_path):
    lossy = (
        "adapter",
        "return read_agent(path).canonical()",
        "return read_agent(path).canonical() | {'tools': []}",
    )
    done = certify(tmp_path, *GENERATED, "--only=CONFIG-1", adapter=edited(lossy))
    (file,) = done.failed["CONFIG-1"]["case"]["files"]
    assert file["agent"].keys() == {"name", "tools"}


def test_a_default_fails_alone_if_it_is_wrong_and_follows_its_feature_if_that_is_missing(tmp_path):
    def statuses(edit):
        done = certify(tmp_path, *QUICK, "--level=strict", "--only=LOOPS-4,LOOPS-10", adapter=edited(edit))
        return [each.get("follows", each["status"]) for each in done.report["requirements"]]

    assert statuses(("loop_detector", ">= self._threshold", "< 0")) == ["fail", ["LOOPS-4"]]
    stated_or_4 = "threshold=loop.loop_threshold + ('loop_threshold' not in loop.model_fields_set)"
    assert statuses(("runtime", "threshold=loop.loop_threshold", stated_or_4)) == ["pass", "fail"]


def test_a_markdown_agent_is_shown_as_it_was_written(tmp_path):
    json_only = (
        "adapter",
        "    ports = SuitePorts(",
        "    assert path.suffix == '.json'\n    ports = SuitePorts(",
    )
    done = certify(tmp_path, *QUICK, "--only=PROMPT-1", adapter=edited(json_only))
    assert "agent.md  | ---" in done.out


def test_a_failure_that_needs_an_earlier_case_carries_it(tmp_path):
    by_name = "return load.__dict__.setdefault((agent := read_agent(path)).name, agent.canonical())"
    adapter = edited(("adapter", "return read_agent(path).canonical()", by_name))
    done = certify(tmp_path, "--jobs=1", "--cases=enumerated", "--only=CONFIG-1", adapter=adapter)
    example = done.failed["CONFIG-1"]
    assert (len(example["before"]), example["flaky"]) == (1, False)
    assert "only after 1 earlier case" in done.out
    assert suite("replay", tmp_path / "report.json", "CONFIG-1", "--", *adapter).status == 1
    assert suite("replay", tmp_path / "report.json", "CONFIG-1", "--", *REFERENCE).status == 0


def test_a_failure_that_does_not_come_back_is_flaky_and_still_fails(tmp_path):
    once = f"""if not (mark := Path({str(tmp_path / "mark")!r})).exists():
        mark.touch()
        return {{"name": "other"}}
    return read_agent(path).canonical()"""
    adapter = edited(("adapter", "return read_agent(path).canonical()", once))
    done = certify(
        tmp_path, *QUICK, "--only=CONFIG-1", "--write-baseline", tmp_path / "known.json", adapter=adapter
    )
    assert done.status == 1
    assert done.failed["CONFIG-1"]["flaky"] is True
    again = certify(
        tmp_path, *QUICK, "--only=CONFIG-1", "--baseline", tmp_path / "known.json", adapter=adapter
    )
    assert again.status == 0
    assert "the flaky baseline entry CONFIG-1 did not fail" in again.out
