"""Read a glossary from a table, a TBX term base or a PO file, and report whatever is not taken as written."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError, UsageError
from xindaya.core.languages import find_language, parse_language
from xindaya.core.progress import log
from xindaya.corpus.direction import ReadOptions, choose, match
from xindaya.corpus.parallel import FilePath
from xindaya.corpus.tables import from_first_text, read_sheets
from xindaya.formats.csv import read_csv
from xindaya.formats.plain import suffix_of
from xindaya.formats.tsv import read_tsv
from xindaya.resources.glossary import MAX_TERM_LENGTH, Glossary
from xindaya.resources.glossary_tables import FENCE, Note, Place, TermEntry, read_table

MAX_TERMS = 1_000_000
_LOGGED_OF_A_KIND = 10
# These lose nothing that was meant for this pair of languages, so they are notices and not warnings.
_HARMLESS = ("kept", "blank", "no_term")


class GlossaryFile(NamedTuple):
    """The terms of one file, and the notes on it."""

    entries: dict[str, TermEntry]
    """The entries by term, in the file's order."""
    notes: list[Note]


def load_glossary(
    files: FilePath | Sequence[FilePath],
    *,
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
) -> Glossary:
    """Read CSV, TSV, XLSX, TBX or PO files. Where two translate the same term, the later one wins."""
    source, target = (parse_language(language) if language else None for language in (source, target))
    terms: dict[str, str | None] = {}
    for file in files if isinstance(files, list | tuple) else [files]:
        if not isinstance(file, str | os.PathLike):
            raise UsageError(
                f"A glossary is a path, a list of paths or a Glossary, not {type(file).__name__}."
            )
        entries, notes = read_glossary_file(Path(file), ReadOptions(source, target, encoding))
        for term in [term for term, entry in entries.items() if entry.is_blank and term in terms]:
            del entries[term]
        log_notes([note for note in notes if note.kind != "kept" or note.term in entries])
        replacing = [
            one for term, one in entries.items() if terms.get(term, one.translation) != one.translation
        ]
        if replacing:
            log.info(
                "%s: %r replaces the entry of an earlier file. Such terms in all: %d.",
                *(replacing[0].place, replacing[0].term, len(replacing)),
            )
        terms |= {term: entry.translation for term, entry in entries.items()}
    return Glossary(terms)


def read_glossary_file(path: Path, options: ReadOptions) -> GlossaryFile:
    """Read one file. Of a term's rows, the first that is not blank wins."""
    entries: dict[str, TermEntry] = {}
    notes: list[Note] = []
    for found in _read(path, options):
        if isinstance(found, Note):
            notes.append(found)
            continue
        place, term, translation, is_blank = found
        if max(len(term), len(translation or "")) > MAX_TERM_LENGTH or len(entries) == MAX_TERMS:
            raise InputError(
                f"{place}: a glossary holds {MAX_TERMS:,} terms of up to {MAX_TERM_LENGTH} "
                "characters. For whole sentences, use `memory=`."
            )
        if term not in entries or entries[term].is_blank:
            entries[term] = found._replace(translation=None) if translation == term else found
        elif not is_blank and (entries[term].translation or term) != (translation or term):
            notes.append(Note(place, "repeated", term, translation or term))
    notes += [Note(entry.place, "kept", entry.term) for entry in entries.values() if entry.is_blank]
    if not entries:
        log.warning("%s holds no terms for this pair of languages.", path)
    return GlossaryFile(entries, notes)


def log_notes(notes: Sequence[Note]) -> None:
    """Log the first notes of each kind, and how many more there are."""
    totals, logged = Counter(note.kind for note in notes), Counter[str]()
    for note in notes:
        level, most = (logging.INFO, 1) if note.kind in _HARMLESS else (logging.WARNING, _LOGGED_OF_A_KIND)
        logged[note.kind] += 1
        if logged[note.kind] == most < totals[note.kind]:
            log.log(level, "%s Such rows in all: %d.", note, totals[note.kind])
        elif logged[note.kind] <= most:
            log.log(level, "%s", note)


def _read(path: Path, options: ReadOptions) -> Iterator[TermEntry | Note]:
    suffix = suffix_of(path)
    if suffix in (".tbx", ".xml"):
        yield from _read_concepts(path, options)
    elif suffix == ".po":
        yield from _read_messages(path, options)
    elif suffix in (".xlsx", ".xlsm"):
        yield from _read_sheets(path, options)
    elif suffix in (".tsv", ".tab", ".csv", ".txt", ""):
        read = read_tsv if suffix in (".tsv", ".tab") else read_csv
        rows = read(path, options.encoding, options.languages)
        unfenced = (row for row in rows if not FENCE.fullmatch(" ".join(row[1])))
        yield from read_table(list(from_first_text(unfenced)), Place(str(path), 1), options)
    else:
        raise InputError(f"{path}: a glossary is not read from {suffix}. Save it as CSV, TSV, XLSX or TBX.")


def _read_concepts(path: Path, options: ReadOptions) -> Iterator[TermEntry | Note]:
    from xindaya.formats.tbx import read_tbx

    concepts = list(read_tbx(path, options.encoding))
    tags = {spelling: find_language(spelling) for concept in concepts for spelling in concept.terms}
    if not (languages := list(dict.fromkeys(filter(None, tags.values())))):
        return
    wanted = choose(languages, options, f"{path}: the term base", usual_source=languages[0])
    for concept in concepts:
        own = {tag: spelling for spelling in concept.terms if (tag := tags[spelling])}
        source, target = match(list(own), *wanted)
        place, best = Place(str(path), concept.line), concept.best.get(own[target]) if target else None
        terms = concept.terms[own[source]] if source else []
        yield from (TermEntry(place, term, best) if best else Note(place, "blank", term) for term in terms)
        if best and not terms:
            yield Note(place, "no_term", text=best)


class _WarningOptions(ReadOptions):
    """Options that log every notice as a warning: what a corpus can spare is a lost term in a glossary."""

    def tell(self, message: str, *, warning: bool = False) -> None:
        super().tell(message, warning=True)


def _read_messages(path: Path, options: ReadOptions) -> Iterator[TermEntry]:
    """Read the translated entries of a PO file. The corpus's reader counts the others."""
    from xindaya.corpus.interchange import read_po_pairs

    options = _WarningOptions(options.source, options.target, options.encoding)
    for source, target, name, line, _ in read_po_pairs(path, options).pairs:
        term, translation = " ".join(source.split()), " ".join(target.split())
        if term and translation:
            yield TermEntry(Place(name, line), term, translation)


def _read_sheets(path: Path, options: ReadOptions) -> Iterator[TermEntry | Note]:
    from xindaya.formats.xlsx import open_sheets

    with open_sheets(path) as sheets:
        tops = {top.table: top for top in (Place(str(path), 1, title) for title in sheets)}
        tables = {name: list(from_first_text(sheets[str(top.sheet)])) for name, top in tops.items()}
    found = read_sheets(tables, options, lambda name: read_table(tables[name], tops[name], options))
    for name, rows in tables.items():
        if rows:
            yield from found.get(name, [Note(tops[name], "sheet")])
