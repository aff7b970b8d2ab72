"""Sparse tables with a value for some pairs of words. Rows are source words, and columns target words."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Ints, Longs, starts_of
from xindaya.compute.chunks import Runner, split_evenly
from xindaya.compute.jit import inlined, kernel

Range = tuple[int, int]
"""The first and the end of the rows that one call of a kernel works on."""


class WordPairs(NamedTuple):
    """A set of pairs of words in compressed sparse rows (CSR). A pair's index in `columns` is its slot."""

    starts: Longs  # [row + 1]
    columns: Ints  # [slot]
    width: int

    def row_ranges(self) -> list[Range]:
        """Cut the rows into ranges with about as many slots each, to share among threads."""
        return split_evenly(self.starts, 1 << 14, 1 << 20, count=8)

    def rows(self) -> Longs:
        """Return the row of each slot."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class SparseTable(NamedTuple):
    """A value for each slot of some pairs of words, such as t(f | e) or an expected count."""

    pairs: WordPairs
    values: Floats

    @classmethod
    def of(cls, entries: Mapping[tuple[int, int], float], height: int, width: int) -> SparseTable:
        """Build a table from its values by row and column."""
        keys = sorted(entries)
        rows, columns = np.array(keys, np.int32).reshape(-1, 2).T
        pairs = WordPairs(starts_of(np.bincount(rows, minlength=height)), columns.copy(), width)
        return cls(pairs, np.array([entries[key] for key in keys], np.float32))

    def totals(self) -> tuple[Doubles, Doubles]:
        """Return the sum of each row without its NULL column, and of each column without its NULL row."""
        rows, columns = np.zeros(len(self.pairs.starts) - 1), np.zeros(self.pairs.width)
        _add_totals(self, rows, columns)
        return rows, columns

    def above(self, row_floors: Doubles, column_floors: Doubles, runner: Runner) -> SparseTable:
        """Return the table with only the values that pass the floor of their row or of their column."""
        floors, ranges = (row_floors, column_floors), self.pairs.row_ranges()
        lengths = np.zeros(len(row_floors), np.int64)
        runner.run(partial(_count_above, self, *floors, lengths), ranges)
        starts = starts_of(lengths)
        pairs = WordPairs(starts, np.empty(starts[-1], np.int32), self.pairs.width)
        kept = SparseTable(pairs, np.empty(starts[-1], np.float32))
        runner.run(partial(_keep_above, self, *floors, kept), ranges)
        return kept

    def grouped(self, row_groups: Ints, column_groups: Ints) -> SparseTable:
        """Return the table of sums over groups of rows and groups of columns."""
        width = int(column_groups.max()) + 1
        order, group_starts = np.argsort(row_groups, kind="stable"), starts_of(np.bincount(row_groups))
        lengths, columns, values = _sum_groups(self, order, group_starts, column_groups, width)
        return SparseTable(WordPairs(starts_of(lengths), columns, width), values)

    def read(self, pairs: WordPairs, rows: Ints, columns: Ints, default: float, runner: Runner) -> Floats:
        """Look up each slot of another corpus's `pairs`, whose words have these rows and columns here."""
        values = np.empty(len(pairs.columns), np.float32)
        runner.run(partial(_read, self, pairs, rows, columns, default, values), pairs.row_ranges())
        return values


@inlined
def row_slots(pairs: WordPairs, row: int) -> range:
    """Return the slots of a row. The row past the last stands for an unknown word, and is empty."""
    return range(pairs.starts[row], pairs.starts[min(row + 1, len(pairs.starts) - 1)])


@kernel
def add_at(totals: Floats, slots: Ints, values: Doubles) -> None:
    """Add each value to its slot of `totals`."""
    for index in range(len(slots)):
        totals[slots[index]] += values[index]


@kernel
def _add_totals(table: SparseTable, rows: Doubles, columns: Doubles) -> None:
    for row in range(len(rows)):
        total = 0.0
        for slot in row_slots(table.pairs, row):
            column = table.pairs.columns[slot]
            if column:
                total += table.values[slot]
            if row:
                columns[column] += table.values[slot]
        rows[row] = total


@kernel
def _count_above(table: SparseTable, rows: Doubles, columns: Doubles, lengths: Longs, part: Range) -> None:
    for row in range(*part):
        for slot in row_slots(table.pairs, row):
            lengths[row] += table.values[slot] > min(rows[row], columns[table.pairs.columns[slot]])


@kernel
def _keep_above(table: SparseTable, rows: Doubles, columns: Doubles, kept: SparseTable, part: Range) -> None:
    for row in range(*part):
        place, slot = kept.pairs.starts[row], table.pairs.starts[row]
        while place < kept.pairs.starts[row + 1]:
            column, value = table.pairs.columns[slot], table.values[slot]
            kept.pairs.columns[place], kept.values[place] = column, value
            place, slot = place + (value > min(rows[row], columns[column])), slot + 1


@kernel
def _sum_groups(
    table: SparseTable, order: Longs, group_starts: Longs, column_groups: Ints, width: int
) -> tuple[Longs, Ints, Floats]:
    room = len(table.values)
    lengths = np.empty(len(group_starts) - 1, np.int64)
    columns, values = np.empty(room, np.int32), np.empty(room, np.float32)
    place = np.full(width, -1, np.int64)
    size = 0
    for group in range(len(lengths)):
        before = size
        for row in order[group_starts[group] : group_starts[group + 1]]:
            for slot in row_slots(table.pairs, row):
                column = column_groups[table.pairs.columns[slot]]
                if place[column] < before:
                    place[column], columns[size], values[size] = size, column, 0
                    size += 1
                values[place[column]] += table.values[slot]
        lengths[group] = size - before
    return lengths, columns[:size], values[:size]


@kernel
def _read(
    table: SparseTable,
    pairs: WordPairs,
    rows: Ints,
    columns: Ints,
    default: float,
    values: Floats,
    part: Range,
) -> None:
    dense = np.full(table.pairs.width + 1, default, np.float32)
    for row in range(*part):
        for slot in row_slots(table.pairs, rows[row]):
            dense[table.pairs.columns[slot]] = table.values[slot]
        for slot in row_slots(pairs, row):
            values[slot] = dense[columns[pairs.columns[slot]]]
        for slot in row_slots(table.pairs, rows[row]):
            dense[table.pairs.columns[slot]] = default
