"""Read CSV with whichever of the usual delimiters it has, and write it for a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO

from xindaya.core.errors import InputError
from xindaya.formats.encoding import BOM
from xindaya.formats.plain import File, UnwritableError, check_line, name_of, read_lines
from xindaya.formats.rows import HEAD_ROWS, Cell, Cells, Row

# In a tie the earlier wins, since a sentence is less likely to hold it.
DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_AFTER_A_LONE_CR = re.compile(r"(?<=\r)(?!\n)")
# What a spreadsheet would compute, in quotes or not, after any apostrophes that guard it. `-5` is safe.
_FORMULA = re.compile(r"'*+\s*(?:=|[-+@](?![\d.,]*\Z))")


def read_csv(file: File, encoding: str | None = None, languages: Sequence[str] = ()) -> Iterator[Row]:
    """Yield the rows of a file. The delimiter is Excel's `sep=` hint, or the one that fits the first rows."""
    lines = (
        piece
        for line in read_lines(file, encoding, languages=languages, keep_cr=True)
        for piece in _AFTER_A_LONE_CR.split(f"{line}\n")
    )
    head = list(islice(lines, HEAD_ROWS))
    delimiter = choose_delimiter(head)
    if head and hinted_delimiter(head[0]):
        head[0] = "\n"
    # A file typed by hand has a space after every delimiter, which is no part of the text.
    is_spaced = any(delimiter in line for line in head) and not re.search(rf"[{delimiter}]\S", "".join(head))
    reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            # A quote that is never closed also makes a long cell, out of the lines that follow it.
            unclosed = " If it should be shorter, close its quote." if reader.line_num > start else ""
            raise InputError(
                f"{name_of(file)}, line {start}: a cell may hold {csv.field_size_limit():,} characters, and "
                f"one here has more. Divide it among several rows, or use JSON Lines.{unclosed}"
            ) from error
        raise InputError(
            f"{name_of(file)}, line {start}: this is not valid CSV ({error}). "
            'Put the whole cell in quotes, and write each quote inside it twice: "He said ""no""."'
        ) from error


def hinted_delimiter(line: str) -> str | None:
    """Return the delimiter that a line names, if it is Excel's `sep=` hint."""
    return hint[1] if (hint := _EXCEL_HINT.fullmatch(line)) and hint[1] in DELIMITERS else None


def choose_delimiter(head: list[str]) -> str:
    """Return the delimiter of a file, given its first lines with their ends."""
    hinted = hinted_delimiter(head[0]) if head else None
    return hinted or max(DELIMITERS, key=lambda delimiter: _fit(head, delimiter))


def _fit(head: list[str], delimiter: str) -> tuple[int, int]:
    """Score a delimiter: by the rows that agree on a width, then by its not always preceding a space."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(head, delimiter=delimiter, strict=True, skipinitialspace=True))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    text = "".join(head)
    return max(widths.values(), default=0), -(text.count(delimiter) == text.count(f"{delimiter} "))


def with_formula_guard(cell: Cell) -> Cell:
    """Put an apostrophe before a text such as `=1+1`. In a file with no types, only that disarms it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def without_formula_guard(cell: str) -> str:
    """Remove the apostrophe that `with_formula_guard` put before a cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def unguarded(rows: Iterable[Row]) -> Iterator[Row]:
    """Remove the apostrophes that `with_formula_guard` put before cells."""
    return ((line, list(map(without_formula_guard, cells))) for line, cells in rows)


def write_csv(stream: IO[bytes], rows: Iterable[Cells]) -> None:
    """Write rows in UTF-8 with commas, or raise if `read_csv` could not give them back."""
    # Without the byte order mark, Excel reads the file in the system's legacy encoding.
    stream.write(BOM.encode())
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        if any(len(str(cell)) > csv.field_size_limit() for cell in row):
            raise UnwritableError(f"more than {csv.field_size_limit():,} characters in a cell")
        writer.writerow(row)
        for line in text.getvalue().split("\n"):
            check_line(line.rstrip("\r"))
        stream.write(text.getvalue().encode())
        text.seek(0)
        text.truncate()
