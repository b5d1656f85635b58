import json
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import QUICK, REFERENCE, SUITE, broken, certify, edited, suite


def still_running(pid_file):
    def runs(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = [int(pid) for pid in pid_file.read_text().split()]
    assert pids
    return list(filter(runs, pids))


@pytest.mark.parametrize(
    ("how", "requirement", "cause"),
    [
        ("crashes", "PROTOCOL-2", "exited with status 7"),
        ("hangs", "PROTOCOL-2", "sent nothing for 1 s"),
        ("prints junk", "PROTOCOL-1", "Loading"),
        ("prints bytes", "PROTOCOL-1", "no JSON-RPC message"),
        ("floods stdout", "PROTOCOL-1", "no JSON-RPC message"),
        ("floods stderr", "PROTOCOL-2", "sent nothing for 1 s"),
        ("sends a huge line", "PROTOCOL-1", "more than 32 MiB"),
        ("drips", "PROTOCOL-2", "without a line end"),
        ("forgets the line end", "PROTOCOL-2", "without a line end"),
        ("closes stdout", "PROTOCOL-2", "sent nothing"),
        ("stops reading", "PROTOCOL-2", "did not read its stdin"),
        ("never stops calling", "PROTOCOL-3", "had not ended after"),
        ("answers a wrong type", "PROTOCOL-1", "$.stop"),
        ("answers a wrong id", "PROTOCOL-1", "answered with id '"),
        ("answers an error", "PROTOCOL-2", "it went wrong"),
        ("sends wrong params", "PROTOCOL-1", "$.arguments"),
        ("sends an unknown method", "PROTOCOL-1", "unknown method `log`"),
        ("nests without end", "PROTOCOL-1", "no JSON-RPC message"),
        ("leaves a child", "PROTOCOL-2", "exited with status 3"),
    ],
)
def test_the_verdict_names_the_cause_and_nothing_is_left_running(tmp_path, how, requirement, cause):
    adapter = broken(how, tmp_path / "pids")
    done = certify(tmp_path, *QUICK, "--only=PROMPT-1", "--timeout=1", adapter=adapter)
    assert done.status == 1
    assert cause in done.failed[requirement]["message"]
    assert "last words" in done.failed[requirement]["stderr"]
    assert f"FAIL {requirement}" in done.out
    assert "\x1b" not in done.out
    assert len(done.out) < 40_000
    assert still_running(tmp_path / "pids") == []


def test_a_method_that_keeps_crashing_is_given_up(tmp_path):
    done = certify(
        tmp_path, "--jobs=1", "--only=runtime", "--scale=0.1", adapter=broken("crashes", tmp_path / "pids")
    )
    assert done.report["cases"]["skipped"] > 3000
    assert len((tmp_path / "pids").read_text().split()) < 50
    assert any("`run` kept hanging or crashing" in note for note in done.report["notes"])


def test_results_of_other_methods_are_kept_when_one_hangs(tmp_path):
    hanging = edited(
        (
            "adapter",
            "    found = registry.discover(",
            "    __import__('time').sleep(600)\n    found = registry.discover(",
        )
    )
    done = certify(tmp_path, *QUICK, "--only=config", "--only=registry", "--timeout=2", adapter=hanging)
    statuses = {each["id"]: each["status"] for each in done.report["requirements"]}
    assert (statuses["CONFIG-1"], statuses["REGISTRY-1"], statuses["PROTOCOL-2"]) == (
        "pass",
        "untested",
        "fail",
    )


def test_an_open_that_hangs_on_refused_files_does_not_stop_the_loading(tmp_path):
    hanging = edited(
        ("adapter", "    ports = SuitePorts(", "    __import__('time').sleep(600)\n    ports = SuitePorts(")
    )
    done = certify(tmp_path, *QUICK, "--only=config", "--timeout=2", adapter=hanging)
    assert (done.status, set(done.failed)) == (0, {"PROTOCOL-7"})
    assert {each["id"] for each in done.report["requirements"] if each["status"] == "untested"} == {
        "CONFIG-30"
    }


def test_a_hang_after_a_held_answer_gets_its_verdict(tmp_path):
    stall = """import time
        began = time.monotonic()
        output = _ask(self._world.tool, call.name, call.arguments)
        time.sleep(600 * (time.monotonic() - began >= 0.05))
        return output"""
    hanging = edited(("adapter", "return _ask(self._world.tool, call.name, call.arguments)", stall))
    done = certify(tmp_path, *QUICK, "--only=TOOLS-10", "--timeout=2", adapter=hanging, timeout=120)
    assert "sent nothing for 2 s" in done.failed["PROTOCOL-2"]["message"]


def test_an_endless_run_is_found_whichever_profile_is_chosen(tmp_path):
    done = certify(
        tmp_path, *QUICK, "--only=registry", "--only=PROTOCOL-3", adapter=broken("never stops calling")
    )
    assert "PROTOCOL-3" in done.failed


def test_no_baseline_excuses_cases_that_were_given_up(tmp_path):
    words, known = (*QUICK, "--only=PROMPT-1"), tmp_path / "baseline.json"
    certify(tmp_path, *words, "--write-baseline", known, adapter=broken("crashes"))
    done = certify(tmp_path, *words, "--baseline", known, adapter=broken("crashes"))
    assert done.status == 1
    assert "which no baseline excuses" in done.out


def test_a_crash_is_not_a_refusal(tmp_path):
    crashing = edited(("adapter", "raise kit.Refused.for_all(", "raise RuntimeError("))
    done = certify(tmp_path, *QUICK, "--only=CONFIG-5", adapter=crashing)
    assert done.status == 1
    assert done.report["requirements"][0]["status"] == "untested"
    assert "RuntimeError" in done.failed["PROTOCOL-2"]["stderr"]


def test_refusing_every_file_earns_nothing(tmp_path):
    refusing = edited(("adapter", "        return load_agent(path)", "        raise kit.Refused('no')"))
    done = certify(tmp_path, *QUICK, "--only=config", "--only=markdown", adapter=refusing)
    assert done.status == 1
    assert set(done.failed) == {"CONFIG-1", "MARKDOWN-1"}
    assert 'refused: "no"' in done.out
    assert {each["status"] for each in done.report["requirements"]} == {"fail", "untested"}


def test_an_adapter_without_methods_certifies_nothing(tmp_path):
    code = "from aggroot_reference.kit import serve; serve(name='idle', version='1')"
    done = certify(tmp_path, adapter=(sys.executable, "-c", code))
    assert done.status == 1
    assert set(done.report["certified"].values()) == {None}
    assert "the adapter has no `load`" in done.out


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("pass", "exited with status 0"),
        ("import sys; [print(line, end='', flush=True) for line in sys.stdin]", "echoes"),
        ("import time; time.sleep(600)", "sent nothing"),
        ("import no_such_module", "stderr | ModuleNotFoundError"),
    ],
)
def test_no_initialize_is_status_2(code, cause):
    done = suite("certify", "--timeout=0.7", "--", sys.executable, "-c", code)
    assert done.status == 2
    assert "did not complete `initialize`" in done.err
    assert cause in done.err


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize(("jobs", "sent"), [(1, signal.SIGINT), (2, signal.SIGINT), (2, signal.SIGTERM)])
def test_an_interrupt_leaves_a_partial_report_and_no_process(tmp_path, jobs, sent):
    report, known, pids = tmp_path / "report.json", tmp_path / "baseline.json", tmp_path / "pids"
    stall = f"""    if "WHO4Z" in path.read_text():
        import os, time
        print(os.getpid(), file=open({str(pids)!r}, "a"), flush=True)
        time.sleep(600)
    ports = SuitePorts("""
    adapter = edited(("adapter", "    ports = SuitePorts(", stall))
    words = [
        "certify",
        "--only=runtime",
        f"--jobs={jobs}",
        "--timeout=500",
        "--json",
        report,
        "--write-baseline",
        known,
    ]
    with subprocess.Popen([*SUITE, *words, "--", *adapter], stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (pids.exists() and pids.read_text()):
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(sent)
        out, _ = process.communicate(timeout=60)
    pids.write_text(" ".join(str(member.pid) for member in family))
    stored = json.loads(report.read_text())
    assert process.returncode == 1
    assert "interrupted" in out
    assert (stored["complete"], stored["passed"], set(stored["certified"].values())) == (False, False, {None})
    assert stored["cases"]["total"] > 0
    assert not known.exists()
    assert still_running(pids) == []


@pytest.mark.parametrize(
    ("adapter", "status", "said"),
    [
        (REFERENCE, 0, "The adapter works, and"),
        (broken("prints junk"), 2, "The adapter is broken"),
        (
            edited(("runtime", "if not approved(", "if False and not approved(")),
            1,
            "implementation behind it is wrong",
        ),
    ],
)
def test_smoke_tells_a_broken_adapter_from_a_wrong_implementation(adapter, status, said):
    done = suite("smoke", "--", *adapter)
    assert done.status == status
    assert said in done.out


@pytest.mark.parametrize(
    ("edit", "member"),
    [
        (
            ("runtime", 'output, "ok")', 'output, "success")'),
            "`params.messages[2].status` is wrong: 'success'",
        ),
        (
            ("kit", '{"name": name, "arguments": arguments})["output"]', '{"name": name})["output"]'),
            "'arguments'",
        ),
        (("adapter", '"source": each.source', '"source": 5'), "`result.agents[0].source`"),
        (("adapter", "(each.message, each.field)", "(each.message, 5)"), "`result.errors[0].field`"),
    ],
)
def test_smoke_names_the_member_that_does_not_fit_the_schema(edit, member):
    done = suite("smoke", "--", *edited(edit))
    assert done.status == 2
    assert member in done.out
