"""Keep translated cells readable: wrap a text that its neighbour would cut off, and make its row taller."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from copy import deepcopy

from xindaya.formats.documents.office.elements import children, ensure, find, measure, new
from xindaya.formats.documents.office.excel_cells import Cell, CellStyles, Restyling, located_cells
from xindaya.formats.documents.office.formulas.references import written_areas
from xindaya.formats.documents.office.text_size import WIDEST_FONT, line_count, longest_word, text_width
from xindaya.formats.xlsx import FORMULA_STARTS
from xindaya.formats.xml import Element

# Heights and sizes are in points, and the widths of columns in digits of the usual font.
_USUAL_HEIGHT, _TALLEST = 15, 409
_USUAL_WIDTH, _USUAL_SIZE = 8.43, 11
_LINE_HEIGHT = _USUAL_HEIGHT / _USUAL_SIZE
_DIGIT = text_width("0")
_WIDEST = 30
_FURTHEST_OVERFLOW = 30
"""In columns."""


class Room:
    """The widths of a sheet's columns, and which of its cells are filled or merged."""

    def __init__(self, sheet: Element, styles: CellStyles) -> None:
        self._sheet, self._styles, defaults = sheet, styles, find(sheet, "sheetFormatPr")
        self._widened: dict[int, float] = {}
        self._usual_width = measure(defaults, "defaultColWidth") or _USUAL_WIDTH
        self._usual_height = measure(defaults, "defaultRowHeight") or _USUAL_HEIGHT
        self._usual_size = self._size(None)
        self._columns = sorted(
            (measure(one, "min"), measure(one, "max"), measure(one, "width") or self._usual_width)
            for one in sheet.iterfind("{*}cols/*")
        )
        merged = (written_areas(one.get("ref", ""), 0) for one in sheet.iterfind("{*}mergeCells/*"))
        self._merged = {(one.rows.first, one.columns.first): one for areas in merged for one in areas}
        self._filled = {(row, column) for cell, row, column in located_cells(sheet) if len(cell)}

    def restyle(
        self, changes: Sequence[tuple[Cell, str]], *, is_bilingual: bool, is_made_horizontal: bool
    ) -> None:
        """Change the style of each cell, and the height of its row, as its new text needs."""
        heights: dict[Element, float] = {}
        turned = {
            cell for cell, _ in changes if is_made_horizontal and self._styles.is_vertical(cell.element)
        }
        cramped = {cell for cell, text in changes if cell in turned or self._is_cut_off(cell, text)}
        self._widen((cell, text) for cell, text in changes if cell in cramped)
        for cell, text in changes:
            is_turned, wraps = cell in turned, is_bilingual or cell in cramped
            row = cell.element.getparent()
            if row is not None and (wraps or self._is_on(cell, "wrapText")):
                old_height = measure(row, "ht") or self._usual_height
                needed = max(self._height(cell, text), 2 * old_height if is_bilingual else 0)
                if needed > heights.get(row, old_height) and (
                    wraps or needed > self._height(cell, cell.text)
                ):
                    heights[row] = needed
            self._styles.change(cell.element, Restyling(wraps, text.startswith(FORMULA_STARTS), is_turned))
        # A row opens at its saved height, whatever it holds.
        for row, height in heights.items():
            row.set("ht", f"{min(math.ceil(height), _TALLEST)}")

    def _widen(self, cells: Iterable[tuple[Cell, str]]) -> None:
        """Widen the columns in which a word would be broken."""
        for cell, text in cells:
            missing = (longest_word(text) * WIDEST_FONT - self._width(cell)) / self._ems(cell, 1)
            if missing > 0 and (width := self._column_width(cell.column)) < _WIDEST:
                self._widened[cell.column] = min(math.ceil(width + missing), _WIDEST)
        for column, width in sorted(self._widened.items()):
            element = _own_element(ensure(self._sheet, "cols", ["sheetData"]), column)
            element.attrib.update({"width": f"{width:g}", "customWidth": "1"})

    def _is_on(self, cell: Cell, name: str) -> bool:
        return self._styles.alignment(cell.element, name) not in (None, "0", "false")

    def _is_cut_off(self, cell: Cell, text: str) -> bool:
        """Whether the text does not fit, though the original did."""
        if any(self._is_on(cell, name) for name in ("wrapText", "shrinkToFit", "textRotation")):
            return False
        room, needed = self._width(cell), text_width(text)
        if needed <= room:
            return False
        if (cell.row, cell.column) not in self._merged:
            step = -1 if self._styles.alignment(cell.element, "horizontal") == "right" else 1
            # A text runs on over empty neighbours.
            for column in range(cell.column + step, cell.column + step * _FURTHEST_OVERFLOW, step):
                if column < 1 or (cell.row, column) in self._filled:
                    break
                room += self._ems(cell, self._column_width(column))
                if needed <= room:
                    return False
        return text_width(cell.text) <= room

    def _height(self, cell: Cell, text: str) -> float:
        """Return the height that the cell's first row needs, if its text is wrapped."""
        area = self._merged.get((cell.row, cell.column))
        below = (area.rows.last - area.rows.first) * self._usual_height if area else 0
        return line_count(text, self._width(cell)) * self._size(cell) * _LINE_HEIGHT - below

    def _width(self, cell: Cell) -> float:
        area = self._merged.get((cell.row, cell.column))
        columns = range(cell.column, (area.columns.last if area else cell.column) + 1)
        return self._ems(cell, sum(map(self._column_width, columns[:_FURTHEST_OVERFLOW])))

    def _ems(self, cell: Cell, digits: float) -> float:
        return digits * _DIGIT * self._usual_size / self._size(cell)

    def _size(self, cell: Cell | None) -> float:
        return measure(self._styles.font_size(cell.element if cell else None), "val") or _USUAL_SIZE

    def _column_width(self, column: int) -> float:
        if column in self._widened:
            return self._widened[column]
        index = bisect_right(self._columns, (column, math.inf, math.inf)) - 1
        return (
            self._columns[index][2] if index >= 0 and column <= self._columns[index][1] else self._usual_width
        )


def _own_element(columns: Element, number: int) -> Element:
    """Return the `col` of one column. One that it shared with its neighbours is split."""
    later = next((one for one in children(columns) if measure(one, "max") >= number), None)
    if later is None or measure(later, "min") > number:
        own = new(columns, "col")
        columns.insert(len(columns) if later is None else columns.index(later), own)
    else:
        own = later
        if measure(own, "min") < number:
            own.addprevious(before := deepcopy(own))
            before.set("max", str(number - 1))
        if measure(own, "max") > number:
            own.addnext(after := deepcopy(own))
            after.set("min", str(number + 1))
    own.attrib.update({"min": str(number), "max": str(number)})
    return own
