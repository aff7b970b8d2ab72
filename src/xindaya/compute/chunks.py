"""Run a function on chunks of work, with the same result on any number of threads or machines."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from xindaya.compute.arrays import Longs
from xindaya.compute.scratch import Shelf
from xindaya.core.threads import check_threads, core_count

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


class Runner:
    """`map` and `run` always use this process's threads. On a cluster, `spread` uses its workers."""

    def __init__(self, threads: int | None = None, shelf: Shelf | None = None) -> None:
        check_threads(threads)
        self._threads, self.shelf = threads or core_count(), shelf or Shelf()

    def spread(
        self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk], *, holds_gil: bool = False
    ) -> Iterator[Result]:
        """As `map`, for a pure function that can be pickled, with its chunks and results.

        Parameters belong in the function, which reaches each worker once. Threads only slow one that
        `holds_gil`.
        """
        return map(function, chunks) if holds_gil else self.map(function, chunks)

    def map(self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> Iterator[Result]:
        """Results in the chunks' order. Only a few are ever waiting, so memory stays flat."""
        if self._threads == 1:
            yield from map(function, chunks)
            return
        pool = ThreadPoolExecutor(self._threads)
        running: deque[Future[Result]] = deque()
        try:
            for chunk in chunks:
                running.append(pool.submit(function, chunk))
                if len(running) > self._threads + 1:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def run(self, function: Callable[[Chunk], object], chunks: Iterable[Chunk]) -> None:
        """For a function that fills its own part of an array."""
        deque(self.map(function, chunks), maxlen=0)


def split_evenly(starts: Longs, smallest: int, largest: int, count: int = 32) -> list[tuple[int, int]]:
    """About `count` ranges of items of equal cost. `starts` holds the cost of all the items before each."""
    size = min(max(int(starts[-1]) // count + 1, smallest), largest)
    cuts = np.searchsorted(starts, np.arange(size, starts[-1], size)).tolist()
    return list(pairwise(sorted({0, *cuts, len(starts) - 1})))
