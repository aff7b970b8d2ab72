"""Read and write tab-separated text, both raw and with a spreadsheet's quoting.

Corpora are mostly raw, and a sentence may well begin with a quote that never closes, which makes `csv`
swallow the rows after it. So quotes are syntax only where they must be: around a tab, a line break or a
doubled quote, or around every cell of the file.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO

from xindaya.formats.plain import MAX_LINE_LENGTH, File, UnwritableError, check_line, read_lines
from xindaya.formats.rows import HEAD_ROWS, Cells, Row

_MAX_LINES_IN_A_ROW = 1000
_INSIDE = r'(?:[^"]++|"")*+'
_CELL = rf'"{_INSIDE}"|(?!")[^\t\n]*+'
_CELLS = re.compile(rf"\t({_CELL})")
_RECORD = re.compile(rf"(?:{_CELL})(?:\t(?:{_CELL}))*+")
_OPEN_RECORD = re.compile(rf'(?:(?:{_CELL})\t)*+"{_INSIDE}')
_QUOTED_OR_NUMBER = rf'(?:"{_INSIDE}"|[-\d.]*+)'
_ALL_QUOTED = re.compile(rf"{_QUOTED_OR_NUMBER}(?:\t{_QUOTED_OR_NUMBER})*+\r?")
_NEEDS_QUOTES = re.compile(r'[\t\n"]|\r\Z|\A\ufeff')
_BREAKS_A_RAW_ROW = re.compile(rf'[\t\n]|\r\Z|\A\ufeff|\A"[^"]*+""{_INSIDE}"\Z')


def read_tsv(file: File, encoding: str | None = None, languages: Sequence[str] = ()) -> Iterator[Row]:
    """Yield the rows of a file, whether it is raw or quoted."""
    return _parse(read_lines(file, encoding, languages=languages, keep_cr=True))


def _parse(lines: Iterator[str]) -> Iterator[Row]:
    head = list(islice(lines, HEAD_ROWS))
    if len(head) == 1 and all("\t" in line for line in head[0].split("\r") if line):
        # Old Mac programs end their rows with CR alone.
        head = head[0].split("\r") if "\r" in head[0].strip() else head
    tabs = _tabs_in_a_row(head)
    all_quoted = all(_ALL_QUOTED.fullmatch(line) for line in head if "\t" in line and not line.count('"') % 2)
    ahead, number = deque(head), 0
    while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
        number += 1
        if line.startswith('"') or '\t"' in line:
            record = _gather(line, ahead, lines)
            if cells := _unquote(record, tabs, all_quoted):
                yield number, cells
                for _ in record[1:]:
                    ahead.popleft()
                number += len(record) - 1
                continue
        if all_quoted and "\t" in line:
            all_quoted = bool(_ALL_QUOTED.fullmatch(line))
        yield number, line.removesuffix("\r").split("\t")


def _tabs_in_a_row(head: list[str]) -> int:
    for line in head:
        if any(cell.count('"') % 2 for cell in line.split("\t")):
            break
        if "\t" in line:
            return line.count("\t")
    return 1


def _gather(line: str, ahead: deque[str], lines: Iterator[str]) -> list[str]:
    """Return the lines up to the one that closes a quote. They stay in `ahead`, in case it was only text."""
    record, size, is_open = [line], len(line), _OPEN_RECORD.fullmatch(line)
    while is_open and size < MAX_LINE_LENGTH and len(record) < _MAX_LINES_IN_A_ROW:
        if len(ahead) < len(record):
            ahead.extend(islice(lines, 1))
            if len(ahead) < len(record):
                break
        record.append(following := ahead[len(record) - 1])
        size += len(following) + 1
        is_open = _OPEN_RECORD.fullmatch(f'"{following}')
    return record


def _unquote(record: list[str], tabs: int, all_quoted: bool) -> list[str] | None:
    """Return the cells of a quoted record, or None if its lines make as much sense as raw rows."""
    text = "\n".join(record).removesuffix("\r")
    if not _RECORD.fullmatch(text):
        return None
    cells = _CELLS.findall(f"\t{text}")
    quoted = [cell[1:-1] for cell in cells if cell.startswith('"')]
    if len(record) > 1 or any("\t" in cell for cell in quoted):
        if len(cells) < 2 or all(line.count("\t") == tabs for line in record if line.strip()):
            return None
    elif not (any(map(_NEEDS_QUOTES.search, quoted)) or (all_quoted and _ALL_QUOTED.fullmatch(text))):
        return None
    return [cell[1:-1].replace('""', '"') if cell.startswith('"') else cell for cell in cells]


def write_tsv(stream: IO[bytes], rows: Iterable[Cells]) -> None:
    """Write rows raw wherever that is safe. Each is read back, as tabs and quotes can mislead."""
    unchecked = deque[list[str]]()

    def written() -> Iterator[str]:
        all_quoted = True
        for row in rows:
            unchecked.append(cells := list(map(str, row)))
            text = "\t".join(cells)
            all_quoted = all_quoted and bool(_ALL_QUOTED.fullmatch(text))
            if all_quoted or any(map(_BREAKS_A_RAW_ROW.search, cells)):
                text = "\t".join(map(_quoted, cells))
            lines = text.split("\n")
            for line in lines:
                check_line(line.rstrip("\r"))
            stream.write(f"{text}\n".encode())
            yield from lines

    for _, cells in _parse(written()):
        if cells != (wanted := unchecked.popleft()):
            raise UnwritableError(
                f"the mix of tabs, line breaks and quotes in {' '.join(wanted)[:60]!r}", late=True
            )


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
