"""Resolve addresses and structured references to the areas that they may cover."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xindaya.formats.documents.office.formulas.areas import ALL_COLUMNS, ALL_ROWS, Area, Extent, column_number
from xindaya.formats.documents.office.formulas.syntax import specifiers, unescaped

_CORNER = re.compile(r"(\$?[A-Za-z]{1,3})?(\$?[0-9]{1,7})?")


class Site(NamedTuple):
    """Where a formula applies. Its relative references were written for the cell at `row` and `column`."""

    area: Area
    row: int = 1
    column: int = 1


def area_at(address: str, site: Site) -> Area | None:
    """Return all that an address covers on the site's sheet, as its formula is copied over the site."""
    corners = [_CORNER.fullmatch(corner) for corner in address.split(":")]
    if not address or not all(corners):
        return None
    rows, columns = ([corner[group] for corner in corners if corner] for group in (2, 1))
    return Area(
        site.area.sheet,
        _extent(rows, site.area.rows, site.row, ALL_ROWS),
        _extent(columns, site.area.columns, site.column, ALL_COLUMNS),
    )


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
    """Read an attribute such as `A1:B2 D:D`."""
    site = Site(Area.of_cell(sheet, 1, 1))
    return [area for address in addresses.split() if (area := area_at(address, site))]


class Table(NamedTuple):
    area: Area
    header_rows: int
    total_rows: int
    columns: dict[str, int]
    """Their numbers within the table, by their case-folded names."""

    def part(self, brackets: str) -> Area:
        """Return what a structured reference such as `[[#Headers],[Price]]` covers."""
        named = specifiers(brackets)
        kinds = {one.lower() for one in named if one.startswith(("#", "@"))}
        names = [unescaped(one).casefold() for one in named if not one.startswith(("#", "@"))]
        numbers = [self.columns.get(name) or self.columns.get(name.strip()) for name in names]
        columns = self.area.columns
        if numbers:
            columns = columns.nth(numbers[0]).through(columns.nth(numbers[-1]))
        top, bottom, _ = self.area.rows
        first = top if kinds & {"#all", "#headers"} else top + self.header_rows
        last = bottom if kinds & {"#all", "#totals"} else bottom - self.total_rows
        if kinds == {"#headers"}:
            last = top
        elif kinds == {"#totals"}:
            first = bottom
        rows = Extent(first, last)
        return Area(self.area.sheet, rows.nth(None) if kinds & {"@", "#this row"} else rows, columns)
