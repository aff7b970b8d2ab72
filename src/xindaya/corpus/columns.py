"""Find the two columns of a table, or keys of a record, that hold the pair."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import base, closest
from xindaya.corpus.direction import PairStream, ReadOptions, choose, match, oriented
from xindaya.corpus.labels import FILLERS, Label, read_label
from xindaya.formats.csv import without_formula_guard
from xindaya.formats.review import COLUMNS, Metadata, row_metadata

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


class MetadataColumns(NamedTuple):
    """The columns of a review that a table has, in any order, and the one that its checksums are of."""

    indexes: Mapping[str, int]
    target: int

    def read(self, cells: Sequence[str], place: str) -> Metadata:
        """Return the metadata of one row."""
        found = {
            name: without_formula_guard(cells[at]) for name, at in self.indexes.items() if at < len(cells)
        }
        return row_metadata(cells[self.target], found, place)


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
        if holds_identifiers(column(self._body, index)):
            return True
        is_spare = len(self.labels) > 2 and not closest(language, self._options.languages)
        return is_spare and heads_keys(heading)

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

    def agrees_with_the_text(self) -> bool:
        """Tell whether each column is detected as the language that its heading names."""
        from xindaya.text.detection import detect_language

        def agrees(index: int, language: str) -> bool:
            detected = detect_language(" ".join(column(self._body[:_ROWS_DETECTED], index)), [base(language)])
            return detected is not None and closest(language, [detected]) is not None

        return all(agrees(index, language) for index, language in self._languages.items())

    def columns(self, place: str) -> Columns:
        """Choose the columns for the direction asked for. `place` begins any error."""
        languages = list(dict.fromkeys(self._languages.values()))
        sources, targets = (self._where(side=side) for side in ("source", "target"))
        if len(languages) > 1:
            # With three languages and no sides, the first is no more the source than the others.
            usual = self._languages.get(sources[0]) if sources else None
            usual = usual or (languages[0] if len(languages) == 2 and not self._options.languages else None)
            source, target = choose(languages, self._options, place, usual_source=usual)
            first, second = (_only(self._where(language=one), one, place) for one in (source, target))
            return Columns(first, second, source, target)
        others = [index for index in self.labels if index not in sources + targets]
        first, second = (
            _only(sources or others, "the source", place),
            _only(targets or others, "the target", place),
        )
        named = PairStream(self._languages.get(first), self._languages.get(second), iter(()))
        if oriented(named, self._options, place) is named:
            return Columns(first, second, named.source, named.target)
        return Columns(second, first, named.target, named.source)

    def metadata_columns(self, columns: Columns) -> MetadataColumns | None:
        """Return the columns of metadata, if a memory can use them or they may show machine output."""
        indexes = {
            name: at for at, cell in enumerate(self._cells) if (name := cell.strip().lower()) in COLUMNS
        }
        useful = ("checksum", "state", "key", "context") if self._options.is_memory else ("checksum",)
        target = columns.source if columns.source in self._where(side="target") else columns.target
        return MetadataColumns(indexes, target) if indexes.keys() & useful else None

    def _where(self, *, language: str | None = None, side: str | None = None) -> list[int]:
        def fits(label: Label) -> bool:
            return label.language == language if language else label.side == side

        return [index for index, label in self.labels.items() if fits(label)]


def _only(indexes: list[int], what: str, place: str) -> int:
    if len(indexes) != 1:
        numbers = " and ".join(str(index + 1) for index in indexes)
        raise InputError(
            f"{place} names {what} in columns {numbers}, which cannot be told apart. "
            "Rename or remove all but one."
        )
    return indexes[0]


def column(rows: Sequence[Sequence[str]], index: int) -> list[str]:
    """Return the cells of a column that are not blank."""
    return [cell for cells in rows if index < len(cells) and (cell := cells[index].strip())]


def heads_keys(heading: str) -> bool:
    """Tell whether a heading, such as `ID`, is one that a column of keys has."""
    return heading.strip(" .").lower() in _KEY_HEADINGS


def holds_identifiers(cells: Sequence[str]) -> bool:
    """Tell whether cells are all numbers, dates or keys such as `msg_12`, rather than text."""
    return bool(cells) and all(len(cell) < 100 and _IDENTIFIER.fullmatch(cell) for cell in cells)


def text_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """Return the columns in use. Where there are more than two, those of identifiers are left out."""
    used = sorted({index for cells in rows for index, cell in enumerate(cells) if cell.strip()})
    return used if len(used) <= 2 else [index for index in used if not holds_identifiers(column(rows, index))]
