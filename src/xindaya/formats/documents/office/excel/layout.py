"""Keep translated cells readable: wrap a text that its neighbour would cut off, and make its row taller."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import NamedTuple

from xindaya.formats.documents.office.formulas.areas import written_areas
from xindaya.formats.documents.office.formulas.flows import CellText
from xindaya.formats.documents.office.formulas.workbook import located_cells
from xindaya.formats.documents.office.ooxml.elements import ensure, measure, new
from xindaya.formats.documents.office.ooxml.package import OfficeDocument
from xindaya.formats.documents.office.ooxml.runs import symbol_font
from xindaya.formats.documents.office.ooxml.text_size import WIDEST_FONT, line_count, longest_word, text_width
from xindaya.formats.xlsx import FORMULA_STARTS
from xindaya.formats.xml import Element, children, find, get

_STACKED = "255"
"""The `textRotation` of vertical text."""
# Heights and sizes are in points, and the widths of columns in digits of the usual font.
_USUAL_HEIGHT, _TALLEST = 15, 409
_USUAL_WIDTH, _USUAL_SIZE = 8.43, 11
_LINE_HEIGHT = _USUAL_HEIGHT / _USUAL_SIZE
_DIGIT = text_width("0")
_WIDEST = 30
_FURTHEST_OVERFLOW = 30
"""The most columns that a text is taken to run on over."""


class Restyling(NamedTuple):
    """The changes that a translation needs in its cell's style."""

    wraps: bool = False
    is_quoted: bool = False
    """A quoted cell stays text when it is edited, though it starts as a formula does."""
    is_made_horizontal: bool = False


class CellStyles:
    """The cell formats of a workbook. Cells share them, so a changed format is added to the list."""

    def __init__(self, styles: Element | None) -> None:
        self._list = find(styles, "cellXfs")
        self._formats, self._fonts = _numbered(self._list), _numbered(find(styles, "fonts"))
        self._added: dict[tuple[str, Restyling], str] = {}
        names = {index: self._font(format, "name") for index, format in self._formats.items()}
        self._symbolic = {index for index, name in names.items() if symbol_font(get(name, "val"))}

    def _font(self, format: Element | None, name: str) -> Element | None:
        return None if format is None else find(self._fonts.get(format.get("fontId", "0")), name)

    def has_symbol_font(self, cell: Element) -> bool:
        """Tell whether a cell's format has a font that draws pictures for letters."""
        return cell.get("s", "0") in self._symbolic

    def font_size(self, cell: Element | None) -> Element | None:
        """Return the `sz` element of a cell's font, or with None that of the workbook's default font."""
        return self._font(self._formats.get("0" if cell is None else cell.get("s", "0")), "sz")

    def alignment(self, cell: CellText, name: str) -> str | None:
        """Return one attribute of a cell's alignment, such as `wrapText`."""
        return get(find(self._formats.get(cell.element.get("s", "0")), "alignment"), name)

    def change(self, cell: Element, change: Restyling) -> None:
        """Give a cell a copy of its format with the changes. Cells that change alike share the copy."""
        old = cell.get("s", "0")
        if self._list is None or old not in self._formats or not any(change):
            return
        if (old, change) not in self._added:
            format = deepcopy(self._formats[old])
            if change.wraps:
                format.set("applyAlignment", "1")
                ensure(format, "alignment").set("wrapText", "1")
            if change.is_made_horizontal:
                ensure(format, "alignment").set("textRotation", "0")
            if change.is_quoted:
                format.set("quotePrefix", "1")
            self._added[old, change] = str(len(self._formats) + len(self._added))
            self._list.append(format)
            self._list.set("count", str(len(self._formats) + len(self._added)))
        cell.set("s", self._added[old, change])


def _numbered(holder: Element | None) -> dict[str, Element]:
    return {str(index): one for index, one in enumerate(children(holder))}


