"""The suite's own speed."""

import json

from tests.bench import peers
from tests.bench.measure import Row, median, once
from tests.support import ABORT_IGNORED, NAMES_ONLY, TWO_ATTEMPTS, edited

_REFERENCE = ("aggroot-ref", "adapter")
_MANY_FAULTS = (
    ABORT_IGNORED,
    NAMES_ONLY,
    TWO_ATTEMPTS,
    ("runtime", "if not approved(", "if call.name != 'Write' and not approved("),
    ("runtime", "range(loop.max_iterations)", "range(loop.max_iterations + 1)"),
    (
        "adapter",
        "return read_agent(path).canonical()",
        "return read_agent(path).canonical() | {'hooks': None}",
    ),
    ("adapter", "(each.message, each.field)", "(each.message, None)"),
    ("adapter", "for each in found.errors]", "for each in found.errors[:1]]"),
    ("adapter", '"default": found.default', '"default": "plan"'),
)


def _certify(folder, *options, adapter=_REFERENCE, name="report.json", **more):
    words = ("aggroot-conformance", "certify", "--level=strict", "--json", folder / name, *options)
    return median(*words, "--", *adapter, **more), json.loads((folder / name).read_bytes())


def _rate(folder, *sources, status=0):
    timing, report = _certify(folder, "--jobs=1", *(f"--cases={source}" for source in sources), status=status)
    return report["cases"]["total"] / timing.seconds


def against_peers(folder):
    count, seconds = peers.schemathesis(folder)
    rates = {"Schemathesis": count / seconds, "hypothesis-jsonschema": peers.hypothesis_jsonschema(folder)}
    ours = _rate(folder, "generated", status=1)  # some requirements need fixed cases
    listed = ", ".join(f"{name} {rate:,.0f}" for name, rate in rates.items())
    yield Row(
        "generated cases a second, one job",
        f"{ours:,.0f}",
        listed,
        f"{ours / max(rates.values()):.1f}×",
        "3×",
    )
    ours, peer = _rate(folder, "fixtures", "enumerated"), peers.bowtie(folder)
    yield Row(
        "fixture and enumerated cases a second, one job",
        f"{ours:,.0f}",
        f"Bowtie {peer:,.0f}",
        f"{ours / peer:.1f}×",
        "3×",
    )
    default, report = _certify(folder)
    what, peer = (
        f"default certificate, {report['cases']['total']:,} cases",
        f"Schemathesis, {count:,} cases: {seconds:.1f} s",
    )
    yield Row(what, f"{default.seconds:.1f} s", peer, f"{seconds / default.seconds:.1f}×", "1×")


def against_itself(folder):
    (one, alone), (two, shared) = (_certify(folder, f"--jobs={jobs}") for jobs in (1, 2))
    assert alone == shared
    yield Row(
        "`--jobs 2`",
        f"{two.seconds:.1f} s",
        f"`--jobs 1`: {one.seconds:.1f} s",
        f"{one.seconds / two.seconds:.2f}×",
        "1.6×",
    )
    failing, report = _certify(
        folder, "--jobs=2", adapter=edited(*_MANY_FAULTS), name="failing.json", status=1
    )
    what = (
        f"{sum(each['status'] == 'fail' for each in report['requirements'])} requirements fail and are shrunk"
    )
    ratio = f"{failing.seconds / two.seconds:.2f}× the time"
    yield Row(what, f"{failing.seconds:.1f} s", f"clean run: {two.seconds:.1f} s", ratio, "at most 2×")
    small, large = (
        _certify(folder, "--jobs=1", "--cases=generated", f"--scale={scale}", status=1, runs=1)[0]
        for scale in (1, 10)
    )
    ours, peer = (f"{each.seconds:.1f} s, {each.megabytes:.0f} MB" for each in (large, small))
    yield Row(
        "ten times the generated cases",
        ours,
        peer,
        f"{large.seconds / small.seconds:.1f}× the time",
        "about 10×",
    )


def small_commands(folder):
    failing = folder / "failing.json"
    once("aggroot-conformance", "certify", "--json", failing, "--", *edited(*_MANY_FAULTS), status=1)
    commands = {
        "smoke": ("smoke", "--", *_REFERENCE),
        "replay": ("replay", failing, "ERRORS-1", "--", *_REFERENCE),
        "list": ("list",),
        "compare": ("compare", *[failing] * 6),
        "report": ("report", failing),
    }
    for view in ("json", "junit", "markdown", "html", "badge"):
        commands[f"report --{view}"] = ("report", failing, f"--{view}", folder / view)
    for name, words in commands.items():
        yield Row(
            f"`aggroot-conformance {name}`", f"{median('aggroot-conformance', *words, runs=5).seconds:.2f} s"
        )
