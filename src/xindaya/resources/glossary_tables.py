"""Read the rows of a table as terms and notes on them, and write terms as CSV that is read back unchanged.

People's tables have conventions, such as `TBD` for a missing translation and `;` between synonyms.
None applies to a row that is ticked in the column `Exact`, which an export adds where it is needed.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from xindaya.core.errors import InputError
from xindaya.corpus.columns import Columns, text_columns
from xindaya.corpus.corpus import warn_if_reversed
from xindaya.corpus.direction import ReadOptions
from xindaya.corpus.labels import read_label
from xindaya.corpus.tables import filled, find_header, title_rows
from xindaya.formats.csv import with_formula_guard, without_formula_guard
from xindaya.formats.rows import HEAD_ROWS, Row

_KEEP = re.compile(
    r"\W*(?:do[ _-]?not[ _-]?translate|don'?t translate|dnt|不要?(?:翻[译譯]|[译譯])|保留[原英]文)\W*", re.I
)
_NOT_YET = re.compile(r"#?n/a|tb[cd]|[-–—/?？]+|待定", re.I)
# Beside one of these terms, `N/A` or `待定` is a real translation.
_MEANS_NOT_YET = re.compile(
    r"n/a|tb[cd]|not (?:applicable|available)|to be (?:determined|decided|confirmed)|pending|undecided"
    r"|待定|待[确確][认認]|不[适適]用",
    re.I,
)
_SEMICOLON = re.compile(" ?[;；] ?(?=.)")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\xad]")
_OTHER_DELIMITER = re.compile(r"[,，;；=：]|->|→")
_NO = re.compile(r"|no?|false|0|否|-", re.I)
_EXACT = "Exact"
# A table that is copied from a chat has a Markdown fence around it.
FENCE = re.compile(r"\s*+(?:```+|~~~+)[a-z]*+\s*+", re.IGNORECASE)

NoteKind = Literal["split", "pending", "blank", "kept", "no_term", "repeated", "extra", "title", "sheet"]
_MESSAGES: dict[NoteKind, str] = {
    "split": "{term!r} has several translations in {text!r}, and the first is used.",
    "pending": "{term!r} was skipped, since {text!r} stands for a missing translation.",
    "blank": "{term!r} was skipped, since it has no translation in this language.",
    "kept": "{term!r} has no translation, so it is kept as it is.",
    "no_term": "{text!r} was skipped, since it has no term in the source language.",
    "repeated": "{term!r} has another translation above, which is used instead of {text!r}.",
    "extra": "{term!r} has more cells than the other rows, and {text!r} was skipped.",
    "title": "{text!r} was skipped as a title.",
    "sheet": "the sheet was skipped, since it has no header with both languages.",
}


class Place(NamedTuple):
    """A line of a glossary file, or a row of one of its sheets."""

    file: str
    line: int
    sheet: str | None = None

    @property
    def table(self) -> str:
        """The name of the file, with that of the sheet."""
        return f"{self.file} (sheet {self.sheet})" if self.sheet else self.file

    def __str__(self) -> str:
        return f"{self.table}, line {self.line}"


class TermEntry(NamedTuple):
    """A term and its translation, with the place where they were read."""

    place: Place
    term: str
    translation: str | None
    """The translation, or None to keep the term as it is."""
    is_blank: bool = False
    """Whether it is kept only because its cell is empty, which must not erase a translation."""


class Note(NamedTuple):
    """A note on a row that was cut or skipped, or whose meaning had to be inferred."""

    place: Place
    kind: NoteKind
    term: str = ""
    text: str = ""
    """The cell that the note is about."""

    def __str__(self) -> str:
        return f"{self.place}: {_MESSAGES[self.kind].format(term=self.term[:200], text=self.text[:200])}"


class _GlossaryLayout(NamedTuple):
    """The meaning of each column of a glossary's table."""

    columns: Columns
    width: int
    keep_flags: Sequence[int] = ()
    exact_flags: Sequence[int] = ()
    keeps_blank: bool = True
    """Whether an empty cell keeps the term. With three languages, it only means that it is for another."""


def read_table(rows: list[Row], top: Place, options: ReadOptions) -> list[TermEntry | Note]:
    """Read the terms of a table, with a note for each row that is not taken as written."""
    if headed := find_header(rows[:HEAD_ROWS], options):
        at, header = headed
        line, headings = rows[at]
        layout = _GlossaryLayout(
            header.columns(f"{top._replace(line=line)}: the header"),
            len(headings),
            [index for index, heading in enumerate(headings) if _KEEP.fullmatch(heading)],
            [index for index, heading in enumerate(headings) if heading.strip().title() == _EXACT],
            len(header.labels) == 2,
        )
        # A lone cell above a header cannot be a term with its translation.
        titles, body = [row for row in rows[:at] if len(filled(row[1])) > 1], rows[at + 1 :]
    else:
        at = title_rows(rows[:HEAD_ROWS])
        titles, body = [row for row in rows[:at] if filled(row[1])], rows[at:]
        layout = _layout_without_header(body[:HEAD_ROWS], top)

    found: list[TermEntry | Note] = [
        Note(top._replace(line=line), "title", text=", ".join(filled(cells))) for line, cells in titles
    ]
    for line, cells in body:
        found += _read_row(cells, layout, top._replace(line=line))
    if not layout.columns.source_language:
        translated = [one for one in found if isinstance(one, TermEntry) and one.translation]
        warn_if_reversed([(one.term, one.translation or "", top.table, 0) for one in translated], options)
    return found


