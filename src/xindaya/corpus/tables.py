"""Read pairs from a table: TSV, CSV, XLSX, or the records of JSON Lines."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice, takewhile
from typing import NamedTuple, TypeVar

from xindaya.core.errors import InputError
from xindaya.corpus.columns import Columns, Header, MetadataReader, text_columns
from xindaya.corpus.direction import Annotated, MissingLanguageError, PairStream, ReadOptions
from xindaya.formats.jsonl import read_jsonl
from xindaya.formats.plain import File, name_of
from xindaya.formats.rows import HEAD_ROWS, Row

Result = TypeVar("Result")
_MAX_TITLE_ROWS = 10
_RECORD = '{"en": "tea", "zh": "茶"}'
_NAME_THE_COLUMNS = "Add a first row that names the two to use, such as en and zh, or source and target."


class TableLayout(NamedTuple):
    """Where the pairs of a table start, and which columns hold what."""

    columns: Columns
    start: int
    """How many rows come before the pairs."""
    width: int
    has_header: bool
    metadata: MetadataReader | None = None


def read_table(rows: Iterator[Row], name: str, options: ReadOptions) -> PairStream:
    """Open a table's rows as pairs. Its first rows show the header, if any, and the columns."""
    head = _head(rows)
    layout = _layout(head, name, options)
    _, _, source, target = layout.columns
    body = _warn_of_lone_cells(chain(head[layout.start :], rows), name, options)
    return PairStream(source, target, _pairs(body, layout, name, options))


def _warn_of_lone_cells(rows: Iterator[Row], name: str, options: ReadOptions) -> Iterator[Row]:
    """Warn of the first line with no delimiter, which is more often broken than untranslated."""
    for row in rows:
        yield row
        number, cells = row
        if len(cells) == 1 and cells[0].strip():
            options.tell(
                f"{name}, line {number}: there is only one cell, so the rest of the row is read as empty. "
                "Look for a lost delimiter or a broken line. More such lines are not listed.",
                warning=True,
            )
            break
    yield from rows


def read_workbook(file: File, options: ReadOptions) -> PairStream:
    """Open every sheet whose header has the languages or, if none has one, every sheet of two columns."""
    languages: list[str | None] = []

    def pairs() -> Iterator[Annotated]:
        from xindaya.formats.xlsx import open_sheets

        with open_sheets(file) as sheets:
            if len(sheets) > 1:
                named = {f"{name_of(file)} (sheet {title})": rows for title, rows in sheets.items()}
            else:
                named = dict.fromkeys([name_of(file)], next(iter(sheets.values()), iter(())))
            heads = {name: head for name, rows in named.items() if (head := _head(rows))}
            for name, layout in _sheet_layouts(heads, options).items():
                languages.extend(layout.columns[2:])
                # A note beside a row shifts no cell, as a stray delimiter does.
                layout = layout._replace(width=1 << 16) if layout.has_header else layout
                yield from _pairs(chain(heads[name][layout.start :], named[name]), layout, name, options)

    rest = pairs()
    first = list(islice(rest, 1))
    source, target, *_ = *languages, None, None
    return PairStream(source, target, chain(first, rest))


def _sheet_layouts(heads: dict[str, list[Row]], options: ReadOptions) -> dict[str, TableLayout]:
    def layout_of(name: str) -> TableLayout:
        nonlocal options
        layout = _layout(heads[name], name, options)
        options = options.completed(*layout.columns[2:])
        return layout

    layouts = read_sheets(heads, options, layout_of, spared=InputError)
    for name in heads:
        if name not in layouts:
            options.tell(f"Left out {name}: it does not have the corpus's columns.", warning=True)
    return layouts


