"""The segments and their translations, in a file to correct and give back as a memory."""

from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import UsageError
from xindaya.core.languages import Tags
from xindaya.core.types import Translation
from xindaya.corpus.forms import FORMS_BY_SUFFIX
from xindaya.formats.csv import with_formula_guard
from xindaya.formats.outputs import open_output
from xindaya.formats.plain import suffix_of
from xindaya.formats.tables import write_rows
from xindaya.formats.xliff import write_for_review
from xindaya.formats.xml import ILLEGAL_CHARACTER
from xindaya.pipeline.files.summary import closest_match
from xindaya.text.edits import blanked
from xindaya.text.words import LETTER

_FORMS = ("xliff", "xlsx", "csv", "tsv", "jsonl")


class _Row(NamedTuple):
    translation: str
    place: str
    warnings: str
    memory: str


def review_form(path: Path) -> str:
    """Return the form that the name of a review file asks for."""
    form = FORMS_BY_SUFFIX.get(suffix_of(path), "")
    if form not in _FORMS or suffix_of(path) == ".xlsm":
        raise UsageError(f"{path}: a review file ends in .xlf, .xlsx, .csv, .tsv or .jsonl. Rename it.")
    return form


class Review:
    """A text that is repeated is listed once, so that one correction serves everywhere."""

    def __init__(self, path: Path) -> None:
        self._path, self._form = path, review_form(path)
        self._rows: dict[str, _Row] = {}
        self._sources: set[str] = set()

    def add(self, place: str, text: str, translation: Translation, source: str | None) -> None:
        if source and LETTER.search(text) and (key := _writable(text)) not in self._rows:
            self._sources.add(source)
            warnings = " ".join(fault.message for fault in translation.warnings)
            row = (translation.text, place, warnings, _memory_note(text, translation))
            self._rows[key] = _Row._make(map(_writable, row))

    def write(self, target: str, tags: Tags, overwrite: bool) -> None:
        source = min(self._sources) if len(self._sources) == 1 else None
        with open_output(self._path, overwrite=overwrite) as stream:
            if self._form == "xliff":
                units = ((text, row.translation, row[1:]) for text, row in self._rows.items())
                write_for_review(stream, units, tags[0] or source or "und", tags[1] or target)
                return
            rows = ([text, *row] for text, row in self._rows.items())
            if self._form in ("csv", "tsv"):
                rows = ([str(with_formula_guard(cell)) for cell in row] for row in rows)
            header = [f"source ({source})" if source else "source", f"target ({target})"]
            write_rows(stream, self._form, rows, [*header, "where", "warnings", "matches"])


def _memory_note(text: str, translation: Translation) -> str:
    notes = []
    if reused := [match.source for match in translation.matches]:
        # A reviewer skips what says 100%, so no sentence of it may be the model's.
        is_whole = not LETTER.search(blanked(text, reused))
        notes.append("100%: from the memory." if is_whole else "Partly from the memory.")
    if match := closest_match(translation):
        notes.append(f"{match.percent}%: {match.past_source} → {match.past_target}")
    return " ".join(notes)


def _writable(text: str) -> str:
    """A memory takes a control character for a space, so the text is found again."""
    return ILLEGAL_CHARACTER.sub(" ", text).strip()
