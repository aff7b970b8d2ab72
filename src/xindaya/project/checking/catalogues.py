"""Check a catalogue, entry by entry."""

import re
from functools import partial

from xindaya.core.languages import base
from xindaya.core.progress import log
from xindaya.core.types import Fault
from xindaya.formats.documents.catalogues.apple.variables import resolved
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Forms
from xindaya.formats.documents.catalogues.property_settings import is_setting
from xindaya.project.checking.build_rules import (
    header_fault,
    line_break_faults,
    uncompiled_keys,
    unescaped_apostrophes,
)
from xindaya.project.checking.inspection import MISSING, NOWHERE, Inspection, Unit
from xindaya.qa.limits import limit_faults, limit_in
from xindaya.qa.messages import MessageChecker

_IDENTIFIER = re.compile(r"\w+(?:[._:-]\w+)+")
_WITH_VARIABLES = ("stringsdict", "xcstrings")
_FEWEST_WORDS_WITH_ONE_SENSE = 3


def check_catalogue(
    inspection: Inspection,
    source: Entries,
    target: Entries,
    format: str,
    languages: tuple[str | None, str | None],
) -> None:
    """Check a translation against its source. A file that holds both is given as both."""
    name = target.request.name

    def position(key: str) -> str:
        own = target.place(key) if key in target.entries else ""
        return ", ".join(filter(None, [own, target.is_multilingual and (target.request.tag or languages[1])]))

    originals = _originals(source)
    if source is target and _are_identifiers(source):
        log.warning("%s has keys in place of source texts. Give the source's file before it.", name)
        originals = {
            key: entry.texts if not entry.is_empty else entry.original
            for key, entry in source.entries.items()
        }
        languages = languages[1], languages[1]
    texts = (text for forms in originals.values() for text in forms.values())
    # Flutter and Angular, which writes XLIFF, take an apostrophe for itself.
    may_quote = format != "xliff" and not name.lower().endswith(".arb")
    checker = MessageChecker(*languages, numbering=target.numbering).for_sources(texts, may_quote=may_quote)
    checker = checker.for_targets(entry.texts for entry in target.entries.values())
    # A regional variant needs only the messages in which it differs.
    is_variant = languages[0] and languages[1] and base(languages[0]) == base(languages[1])
    inspection.files += 1
    uncompiled = uncompiled_keys(target) if format == "po" else set()
    if bad_header := format == "po" and header_fault(target):
        inspection.add(Unit(name, lambda: "line 1"), [bad_header])
    for key, fault in unescaped_apostrophes(target) if format == "android" else ():
        inspection.add(
            Unit(name, partial(position, key), key, originals.get(key, {}), target.entries[key].texts),
            [fault],
        )
    for key, own in source.entries.items():
        entry, original = target.entries.get(key), originals[key]
        is_text = own.syntax != "setting" and not (
            format == "properties" and is_setting(key, original[SINGLE])
        )
        if own.is_locked or not is_text or not any(text.strip() for text in original.values()):
            continue
        unit = Unit(
            name, partial(position, key), key, original, entry.texts if entry else {}, key in uncompiled
        )
        if not entry or entry.is_empty:
            inspection.add(unit, [MISSING] if not is_variant and not (entry and entry.is_locked) else [])
            continue
        if "objc-format" in (own.syntax, entry.syntax) and format in _WITH_VARIABLES:
            unit = unit._replace(source=resolved(original), target=resolved(entry.texts))
        needed = None if SINGLE in entry.texts or bad_header else target.plural_forms(key)
        note = source.note(key)
        # A msgctxt is there to tell the senses of a short label apart.
        is_short = format == "po" and len(original.get(SINGLE, "").split()) < _FEWEST_WORDS_WITH_ONE_SENSE
        checked = inspection.check(unit, checker, own.syntax or entry.syntax, needed, key if is_short else "")
        if limit := own.max_length or entry.max_length or (note and limit_in(note)):
            inspection.add(unit, limit_faults((one.target for one in checked.wordings), limit))
        if format == "po":
            inspection.add(unit, line_break_faults(own.original, entry))
    for key, entry in target.entries.items():
        if key not in source.entries and not entry.is_empty and entry.syntax != "setting":
            fault = Fault("extra", "The source has no such key. Correct it, or take it out.", NOWHERE)
            inspection.add(Unit(name, partial(position, key), key, {}, entry.texts), [fault])


def _are_identifiers(catalogue: Entries) -> bool:
    """Tell whether a bilingual file has keys such as `menu.open` for sources, as Symfony's may."""
    sources = [text for entry in catalogue.entries.values() for text in (entry.source or {}).values()]
    return len(sources) > 2 and sum(bool(_IDENTIFIER.fullmatch(text)) for text in sources) > 0.8 * len(
        sources
    )


def _originals(source: Entries) -> dict[str, Forms]:
    """Return the text of each entry of a source. Where its own sources are keys, that is its translation."""
    if not _are_identifiers(source):
        return {key: entry.original for key, entry in source.entries.items()}
    names = {"0": "one", "1": "other"}
    return {
        key: {names.get(form, form): text for form, text in entry.texts.items()}
        if not entry.is_empty
        else entry.original
        for key, entry in source.entries.items()
    }
