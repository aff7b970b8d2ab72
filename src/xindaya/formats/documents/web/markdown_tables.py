"""Pandoc's grid and simple tables, whose cells are found by their columns and must stay in line."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

BORDER = r"\+(?:[-=:]+\+)+"
_ACROSS = frozenset("-=:+")
_DOWN = frozenset("|+")

_Row = list[str]
"""The character in each column of the screen. A wide character is followed by an empty string."""


class CellBox(NamedTuple):
    """A cell of a table, given by the rows and the columns of its borders."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class GridTable:
    """A table that is drawn with `+`, `-` and `|`."""

    rows: Sequence[_Row]
    cells: Sequence[CellBox]
    """The cells in reading order. A cell may span rows and columns."""

    def text(self, cell: CellBox) -> str:
        """Return the Markdown in a cell."""
        rows = self.rows[cell.top + 1 : cell.bottom]
        return textwrap.dedent("\n".join("".join(row[cell.left + 1 : cell.right]).rstrip() for row in rows))

    def drawn(self, texts: Sequence[str]) -> str:
        """Draw the table around a new text for each cell, and widen the columns that need it."""
        contents = list(map(_fitted, texts, self.cells))
        added = [0] * len(self.rows[0])
        for cell, lines in sorted(zip(self.cells, contents, strict=True), key=lambda one: one[0].right):
            room = cell.right - cell.left - 3 + sum(added[cell.left + 1 : cell.right + 1])
            added[cell.right] += max(0, *(len(_columns(line)) - room for line in lines), 0)
        shifts = list(accumulate(added))
        rows = [_widened(row, added) for row in self.rows]
        for cell, lines in zip(self.cells, contents, strict=True):
            start, end = cell.left + shifts[cell.left] + 1, cell.right + shifts[cell.right]
            for row, line in zip(rows[cell.top + 1 : cell.bottom], lines, strict=True):
                row[start:end] = [" ", *_columns(line), *" " * (end - start)][: end - start]
        return "\n".join(map("".join, rows))


@dataclass(frozen=True)
class SimpleTable:
    """A table with a line of headings, a run of hyphens under each, and a line for each row."""

    rows: Sequence[_Row]
    cells: Sequence[CellBox]
    """The cells in reading order. Each has `top` just above its line, and runs from `left` up to `right`."""

    def text(self, cell: CellBox) -> str:
        """Return the Markdown in a cell."""
        return "".join(self.rows[cell.top + 1][cell.left : cell.right]).strip()

    def drawn(self, texts: Sequence[str]) -> str:
        """Draw the table around a new text for each cell."""
        lines = [""] * len(self.rows)
        runs = list(re.finditer("-+", "".join(self.rows[1])))
        for column, run in enumerate(runs):
            own = zip(self.cells[column :: len(runs)], texts[column :: len(runs)], strict=True)
            new = {cell.top + 1: " ".join(text.split()) for cell, text in own}
            # A column's alignment is shown by the sides on which the rule is longer than its heading.
            heading = self.rows[0][run.start() : run.end()]
            before, after = int(heading[:1] == [" "]), int(heading[len(run[0]) - 1 :] in ([], [" "]))
            width = max(len(run[0]), *(len(_columns(text)) + before + after for text in new.values()))
            for index in range(len(lines)):
                text = new.get(index, "-" * width)
                spare = width - len(_columns(text))
                left = before * (spare // 2 if after else spare)
                lines[index] += " " * left + text + " " * (spare - left + 2)
        return "\n".join(line.rstrip() for line in lines)


DrawnTable = GridTable | SimpleTable


def read_columns(lines: Sequence[str]) -> SimpleTable:
    """Find the cells of a simple table, whose second line is its rule."""
    rows = [_columns(line) for line in lines]
    edges = [0, *(gap.end() for gap in re.finditer("(?<=-) +", lines[1])), max(map(len, rows))]
    filled = (index for index, line in enumerate(lines) if index == 0 or line.strip("- "))
    cells = [CellBox(row - 1, left, row + 1, right) for row in filled for left, right in pairwise(edges)]
    return SimpleTable(rows, cells)


def read_grid(lines: Sequence[str]) -> GridTable | None:
    """Find the cells of a table. Return None unless its borders are in line, by width or by characters."""
    for rows in ([_columns(line) for line in lines], [list(line) for line in lines]):
        if len(rows) > 2 and len(set(map(len, rows))) == 1 and (cells := _cells(rows)):
            return GridTable(rows, cells)
    return None


def _cells(rows: Sequence[_Row]) -> list[CellBox]:
    height, width = len(rows) - 1, len(rows[0]) - 1
    cells, corners, seen = [], [(0, 0)], set()
    while corners:
        top, left = corner = corners.pop()
        if corner in seen or top == height or left == width:
            continue
        seen.add(corner)
        if rows[top][left + 1] not in _ACROSS or rows[top + 1][left] not in _DOWN:
            continue
        rights = (x for x in range(left + 1, width + 1) if rows[top][x] == "+" and rows[top + 1][x] in _DOWN)
        below = range(top + 1, height + 1)
        bottoms = (y for y in below if rows[y][left] == "+" and rows[y][left + 1] in _ACROSS)
        cells.append(cell := CellBox(top, left, next(bottoms, top), next(rights, left)))
        if not _is_closed(cell, rows):
            return []
        corners += [(top, cell.right), (cell.bottom, left)]
    area = sum((cell.bottom - cell.top) * (cell.right - cell.left) for cell in cells)
    return sorted(cells) if area == height * width else []


def _is_closed(cell: CellBox, rows: Sequence[_Row]) -> bool:
    top, left, bottom, right = cell
    has_sides = all({row[left], row[right]} <= _DOWN for row in rows[top : bottom + 1])
    return bottom > top + 1 and right > left + 1 and has_sides and set(rows[bottom][left:right]) <= _ACROSS


def _columns(line: str) -> _Row:
    row: _Row = []
    for character in line:
        if row and unicodedata.category(character) in ("Mn", "Me", "Cf"):
            row[-1] += character
        else:
            row += [character, ""] if unicodedata.east_asian_width(character) in "WF" else [character]
    return row


def _fitted(text: str, cell: CellBox) -> list[str]:
    """Return a text as exactly the lines that its cell has. The last takes any that are left over."""
    height = cell.bottom - cell.top - 1
    lines = text.split("\n") + [""] * height
    return [*lines[: height - 1], " ".join(filter(None, lines[height - 1 :]))]


def _widened(row: _Row, added: Sequence[int]) -> _Row:
    """Lengthen the borders of a row. The colon that sets a column's alignment stays beside its corner."""
    result: _Row = []
    for character, count in zip(row, added, strict=True):
        if count:
            at = len(result) - (result[-1] == ":")
            result[at:at] = ("=" if result[at - 1] == "=" else "-") * count
        result.append(character)
    return result
