"""Hold a delimited table as its cells were written, so that a change to one cell changes no other byte."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from xindaya.core.errors import InputError
from xindaya.formats.csv import (
    DELIMITERS,
    choose_delimiter,
    hinted_delimiter,
    with_formula_guard,
    without_formula_guard,
)
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.line_ends import LINE_END, line_end
from xindaya.formats.encoding import BOM, choose_encoding, encode_like
from xindaya.formats.plain import suffix_of
from xindaya.formats.rows import HEAD_ROWS

_LINE = re.compile(r"([^\r\n]*+)(\r*\n|\r|\Z)")
_QUOTED = re.compile(r'( *)"((?:[^"]++|"")*+)"( *)')
_CAN_CALL = re.compile(r"[(|!]")
_MOSTLY = 0.8


@dataclass(slots=True)
class Row:
    """One record of a table."""

    line: int
    """The line on which it starts, from 1."""
    cells: list[str]
    """Each cell as it is written, with its quotes."""
    end: str
    """Its line end."""

    def written(self, column: int | None) -> str:
        """Return a cell as it is written. One that the row lacks is empty."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table:
    """The rows of a CSV or TSV file. Without a `delimiter`, it is the one that fits the first rows."""

    def __init__(self, request: DocumentInput, delimiter: str | None = None) -> None:
        self._request, text = request, request.text()
        head = [line[0] for line in islice(_LINE.finditer(text), HEAD_ROWS)]
        hinted = hinted_delimiter(head[0])
        self.hint = head[0] if hinted else ""
        """The `sep=` line, if there is one."""
        self.delimiter = hinted or delimiter or choose_delimiter(head)
        self.line_end = line_end(text)
        used = [line for line in head[bool(hinted) :] if self.delimiter in line]
        # A file typed by hand has a space after every delimiter, which is no part of the text.
        self._is_spaced = bool(used) and not re.search(rf"[{self.delimiter}]\S", "".join(used))
        # So has a list of sentences with no quotes, but only some of its lines have a comma.
        is_list = not used or (self._is_spaced and len(used) < _MOSTLY * sum(map(bool, map(str.strip, head))))
        self._separators = "" if is_list else self.delimiter
        self._is_raw = self.delimiter == "\t" and (bool(used) or suffix_of(request.name) != ".csv")
        """Whether a quote may be plain text, as it often is between tabs."""
        self._needs_quotes = re.compile(
            rf'[\r\n{self.delimiter}]|\A *"' if self._is_raw else rf'[\r\n"{self._separators or DELIMITERS}]'
        )
        self._plain = re.compile(rf"[^\r\n{self._separators}]*+")
        self.rows = list(self._read(text))

    def _read(self, text: str) -> Iterator[Row]:
        # No line has LF in it, so that splits nothing.
        at, number, separator = len(self.hint), 1 + bool(self.hint), self._separators or "\n"
        well_formed = re.compile(
            rf'[{separator}]("(?:[^"]++|"")*+"(?![^{separator}])|(?! *")[^{separator}]*+)'
        )
        while at < len(text) and (found := _LINE.match(text, at)):
            line, end = found.groups()
            cells = well_formed.findall(separator + line) if '"' in line else line.split(separator)
            if cells and len(separator.join(cells)) == len(line):
                yield Row(number, cells, end)
                at, number = found.end(), number + 1
            else:
                start, (row, at) = at, self._row(text, at, number)
                yield row
                number += len(LINE_END.findall(text, start, at))

    def _row(self, text: str, at: int, number: int) -> tuple[Row, int]:
        """Read a row cell by cell, as a line end or a stray quote in it needs, and return its end too."""
        cells = [self._cell(text, at, number)]
        at += len(cells[-1])
        while self._separators and text.startswith(self._separators, at):
            cells.append(self._cell(text, at + 1, number))
            at += 1 + len(cells[-1])
        end = _LINE.match(text, at)
        assert end
        return Row(number, cells, end[2]), end.end()

    def _cell(self, text: str, at: int, number: int) -> str:
        quoted = _QUOTED.match(text, at)
        if quoted and text[quoted.end() : quoted.end() + 1] in f"\r\n{self._separators}":
            # Between tabs, two stray quotes would swallow all the rows from one to the other.
            if not (self._is_raw and "\t" in quoted[2] and LINE_END.search(quoted[2])):
                return quoted[0]
        elif text.startswith('"', at) and not self._is_raw and (not quoted or "\n" in quoted[2]):
            raise InputError(
                f"{self._request.name}, line {number}: this is not valid CSV, since a quote is not closed. "
                'Put the whole cell in quotes, and write each quote inside it twice: "He said ""no""."'
            )
        plain = self._plain.match(text, at)
        assert plain
        return plain[0]

    def text(self, row: Row, column: int | None) -> str:
        """Return what a cell says, with LF for a line end."""
        if column is None or column >= len(row.cells):
            return ""
        cell = row.cells[column]
        if '"' in cell and (quoted := _QUOTED.fullmatch(cell)):
            cell = quoted[2].replace('""', '"').replace("\r\n", "\n").replace("\r", "\n")
        elif self._is_spaced and column:
            cell = cell.lstrip(" ")
        return without_formula_guard(cell) if "'" in cell else cell

    def texts(self, row: Row) -> list[str]:
        """Return what each cell of a row says, without the white space at its ends."""
        return [self.text(row, column).strip() for column in range(len(row.cells))]

    def with_text(self, row: Row, column: int, text: str, original: int | None) -> Row:
        """Return a row with a cell set. An empty cell is quoted as the row's cell `original` is."""
        model = row.written(column).strip(" ") or row.written(original).strip(" ")
        # A dash or a sign that the original starts with is no more of a formula in its translation.
        is_like_original = row.written(original).lstrip(' "')[:1] == text[:1] and not _CAN_CALL.search(text)
        cell = text if is_like_original and text[:1] in "-+@" else str(with_formula_guard(text))
        if _QUOTED.fullmatch(model) or self._needs_quotes.search(cell):
            inner = line_end(model) if LINE_END.search(model) else "\n"
            cell = '"' + LINE_END.sub(inner, cell.replace('"', '""')) + '"'
        cells = row.cells + [""] * (column + 1 - len(row.cells))
        cells[column] = " " * (self._is_spaced and column > 0 and bool(cell)) + cell
        return Row(row.line, cells, row.end)

    def written(self, rows: Iterable[Row]) -> bytes:
        """Return a file of these rows."""
        rows = list(rows)
        ends = [row.end or self.line_end for row in rows[:-1]] + [self.rows[-1].end if self.rows else ""]
        lines = (self.delimiter.join(row.cells) + end for row, end in zip(rows, ends, strict=False))
        return self.encoded(self.hint + "".join(lines))

    def encoded(self, text: str) -> bytes:
        """Encode a text as the table was, or as UTF-8 if that encoding lacks any of its characters."""
        request = self._request
        languages = [request.source] if request.source else []
        encoding = choose_encoding(request.data, request.name, request.encoding, None, languages).encoding
        try:
            return encode_like(request.data, text, "utf-8" if encoding == "ascii" else encoding)
        except UnicodeEncodeError:
            # Without the byte order mark, Excel would go on reading the file in the legacy encoding.
            return (BOM + text).encode()
