"""Find the two columns of a table, or keys of a record, that hold the pair."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import base, closest
from xindaya.corpus.direction import ReadOptions, choose, is_reversed, match
from xindaya.corpus.labels import FILLERS, Label, read_label
from xindaya.formats.csv import without_formula_guard
from xindaya.formats.review import COLUMNS, Metadata, row_metadata

MetadataReader = Callable[[Sequence[str], str], Metadata]
"""A function from the cells of a row, and its place for errors, to its metadata."""

_IDENTIFIER = re.compile(r"[!-~]*\d[!-~]*|[-+\d.,:/% ]+")
# "ID" and "No." head a column of keys more often than one of Indonesian or Norwegian.
_KEY_HEADINGS = ("id", "no", "key", "index", "#")
_ROWS_DETECTED = 30


class Columns(NamedTuple):
    """The indexes of the source and the target, with their languages if a header names them."""

    source: int
    target: int
    source_language: str | None = None
    target_language: str | None = None


class Header:
    """A row, read as the headings of the rows below it."""

    def __init__(self, cells: Sequence[str], body: Sequence[Sequence[str]], options: ReadOptions) -> None:
        self._cells, self._body, self._options = cells, body, options
        labels = {index: read_label(cell, options.languages) for index, cell in enumerate(cells)}
        self.labels = {index: label for index, label in labels.items() if label.language or label.side}
        for index, label in list(self.labels.items()):
            if label.language and not label.is_certain and self._is_key(index, cells[index], label.language):
                del self.labels[index]
        if list(self.labels.values()) == [Label(None, "target", True)]:
            # Beside "Translation", "Text" or "Term" is the source.
            plain = [index for index, cell in enumerate(cells) if cell.strip().lower() in FILLERS]
            self.labels.update(dict.fromkeys(plain, Label(None, "source", True)))
        self._languages = {index: label.language for index, label in self.labels.items() if label.language}

    def _is_key(self, index: int, heading: str, language: str) -> bool:
        if _holds_identifiers(self._body, index):
            return True
        is_spare = len(self.labels) > 2 and not closest(language, self._options.languages)
        return is_spare and _heads_keys(heading)

    @property
    def names_columns(self) -> bool:
        """Whether the labels differ in meaning. `English` beside `Englisch` is a word and its translation."""
        labels = self.labels.values()
        return len({label.language or label.side for label in labels}) > 1 or (
            {"source", "target"} <= {label.side for label in labels}
        )

    @property
    def is_certain(self) -> bool:
        """Whether the row is plainly a header, or names just the languages asked for."""
        return self.names_columns and (
            sum(label.is_certain for label in self.labels.values()) > 1
            or all(match(list(self._languages.values()), self._options.source, self._options.target))
        )

    @property
    def is_partial(self) -> bool:
        """Whether a row that was not taken for a header may be one: it names two columns or one language."""
        labels = list(self.labels.values())
        return self.names_columns or (len(labels) == 1 and labels[0].is_certain and bool(labels[0].language))

    @property
    def has_key_column(self) -> bool:
        """Whether a heading such as `ID` stands above a column of identifiers."""
        keys = (index for index, cell in enumerate(self._cells) if _heads_keys(cell))
        return any(_holds_identifiers(self._body, index) for index in keys)

    def agrees_with_the_text(self) -> bool:
        """Tell whether each column is detected as the language that its heading names."""
        from xindaya.text.detection import detect_language

        def agrees(index: int, language: str) -> bool:
            sample = " ".join(_column(self._body[:_ROWS_DETECTED], index))
            detected = detect_language(sample, [base(language)])
            return detected is not None and closest(language, [detected]) is not None

        return all(agrees(index, language) for index, language in self._languages.items())

    def columns(self, place: str) -> Columns:
        """Choose the columns for the direction asked for. `place` begins any error."""
        languages = list(dict.fromkeys(self._languages.values()))
        sources, targets = self._on_side("source"), self._on_side("target")
        if len(languages) > 1:
            # With three languages and no sides, the first is no more the source than the others.
            usual = self._languages.get(sources[0]) if sources else None
            usual = usual or (languages[0] if len(languages) == 2 and not self._options.languages else None)
            source, target = choose(languages, self._options, place, usual_source=usual)
            first, second = (_only(self._in_language(one), one, place) for one in (source, target))
            return Columns(first, second, source, target)
        others = [index for index in self.labels if index not in sources + targets]
        first = _only(sources or others, "the source", place)
        second = _only(targets or others, "the target", place)
        if is_reversed(self._languages.get(first), self._languages.get(second), self._options, place):
            first, second = second, first
        return Columns(first, second, self._languages.get(first), self._languages.get(second))

    def metadata_reader(self, columns: Columns) -> MetadataReader | None:
        """Return a reader of each row's metadata, if a memory can use it or it may show machine output."""
        indexes = {
            name: at
            for at, cell in enumerate(self._cells)
            if (name := cell.strip().lower()) in (*COLUMNS, "file")
        }
        useful = ("checksum", "state", "key", "context", "file") if self._options.is_memory else ("checksum",)
        # The checksums are of the table's own target, in whichever direction it is read.
        target = columns.source if columns.source in self._on_side("target") else columns.target

        def read(cells: Sequence[str], place: str) -> Metadata:
            found = {key: without_formula_guard(cells[at]) for key, at in indexes.items() if at < len(cells)}
            metadata = row_metadata(cells[target], found, place)
            return metadata._replace(file=metadata.file or found.get("file", "").strip())

        return read if indexes.keys() & useful else None

    def _on_side(self, side: str) -> list[int]:
        return [index for index, label in self.labels.items() if label.side == side]

    def _in_language(self, language: str) -> list[int]:
        return [index for index, own in self._languages.items() if own == language]


def _only(indexes: list[int], what: str, place: str) -> int:
    if len(indexes) != 1:
        numbers = " and ".join(str(index + 1) for index in indexes)
        raise InputError(
            f"{place} names {what} in columns {numbers}, which cannot be told apart. "
            "Rename or remove all but one."
        )
    return indexes[0]


def _column(rows: Sequence[Sequence[str]], index: int) -> list[str]:
    """Return the cells of a column that are not blank."""
    return [cell for cells in rows if index < len(cells) and (cell := cells[index].strip())]


def _heads_keys(heading: str) -> bool:
    """Tell whether a heading, such as `ID`, is one that a column of keys has."""
    return heading.strip(" .").lower() in _KEY_HEADINGS


def _holds_identifiers(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Tell whether a column is all numbers, dates or keys such as `msg_12`, rather than text."""
    cells = _column(rows, index)
    return bool(cells) and all(len(cell) < 100 and _IDENTIFIER.fullmatch(cell) for cell in cells)


def text_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """Return the columns in use. Where there are more than two, those of identifiers are left out."""
    used = sorted({index for cells in rows for index, cell in enumerate(cells) if cell.strip()})
    return used if len(used) <= 2 else [index for index in used if not _holds_identifiers(rows, index)]
