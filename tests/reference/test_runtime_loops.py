import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggroot_reference.loop_detector import LoopDetector
from aggroot_reference.ports import Call


@pytest.mark.parametrize("nest", [lambda v: v, lambda v: [v], lambda v: {"a": [0, {"b": v}]}])
@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        (1, 1.0, True),
        (0, -0.0, True),
        (True, True, True),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, True),
        (True, False, False),
        (True, 1, False),
        (True, [True], False),
        (False, 0, False),
        (1, "1", False),
        (None, "null", False),
        (-1, -2, False),  # equal hashes
        (2**53 - 1, 2**53 - 2, False),
        ([1, 2], [2, 1], False),
        ([], {}, False),
        ({"a": 1}, [["a", 1]], False),
        ({"a": 1}, {"b": 1}, False),
        ({"a": None}, {}, False),
        ("\u00e9", "e\u0301", False),
    ],
)
def test_calls_are_the_same_when_equal_as_json(nest, left, right, same):
    detector = LoopDetector(threshold=2, window_ms=1, history=2)
    assert not detector.completes_loop(Call("1", "Read", {"v": nest(left)}), 0)
    assert detector.completes_loop(Call("2", "Read", {"v": nest(right)}), 0) is same


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    steps=st.lists(
        st.tuples(st.sampled_from("ABC"), st.integers(0, 3), st.booleans()), min_size=4, max_size=14
    ),
    threshold=st.integers(2, 3),
    window=st.integers(1, 8),
    history=st.integers(3, 6),
)
def test_the_detector_agrees_with_the_plain_reading_of_the_rule(steps, threshold, window, history):
    detector = LoopDetector(threshold=threshold, window_ms=window, history=history)
    now, records, earlier = 0, [], set()
    for name, gap, changes_something in steps:
        now += gap
        records = [*records, (name, now)][-history:]
        repeats = sum(other == name and now - time <= window for other, time in records)
        assert detector.completes_loop(Call("id", name, {}), now) == (repeats >= threshold)
        if changes_something:
            detector.note_change()
            if name not in earlier:
                records = records[-1:]
        earlier.add(name)
