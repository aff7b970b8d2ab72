"""Write a review: a row for each sentence, to be post-edited and given back as a memory."""

from collections import defaultdict
from pathlib import Path

from xindaya.core.errors import UsageError
from xindaya.core.languages import Tags
from xindaya.core.types import Fault, Link
from xindaya.core.units import CONFIRMED, Target, TranslatedUnit
from xindaya.corpus.formats import FORMATS_BY_SUFFIX
from xindaya.formats.csv import with_formula_guard
from xindaya.formats.outputs import open_output
from xindaya.formats.plain import suffix_of
from xindaya.formats.review import COLUMNS, ReviewRow, row_key, warnings_text
from xindaya.formats.tables import write_rows
from xindaya.formats.xliff import write_review
from xindaya.formats.xml import ILLEGAL_CHARACTER
from xindaya.pipeline.tags.memory_matches import tags_to_store
from xindaya.text.words import LETTER, trimmed

_FORMATS = ("xliff", "xlsx", "csv", "tsv", "jsonl")


def review_format(path: Path) -> str:
    """Return the format that the name of a review file asks for."""
    format = FORMATS_BY_SUFFIX.get(suffix_of(path), "")
    if format not in _FORMATS or suffix_of(path) == ".xlsm":
        raise UsageError(f"{path}: a review file ends in .xlf, .xlsx, .csv, .tsv or .jsonl. Rename it.")
    return format


class Review:
    """The rows of one call's review, which are collected as units finish and written at the end."""

    def __init__(self, path: Path) -> None:
        self._path, self._format = path, review_format(path)
        self._rows: list[ReviewRow] = []
        self._sources: set[str | None] = set()

    def add(self, place: str, result: TranslatedUnit) -> None:
        """Add a row for each of a unit's sentences that has letters."""
        unit, translation, targets, language = result
        sentences = [
            Link(trimmed(unit.source.text, one.source), trimmed(translation.text, one.target))
            for one in targets
        ]
        tags = tags_to_store(unit.source, translation, sentences)
        faults: dict[int, list[Fault]] = defaultdict(list)
        for fault in translation.warnings:
            faults[result.target_at(fault)].append(fault)
        for index, (target, spans) in enumerate(zip(targets, sentences, strict=True)):
            if LETTER.search(text := spans.source.of(unit.source.text)):
                self._sources.add(language)
                key, matches = row_key(unit.file, unit.key, index + 1), _matches_note(target, result)
                cells = (text, target.text, place, warnings_text(faults[index]), matches, key, unit.note)
                # A memory takes a control character for a space, so the source is found again.
                writable = [ILLEGAL_CHARACTER.sub(" ", cell).strip() for cell in cells]
                self._rows.append(ReviewRow._make([*writable, target.state, tags[index]]))

    def write(self, target: str, tags: Tags, overwrite: bool) -> None:
        """Write the file. `tags` are the two languages as the user spelt them."""
        source = next(iter(self._sources)) if len(self._sources) == 1 else None
        with open_output(self._path, overwrite=overwrite) as stream:
            if self._format == "xliff":
                write_review(stream, self._rows, tags[0] or source or "und", tags[1] or target)
                return
            rows = (row.cells() for row in self._rows)
            if self._format in ("csv", "tsv"):
                rows = ([str(with_formula_guard(cell)) for cell in row] for row in rows)
            header = [f"source ({source})" if source else "source", f"target ({target})", *COLUMNS]
            write_rows(stream, self._format, rows, header)


def _matches_note(target: Target, result: TranslatedUnit) -> str:
    notes = []
    # A reviewer skips what says 100%, so no word of it may be the model's.
    if target.state in CONFIRMED:
        notes.append("100%: from the memory.")
    elif any(match.source.overlaps(target.source) for match in result.translation.matches):
        notes.append("Partly from the memory.")
    if match := target.fuzzy_match:
        notes.append(f"{match.percent}%: {match.past_source} → {match.past_target}")
    return " ".join(notes)
