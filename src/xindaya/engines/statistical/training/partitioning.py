"""Partition extracted phrase pairs by one side's phrase, so that each part can be scored alone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Ints, Longs, starts_of
from xindaya.compute.chunks import split_evenly
from xindaya.compute.sentences import NULL

SMALLEST_PART, LARGEST_PART = 20_000, 100_000
"""The bounds on a part's size, in words of the corpus at which a phrase can start."""
_MANY_PARTS = 1024
"""The number of parts past which they grow in size instead, since each part reads every block."""


class PartitionedRows(NamedTuple):
    """One block's rows, sorted by part."""

    rows: NDArray[Any]
    starts: Longs  # [part + 1]

    def part_rows(self, part: int) -> NDArray[Any]:
        """Return one part's rows, as a copy, so that the block's file can be let go."""
        return self.rows[self.starts[part] : self.starts[part + 1]].copy()


class Partition:
    """An assignment of phrases to parts by their first word. A very frequent word has several, by key."""

    def __init__(self, counts: Longs, is_barred: NDArray[np.bool_]) -> None:
        """Plan parts of about equal size, from how often each word occurs."""
        # The places where no phrase can start, and the one after the last sentence, go with NULL.
        counts, barred = np.where(is_barred, 0, counts), counts[is_barred].sum()
        counts[NULL] += barred + 1
        starts = starts_of(counts)
        largest = max(LARGEST_PART, int(starts[-1]) // _MANY_PARTS)
        runs = np.array(split_evenly(starts, SMALLEST_PART, largest))
        widths = np.maximum(np.diff(starts[runs])[:, 0] // largest, 1)
        firsts, words = starts_of(widths).astype(np.int32), np.diff(runs)[:, 0]
        self._firsts = firsts[:-1].repeat(words)  # [word]: its first part
        self._widths = np.diff(firsts).repeat(words)  # [word]: how many parts it has
        self.size = int(firsts[-1])

    def split(self, rows: NDArray[Any], first_words: Ints, keys: Longs) -> PartitionedRows:
        """Sort rows into their parts, by the first word and the key of each row's phrase."""
        shares = (keys >> 32) + (1 << 31)
        parts = (self._firsts[first_words] + (shares * self._widths[first_words] >> 32)).astype(np.uint16)
        order = np.argsort(parts, kind="stable")
        return PartitionedRows(rows.take(order), starts_of(np.bincount(parts, minlength=self.size)))
