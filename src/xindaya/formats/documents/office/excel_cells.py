"""The cells of a sheet, and the changes of style that their translations need."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

from xindaya.formats.documents.office.elements import children, ensure, find
from xindaya.formats.documents.office.formulas.areas import position
from xindaya.formats.documents.office.symbols import symbol_font
from xindaya.formats.xml import Element

_STACKED = "255"
"""The `textRotation` of vertical text."""


class Cell(NamedTuple):
    """A cell that holds text."""

    element: Element
    row: int
    column: int
    string: Element
    """Its own, or one that it shares with other cells."""
    text: str


def located_cells(sheet: Element) -> Iterator[tuple[Element, int, int]]:
    """Yield each cell with its row and its column. One that has no address follows the one before."""
    row = 0
    for holder in sheet.iterfind("{*}sheetData/{*}row"):
        number = holder.get("r", "")
        row = int(number) if number.isdecimal() and len(number) < 10 else row + 1
        column = 0
        for cell in holder.iterchildren("{*}c"):
            row, column = position(cell.get("r", "")) or (row, column + 1)
            yield cell, row, column


class Restyling(NamedTuple):
    wraps: bool = False
    is_quoted: bool = False
    """A quoted cell stays text when it is edited, though it starts as a formula does."""
    is_made_horizontal: bool = False


class CellStyles:
    """Cells share their styles, so a changed one is added to the list."""

    def __init__(self, styles: Element | None) -> None:
        self._list = find(styles, "cellXfs")
        self._formats, self._fonts = _numbered(self._list), _numbered(find(styles, "fonts"))
        self._added: dict[tuple[str, Restyling], str] = {}
        names = {index: self._font(format, "name") for index, format in self._formats.items()}
        self._symbolic = {
            index for index, name in names.items() if name is not None and symbol_font(name.get("val"))
        }

    def _font(self, format: Element | None, name: str) -> Element | None:
        return None if format is None else find(self._fonts.get(format.get("fontId", "0")), name)

    def has_symbol_font(self, cell: Element) -> bool:
        return cell.get("s", "0") in self._symbolic

    def font_size(self, cell: Element | None) -> Element | None:
        """Return the element with a cell's size of font, or with None the workbook's usual one."""
        return self._font(self._formats.get("0" if cell is None else cell.get("s", "0")), "sz")

    def alignment(self, cell: Element, name: str) -> str | None:
        alignment = find(self._formats.get(cell.get("s", "0")), "alignment")
        return None if alignment is None else alignment.get(name)

    def is_vertical(self, cell: Element) -> bool:
        return self.alignment(cell, "textRotation") == _STACKED

    def change(self, cell: Element, change: Restyling) -> None:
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
    return {} if holder is None else {str(index): one for index, one in enumerate(children(holder))}
