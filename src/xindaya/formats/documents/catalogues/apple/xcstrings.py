"""Xcode's string catalogues, which hold every language in one JSON file."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.apple.filter import AppleCatalogue
from xindaya.formats.documents.catalogues.apple.json_splicing import JsonText
from xindaya.formats.documents.catalogues.apple.localizations import (
    Localization,
    make_localization,
    read_localization,
    state_of,
)
from xindaya.formats.documents.catalogues.apple.variables import syntax_of
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.documents.line_ends import LineNumbers
from xindaya.formats.locales import is_spelling_of, spelling

Record = dict[str, Any]
"""All that the file has under one key: a comment, some flags, and a localization for each language."""


class XcstringsEntries(Entries):
    """The entries of a string catalogue, with their translations into the request's target.

    With no target, they have those of the file's one other language, if it has only one.
    """

    is_bilingual = is_multilingual = True

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._text = request.text()
        self._root = _parsed(self._text, request.name)
        try:
            self._records: dict[str, Record] = self._root["strings"]
            self.source_language = "" + self._root["sourceLanguage"]
            names = {name for record in self._records.values() for name in record.get("localizations", ())}
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(
                f'{request.name} is no string catalogue, which has "sourceLanguage" and "strings". '
                'For other JSON, give `format="json"`.'
            ) from error
        self.languages = others = sorted(names - {self.source_language})
        if tag := request.target and (request.tag or request.target):
            self.language = _spelling(tag, self.source_language, others)
        elif len(others) == 1:
            self.language = others[0]
        for index, (key, record) in enumerate(self._records.items()):
            try:
                self.entries[key] = self._entry(key, record, index)
            except (AttributeError, KeyError, TypeError, RecursionError) as error:
                place = f"{request.name}, {self.place(key)}"
                raise InputError(f"{place}: Xcode would not read this entry. Repair it there.") from error

    def _entry(self, key: str, record: Record, index: int) -> Entry:
        localizations = record.get("localizations", {})
        source = localizations.get(self.source_language)
        original = (source and read_localization(source)[0]) or {SINGLE: key}
        own = localizations.get(self.language)
        texts, states = read_localization(own) if own else ({}, set())
        if self.language == self.source_language:
            texts, states = original, {"translated"}
        elif states == {"new"} and {*texts.values()} <= {"", *original.values()}:
            # Xcode fills a new variation with the source's text.
            texts = {}
        # A stale entry is one that the program no longer uses.
        is_locked = record.get("shouldTranslate") is False or record.get("extractionState") == "stale"
        state = state_of(states) if any(texts.values()) else None
        return Entry(texts, index, original, state, None, is_locked, syntax_of(original))

    @cached_property
    def _places(self) -> dict[str, str]:
        text, lines = JsonText(self._text), LineNumbers(self._text)
        *_, strings = (one for one in text.members(text.start) if one.name == "strings")
        return {one.name: lines.place(one.name_start) for one in text.members(strings.value_start)}

    def place(self, key: str) -> str:
        return self._places[key]

    def note(self, key: str) -> str:
        return str(self._records[key].get("comment") or "")

    def extracted(self, keys: Collection[str]) -> bytes:
        wanted = set(keys)
        records = {key: self._untranslated(key) for key in self._records if key in wanted}
        return (
            json.dumps(self._root | {"strings": records}, indent=2, separators=(",", " : ")).encode() + b"\n"
        )

    def _untranslated(self, key: str) -> Record:
        record = self._records[key]
        return _with_localizations(record, {self.source_language or "": self._source_of(record)})

    def _source_of(self, record: Record) -> Localization:
        source: Localization = record.get("localizations", {}).get(self.source_language) or {}
        return source

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        """Return the file with the target's localizations changed. Only a key that `source` lacks can go."""
        assert isinstance(source, XcstringsEntries)
        added = insertions(self.entries, source.entries, changes)
        records = {}
        for anchor in (None, *self._records):
            if anchor is not None and (anchor not in changes or changes[anchor] or anchor in source.entries):
                records[anchor] = self._records[anchor]
            records |= {key: source._untranslated(key) for key in added.get(anchor, ())}
        for key, entry in changes.items():
            if key in records:
                records[key] = self._translated(key, records[key], entry, source)
        text = JsonText(self._text).rewritten(self._root, self._root | {"strings": records})
        return self.request.encoded(text)

    def _translated(
        self, key: str, record: Record, entry: Entry | None, source: "XcstringsEntries"
    ) -> Record:
        localizations = dict(record.get("localizations", {}))
        if (
            key in source.entries
            and key in self.entries
            and source.entries[key].source != self.entries[key].source
        ):
            localizations[self.source_language] = source._source_of(source._records[key])
        stays_empty = entry and entry.is_empty and key in self.entries and self.entries[key].is_empty
        if self.language and self.language != self.source_language and not stays_empty:
            own, original = (localizations.get(name) or {} for name in (self.language, self.source_language))
            localizations[self.language] = entry and make_localization(
                entry.texts, entry.state, own, original
            )
        return _with_localizations(record, localizations)


class Xcstrings(AppleCatalogue[XcstringsEntries]):
    """The filter for a string catalogue. It adds the target's localization to each entry that has none."""

    def read(self, request: DocumentInput) -> XcstringsEntries:
        return XcstringsEntries(request)


def _with_localizations(record: Record, localizations: Mapping[str, Localization | None]) -> Record:
    """Return a record that has those of the localizations that are not empty. Xcode sorts both by name."""
    kept = {name: localization for name, localization in sorted(localizations.items()) if localization}
    fields = sorted((record | {"localizations": kept}).items())
    return {name: value for name, value in fields if kept or name != "localizations"}


def _parsed(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f"{name}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else name
        raise InputError(
            f"{place}: this is not valid JSON, as a string catalogue is. Repair it there."
        ) from error


def _spelling(tag: str, source: str, others: Sequence[str]) -> str:
    """Return the file's own name for a language, or else Apple's."""
    apple, names = (
        spelling(tag, "apple"),
        {name.replace("_", "-").lower(): name for name in (source, *others)},
    )
    # The source's `en` is not the `en-US` that is to be added beside it.
    alike = (name for name in others if is_spelling_of(name, tag))
    return names.get(tag.lower()) or names.get(apple.lower()) or next(alike, apple)
