"""Co-occurrence counts of pairs of words, as a sparse table that can be summed over blocks."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Ints, Longs
from xindaya.compute.blocks import merge_tables


class Cooccurrences(NamedTuple):
    """The count of each distinct (row, column) pair, where both are word numbers."""

    keys: Longs
    """The sorted keys of the pairs: `row << 32 | column`."""
    counts: Longs

    @classmethod
    def of(cls, rows: Ints, columns: Ints) -> Cooccurrences:
        """Count the pairs (rows[n], columns[n])."""
        return cls(*np.unique(_keys(rows, columns), return_counts=True))

    @classmethod
    def total(cls, parts: Iterable[Cooccurrences]) -> Cooccurrences:
        """Sum any number of tables."""
        nothing = cls(np.zeros(0, np.int64), np.zeros(0, np.int64))
        return merge_tables(chain([nothing], parts), _added, lambda part: len(part.keys))

    def rows(self) -> Longs:
        """Return the row of each pair."""
        return self.keys >> 32

    def columns(self) -> Longs:
        """Return the column of each pair."""
        return self.keys & 0xFFFFFFFF

    def transposed(self) -> Cooccurrences:
        """Return the table with its rows and columns exchanged."""
        keys = _keys(self.columns(), self.rows())
        order = np.argsort(keys)
        return Cooccurrences(keys[order], self.counts[order])

    def counts_of(self, rows: Ints, columns: Ints) -> Longs:
        """Return the count of each (row, column) pair. Each must be in the table: this is not checked."""
        return self.counts[self.keys.searchsorted(_keys(rows, columns))]


def _keys(rows: Ints | Longs, columns: Ints | Longs) -> Longs:
    return (rows.astype(np.int64) << 32) + columns


def _added(parts: list[Cooccurrences]) -> Cooccurrences:
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    # The stable sort merges runs that are sorted already.
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return Cooccurrences(keys[firsts], np.add.reduceat(counts[order], firsts))