def read_sheets(
    sheets: Mapping[str, list[Row]],
    options: ReadOptions,
    read: Callable[[str], Result],
    spared: type[InputError] = MissingLanguageError,
) -> dict[str, Result]:
    """Apply `read` to the sheets with a header, or to all if none has one, and return the results by name.

    A sheet in other languages is left out. Where none has a header, so is one that raises a `spared` error.
    """
    headed = [name for name, rows in sheets.items() if find_header(rows[: HEAD_ROWS + 1], options)]
    results, faults = {}, []
    passed_over = MissingLanguageError if headed else spared
    for name in headed or sheets:
        try:
            results[name] = read(name)
        except passed_over as fault:
            faults.append(fault)
    if faults and not results:
        raise faults[0]
    return results


def from_first_text(rows: Iterator[Row]) -> Iterator[Row]:
    """Skip the blank rows at the start of a table."""
    return dropwhile(lambda row: not filled(row[1]), rows)


def _head(rows: Iterator[Row]) -> list[Row]:
    return list(islice(from_first_text(rows), HEAD_ROWS + 1))


def filled(cells: Sequence[str]) -> list[str]:
    """Return the cells of a row that are not blank, without the space around them."""
    return [cell.strip() for cell in cells if cell.strip()]


def find_header(head: Sequence[Row], options: ReadOptions) -> tuple[int, Header] | None:
    """Return the index of the header, and the header.

    Rows above it are titles: narrower than it, or set off by a blank row.
    """
    rows = [cells for _, cells in head]
    widest_above = 0
    for index, cells in islice(enumerate(rows), _MAX_TITLE_ROWS + 1):
        width = len(filled(cells))
        if width > max(widest_above, 1) or (width > 1 and not filled(rows[index - 1])):
            header = Header(cells, rows[index + 1 :], options)
            if header.is_certain:
                return index, header
            # Three columns of text would be refused without a header, so there is nothing to lose.
            is_possible = widest_above < 2 and header.names_columns
            if is_possible and (len(text_columns(rows[index:])) > 2 or header.agrees_with_the_text()):
                return index, header
        widest_above = max(widest_above, width)
    return None


def _layout(head: list[Row], name: str, options: ReadOptions) -> TableLayout:
    if found := find_header(head, options):
        index, header = found
        number, cells = head[index]
        columns = header.columns(f"{name}, line {number}: the header")
        return TableLayout(columns, index + 1, len(cells), True, header.metadata_reader(columns))
    start = title_rows(head)
    rows = [cells for _, cells in head[start:]]
    if head and max(map(len, rows), default=0) < 2:
        raise InputError(
            f"{name}, line {head[0][0]}: there is only one column. Put the two texts side by side "
            "(in TSV, with a tab between them), or give two files with `corpus=(SOURCE, TARGET)`."
        )
    used = text_columns(rows)
    if len(used) != 2 and any(filled(cells[2:]) for cells in rows):
        number, cells = next((row for row in head[start:] if len(filled(row[1])) > 2), head[start])
        raise InputError(
            f"{name}, line {number}: there are {len(filled(cells))} columns, which cannot be told apart "
            f"({_show(cells)}). {_NAME_THE_COLUMNS}"
        )
    if start:
        options.tell(f"{name}, line {head[0][0]}: left out as a title.", warning=True)
    if rows and (first := Header(rows[0], rows[1:], options)).is_partial:
        if first.has_key_column:
            raise MissingLanguageError(
                f"{name}, line {head[start][0]}: the header names only one column of text "
                f"({_show(rows[0])}). Add the column of the other language."
            )
        options.tell(
            f"{name}, line {head[start][0]}: {_show(rows[0])} is read as a pair. If it is a header, "
            "name both columns by their languages, and give those as `source=` and `target=`.",
            warning=True,
        )
    source, target = used if len(used) == 2 else (0, 1)
    width = max((index + 1 for cells in rows for index, cell in enumerate(cells) if cell.strip()), default=0)
    return TableLayout(Columns(source, target), start, max(width, 2), False)


def title_rows(head: list[Row]) -> int:
    """Count the titles of a table with no header: lone cells before a blank row, or with no delimiter."""
    lone = list(takewhile(lambda cells: len(filled(cells)) < 2, (cells for _, cells in head)))
    if len(lone) == len(head) or len(lone) > _MAX_TITLE_ROWS:
        return 0
    return max((end for end, cells in enumerate(lone, 1) if len(cells) < 2 or not filled(cells)), default=0)


