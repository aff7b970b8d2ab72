"""Open a catalogue's target, and write changed entries into it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.languages import find_language
from xindaya.core.units import CONFIRMED
from xindaya.formats.documents.catalogues.entries import Entries, Entry
from xindaya.project.catalogues.source import SourceCatalogue
from xindaya.project.update import Files

_MOST_ALWAYS_READ_AGAIN = 5000
"""A larger file is parsed again only if it may not hold its changes as they were given."""


class Written(NamedTuple):
    """A target with some changes in it."""

    data: bytes
    entries: Mapping[str, Entry]
    """Its entries as the next run will read them."""


def read_target(files: Files, source: SourceCatalogue) -> Entries | None:
    """Parse the target, or return None if it is still to be made."""
    if source.file.is_multilingual and (not files.target or files.target.data == files.source.data):
        return source.file
    if files.target and files.target.data.strip():
        return source.read_translation(files, files.target.data)
    # A translator's XLIFF may come with some of its targets.
    is_begun = source.file.is_bilingual and find_language(source.file.language or "") == files.source.target
    return source.read_translation(files, files.source.data) if is_begun else None


def with_changes(
    files: Files, source: SourceCatalogue, target: Entries, changes: Mapping[str, Entry | None], *, fit: bool
) -> Written:
    """Set some entries of a target, and remove those that map to None.

    `fit` says that the format's own filter wrote them all, for this file's plural forms.
    """
    if source.file.is_bilingual:
        # A bilingual file has every unit, even one that is not to be translated.
        locked = {key: source.file.entries[key] for key in sorted(source.locked) if key not in target.entries}
        changes = {**changes, **locked}
    changes = {key: entry for key, entry in changes.items() if not _has_already(source, target, key, entry)}
    if not changes:
        return Written(target.request.data, target.entries)
    data = target.updated(source.file, changes)
    if fit and len(target.entries) > _MOST_ALWAYS_READ_AGAIN and not _may_collide(source, target, changes):
        return Written(data, target.entries | {key: entry for key, entry in changes.items() if entry})
    entries = source.read_translation(files, data).entries
    for key, entry in target.entries.items():
        if key not in changes and (key not in entries or entries[key].texts != entry.texts):
            raise InputError(
                f"{target.request.name}, {target.place(key)}: the file cannot be updated without changing "
                f"{key}. Rename or remove that entry."
            )
    return Written(data, entries)


def _may_collide(source: SourceCatalogue, target: Entries, changed: Collection[str]) -> bool:
    """Tell whether a changed key may nest with one that only the target has, as `a.b` does with `a`."""
    own = tuple(target.entries.keys() - source.file.entries.keys() - set(changed))
    new = tuple(key for key in changed if key not in target.entries)
    return any(key.startswith(own) for key in new) or any(key.startswith(new) for key in own)


def _has_already(source: SourceCatalogue, target: Entries, key: str, entry: Entry | None) -> bool:
    """Tell whether a target has an entry as it is to be set, or lacks one that has nothing to set."""
    if not (held := target.entries.get(key)):
        return not entry or not (entry.texts or entry.source)
    return bool(
        entry
        and (held.texts, held.xml) == (entry.texts, entry.xml)
        and (held.state is None or (held.state in CONFIRMED) == (entry.state in CONFIRMED))
        and held.source in (None, source.original(key))
    )
