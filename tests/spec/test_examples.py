"""Every example in the specification is what the reference does."""

import json
import re
import subprocess

import pytest

from aggroot_conformance.spec.agents import with_defaults
from aggroot_conformance.spec.values import fingerprint
from tests.fixtures.support import REFERENCE
from tests.spec.support import PAGES, load

BLOCKS = [
    block for page in PAGES.values() for block in re.findall(r"^```(.*)\n((?s:.*?))^```$", page, re.MULTILINE)
]
SYNTAXES = {"json file": "json", "markdown file": "md"}
EXAMPLES = [(*block, *BLOCKS[index + 1]) for index, block in enumerate(BLOCKS) if block[0] in SYNTAXES]
(SESSION,) = (text for mark, text in BLOCKS if mark == "text session")


def test_no_block_is_left_out():
    assert EXAMPLES
    assert len(BLOCKS) == 2 * len(EXAMPLES) + 1


@pytest.mark.parametrize(("mark", "text", "verdict", "result"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_a_file_loads_or_is_refused(runner, mark, text, verdict, result):
    loaded = load(runner, SYNTAXES[mark], text.encode())
    if verdict == "json loads":
        assert fingerprint(loaded.agent) == fingerprint(with_defaults(json.loads(result)))
    else:
        assert verdict == "text refused"
        assert loaded.errors
        assert set(result.split()) <= {error.field for error in loaded.errors}


def elided(actual, example):
    """The actual message with "…" for the strings that the example leaves open."""
    if isinstance(actual, dict) and isinstance(example, dict):
        # The protocol lets null stand for an optional member that is left out.
        stated = {key: value for key, value in actual.items() if value is not None or key in example}
        return {key: elided(value, example.get(key)) for key, value in stated.items()}
    if isinstance(actual, list) and isinstance(example, list) and len(actual) == len(example):
        return list(map(elided, actual, example))
    return example if example == "…" and isinstance(actual, str) else actual


def test_the_session(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(re.search(r"The agent file holds `(.*?)`", PAGES["protocol.md"])[1], encoding="utf-8")
    pipe = subprocess.PIPE
    with subprocess.Popen(REFERENCE, stdin=pipe, stdout=pipe, encoding="utf-8") as adapter:
        for line in SESSION.replace('"/cases/a.json"', json.dumps(str(path))).splitlines():
            direction, message = line.split(" ", 1)
            if direction == ">":
                print(message, file=adapter.stdin, flush=True)
            else:
                example = json.loads(message)
                assert elided(json.loads(adapter.stdout.readline()), example) == example
        assert adapter.communicate(timeout=30)[0] == ""
