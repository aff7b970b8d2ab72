"""A table's columns are named in three places that must agree: its part, its header cells and formulas."""

from collections.abc import Iterator, Mapping

from xindaya.formats.documents.office.formulas.references import written_areas
from xindaya.formats.xlsx import escape_cell, unescape_cell
from xindaya.formats.xml import Element


def follow_cells(table: Element, changes: Mapping[tuple[int, int], str]) -> Iterator[tuple[str, str]]:
    """Give a table the new texts of its header and its row of totals. `changes` is by row and column.

    It yields the old name, case-folded, and the new name of each column that is renamed.
    """
    for _, rows, columns in written_areas(table.get("ref", ""), 0):
        for number, column in enumerate(table.iter("{*}tableColumn"), columns.first):
            if table.get("headerRowCount") != "0" and (name := changes.get((rows.first, number))):
                yield unescape_cell(column.get("name", "")).casefold(), name
                column.set("name", escape_attribute(name))
            has_label = table.get("totalsRowCount", "0") != "0" and column.get("totalsRowLabel")
            if has_label and (label := changes.get((rows.last, number))):
                column.set("totalsRowLabel", escape_attribute(label))


def escape_attribute(text: str) -> str:
    return escape_cell(text).replace("\n", "_x000a_").replace("\t", "_x0009_")
