"""Choosing among values and among strategies. List the plainest first: shrinking moves towards it."""

from collections.abc import Iterable
from functools import cache
from math import ceil
from typing import TypeVar

from hypothesis import strategies as st

T = TypeVar("T")


def pool(values: Iterable[T]) -> st.SearchStrategy[T]:
    """`sampled_from` in parts, since constants in imported code sway the draw of an index from 100 up."""
    listed = list(values)
    parts = ceil(len(listed) / 100)
    return st.one_of([st.sampled_from(listed[start::parts]) for start in range(parts)])


@cache
def one_in(odds: int) -> st.SearchStrategy[bool]:
    return pool([False] * (odds - 1) + [True])


def weighted(*branches: tuple[int, st.SearchStrategy[T]]) -> st.SearchStrategy[T]:
    """`one_of` with a weight for each branch. `one_of` itself drops a branch that is given twice."""
    return pool(branch for weight, branch in branches for _ in range(weight)).flatmap(lambda branch: branch)