class SheetLayout:
    """The widths of a sheet's columns and its filled and merged cells, which decide where a text fits."""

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

    def restyle(self, changes: Sequence[tuple[CellText, str]], document: OfficeDocument) -> None:
        """Change the style of each cell, and the height of its row, as its new text needs."""
        is_bilingual = document.request.bilingual
        heights: dict[Element, float] = {}
        vertical = (cell for cell, _ in changes if self._styles.alignment(cell, "textRotation") == _STACKED)
        turned = set(vertical if document.is_made_horizontal else ())
        cramped = {cell for cell, text in changes if cell in turned or self._is_cut_off(cell, text)}
        self._widen((cell, text) for cell, text in changes if cell in cramped)
        for cell, text in changes:
            is_turned, wraps = cell in turned, is_bilingual or cell in cramped
            row = cell.element.getparent()
            if row is not None and (wraps or self._is_on(cell, "wrapText")):
                old_height = measure(row, "ht") or self._usual_height
                needed = max(self._height(cell, text), 2 * old_height if is_bilingual else 0)
                is_taller = needed > heights.get(row, old_height)
                if is_taller and (wraps or needed > self._height(cell, cell.text)):
                    heights[row] = needed
            self._styles.change(cell.element, Restyling(wraps, text.startswith(FORMULA_STARTS), is_turned))
        # A row opens at its saved height, whatever it holds.
        for row, height in heights.items():
            row.set("ht", f"{min(math.ceil(height), _TALLEST)}")

    def _widen(self, cells: Iterable[tuple[CellText, str]]) -> None:
        """Widen the columns in which a word would be broken."""
        for cell, text in cells:
            missing = (longest_word(text) * WIDEST_FONT - self._width(cell)) / self._ems(cell, 1)
            if missing > 0 and (width := self._column_width(cell.column)) < _WIDEST:
                self._widened[cell.column] = min(math.ceil(width + missing), _WIDEST)
        for column, width in sorted(self._widened.items()):
            element = _own_element(ensure(self._sheet, "cols", ["sheetData"]), column)
            element.attrib.update({"width": f"{width:g}", "customWidth": "1"})

    def _is_on(self, cell: CellText, name: str) -> bool:
        return self._styles.alignment(cell, name) not in (None, "0", "false")

    def _is_cut_off(self, cell: CellText, text: str) -> bool:
        """Tell whether the text does not fit, though the original did."""
        if any(self._is_on(cell, name) for name in ("wrapText", "shrinkToFit", "textRotation")):
            return False
        room, needed = self._width(cell), text_width(text)
        if needed <= room:
            return False
        if (cell.row, cell.column) not in self._merged:
            step = -1 if self._styles.alignment(cell, "horizontal") == "right" else 1
            # A text runs on over empty neighbours.
            for column in range(cell.column + step, cell.column + step * _FURTHEST_OVERFLOW, step):
                if column < 1 or (cell.row, column) in self._filled:
                    break
                room += self._ems(cell, self._column_width(column))
                if needed <= room:
                    return False
        return text_width(cell.text) <= room

    def _height(self, cell: CellText, text: str) -> float:
        """Return the height that the cell's first row needs, if its text is wrapped."""
        area = self._merged.get((cell.row, cell.column))
        below = (area.rows.last - area.rows.first) * self._usual_height if area else 0
        return line_count(text, self._width(cell)) * self._size(cell) * _LINE_HEIGHT - below

    def _width(self, cell: CellText) -> float:
        area = self._merged.get((cell.row, cell.column))
        columns = range(cell.column, (area.columns.last if area else cell.column) + 1)
        return self._ems(cell, sum(map(self._column_width, columns[:_FURTHEST_OVERFLOW])))

    def _ems(self, cell: CellText, digits: float) -> float:
        return digits * _DIGIT * self._usual_size / self._size(cell)

    def _size(self, cell: CellText | None) -> float:
        return measure(self._styles.font_size(cell.element if cell else None), "val") or _USUAL_SIZE

    def _column_width(self, column: int) -> float:
        if column in self._widened:
            return self._widened[column]
        index = bisect_right(self._columns, (column, math.inf, math.inf)) - 1
        is_listed = index >= 0 and column <= self._columns[index][1]
        return self._columns[index][2] if is_listed else self._usual_width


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
