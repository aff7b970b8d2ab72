"""The types of array that kernels take."""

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
    """A type whose fields are attributes, in a kernel and in plain Python alike."""
    return np.dtype((np.record, list(fields.items())), align=True)


def starts_of(lengths: Ints | Longs | list[int]) -> Longs:
    """Where each of some runs starts when they are laid end to end, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(starts: Longs, lengths: Longs) -> Longs:
    """The indices in each run, end to end."""
    placed = starts_of(lengths)
    return np.repeat(starts - placed[:-1], lengths) + np.arange(placed[-1])