def _layout_without_header(head: list[Row], top: Place) -> _GlossaryLayout:
    used = text_columns([cells for _, cells in head])
    lines = [text for _, cells in head if (text := "".join(cells).strip())]
    if len(used) == 1 and 2 * sum(bool(_OTHER_DELIMITER.search(text)) for text in lines) > len(lines):
        raise InputError(
            f"{top._replace(line=head[0][0])}: there is only one column. Put a tab between each term and its "
            "translation, or in a .csv file a plain comma."
        )
    columns = Columns(*(used[:2] if len(used) > 1 else (0, 1)))
    widths = Counter(len(cells) for _, cells in head if filled(cells))
    usual_width = max(sorted(widths), key=widths.__getitem__, default=0)
    return _GlossaryLayout(columns, max(usual_width, columns.target + 1))


def _read_row(cells: Sequence[str], layout: _GlossaryLayout, place: Place) -> Iterator[TermEntry | Note]:
    def is_ticked(flags: Sequence[int]) -> bool:
        return any(index < len(cells) and not _NO.fullmatch(cells[index].strip()) for index in flags)

    is_exact = is_ticked(layout.exact_flags)
    texts = {index: _cleaned(cell, is_exact) for index, cell in enumerate(cells)}
    term, translation = texts.pop(layout.columns.source, ""), texts.pop(layout.columns.target, "")
    is_kept = is_ticked(layout.keep_flags) or any(map(_KEEP.fullmatch, texts.values()))
    # Where both cells say "do not translate", one translates the other.
    if not is_exact and bool(_KEEP.fullmatch(term)) != bool(_KEEP.fullmatch(translation)):
        if _KEEP.fullmatch(translation):
            is_kept = True
        elif layout.columns.source_language:
            # The row was written for the other direction.
            term, is_kept = translation, True

    if not term:
        if translation:
            yield Note(place, "no_term", text=translation)
    elif is_kept:
        yield TermEntry(place, term, None)
    elif not translation:
        yield (
            TermEntry(place, term, None, is_blank=True) if layout.keeps_blank else Note(place, "blank", term)
        )
    elif is_exact or translation == term:
        yield TermEntry(place, term, translation)
    else:
        yield from _read_translation(term, translation, place)
    if term and (extra := [cell for cell in filled(cells[layout.width :]) if not _KEEP.fullmatch(cell)]):
        yield Note(place, "extra", term, ", ".join(extra))


def _read_translation(term: str, cell: str, place: Place) -> Iterator[TermEntry | Note]:
    # If the term has a semicolon too, that is punctuation.
    first = cell if _SEMICOLON.search(term) else next(filter(None, _SEMICOLON.split(cell)))
    if _NOT_YET.fullmatch(first) and not _MEANS_NOT_YET.fullmatch(term):
        yield Note(place, "pending", term, cell)
        return
    yield TermEntry(place, term, first)
    if first != cell:
        yield Note(place, "split", term, cell)


def _cleaned(cell: str, is_exact: bool) -> str:
    text = without_formula_guard(cell)
    return " ".join((text if is_exact else _INVISIBLE.sub("", text)).split())


def glossary_as_csv(terms: Mapping[str, str | None], source: str, target: str) -> bytes:
    """Write terms as CSV for a spreadsheet. A term that is kept as it is has an empty translation."""
    rows = [[str(with_formula_guard(text or "")) for text in entry] for entry in terms.items()]
    header = [_heading(source, "Source"), _heading(target, "Target")]
    layout, place = _GlossaryLayout(Columns(0, 1, source, target), 2), Place("", 0)
    misread = [
        list(_read_row(row, layout, place)) != [TermEntry(place, term, translation, not translation)]
        or FENCE.fullmatch(" ".join(row))
        for row, (term, translation) in zip(rows, terms.items(), strict=True)
    ]
    if any(misread):
        header.append(_EXACT)
        rows = [[*row, "yes" if is_misread else ""] for row, is_misread in zip(rows, misread, strict=True)]
    text = io.StringIO()
    # With every cell in quotes, no semicolon in a term can be taken for the delimiter.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([header, *rows])
    # Without the byte order mark, Excel reads the file in the system's legacy encoding.
    return text.getvalue().encode("utf-8-sig")


def _heading(language: str, side: str) -> str:
    """Name a column. Alone, a code such as `id` or `no` could be taken for a word."""
    return language if read_label(language).is_certain else f"{side} ({language})"
