"""Many small choices from few Hypothesis draws."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


class Choices:
    """A draw costs more than judging a call does, so each draw is a block of bytes, one for each choice.

    A lower byte means an earlier option. List the plainest first, and Hypothesis shrinks towards it.
    """

    def __init__(self, draw_block: Callable[[], bytes]) -> None:
        def stream() -> Iterator[int]:
            while True:
                yield from draw_block()

        self._byte = stream().__next__

    def below(self, limit: int) -> int:
        if limit <= 64:
            return self._byte() * limit >> 8
        return (self._byte() << 16 | self._byte() << 8 | self._byte()) * limit >> 24

    def one(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def chance(self, percent: int) -> bool:
        return self._byte() * 100 >= (100 - percent) * 256

    def some(self, options: Sequence[T], most: int, least: int = 0) -> list[T]:
        """Distinct options, in a drawn order."""
        left = list(options)
        count = min(least + self.below(most - least + 1), len(left))
        return [left.pop(self.below(len(left))) for _ in range(count)]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return self.some(options, len(options), len(options)) if self.chance(50) else list(options)


def strategy(build: Callable[[Choices], T]) -> "SearchStrategy[T]":
    from hypothesis import strategies as st  # late: most commands draw nothing, and it is slow to import

    block = st.binary(min_size=12, max_size=12)

    @st.composite
    def drawn(draw: st.DrawFn) -> T:
        return build(Choices(lambda: draw(block)))

    return drawn()
