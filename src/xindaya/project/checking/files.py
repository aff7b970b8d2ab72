"""Open a translation, with its source if it has one, and check it as its kind of file needs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from xindaya.core.errors import InputError
from xindaya.core.languages import closest, find_language
from xindaya.core.types import Fault
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entries
from xindaya.formats.documents.registry import TEXT, parse_entries, read_document
from xindaya.formats.review import has_checksum
from xindaya.project.checking.catalogues import check_catalogue
from xindaya.project.checking.corpora import check_corpus
from xindaya.project.checking.inspection import NOWHERE, Inspection, Unit
from xindaya.project.checking.languages import language_in, language_of

CORPUS = "corpus"
"""The format of a bilingual file that is no catalogue, such as TMX."""
_TABLES = ("csv", "tsv")
_Result = TypeVar("_Result")


class Named(NamedTuple):
    """A file, and what the issues call it."""

    path: Path
    name: str


class Translated(NamedTuple):
    """A translation to check. A file that holds its own source is given as both."""

    source: Named
    target: Named
    format: str
    source_language: str | None = None
    target_language: str | None = None
    tag: str | None = None
    """The target language as a file of several languages spells it."""
    only: str | None = None
    """The one language to check, if the file is to be passed over when it is in another."""


class _UnreadableError(Exception):
    """A file does not parse, and an issue says so."""


class FileChecker:
    """Checks files one by one. It parses a source catalogue once for all the translations that follow."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self._last_source: tuple[Named, Entries] | None = None

    def check(self, one: Translated) -> None:
        """Check a translation. One that is missing or does not parse is an issue, and no failure."""
        if not one.target.path.exists():
            fault = Fault(
                "missing", f"There is no such file. Translate {one.source.name} to make it.", NOWHERE
            )
            self._inspection.add(Unit(one.target.name, str), [fault])
            return
        try:
            (self._check_bilingual if one.source == one.target else self._check_pair)(one)
        except _UnreadableError:
            self._inspection.files += 1

    def _read(self, file: Named, read: Callable[[], _Result]) -> _Result:
        try:
            return read()
        except InputError as error:
            self._inspection.add_unreadable(file.name, error)
            raise _UnreadableError from error

    def _request(self, file: Named, format: str) -> DocumentInput:
        return DocumentInput(file.name, read_document(file.path, format))

    def _entries(self, file: Named, request: DocumentInput, format: str) -> Entries | None:
        return self._read(file, partial(parse_entries, request, format))

    def _check_bilingual(self, one: Translated) -> None:
        file, source, target = one.target, one.source_language, one.target_language or one.only
        request = None if one.format == CORPUS else self._request(file, one.format)
        is_review = (
            request and one.format in _TABLES and has_checksum(request.data[:65536].decode(errors="replace"))
        )
        catalogue = self._entries(file, request, one.format) if request and not is_review else None
        if not request or not catalogue:
            check_corpus(self._inspection, file.path, file.name, source, target)
        elif catalogue.is_multilingual:
            wanted = [one.tag or target] if target else catalogue.languages
            for tag in wanted:
                language = find_language(tag or "")
                own = self._entries(
                    file, replace(request, source=source, target=language, tag=tag), one.format
                )
                assert own
                self._check_entries(one._replace(target_language=language), own, own)
        else:
            named = find_language(catalogue.language or "") or language_in(file.path)
            if not (one.only and named and not closest(named, [one.only])):
                self._check_entries(
                    one._replace(target_language=one.target_language or named or one.only),
                    catalogue,
                    catalogue,
                )

    def _check_pair(self, one: Translated) -> None:
        source = one.source_language or language_in(one.source.path, one.target.path)
        target = one.target_language or language_in(one.target.path, one.source.path)
        if self._last_source and self._last_source[0] == one.source:
            originals: Entries | None = self._last_source[1]
        else:
            request = replace(self._request(one.source, one.format), source=source)
            originals = None if one.format == TEXT else self._entries(one.source, request, one.format)
        if originals and originals.is_multilingual:
            self._check_bilingual(one._replace(source=one.target))
        elif originals:
            self._last_source = one.source, originals
            catalogue = self._entries(
                one.target, replace(self._request(one.target, one.format), source=target), one.format
            )
            assert catalogue
            self._read(one.target, partial(catalogue.align_with, originals))
            own = originals.source_language if originals.is_bilingual else originals.language
            source = one.source_language or find_language(own or "") or source
            target = one.target_language or find_language(catalogue.language or "") or target
            self._check_entries(
                one._replace(source_language=source, target_language=target), originals, catalogue
            )
        else:
            self._check_document(one._replace(source_language=source, target_language=target))

    def _check_entries(self, one: Translated, originals: Entries, catalogue: Entries) -> None:
        sources = (text for entry in originals.entries.values() for text in entry.original.values())
        targets = (text for entry in catalogue.entries.values() for text in entry.texts.values())
        source = (
            one.source_language
            or find_language(originals.source_language or "")
            or language_of(sources, are_messages=True)
        )
        languages = source, one.target_language or language_of(targets)
        check_catalogue(self._inspection, originals, catalogue, one.format, languages)

    def _check_document(self, one: Translated) -> None:
        check_corpus(
            self._inspection,
            (one.source.path, one.target.path),
            one.target.name,
            one.source_language,
            one.target_language,
        )
