"""Run a function on chunks of work, with the same result on any number of threads or machines."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from xindaya.compute.arrays import Longs
from xindaya.compute.scratch import Scratch
from xindaya.core.threads import check_threads, core_count

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


class Runner:
    """A pool that maps functions over chunks of work, with scratch storage for the job's data.

    `map` and `run` always use this process's threads. On a cluster, `spread` uses the cluster's workers.
    """

    def __init__(self, threads: int | None = None, scratch: Scratch | None = None) -> None:
        check_threads(threads)
        self._threads, self.scratch = threads or core_count(), scratch or Scratch()

    def spread(
        self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk], *, holds_gil: bool = False
    ) -> Iterator[Result]:
        """Map a pure function over chunks, on a cluster if there is one.

        The function, its chunks and its results must be picklable. Bind parameters into the function, which
        reaches each worker once. One that `holds_gil` runs without threads, which would only slow it.
        """
        return map(function, chunks) if holds_gil else self.map(function, chunks)

    def map(self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> Iterator[Result]:
        """Yield each chunk's result in order. Only a few are computed ahead, so memory stays flat."""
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
        """Call a function on every chunk for its side effect, such as filling its own part of an array."""
        deque(self.map(function, chunks), maxlen=0)


def split_evenly(starts: Longs, smallest: int, largest: int, count: int = 32) -> list[tuple[int, int]]:
    """Cut a sequence into about `count` ranges (first, end) of equal cost.

    `starts[n]` is the total cost of the items before item n. The cost that a range aims at is kept between
    `smallest` and `largest`.
    """
    size = min(max(int(starts[-1]) // count + 1, smallest), largest)
    cuts = np.searchsorted(starts, np.arange(size, starts[-1], size)).tolist()
    return list(pairwise(sorted({0, *cuts, len(starts) - 1})))
