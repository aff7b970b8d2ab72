"""Read and write Excel workbooks as tables of text."""

import datetime
import errno
import os
import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import openpyxl
from lxml import etree
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment

from xindaya.core.errors import InputError
from xindaya.formats.plain import File, UnwritableError, as_input_error, name_of, read_chunks
from xindaya.formats.rows import Cells, Row

MAX_ROWS = 1_048_576
# Every table that we write starts with a text and its translation.
_WIDTHS = {"A": 55, "B": 55, "C": 18, "D": 30, "E": 30, "F": 18, "G": 24, "H": 12}
_WRAPPED = Alignment(wrap_text=True, vertical="top")
MAX_CELL_LENGTH = 32_767
MAX_BYTES_IN_MEMORY = 500_000_000
FORMULA_STARTS = ("=", "+", "-", "@")
# ECMA-376 writes a character that XML cannot hold as _x000D_, and the underscore of such a text as _x005F_.
_ESCAPE = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def escape_cell(text: str) -> str:
    """Escape the characters that XML cannot hold, as Excel does."""
    return _NEEDS_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def unescape_cell(text: str) -> str:
    """Undo Excel's escapes, such as `_x000D_`."""
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def excel_length(text: str) -> int:
    """Return a text's length as Excel counts it, in UTF-16 units."""
    return len(text.encode("utf-16-le")) // 2


def truncated(text: str, length: int) -> str:
    """Cut a text to a length as Excel counts it, without splitting a character."""
    return text.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore")


@contextmanager
def open_sheets(file: File) -> Iterator[dict[str, Iterator[Row]]]:
    """Give the rows of each visible sheet, by its title. A formula gives the value that was saved with it."""
    name = name_of(file)
    # A zip is read from its end, which a pipe or a compressed file does not allow.
    with tempfile.TemporaryFile() as copy:
        copy.writelines(read_chunks(file))
        with as_input_error(partial(_broken, name)), warnings.catch_warnings(action="ignore"):
            _check_size(copy, name)
            book = openpyxl.load_workbook(copy, read_only=True, data_only=True, keep_links=False)
        try:
            yield {
                sheet.title: _rows(sheet, name) for sheet in book.worksheets if sheet.sheet_state == "visible"
            }
        finally:
            book.close()


def _check_size(archive: IO[bytes], name: str) -> None:
    """Refuse a workbook whose shared parts are too large to load. Only the sheets are streamed."""
    parts = zipfile.ZipFile(archive).infolist()
    size = sum(part.file_size for part in parts if not re.match("xl/(worksheets|media)/", part.filename))
    if size > MAX_BYTES_IN_MEMORY:
        raise InputError(
            f"{name} unpacks to more than {MAX_BYTES_IN_MEMORY // 10**6} MB of text. Save it as CSV."
        )


def _broken(name: str, error: Exception) -> str:
    cause = str(error).partition("\n")[0]
    return (
        f"{name} is not a whole XLSX workbook ({cause}). Save it again as .xlsx, with no password, or as CSV."
    )


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    # Some programs record a wrong size for the sheet.
    sheet.reset_dimensions()
    with as_input_error(partial(_broken, name)):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > MAX_ROWS:
                raise ValueError(f"it has more than {MAX_ROWS:,} rows")
            yield number, list(map(_text, values))


def _text(value: object) -> str:
    match value:
        case str():
            return unescape_cell(value)
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)


def write_xlsx(stream: IO[bytes], rows: Iterable[Cells]) -> None:
    """Write rows as one sheet, in which no text is a formula."""
    try:
        _write(stream, rows)
    # The sheet goes to a temporary file first, where lxml reports a full disk as IO_ENOSPC.
    except etree.LxmlError as error:
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code), tempfile.gettempdir()) from error


def _write(stream: IO[bytes], rows: Iterable[Cells]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for column, width in _WIDTHS.items():
        sheet.column_dimensions[column].width = width
    try:
        for number, row in enumerate(rows, 1):
            if number > MAX_ROWS:
                raise UnwritableError(f"more than {MAX_ROWS:,} rows")
            sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])
    except BaseException:
        # An open sheet complains when it is collected.
        sheet.close()
        raise
    # A compressor's stream claims to seek, but cannot go back as zipfile does.
    with tempfile.TemporaryFile() as whole:
        book.save(whole)
        whole.seek(0)
        stream.writelines(whole)


def _text_cell(sheet: Any, text: str) -> object:
    escaped = escape_cell(text)
    if excel_length(escaped) > MAX_CELL_LENGTH:
        raise UnwritableError(f"more than {MAX_CELL_LENGTH:,} characters in a cell")
    cell = WriteOnlyCell(sheet, escaped)
    # Otherwise "=1+1" is a formula and "#N/A" an error. The prefix keeps it text after an edit too.
    cell.data_type, cell.alignment = "s", _WRAPPED
    if text.startswith(FORMULA_STARTS):
        cell.quotePrefix = True
    return cell
