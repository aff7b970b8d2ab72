"""A source catalogue with its hashes, and the reading of its translations."""

import re
from dataclasses import replace

from xindaya.core.errors import InputError
from xindaya.core.units import State
from xindaya.formats.documents.catalogues.entries import SETTING, SINGLE, Entries, Entry, Forms
from xindaya.formats.documents.registry import parse_entries
from xindaya.project.catalogues.sentences import sentence_hashes
from xindaya.project.hashing import forms_hash, text_hash
from xindaya.project.records import Author, UnitRecord
from xindaya.project.update import Files

NO_TEXT = forms_hash({})
_WORD = re.compile(r"(?<![%$A-Za-z])[^\W\d_]")


class SourceCatalogue:
    """The entries of a source file. Unless it holds its translations too, one serves for all languages."""

    def __init__(self, file: Entries, language: str) -> None:
        self.file, self.language = file, language
        self.hashes = {
            key: forms_hash(one.original) for key, one in file.entries.items() if not one.is_locked
        }
        """The hash of each entry that may be translated, by key."""
        self.locked = file.entries.keys() - self.hashes.keys()

    def original(self, key: str) -> Forms:
        """Return the text of an entry that is to be translated."""
        return self.file.entries[key].original

    def is_prose(self, key: str) -> bool:
        """Tell whether an entry has words to translate. A `,` or a `%d %b` differs from key to key."""
        entry = self.file.entries[key]
        return entry.syntax != SETTING and any(map(_WORD.search, entry.original.values()))

    def record(self, key: str, original: Forms, target: str, state: State, author: Author) -> UnitRecord:
        """Return the record of a translation of `original`, whose own hash is `target`."""
        sentences = sentence_hashes(original, self.language)
        return UnitRecord(key, state, author, forms_hash(original), target, details=sentences)

    def read_translation(self, files: Files, data: bytes) -> Entries:
        """Parse a translation of this catalogue, so that the two have the same keys."""
        request = replace(files.source, data=data, name=(files.target or files.source).name)
        if not self.file.is_multilingual:
            request = replace(request, source=request.target)
        if not (entries := parse_entries(request, files.format)):
            raise InputError(
                f"{request.name} lacks the header of languages that its source has. Put it back."
            )
        entries.align_with(self.file)
        return entries


def target_hash(entry: Entry) -> str:
    """Return the hash of an entry's translation, which is the same for every way of being empty."""
    if len(texts := entry.texts) == 1 and (text := texts.get(SINGLE)):
        return text_hash(text)
    return NO_TEXT if entry.is_empty else forms_hash(texts)
