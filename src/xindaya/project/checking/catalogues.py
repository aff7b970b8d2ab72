"""Check a catalogue, entry by entry."""

import re
from functools import partial

from xindaya.core.languages import base
from xindaya.core.progress import log
from xindaya.core.types import NOWHERE, Fault
from xindaya.formats.documents.catalogues.apple.variables import SYNTAX, resolved
from xindaya.formats.documents.catalogues.entries import SETTING, SINGLE, Entries, Entry, Forms
from xindaya.project.checking import build_rules
from xindaya.project.checking.inspection import Inspection, Unit
from xindaya.qa.limits import limit_faults, limit_in
from xindaya.qa.messages import MessageChecker

_IDENTIFIER = re.compile(r"\w+(?:[._:-]\w+)+")
_WITH_VARIABLES = ("stringsdict", "xcstrings")
_FEWEST_WORDS_WITH_ONE_SENSE = 3
_EXTRA = Fault("extra", "The source has no such key. Correct it, or take it out.", NOWHERE)


class CatalogueCheck:
    """The check of one translation against its source. A file that holds both is given as both."""

    def __init__(
        self, source: Entries, target: Entries, format: str, languages: tuple[str | None, str | None]
    ) -> None:
        self._source, self._target, self._format = source, target, format
        name, has_keys = target.request.name, _has_keys_for_sources(source)
        self._originals = {
            key: _own_text(one) if has_keys else one.original for key, one in source.entries.items()
        }
        if has_keys and source is target:
            log.warning("%s has keys in place of source texts. Give the source's file before it.", name)
            languages = languages[1], languages[1]
        # A regional variant needs only the messages in which it differs.
        self._is_variant = all(languages) and len({base(one or "") for one in languages}) == 1
        self._label = (target.request.tag or languages[1] or "") if target.is_multilingual else ""
        self._uncompiled = build_rules.uncompiled_keys(target) if format == "po" else set()
        find_fault = {"po": build_rules.header_fault, "qt": build_rules.surplus_fault}.get(format)
        self._header_fault = find_fault(target) if find_fault else None
        """What is wrong with the file's plural rule. It is then not held against each entry."""
        # Flutter, and Angular with its XLIFF, take an apostrophe for itself.
        may_quote = format != "xliff" and not name.lower().endswith(".arb")
        self._checker = (
            MessageChecker(*languages, numbering=target.numbering)
            .for_sources(
                (text for one in self._originals.values() for text in one.values()), may_quote=may_quote
            )
            .for_targets(entry.texts for entry in target.entries.values())
        )

    def run(self, inspection: Inspection) -> None:
        """Add the file's issues to an inspection."""
        source, target = self._source, self._target
        inspection.files += 1
        if self._header_fault:
            inspection.add(Unit(target.request.name, lambda: "line 1"), [self._header_fault])
        for key, fault in build_rules.unescaped_apostrophes(target) if self._format == "android" else ():
            inspection.add(self._unit(key), [fault])
        for key, own in source.entries.items():
            entry = target.entries.get(key)
            if not _is_text(own, self._originals[key]) or (entry and entry.is_locked):
                continue
            if entry and not entry.is_empty:
                self._check_entry(inspection, self._unit(key), own, entry)
            elif not self._is_variant:
                inspection.add_missing(
                    self._unit(key), "" if entry else f"{source.request.name}, {source.place(key)}"
                )
        for key, entry in target.entries.items():
            if key not in source.entries and _is_text(entry, entry.texts):
                inspection.add(self._unit(key), [_EXTRA])

    def _unit(self, key: str) -> Unit:
        texts = self._target.entries[key].texts if key in self._target.entries else {}
        position, original = partial(self._position, key), self._originals.get(key, {})
        unused = "It is fuzzy, and so not compiled." if key in self._uncompiled else ""
        return Unit(self._target.request.name, position, key, original, texts, unused)

    def _position(self, key: str) -> str:
        place = self._target.place(key) if key in self._target.entries else ""
        return ", ".join(filter(None, [place, self._label]))

    def _check_entry(self, inspection: Inspection, unit: Unit, own: Entry, entry: Entry) -> None:
        key, syntax = unit.key, own.syntax or entry.syntax
        if syntax == SYNTAX and self._format in _WITH_VARIABLES:
            unit = unit._replace(source=resolved(unit.source), target=resolved(unit.target))
        needed = None if SINGLE in entry.texts else self._target.plural_forms(key)
        if needed and self._header_fault and (self._format == "po" or len(entry.texts) > len(needed)):
            needed = None
        # A msgctxt is there to tell the senses of a short label apart.
        is_label = (
            self._format == "po" and len(unit.source.get(SINGLE, "").split()) < _FEWEST_WORDS_WITH_ONE_SENSE
        )
        checked = inspection.check(unit, self._checker, syntax, needed, context=key if is_label else "")
        if limit := own.max_length or entry.max_length or limit_in(self._source.note(key)):
            inspection.add(unit, limit_faults((one.target for one in checked.wordings), limit))
        if self._format == "po":
            inspection.add(unit, build_rules.line_break_faults(own.original, entry))


def _is_text(entry: Entry, forms: Forms) -> bool:
    return not entry.is_locked and entry.syntax != SETTING and any(map(str.strip, forms.values()))


def _has_keys_for_sources(catalogue: Entries) -> bool:
    """Tell whether a bilingual file has keys such as `menu.open` for its sources, as Symfony's may."""
    sources = [text for entry in catalogue.entries.values() for text in (entry.source or {}).values()]
    keys = sum(bool(_IDENTIFIER.fullmatch(text)) for text in sources)
    return keys > max(0.8 * len(sources), 2)


def _own_text(entry: Entry) -> Forms:
    """Return the text of an entry whose source is only a key."""
    names = {"0": "one", "1": "other"} if len(entry.texts) > 1 else {"0": "other"}
    return (
        entry.original
        if entry.is_empty
        else {names.get(form, form): text for form, text in entry.texts.items()}
    )
