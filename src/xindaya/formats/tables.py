"""Write a table in the format that its file's name asks for."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO

from xindaya.formats.csv import with_formula_guard, write_csv
from xindaya.formats.jsonl import write_jsonl
from xindaya.formats.outputs import open_output
from xindaya.formats.plain import File, suffix_of
from xindaya.formats.rows import Cells
from xindaya.formats.tsv import write_tsv


def write_table(
    file: File, rows: Iterable[Cells], header: Sequence[str] | None = None, *, overwrite: bool = False
) -> None:
    """Write a report as CSV, XLSX or JSON Lines by the suffix, and otherwise TSV. A path is atomic."""
    with open_output(file, overwrite=overwrite) as stream:
        write_report(stream, suffix_of(file).removeprefix("."), rows, header)


def write_report(stream: IO[bytes], format: str, rows: Iterable[Cells], header: Sequence[str] | None) -> None:
    """Write a table that people may open in a spreadsheet, where no text may run as a formula."""
    if format == "csv":
        rows = (list(map(with_formula_guard, row)) for row in rows)
    write_rows(stream, format, rows, header)


def write_rows(stream: IO[bytes], format: str, rows: Iterable[Cells], header: Sequence[str] | None) -> None:
    """Write a table with every text unchanged."""
    if format == "jsonl":
        write_jsonl(stream, (dict(zip(header, row, strict=True)) for row in rows) if header else rows)
        return
    rows = chain([header], rows) if header else rows
    if format == "xlsx":
        from xindaya.formats.xlsx import write_xlsx

        write_xlsx(stream, rows)
    elif format == "csv":
        write_csv(stream, rows)
    else:
        write_tsv(stream, rows)
