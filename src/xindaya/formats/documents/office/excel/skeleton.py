"""Describe all that a workbook has but its text, in a way that outlives a save by another program."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import openpyxl

from xindaya.formats.documents.office.ooxml.elements import measure
from xindaya.formats.documents.office.ooxml.fingerprints import fingerprints, referred
from xindaya.formats.documents.office.ooxml.package import OfficeDocument

_SIDES = ("left", "right", "top", "bottom")
_USUAL_COLOURS = ("FF000000", "00000000", 1, 8, 64, None)


def workbook_skeleton(document: OfficeDocument) -> str | None:
    """Return a workbook's values, formulas, formats, sizes, rules and drawings.

    Return None if openpyxl, which is stricter than Excel and does not know Strict Open XML, cannot read it.
    """
    try:
        # It warns of each extension that it does not read.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(document.request.data))
    except (OSError, LookupError, TypeError, ValueError, AttributeError):
        return None
    if not book.worksheets:
        return None
    found: list[object] = [sorted((key, one.attr_text) for key, one in book.defined_names.items())]
    for sheet in book.worksheets:
        found += _sheet(sheet)
    for part in document.listed("{*}sheets/{*}sheet"):
        root = document.part(part).root
        rows = (
            one for one in root.iterfind("{*}sheetData/{*}row") if one.get("customHeight") in ("1", "true")
        )
        found += ((one.get("r"), round(measure(one, "ht"))) for one in rows)
        found += (one.text for one in root.iter("{*}formula", "{*}formula1"))
        found += fingerprints(document, root.iter("{*}tabColor"))
        for drawing in document.related(part, "drawing"):
            found += (one.text for one in drawing.root.iterfind("*/{*}from/{*}row"))
            found += (referred(document, drawing.root, key) for key in sorted(document.listing(drawing.name)))
            found += fingerprints(document, drawing.root.iter("{*}prstGeom"))
    found += ([document.code_name(code) for code in one.marked_codes()] for one in document.fragments)
    return repr([one for one in found if one])


def _sheet(sheet: Any) -> Iterator[object]:
    yield sheet.title, sheet.sheet_state, sheet.freeze_panes, sheet.auto_filter.ref, sheet.print_area
    yield sorted(map(str, sheet.merged_cells.ranges)), sorted(one.ref for one in sheet.tables.values())
    yield sorted(
        str(one.sqref) for one in (*sheet.data_validations.dataValidation, *sheet.conditional_formatting)
    )
    yield sheet.page_setup.orientation == "landscape", bool(sheet.protection.sheet)
    for column in sheet.column_dimensions.values():
        if column.customWidth and column.min and column.max - column.min < 1000:
            yield from ((at, round(column.width), column.hidden) for at in range(column.min, column.max + 1))
    yield [number for number, row in sorted(sheet.row_dimensions.items()) if row.hidden]
    usual = _look(openpyxl.cell.Cell(sheet, 1, 1))
    for _, cell in sorted(sheet._cells.items()):
        look = _look(cell)
        if cell.value is not None or cell.comment or look != usual:
            is_text = cell.data_type == "s" and re.search(r"[^\W\d_]", str(cell.value))
            value = "text" if is_text else getattr(cell.value, "text", cell.value)
            link = cell.hyperlink and (cell.hyperlink.target, cell.hyperlink.location)
            yield cell.coordinate, value, bool(cell.comment), link, look


def _look(cell: Any) -> tuple[object, ...]:
    font, fill, alignment = cell.font, cell.fill, cell.alignment
    colour = font.color and font.color.value
    return (
        cell.number_format.lower().replace("\\", ""),
        (font.name, font.sz, bool(font.b), bool(font.i), font.u, bool(font.strike)),
        None if colour in _USUAL_COLOURS else str(colour)[-6:],
        getattr(fill, "patternType", None) and str(fill.fgColor.value)[-6:],
        [getattr(getattr(cell.border, side), "style", None) for side in _SIDES],
        (alignment.horizontal or "general", alignment.vertical or "bottom", bool(alignment.wrap_text)),
    )
