import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggroot_reference.live.preview import Change

TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\n"]), max_size=30).map("".join)


def patched(before, after):
    """What the shown diff makes of the text before."""
    old, new, position = before.splitlines(), [], 0
    for line in Change(Path("f"), "f", before, after).diff()[2:]:
        if heading := re.fullmatch(r"@@ line (\d+) @@", line):
            new += old[position : (position := int(heading[1]) - 1)]
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            new.append(line[1:])
    return "".join(f"{line}\n" for line in new + old[position:])


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_a_diff_shows_the_whole_change(start, old, new, end):
    assert patched(start + old + end, start + new + end) == start + new + end


@pytest.mark.parametrize("new", ["8\n", "7\n\n"])
def test_also_of_a_long_file(new):
    before = "".join(f"{number}\n" for number in range(50_000))
    assert patched(before, after := before.replace("7\n", new)) == after


def test_two_changes_in_a_long_file_are_short():
    before = "".join(f"{number}\n" for number in range(50_000))
    assert (
        len(Change(Path("f"), "f", before, before.replace("\n30000\n", "\n").replace("\n99\n", "\n")).diff())
        == 18
    )
