"""Read and change a table with a column for each language, as a catalogue of one of them."""

import csv
import io
from collections.abc import Collection, Mapping

from xindaya.core.errors import InputError
from xindaya.core.languages import base, describe, english_name
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.documents.tables.header import Header, find_header
from xindaya.formats.documents.tables.table import Row, Table
from xindaya.formats.unit_keys import unused_key


def table_entries(request: DocumentInput, table: Table | None = None) -> "TableEntries | None":
    """Return the entries of a table, or None if its header names no languages. `table` is it, parsed."""
    table = table or Table(request)
    header = find_header(table, [one for one in (request.source, request.target) if one])
    return TableEntries(request, table, header) if header else None


class TableEntries(Entries):
    """The rows of a table of languages. A row's key is its key column's cell, or else its source text.

    With no `request.source`, the source is the first other language. With no `request.target`, the
    translations are those of the last.
    """

    is_bilingual = is_multilingual = True

    def __init__(self, request: DocumentInput, table: Table, header: Header) -> None:
        super().__init__(request)
        self._table, self._header = table, header
        self._source, self._target = self._columns()
        self.source_language = header.languages[self._source]
        self.language = request.target if self._target is None else header.languages[self._target]
        self.languages = [tag for column, tag in header.languages.items() if column != self._source]
        for index in range(header.row + 1, len(table.rows)):
            row = table.rows[index]
            source, text = table.text(row, self._source), table.text(row, self._target)
            if not source.strip() and not text.strip():
                continue
            name = table.text(row, header.key).strip() or source.strip() or text.strip()
            key = unused_key(name, self.entries)
            limit = "" if header.limit is None else table.text(row, header.limit).strip()
            most = int(limit) or None if limit.isdecimal() and len(limit) < 10 else None
            texts = {SINGLE: text if text.strip() else ""}
            self.entries[key] = Entry(texts, index, {SINGLE: source}, max_length=most)

    def _columns(self) -> tuple[int, int | None]:
        """Return the columns of the source and of the target, which the table may lack."""
        header, source, wanted = self._header, self.request.source, self.request.target
        columns = list(header.languages)
        target = header.column_of(wanted) if wanted else None
        own = header.column_of(source) if source else None
        if source and own is None:
            alike = (one for one in columns if one != target and base(header.languages[one]) == base(source))
            own = next(alike, None)
        if source and wanted and own is None:
            names = ", ".join(header.names[column] for column in columns)
            raise InputError(
                f"{self.request.name}, line {self._table.rows[header.row].line}: no column is "
                f"{describe(source)}. Its languages are {names}. Give one of those as `source=`."
            )
        if own is None:
            own = next((column for column in columns if column != target), columns[0])
        if not wanted:
            target = next((column for column in reversed(columns) if column != own), None)
        # `en-GB` is not filled from itself, although it would serve for `en`.
        return own, None if target == own and source and source != wanted else target

    def place(self, key: str) -> str:
        return f"line {self._row(key).line}"

    def note(self, key: str) -> str:
        """Return what an entry's row has in the columns of comments."""
        comments = (self._table.text(self._row(key), column).strip() for column in self._header.comments)
        return "\n".join(filter(None, comments))

    def _row(self, key: str) -> Row:
        return self._table.rows[self.entries[key].position]

    def extracted(self, keys: Collection[str]) -> bytes:
        # Every key is spelt out, since the number of a repeated one depends on the rows that are left out.
        language, wanted = self._header.languages[self._source], set(keys)
        rows = [("key", f"{english_name(base(language))} ({language})", "comment")]
        rows += (
            (key, one.original[SINGLE], self.note(key)) for key, one in self.entries.items() if key in wanted
        )
        csv.writer(text := io.StringIO(), delimiter=self._table.delimiter).writerows(rows)
        return self._table.encoded(text.getvalue())

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        table, header = self._table, self._header
        rows, column = list(table.rows), self._target
        if column is None and any(changes.values()):
            column = self._add_column(rows)
        placed = {index: [row] for index, row in enumerate(rows)}
        for key, entry in changes.items():
            if key not in self.entries:
                continue
            index = self.entries[key].position
            if entry is None and key not in source.entries:
                placed[index] = []
            elif column is not None:
                placed[index] = [self._filled(rows[index], column, entry, source.entries.get(key))]
        for anchor, keys in insertions(self.entries, source.entries, changes).items():
            assert column is not None
            placed[header.row if anchor is None else self.entries[anchor].position] += (
                self._filled(self._new_row(key, source, rows), column, changes[key], source.entries.get(key))
                for key in keys
            )
        return table.written(row for own in placed.values() for row in own)

    def _add_column(self, rows: list[Row]) -> int:
        """Give `rows` a column for the target, after the last that has a name, and return its index."""
        header, tag = self._header, self.request.tag or self.request.target
        assert tag
        used = (
            at for row in rows[header.row :] for at in range(len(header.names)) if row.written(at).strip()
        )
        column = max(used) + 1 if not header.names[-1] else len(header.names)
        for index, row in enumerate(rows):
            if len(row.cells) >= column:
                rows[index] = Row(row.line, [*row.cells[:column], "", *row.cells[column:]], row.end)
        name = header.name_for(tag, self._source)
        rows[header.row] = self._table.with_text(rows[header.row], column, name, self._source)
        return column

    def _filled(self, row: Row, column: int, entry: Entry | None, original: Entry | None) -> Row:
        """Return a row with the translation of `entry`, and with the source text of `original`."""
        texts = {self._source: original.original[SINGLE]} if original else {}
        texts[column] = entry.texts.get(SINGLE, "") if entry else ""
        for own, text in texts.items():
            if self._table.text(row, own) != text:
                row = self._table.with_text(row, own, text, self._source)
        return row

    def _new_row(self, key: str, source: Entries, rows: list[Row]) -> Row:
        """Make the row for an entry that only `source` has, with its cells in the columns that both have."""
        row = Row(0, [""] * len(rows[self._header.row].cells), self._table.line_end)
        texts = {} if self._header.key is None else {self._header.key: key}
        if isinstance(source, TableEntries) and key in source.entries:
            theirs = dict(zip(source._header.names, source._table.texts(source._row(key)), strict=False))
            texts |= {at: theirs[name] for at, name in enumerate(self._header.names) if name in theirs}
        for column, text in texts.items():
            row = self._table.with_text(row, column, text, None)
        return row
