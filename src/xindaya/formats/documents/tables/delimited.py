"""The filters for CSV and TSV. A table of languages is a catalogue, and in any other prose changes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import median_high
from typing import ClassVar

from xindaya.core.types import Constraint, Segment, Span, Translation
from xindaya.core.units import Kind
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.catalogues.entry_catalogue import EntryCatalogue
from xindaya.formats.documents.inline import TextFragment, plain_text
from xindaya.formats.documents.merging.outline import PageLayout
from xindaya.formats.documents.tables import prose
from xindaya.formats.documents.tables.entries import TableEntries, table_entries
from xindaya.formats.documents.tables.layout import table_layout
from xindaya.formats.documents.tables.table import Row, Table
from xindaya.formats.rows import HEAD_ROWS
from xindaya.text.words import LETTER


def open_csv(request: DocumentInput) -> Document:
    """Parse a CSV file, whatever its delimiter."""
    table = Table(request)
    return LanguageTable(request) if table_entries(request, table) else ProseTable(request, table)


def open_tsv(request: DocumentInput) -> Document:
    """Parse a file of tab-separated values."""
    table = Table(request, "\t")
    return LanguageTable(request) if table_entries(request, table) else TabbedProseTable(request, table)


class LanguageTable(EntryCatalogue[TableEntries]):
    """A table with a column for each language. The target's is filled where it is empty, or is added."""

    def read(self, request: DocumentInput) -> TableEntries:
        entries = table_entries(request)
        assert entries
        return entries


class ProseTable(Document):
    """A table of data, in which the columns of prose are translated where they stand.

    A translated header may look like one that programs read. So a header's cells are units even when no
    engine may change them, and a translated table then has the same units as its original.
    """

    delimiter: ClassVar[str | None] = None

    def __init__(self, request: DocumentInput, table: Table | None = None) -> None:
        super().__init__(request)
        self._table = table = table or Table(request, self.delimiter)
        self._cells: list[tuple[int, int]] = []
        """The row and the column of each fragment."""
        rows = {at: cells for at, row in enumerate(table.rows) if any(cells := table.texts(row))}
        rows = {at: cells for at, cells in rows.items() if not _is_comment(cells)}
        first = _first_full_row(rows)
        names, body = rows.get(first, []), [cells for at, cells in rows.items() if at > first]
        if not (names and prose.is_header(names, _columns(body))):
            names, body = [], [names, *body]
        self._header, self._names = first if names else None, dict(enumerate(names))
        self._is_data = {
            column: prose.names_data(name, names)
            for column, cells in enumerate(_columns(body))
            if prose.holds_prose(name := self._names.get(column, ""), cells)
        }
        """For each column that looks like prose, whether its name says that it is data all the same."""
        is_header_kept = prose.is_read_by_programs(names)
        for at, cells in rows.items():
            for column, text in enumerate(cells):
                if at == self._header:
                    if LETTER.search(text):
                        self._add(at, column, "heading", "", is_kept=is_header_kept)
                elif (at < first or not self._is_data.get(column, True)) and prose.is_prose(text):
                    self._add(at, column, "cell", self._names.get(column, ""), is_kept=False)

    def _add(self, at: int, column: int, kind: Kind, note: str, *, is_kept: bool) -> None:
        row = self._table.rows[at]
        place = f"line {row.line}, column {column + 1}"
        fragment = TextFragment[None]([self._table.text(row, column)], place, kind=kind, note=note)
        if is_kept:
            text = fragment.segment.text
            fragment.segment = Segment(text, (Constraint(Span(0, len(text))),))
        self.fragments.append(fragment)
        self._cells.append((at, column))

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        rows = list(self._table.rows)
        for fragment, cell, translation in zip(self.fragments, self._cells, translations, strict=True):
            (at, column), words = cell, translation.text.strip()
            if not words or translation.text == fragment.segment.text:
                continue
            original = plain_text(fragment.nodes)
            if words.islower() and prose.could_be_value(words) and not original.isascii():
                # A word from a script with no capitals would otherwise look like a program's value.
                translation = replace(translation, text=words.capitalize())
            text = plain_text(fragment.translated(translation))
            text = f"{original} / {text}" if self.request.bilingual else text
            rows[at] = self._table.with_text(rows[at], column, text, column)
        if self._header is not None:
            self._restore_names(rows[self._header], self._table.rows[self._header])
        return self._table.written(rows)

    def layout(self) -> PageLayout:
        return table_layout(self._table, self.request.data, self.fragments, self._cells)

    def _restore_names(self, header: Row, original: Row) -> None:
        """Give a column its old name if the new one would make the next reader take it for another kind."""
        names = self._table.texts(header)
        for column, is_data in self._is_data.items():
            if column < len(names) and prose.names_data(names[column], names) != is_data:
                header.cells[column] = original.cells[column]


class TabbedProseTable(ProseTable):
    """A table of data in TSV, where a comma never divides cells."""

    delimiter = "\t"


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "//")) and not any(cells[1:])


def _first_full_row(rows: dict[int, list[str]]) -> int:
    """Return the row at which the table proper starts. Those above are titles, or name groups of columns."""
    counts = {at: sum(map(bool, cells)) for at, cells in islice(rows.items(), HEAD_ROWS)}
    usual = median_high(counts.values()) if counts else 0
    return next((at for at, count in counts.items() if 2 * count > usual), 0)


def _columns(rows: Sequence[list[str]]) -> list[list[str]]:
    """Return a sample of each column's filled cells, taken evenly from all of them."""
    columns: dict[int, list[str]] = {}
    for cells in rows:
        for column, cell in enumerate(cells):
            columns.setdefault(column, []).extend([cell] if cell else [])
    return [cells[:: len(cells) // HEAD_ROWS + 1] for cells in columns.values()]
