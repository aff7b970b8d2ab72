"""Links in bulk."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Bytes, Longs, ranges, starts_of
from xindaya.compute.jit import inlined, kernel

Positions = NDArray[np.int16]
_LINES_AT_ONCE = 10_000
_DASH, _SPACE, _LINE_END, _DIGIT_0 = b"- \n0"


class Links(NamedTuple):
    """Each sentence pair's links, in order and end to end."""

    starts: Longs
    positions: Positions
    """A row for each link: the source word and the target word, from 0."""

    @classmethod
    def gathered(cls, size: int, parts: Iterable[tuple[Longs, Links]]) -> Links:
        """From the links of some of `size` pairs at a time, each with those pairs' numbers."""
        kept, lengths = list(parts), np.zeros(size, np.int64)
        for numbers, part in kept:
            lengths[numbers] = np.diff(part.starts)
        starts = starts_of(lengths)
        positions = np.empty((starts[-1], 2), np.int16)
        for numbers, part in kept:
            positions.view(np.int32)[ranges(starts[numbers], lengths[numbers]), 0] = part.positions.view(
                np.int32
            )[:, 0]
        return cls(starts, positions)

    def of_pair(self, pair: int) -> list[tuple[int, int]]:
        return [(i, j) for i, j in self.positions[self.starts[pair] : self.starts[pair + 1]].tolist()]

    def pair_numbers(self) -> Longs:
        """Each link's sentence pair."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def pharaoh(self) -> Iterator[bytes]:
        """A line of `i-j` for each pair, many lines at a time."""
        for first in range(0, len(self.starts) - 1, _LINES_AT_ONCE):
            yield _pharaoh(Links(self.starts[first : first + _LINES_AT_ONCE + 1], self.positions)).tobytes()


@kernel
def _pharaoh(links: Links) -> Bytes:
    text = np.empty((links.starts[-1] - links.starts[0]) * len("1023-1023 ") + len(links.starts), np.uint8)
    size = 0
    for pair in range(len(links.starts) - 1):
        for link in range(links.starts[pair], links.starts[pair + 1]):
            size = _write(text, size, links.positions[link, 0], _DASH)
            size = _write(text, size, links.positions[link, 1], _SPACE)
        size += links.starts[pair] == links.starts[pair + 1]
        text[size - 1] = _LINE_END
    return text[:size]


@inlined
def _write(text: Bytes, size: int, number: int, after: int) -> int:
    for unit in (1000, 100, 10, 1):
        if number >= unit or unit == 1:
            text[size] = _DIGIT_0 + number // unit % 10
            size += 1
    text[size] = after
    return size + 1
