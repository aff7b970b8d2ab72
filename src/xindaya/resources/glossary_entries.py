"""The results of reading a glossary file: terms, and notes on whatever was not taken as written."""

from typing import Literal, NamedTuple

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
