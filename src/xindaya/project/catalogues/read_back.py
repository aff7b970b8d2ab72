"""Tell people's edits of a catalogue from what was last written there."""

from collections.abc import Mapping, Sequence

from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.project.catalogues.source import SourceCatalogue, target_hash
from xindaya.project.hashing import forms_hash
from xindaya.project.records import Author, UnitRecord


def read_back(
    source: SourceCatalogue, entries: Mapping[str, Entry], recorded: Sequence[UnitRecord]
) -> dict[str, UnitRecord]:
    """Return a record for each translation among a target's entries, under the source that it was made for.

    An entry that a person has emptied gets none, and so is translated again. Nor does one that only the
    target has, which is never touched.
    """
    hashes = {key: target_hash(entry) for key, entry in entries.items()}
    last: dict[str, UnitRecord] = {}
    for unit in recorded:
        # A kill or a merge may have left two lines for one key. If neither fits, the earlier is the safer.
        if unit.key not in last or unit.target == hashes.get(unit.key):
            last[unit.key] = unit
    units, edited = {}, []
    for key, entry in entries.items():
        if (known := last.get(key)) and known.target == hashes[key]:
            units[key] = _with_state(known, entry.state) if entry.state else known
        elif (known or key in source.hashes) and not _is_gap(source, key, entry):
            edited.append(key)
    if not edited or (not recorded and _is_copy_of_source(source, entries, hashes)):
        return units

    by_hashes = {(unit.source, unit.target): unit for unit in recorded}
    drafts = {unit.target: unit for unit in recorded if unit.key not in hashes and not unit.is_human}
    for key in edited:
        entry, target, known = entries[key], hashes[key], last.get(key)
        state = (
            entry.state
            if entry.state in CONFIRMED
            else State.NEEDS_REVIEW
            if entry.state
            else State.TRANSLATED
        )
        moved = by_hashes.get((source.hashes.get(key, ""), target))
        if moved and (moved.source != source.hashes.get(moved.key) or moved.key == key):
            # It has been renamed in both files at once.
            units[key] = _with_state(moved._replace(key=key), entry.state)
        elif state == State.NEEDS_REVIEW and target in drafts:
            # A tool such as msgmerge has put the model's old text under a changed source.
            units[key] = drafts[target]._replace(key=key)
        elif known and not _shows_new_source(source, entry, known):
            units[key] = known._replace(state=state, author=Author.PERSON, target=target)
        else:
            units[key] = source.record(
                key, entry.source or source.original(key), target, state, Author.PERSON
            )
    return units


def _is_gap(source: SourceCatalogue, key: str, entry: Entry) -> bool:
    """Tell whether an entry waits for a translation. An empty separator or setting is a person's choice."""
    return entry.is_empty and (key not in source.hashes or source.file.is_bilingual or source.is_prose(key))


def _shows_new_source(source: SourceCatalogue, entry: Entry, known: UnitRecord) -> bool:
    """Tell whether a bilingual target was given a changed source by another tool, before it was edited."""
    if not entry.source or source.file.is_multilingual:
        return False
    return forms_hash(entry.source) == source.hashes.get(known.key) != known.source


def _with_state(unit: UnitRecord, marked: State | None) -> UnitRecord:
    """Follow the state that the file gives an unedited entry, where a person has confirmed or doubted it."""
    if marked in CONFIRMED and unit.state not in (marked, State.NEW):
        return unit._replace(state=marked)
    if marked in (State.MACHINE, State.NEEDS_REVIEW) and unit.state in CONFIRMED:
        return unit._replace(state=State.NEEDS_REVIEW, author=Author.PERSON if unit.is_human else unit.author)
    return unit


def _is_copy_of_source(
    source: SourceCatalogue, entries: Mapping[str, Entry], hashes: Mapping[str, str]
) -> bool:
    """Tell whether a target was begun as a copy of its source, and has nothing translated yet.

    A few single words, such as `OK`, may rightly be the same in both languages.
    """
    filled = {key: entry for key, entry in entries.items() if not entry.is_empty}
    return all(source.hashes.get(key, hashes[key]) == hashes[key] for key in filled) and any(
        " " in text or not text.isascii() for entry in filled.values() for text in entry.texts.values()
    )
