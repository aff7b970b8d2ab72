"""Tell people's edits of a catalogue from what was last written there."""

import re
from collections.abc import Container, Mapping, Sequence

from xindaya.core.languages import base
from xindaya.core.units import CONFIRMED, State
from xindaya.formats.documents.catalogues.entries import Entry
from xindaya.project.catalogues.source import SourceCatalogue, target_hash
from xindaya.project.hashing import forms_hash
from xindaya.project.records import Author, UnitRecord
from xindaya.text.words import width

_DRAFT = (State.MACHINE, State.NEEDS_REVIEW)
_CAT_FILES = (".sdlxliff", ".mqxliff")
_TWO_WORDS = re.compile(r"[^\W\d] +[^\W\d]|[\u3400-\u9fff]{3}")
_SHORTEST_SENTENCE = 25
_FEWEST_FILLED, _LEAST_SHARE_FILLED = 3, 0.02


def read_back(
    source: SourceCatalogue,
    entries: Mapping[str, Entry],
    recorded: Sequence[UnitRecord],
    settled: Container[str],
    language: str,
) -> dict[str, UnitRecord]:
    """Return a record for each translation among a target's entries, under the source that it was made for.

    An entry that a person has emptied gets none, and so is translated again. Nor does one that only the
    target has, which is never touched, or one that is `settled`.
    """
    hashes = {key: target_hash(entry) for key, entry in entries.items() if key not in settled}
    last: dict[str, UnitRecord] = {}
    for unit in recorded:
        # A kill or a merge may have left two lines for one key. If neither fits, the earlier is the safer.
        if unit.key not in last or unit.target == hashes.get(unit.key):
            last[unit.key] = unit
    units, edited = {}, []
    for key, target in hashes.items():
        entry = entries[key]
        if (known := last.get(key)) and known.target == target:
            units[key] = _with_state(known, entry.state) if entry.state else known
        elif (known or key in source.hashes) and not _is_gap(source, key, entry):
            edited.append(key)
    if not edited:
        return units
    copies = [key for key in edited if key not in last and hashes[key] == source.hashes.get(key)]
    # Two varieties of one language have most of their sentences in common.
    copies = [] if base(language) == base(source.language) else copies
    untranslated, doubtful = _sort_copies(
        source, entries, copies, len(entries) if recorded or settled else len(edited)
    )

    by_hashes = {(unit.source, unit.target): unit for unit in recorded}
    drafts = {unit.target: unit for unit in recorded if unit.key not in entries and not unit.is_human}
    for key in edited:
        entry, target, known = entries[key], hashes[key], last.get(key)
        moved = by_hashes.get((source.hashes.get(key, ""), target))
        state = State.NEEDS_REVIEW if key in doubtful else _state_after_edit(source, entry, known)
        if moved and (moved.source != source.hashes.get(moved.key) or moved.key == key):
            # It has been renamed in both files at once.
            units[key] = _with_state(moved._replace(key=key), entry.state)
        elif entry.state in _DRAFT and target in drafts:
            # A tool such as msgmerge has put the model's old text under a changed source.
            units[key] = drafts[target]._replace(key=key)
        elif known and not _shows_new_source(source, entry, known):
            units[key] = known._replace(state=state, author=Author.PERSON, target=target)
        elif key not in untranslated:
            original = entry.source or source.original(key)
            units[key] = source.record(key, original, target, state, Author.PERSON)
    return units


def _state_after_edit(source: SourceCatalogue, entry: Entry, known: UnitRecord | None) -> State:
    """Return the state of a person's text. To correct a draft confirms it, even if its flag is left on."""
    if entry.state in CONFIRMED:
        return entry.state
    # In Trados and memoQ, translators confirm each segment themselves.
    is_by_hand = known and known.state in _DRAFT and not source.file.request.name.lower().endswith(_CAT_FILES)
    return State.TRANSLATED if entry.state is None or is_by_hand else State.NEEDS_REVIEW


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
        return unit._replace(state=marked, author=Author.PERSON)
    # The model's text is confirmed only where a person has said so in the lock file.
    if marked in _DRAFT and unit.state in CONFIRMED and unit.author != Author.MODEL:
        return unit._replace(state=State.NEEDS_REVIEW)
    return unit


def _sort_copies(
    source: SourceCatalogue, entries: Mapping[str, Entry], copies: Sequence[str], among: int
) -> tuple[set[str], set[str]]:
    """Sort the unrecorded entries that repeat their source into the untranslated and the doubtful.

    A word or a name is often rightly the same in two languages, but a sentence seldom is. Many such sentences
    show that the target was begun as a copy of its source, or that a tool has filled its gaps from there.
    """
    lengths = {key: max(map(width, entries[key].texts.values())) for key in copies if source.is_prose(key)}
    phrases = [key for key in lengths if any(map(_TWO_WORDS.search, entries[key].texts.values()))]
    if phrases and len(copies) == among:
        return set(copies), set()
    sentences = {key for key in phrases if lengths[key] >= _SHORTEST_SENTENCE and entries[key].state is None}
    is_filled = len(sentences) >= max(_FEWEST_FILLED, _LEAST_SHARE_FILLED * among)
    return (sentences, set()) if is_filled else (set(), sentences)
