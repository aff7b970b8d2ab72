"""The types that the table formats share."""

from collections.abc import Sequence

Row = tuple[int, list[str]]
"""A row of a table: the line on which it starts, from 1, and its cells."""

Cell = str | int | float
Cells = Sequence[Cell]

HEAD_ROWS = 200
"""The number of rows that are looked at to tell a table's layout."""
