"""The array types that kernels take, and helpers for runs of items that lie end to end.

A list of lists is stored as one flat array and its `starts`: run n is `items[starts[n] : starts[n + 1]]`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Records = NDArray[Any]


def record(**fields: type) -> np.dtype[Any]:
    """Return a structured dtype whose fields are attributes, in a kernel and in plain Python alike."""
    return np.dtype((np.record, list(fields.items())), align=True)


def starts_of(lengths: Ints | Longs | list[int]) -> Longs:
    """Return the offset of each run when the runs lie end to end, and then the total length."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(starts: Longs, lengths: Longs) -> Longs:
    """Return `range(start, start + length)` for each run, joined into one array."""
    placed = starts_of(lengths)
    return np.repeat(starts - placed[:-1], lengths) + np.arange(placed[-1])


def run_starts(values: NDArray[Any]) -> Longs:
    """Return where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1], [True]))[: len(values) + 1])


def best_of_each(keys: Longs, merits: NDArray[Any], limit: int) -> Longs:
    """Return the indices of each key's `limit` highest merits, grouped by key and best first."""
    order = np.lexsort((-merits, keys))
    starts = run_starts(keys[order])
    return order[ranges(starts[:-1], np.minimum(np.diff(starts), limit))]
