"""Rectangles of cells. Rows and columns count from 1."""

from __future__ import annotations

import re
from functools import cache, reduce
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CELL = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")


class Extent(NamedTuple):
    """The rows, or the columns, that a reference may cover.

    A formula that is filled down is traced once, so a reference stands for many. Each of those starts at
    most `slack` after `first`.
    """

    first: int
    last: int
    slack: int = 0

    def nth(self, number: int | None) -> Extent:
        """Return the row or column with that number, counted from the start. None may be any of them."""
        if number is None or number < 1:
            return Extent(self.first, self.last, self.last - self.first)
        first = self.first + number - 1
        return Extent(first, min(self.last, first + self.slack), self.slack)

    def through(self, other: Extent) -> Extent:
        """Return what lies from this to the other, as the range operator does."""
        first = min(self.first, other.first)
        latest_start = min(self.first + self.slack, other.first + other.slack)
        return Extent(first, max(self.last, other.last), latest_start - first)


ALL_ROWS, ALL_COLUMNS = Extent(1, LAST_ROW), Extent(1, LAST_COLUMN)


class Area(NamedTuple):
    sheet: int
    rows: Extent
    columns: Extent

    @staticmethod
    def of_cell(sheet: int, row: int, column: int) -> Area:
        return Area(sheet, Extent(row, row), Extent(column, column))

    def part(self, row: int | None, column: int | None) -> Area:
        return Area(self.sheet, self.rows.nth(row), self.columns.nth(column))


@cache
def column_number(letters: str) -> int:
    return reduce(lambda high, letter: 26 * high + ord(letter) - ord("A") + 1, letters.upper(), 0)


def position(address: str) -> tuple[int, int] | None:
    """Return the row and the column of an address such as `B7`."""
    found = _CELL.fullmatch(address)
    return (int(found[2]), column_number(found[1])) if found else None
