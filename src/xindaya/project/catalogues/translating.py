"""Translate some entries of a catalogue with its format's filter, and read the result back as entries."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from xindaya.core.units import State, TranslatedUnit, least_trusted
from xindaya.formats.documents.catalogues.catalogue import Catalogue
from xindaya.formats.documents.catalogues.entries import Entries
from xindaya.formats.documents.registry import parse_document
from xindaya.pipeline.targets import untranslated
from xindaya.project.catalogues.revised_messages import RevisedMessage
from xindaya.project.catalogues.source import SourceCatalogue
from xindaya.project.update import Files, Translate


class TranslatedEntries(NamedTuple):
    """The file that a filter wrote, with what is known of each entry that was translated."""

    file: Entries
    states: Mapping[str, State]
    """The state of each entry's least trusted sentence. An entry with no words has none."""
    notices: list[tuple[str, str]]


def translate_entries(
    files: Files,
    source: SourceCatalogue,
    keys: Collection[str],
    kept: Mapping[str, Mapping[str, str]],
    translate: Translate,
    *,
    is_whole: bool,
) -> TranslatedEntries:
    """Translate the entries with these keys. `kept` has the sentences that each keeps, by source hash.

    With `is_whole`, the file also has all other entries, untranslated, and so can become a new target.
    """
    if is_whole and source.file.has_fallback:
        data = source.file.extracted(source.hashes)
    elif is_whole and not source.file.is_bilingual:
        data = files.source.data
    else:
        data = source.file.extracted(source.file.entries if is_whole else keys)
    catalogue = parse_document(replace(files.source, data=data), files.format)
    assert isinstance(catalogue, Catalogue)
    owners = {
        one: catalogue.entry_key(message) for message in catalogue.messages for one in message.fragments
    }
    units, wanted = list(catalogue.units()), set(keys)
    owner_of = {unit.key: owners[one] for unit, one in zip(units, catalogue.fragments, strict=True)}

    messages = [
        # The filter counted the lines of an extract, which nobody sees.
        RevisedMessage(
            replace(unit, place=f"key {key}"), kept.get(key, {}), source.language, files.source.target or ""
        )
        for unit in units
        if (key := owner_of[unit.key]) in wanted
    ]
    translated = iter(translate([unit for one in messages for unit in one.units], catalogue.for_review))
    done = {result.unit.key: result for result in (one.joined(translated) for one in messages)}
    results = [done.get(unit.key) or untranslated(unit)._replace(language=source.language) for unit in units]
    written = source.read_translation(files, b"".join(catalogue.merge([results])))
    places = {message.place: f"key {catalogue.entry_key(message)}" for message in catalogue.messages}
    notices = [(places.get(place, place), message) for place, message in catalogue.notices]
    return TranslatedEntries(written, _states(catalogue.for_review(done.values()), owner_of), notices)


def _states(results: Iterable[TranslatedUnit], owner_of: Mapping[str, str]) -> dict[str, State]:
    states: dict[str, list[State]] = {}
    for result in results:
        own = [target.state for target in result.targets if target.state != State.NEW]
        if not result.targets and result.translation.text != result.unit.source.text:
            own.append(State.MACHINE)
        states.setdefault(owner_of[result.unit.key], []).extend(own)
    return {key: least_trusted(own) for key, own in states.items() if own}
