"""The filters for CSV and TSV. A table of languages is a catalogue, and in any other prose changes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from xindaya.core.types import Constraint, Segment, Span, Translation
from xindaya.core.units import Kind
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.catalogues.entry_catalogue import EntryCatalogue
from xindaya.formats.documents.inline import TextFragment, plain_text
from xindaya.formats.documents.tables import prose
from xindaya.formats.documents.tables.entries import TableEntries, table_entries
from xindaya.formats.documents.tables.table import Table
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

    def note(self, key: str) -> str:
        return self.catalogue.note(key)


class ProseTable(Document):
    """A table of data, in which the columns of prose are translated where they stand.

    Whether a name stays depends on its language. So a header's cells, and those of a column that only its
    name keeps, are units even when no engine may change them, and a translated table has the same units.
    """

    delimiter: ClassVar[str | None] = None

    def __init__(self, request: DocumentInput, table: Table | None = None) -> None:
        super().__init__(request)
        self._table = table = table or Table(request, self.delimiter)
        self._cells: list[tuple[int, int]] = []
        """The row and the column of each fragment."""
        rows = {at: cells for at, row in enumerate(table.rows) if any(cells := table.texts(row))}
        rows = {at: cells for at, cells in rows.items() if not _is_comment(cells)}
        is_wide = any(sum(map(bool, cells)) > 1 for cells in rows.values())
        first = next((at for at, cells in rows.items() if sum(map(bool, cells)) > is_wide), 0)
        below = [cells for at, cells in rows.items() if at > first]
        names = rows.get(first, [])
        if not (names and prose.is_header(names, _columns(below))):
            below, names = [names, *below], []
        self._is_header_kept = prose.is_read_by_programs(names)
        self._names = dict(enumerate(names))
        self._columns = {
            column: prose.names_data(name, names)
            for column, cells in enumerate(_columns(below))
            if prose.holds_prose(name := self._names.get(column, ""), cells)
        }
        """The columns that look like prose, each with whether its name says that it is data all the same."""
        for at, cells in rows.items():
            is_header = bool(names) and at == first
            for column, is_kept in self._header(cells) if is_header else self._prose(cells, at < first):
                self._add(at, column, is_kept, is_header)

    def _header(self, cells: list[str]) -> Iterator[tuple[int, bool]]:
        return ((column, self._is_header_kept) for column, name in enumerate(cells) if LETTER.search(name))

    def _prose(self, cells: list[str], is_title: bool) -> Iterator[tuple[int, bool]]:
        for column, text in enumerate(cells):
            is_kept = False if is_title else self._columns.get(column)
            if is_kept is not None and not (is_kept and self._is_header_kept) and prose.is_prose(text):
                yield column, is_kept

    def _add(self, at: int, column: int, is_kept: bool, is_header: bool) -> None:
        row = self._table.rows[at]
        note = "" if is_header else self._names.get(column, "")
        place = f"line {row.line}, column {column + 1}"
        kind: Kind = "heading" if is_header else "cell"
        fragment = TextFragment[None]([self._table.text(row, column)], place, kind=kind, note=note)
        if is_kept:
            text = fragment.segment.text
            fragment.segment = Segment(text, (Constraint(Span(0, len(text))),))
        self.fragments.append(fragment)
        self._cells.append((at, column))

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        rows = list(self._table.rows)
        for fragment, (at, column), translation in zip(
            self.fragments, self._cells, translations, strict=True
        ):
            original, words = plain_text(fragment.nodes), translation.text.strip()
            if not words or translation.text == fragment.segment.text:
                continue
            if words.islower() and prose.could_be_value(words) and not original.isascii():
                # A word from a script with no capitals would otherwise look like a program's value.
                translation = replace(translation, text=words.capitalize())
            text = plain_text(fragment.translated(translation))
            text = f"{original} / {text}" if self.request.bilingual else text
            rows[at] = self._table.with_text(rows[at], column, text, column)
        return self._table.written(rows)


class TabbedProseTable(ProseTable):
    """Such a table in TSV, where a comma never divides cells."""

    delimiter = "\t"


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "//")) and not any(cells[1:])


def _columns(rows: Sequence[list[str]]) -> list[list[str]]:
    """Return a sample of each column's filled cells, taken evenly from all of them."""
    columns: dict[int, list[str]] = {}
    for cells in rows:
        for column, cell in enumerate(cells):
            columns.setdefault(column, []).extend([cell] if cell else [])
    return [cells[:: len(cells) // HEAD_ROWS + 1] for cells in columns.values()]
