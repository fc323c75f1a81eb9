"""Work that is spread over frames: a generator that yields after each small piece, and returns its result."""

from collections.abc import Generator, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Job(Generic[T]):
    def __init__(self, pieces: Generator[None, None, T]) -> None:
        self._pieces = pieces
        self.done = False

    def step(self, pieces: int = 1) -> bool:
        """Do some of it, and say whether any is left."""
        try:
            for _ in range(0 if self.done else pieces):
                next(self._pieces)
        except StopIteration as end:
            self._result: T = end.value
            self.done = True
        return not self.done

    def finish(self) -> T:
        while self.step():
            pass
        return self._result


def glide(ticks: int) -> Iterator[float]:
    """The share of the way that is left at each tick, for a move that slows as it arrives."""
    return ((1 - tick / ticks) ** 3 for tick in range(ticks))
