"""Rectangular ranges of cells, and the A1 addresses that name them. Rows and columns count from 1."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, reduce
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CORNER = re.compile(r"(\$?[A-Za-z]{1,3})?(\$?[0-9]{1,7})?")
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
        """Return the extent from this one to the other, as the range operator `:` does."""
        first = min(self.first, other.first)
        latest_start = min(self.first + self.slack, other.first + other.slack)
        return Extent(first, max(self.last, other.last), latest_start - first)


ALL_ROWS, ALL_COLUMNS = Extent(1, LAST_ROW), Extent(1, LAST_COLUMN)


class Area(NamedTuple):
    """A rectangle of cells on the sheet with the index `sheet`."""

    sheet: int
    rows: Extent
    columns: Extent

    @staticmethod
    def of_cell(sheet: int, row: int, column: int) -> Area:
        """Return the area of one cell."""
        return Area(sheet, Extent(row, row), Extent(column, column))

    @staticmethod
    def of_sheet(sheet: int) -> Area:
        """Return the area of a whole sheet."""
        return Area(sheet, ALL_ROWS, ALL_COLUMNS)

    def part(self, row: int | None, column: int | None) -> Area:
        """Return one row, column or cell of the area, counted from its corner. None may be any of them."""
        return Area(self.sheet, self.rows.nth(row), self.columns.nth(column))


@cache
def column_number(letters: str) -> int:
    """Return the number of a column, given its letters: 1 for A, and 27 for AA."""
    return reduce(lambda high, letter: 26 * high + ord(letter) - ord("A") + 1, letters.upper(), 0)


def position(address: str) -> tuple[int, int] | None:
    """Return the row and the column of an address such as `B7`."""
    found = _CELL.fullmatch(address)
    return (int(found[2]), column_number(found[1])) if found else None


class Site(NamedTuple):
    """The area where a formula applies, and the cell that its relative references were written for."""

    area: Area
    row: int = 1
    column: int = 1


def area_at(address: str, site: Site) -> Area | None:
    """Return all that an address covers on the site's sheet, as its formula is copied over the site."""
    corners = [_CORNER.fullmatch(corner) for corner in address.split(":")]
    if not address or not all(corners):
        return None
    rows, columns = ([corner[group] for corner in corners if corner] for group in (2, 1))
    down = _extent(rows, site.area.rows, site.row, ALL_ROWS)
    return Area(site.area.sheet, down, _extent(columns, site.area.columns, site.column, ALL_COLUMNS))


def _extent(ends: Sequence[str | None], copies: Extent, origin: int, whole: Extent) -> Extent:
    extent = None
    for end in ends:
        if end is None:
            return whole
        bare = end.removeprefix("$")
        first = last = int(bare) if bare.isdigit() else column_number(bare)
        if bare == end:
            first, last = first + copies.first - origin, last + copies.last - origin
        # A reference that is moved over the sheet's edge comes back at the other.
        if first < 1 or last > whole.last:
            return whole.nth(None)
        own = Extent(first, last, last - first)
        extent = own if extent is None else extent.through(own)
    return extent or whole


def written_areas(addresses: str, sheet: int) -> list[Area]:
    """Return the areas that an attribute such as `A1:B2 D:D` lists."""
    site = Site(Area.of_cell(sheet, 1, 1))
    return [area for address in addresses.split() if (area := area_at(address, site))]
