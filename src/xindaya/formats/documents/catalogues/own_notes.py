"""Tell the comments that people wrote in a translation from those that were copied from its source."""

import re
from collections.abc import Mapping

from xindaya.formats.documents.catalogues.entries import Entries, Entry


def own_notes(target: Entries, source: Entries, changes: Mapping[str, Entry | None]) -> dict[str, str]:
    """Return the notes of the entries that `changes` removes, where those may be a translator's.

    The source no longer has such an entry, so the others are the evidence. A note is taken for a copy if
    the source has it elsewhere, or if all the other notes are copies and it is in their script.
    """
    removed = (key for key, entry in changes.items() if entry is None and key in target.entries)
    leaving = {key: note for key in removed if (note := target.note(key))}
    if not leaving:
        return {}
    theirs = {source.note(key) for key in source.entries}
    others = {note for key in target.entries if key in source.entries and (note := target.note(key))}
    are_copies, are_ascii = bool(others) and others <= theirs, all(map(_has_ascii_words, theirs))
    return {
        key: note
        for key, note in leaving.items()
        if note not in theirs and (not are_copies or (are_ascii and not _has_ascii_words(note)))
    }


def as_xml_comment(note: str) -> str:
    """Return a note as the text of an XML comment, which may not hold two hyphens in a row."""
    return f" {re.sub('-(?=-)', '- ', ' '.join(note.split()))} "


def _has_ascii_words(note: str) -> bool:
    return note.isascii() or all(letter.isascii() for letter in note if letter.isalpha())