def _show(cells: Sequence[str]) -> str:
    """Quote the start of the first few cells that have text, for a message."""
    return ", ".join(repr(cell[:20]) for cell in [cell for cell in cells if cell.strip()][:5])


def _pairs(rows: Iterator[Row], layout: TableLayout, name: str, options: ReadOptions) -> Iterator[Annotated]:
    pairs = _row_pairs(rows, layout, name)
    return options.wanted(pairs, name) if layout.metadata else pairs


def _row_pairs(rows: Iterator[Row], layout: TableLayout, name: str) -> Iterator[Annotated]:
    (first, second, _, _), metadata = layout.columns, layout.metadata
    width, needed = layout.width, max(first, second) + 1
    for number, cells in rows:
        if len(cells) < needed:
            cells = cells + [""] * needed
        elif len(cells) > width and filled(cells[width:]):
            raise InputError(
                f"{name}, line {number}: there are {len(cells)} columns, but {width} above, so they cannot "
                f"be told apart ({_show(cells)}). Put quotes around a text that holds the delimiter."
            )
        source, target = cells[first], cells[second]
        if source.strip() or target.strip():
            yield source, target, name, number, metadata and metadata(cells, f"{name}, line {number}")


def read_records(file: File, options: ReadOptions) -> PairStream:
    """Open JSON Lines: arrays, flat objects or Hugging Face's {"translation": {...}}. Keys are headings."""
    name = name_of(file)
    records = ((line, _fields(value, name, line)) for line, value in read_jsonl(file, options.encoding))
    head = list(islice(records, HEAD_ROWS))
    if not head:
        return PairStream(None, None, iter(()))
    keys = list(dict.fromkeys(key for _, record in head for key, value in record.items() if _is_text(value)))
    body = [_cells(record, keys) for _, record in head]
    place = f"{name}, line {head[0][0]}"
    if (header := Header(keys, body, options)).names_columns:
        columns = header.columns(f"{place}: the record")
    elif len(used := [0, 1] if len(keys) == 2 else text_columns(body)) == 2:
        columns = Columns(used[0], used[1])
        options.tell(f"{name}: {keys[used[0]]!r} is read as the source, and {keys[used[1]]!r} as the target.")
    else:
        raise InputError(
            f"{place}: the source and the target cannot be told apart among the keys "
            f"({', '.join(keys[:10]) or 'none holds text'}). Name them by language, as in {_RECORD}."
        )

    metadata = header.metadata_reader(columns)

    def pairs() -> Iterator[Annotated]:
        source, target = keys[columns.source], keys[columns.target]
        for line, record in chain(head, records):
            found = metadata and metadata(_cells(record, keys), f"{name}, line {line}")
            yield _text(record, source, name, line), _text(record, target, name, line), name, line, found

    return PairStream(*columns[2:], options.wanted(pairs(), name) if metadata else pairs())


def _cells(record: Mapping[str, object], keys: list[str]) -> list[str]:
    return [text if isinstance(text := record.get(key), str) else "" for key in keys]


def _fields(value: object, name: str, line: int) -> Mapping[str, object]:
    if isinstance(value, list) and all(map(_is_text, value)):
        return {f"item {number}": item for number, item in enumerate(value, 1)}
    if not isinstance(value, dict):
        raise InputError(
            f"{name}, line {line}: this is not a record. Put one on each line, such as {_RECORD}."
        )
    return translation if isinstance(translation := value.get("translation"), dict) else value


def _is_text(value: object) -> bool:
    return value is None or isinstance(value, str)


def _text(record: Mapping[str, object], key: str, name: str, line: int) -> str:
    value = record.get(key, record)
    if value is None or isinstance(value, str):
        return value or ""
    raise InputError(
        f"{name}, line {line}: there is no text under {key!r}; "
        f"the keys are {', '.join(islice(record, 10)) or 'none'}. "
        "Give it a string or null, or remove the line."
    )
