"""Show a table of prose as rows for merging."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from xindaya.formats.documents.inline import TextFragment, plain_text
from xindaya.formats.documents.merging.outline import Changes, Gap, Outline, PageLayout, SourceBlock
from xindaya.formats.documents.tables.table import Row, Table


def table_layout(
    table: Table, data: bytes, fragments: Sequence[TextFragment[Any]], cells: Sequence[tuple[int, int]]
) -> PageLayout:
    """Return a block for each row of the table whose bytes are `data`. `cells` has each fragment's place."""

    def written(row: Row, column: int, fragment: TextFragment[Any], changes: Changes) -> str:
        if fragment in changes:
            row = table.with_text(row, column, plain_text(changes[fragment]), column)
        return row.cells[column]

    outline, page, before = Outline(fragments), SourceBlock("page", start=table.hint), ""
    gaps = {
        (at, column): outline.add(Gap([one], partial(written, table.rows[at], column, one)))
        for one, (at, column) in zip(fragments, cells, strict=True)
    }
    for at, row in enumerate(table.rows):
        source = table.delimiter.join(gaps.get((at, column), cell) for column, cell in enumerate(row.cells))
        # A spreadsheet saves a cell with quotes or without, as it likes.
        content = "\t".join(gaps.get((at, column), text) for column, text in enumerate(table.texts(row)))
        page.children.append(outline.block("row", before, source, content.rstrip("\t"), f"line {row.line}"))
        before = page.end = row.end
    return PageLayout(outline, page, data, table.encoded)
