"""Open a translation, with its source if it has one, and check it as its kind of file needs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import closest, find_language, script
from xindaya.core.types import NOWHERE, Fault
from xindaya.corpus.direction import MissingLanguageError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entries
from xindaya.formats.documents.registry import TEXT, parse_entries, read_document
from xindaya.formats.plain import peek, read_lines, suffix_of
from xindaya.formats.review import has_checksum
from xindaya.project.checking.catalogues import CatalogueCheck
from xindaya.project.checking.corpora import check_corpus
from xindaya.project.checking.inspection import Inspection, Unit
from xindaya.project.checking.languages import language_in, language_of

CORPUS = "corpus"
"""The format of a bilingual file that is no catalogue, such as TMX."""
TABLES = ("csv", "tsv")


class Translated(NamedTuple):
    """A translation to check. A file that holds its own source is given as both."""

    source: Path
    target: Path
    format: str
    source_language: str | None = None
    target_language: str | None = None
    tag: str | None = None
    """The target language as a file of several languages spells it."""
    only: str | None = None
    """The one language to check. A file in another is passed over."""


class _UnreadableError(Exception):
    """A file does not parse, and an issue says so."""


class FileChecker:
    """Checks files one by one. It parses a source catalogue once for all the translations that follow."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self._last_source: tuple[Path, Entries] | None = None

    def check(self, one: Translated) -> None:
        """Check a translation. One that is missing or does not parse is an issue, and no failure."""
        if not one.target.exists():
            message = f"There is no such file. Translate {one.source} to make it."
            self._inspection.add(Unit(os.fspath(one.target), str), [Fault("missing", message, NOWHERE)])
            return
        try:
            if one.source == one.target:
                self._check_bilingual(one)
            elif _is_wanted(one.target_language, one.only):
                self._check_pair(one)
        except _UnreadableError:
            self._inspection.files += 1

    @contextmanager
    def _reading(self, file: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._inspection.add_unreadable(os.fspath(file), error)
            raise _UnreadableError from error

    def _entries(
        self, file: Path, format: str, language: str | None = None, tag: str | None = None
    ) -> Entries | None:
        """Parse a catalogue in a language. `tag` picks the translations of one that holds several."""
        with self._reading(file):
            request = replace(_request(file, format, language), target=find_language(tag or ""), tag=tag)
            return parse_entries(request, format)

    def _check_bilingual(self, one: Translated) -> None:
        file, source, target = one.target, one.source_language, one.target_language or one.only
        is_corpus = one.format == CORPUS or (one.format in TABLES and _is_review(file))
        catalogue = None if is_corpus else self._entries(file, one.format)
        if not catalogue:
            with self._reading(file), suppress(*[MissingLanguageError] if one.only else []):
                check_corpus(self._inspection, file, source, target)
        elif catalogue.is_multilingual:
            for tag in [one.tag or target] if target else catalogue.languages:
                own = self._entries(file, one.format, source, tag)
                assert own
                self._check_entries(own, own, one.format, source, own.request.target)
        else:
            language = one.target_language or find_language(catalogue.language or "") or language_in(file)
            if _is_wanted(language, one.only):
                self._check_entries(catalogue, catalogue, one.format, source, language or one.only)

    def _check_pair(self, one: Translated) -> None:
        source = one.source_language or language_in(one.source, one.target)
        target = one.target_language or language_in(one.target, one.source)
        is_parsed = self._last_source and self._last_source[0] == one.source
        originals = (
            self._last_source[1]
            if self._last_source and is_parsed
            else self._entries(one.source, one.format, source)
        )
        if not originals:
            self._check_document(one._replace(source_language=source, target_language=target))
        elif originals.is_multilingual:
            self._check_bilingual(one._replace(source=one.target))
        else:
            self._last_source = one.source, originals
            catalogue = self._entries(one.target, one.format, target)
            assert catalogue
            with self._reading(one.target):
                catalogue.align_with(originals)
            own = originals.source_language if originals.is_bilingual else originals.language
            source = one.source_language or find_language(own or "") or source
            # A copy of the source may still have that one's label.
            label = find_language(catalogue.language or "")
            target = one.target_language or (label if label != source else None) or target
            self._check_entries(originals, catalogue, one.format, source, target)

    def _check_entries(
        self, originals: Entries, catalogue: Entries, format: str, source: str | None, target: str | None
    ) -> None:
        sources = (text for entry in originals.entries.values() for text in entry.original.values())
        targets = (text for entry in catalogue.entries.values() for text in entry.texts.values())
        source = (
            source
            or find_language(originals.source_language or "")
            or language_of(sources, are_messages=True)
        )
        CatalogueCheck(originals, catalogue, format, (source, target or language_of(targets))).run(
            self._inspection
        )

    def _check_document(self, one: Translated) -> None:
        source, target = one.source_language, one.target_language
        if one.format == TEXT and _is_line_for_line(one):
            check_corpus(self._inspection, (one.source, one.target), source, target)
            return
        # Catalogues have no need of these, which bring the sentence splitter and the web formats.
        from xindaya.project.checking.documents import check_document
        from xindaya.project.documents.update import parse_source
        from xindaya.project.update import Files

        with self._reading(one.source):
            original = parse_source(Files(one.format, _request(one.source, one.format, source), None))
        with self._reading(one.target):
            translation = original.parse_target(_request(one.target, one.format, target), ())
        for file, language in ((original, source), (translation, target)):
            file.language = language or language_of(unit.source.text for unit in file.units) or file.language
        check_document(self._inspection, original, translation, one.format)


def _request(file: Path, format: str, language: str | None) -> DocumentInput:
    return DocumentInput(os.fspath(file), read_document(file, format), source=language)


def _is_wanted(language: str | None, only: str | None) -> bool:
    return not (language and only) or bool(closest(language, [only]) and script(language) == script(only))


def _is_review(table: Path) -> bool:
    return has_checksum(peek(table)[0].replace(b"\0", b"").decode(errors="replace"))


def _is_line_for_line(one: Translated) -> bool:
    """Tell whether two texts are a corpus. In a .txt file, lines may have been joined or split."""
    if suffix_of(one.target) != ".txt":
        return True
    counts = {sum(1 for _ in read_lines(file)) for file in (one.source, one.target)}
    return len(counts) == 1
