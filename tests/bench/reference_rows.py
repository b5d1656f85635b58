"""The reference's speed."""

import json
import random

from aggroot_conformance.spec.agents import RISKS
from tests.bench.measure import ROOT, Row, median, once, script, side_by_side
from tests.bench.peers import AGENT_SCHEMA

_HEADER_SCHEMA = ROOT / "spec" / "schemas" / "header.schema.json"
_WORDS = ("read", "the", "file", "before", "changing", "it", "and", "report", "每一步", "检查", "carefully")
_VALIDATE = ("aggroot-ref", "validate")


def _files(folder, suffix, count):
    (target := folder / f"{count} {suffix}").mkdir()
    chance = random.Random(count)

    def words(number):
        return " ".join(chance.choices(_WORDS, k=number))

    for number in range(count):
        tools, traits = chance.sample(list(RISKS), 5), [words(6) for _ in range(3)]
        header = {"name": f"agent-{number}", "description": words(20), "tools": tools, "personality": traits}
        if suffix == "json":
            text = json.dumps(header | {"identity": words(80), "loop": {"max_iterations": 20}}, indent=2)
        else:
            lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in header.items())
            text = f"---\n{''.join(lines)}---\n" + "\n".join(words(12) for _ in range(88))
        (target / f"agent-{number}.{suffix}").write_text(text, "utf-8")
    return target


def validate(folder):
    many = _files(folder, "json", 1000)
    paths = sorted(many.iterdir())
    for what, given, target in (("1,000 JSON files", paths, "2×"), ("one file", paths[:1], "1.5×")):
        ours, peer = side_by_side(
            [(*_VALIDATE, *given), ("check-jsonschema", "--schemafile", AGENT_SCHEMA, *given)]
        )
        yield Row(
            f"`validate`, {what}",
            f"{ours:.2f} s",
            f"check-jsonschema {peer:.2f} s",
            f"{peer / ours:.1f}×",
            target,
        )
    sets = [_files(folder, "md", count) for count in (1, 1001)]
    times = side_by_side(
        [(*way, each) for way in (_VALIDATE, script("check_headers", _HEADER_SCHEMA)) for each in sets]
    )
    ours, peer = times[1] - times[0], times[3] - times[2]
    what, other = (
        "`validate`, each further Markdown file of 7 KB",
        f"python-frontmatter and jsonschema {peer:.2f} ms",
    )
    yield Row(what, f"{ours:.2f} ms", other, f"{peer / ours:.1f}×", "1×")
    small, large = side_by_side(
        [(*_VALIDATE, each) for each in (many, _files(folder, "json", 10_000))], runs=3
    )
    yield Row(
        "`validate`, ten times the files",
        f"{large:.2f} s",
        f"{small:.2f} s",
        f"{large / small:.1f}× the time",
        "about 10×",
    )
    for words in (("list",), ("show", "coding"), ("prompt", "coding")):
        yield Row(
            f"`aggroot-ref {words[0]}`", f"{median('aggroot-ref', *words, runs=5, cwd=folder).seconds:.2f} s"
        )


def _iteration(*words):
    return float(once(*script("agent_loops", *words)).out.split()[-1]) * 1e6


def loop(_):
    ours, others = (
        _iteration("reference", 20),
        {name: _iteration(name, 20) for name in ("langchain", "pydantic-ai")},
    )
    listed = ", ".join(f"{name} {time:,.0f} µs" for name, time in others.items())
    yield Row(
        "one iteration, in a run of 20",
        f"{ours:.1f} µs",
        listed,
        f"{min(others.values()) / ours:.0f}×",
        "20×",
    )
    small, large = (_iteration("reference", count, count) * count / 1000 for count in (2000, 20_000))
    what = "a run with ten times the iterations and history (20,000)"
    yield Row(what, f"{large:.0f} ms", f"{small:.0f} ms", f"{large / small:.1f}× the time", "about 10×")
