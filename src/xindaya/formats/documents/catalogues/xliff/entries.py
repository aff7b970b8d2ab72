"""Read and change the entries of an XLIFF file by key."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from xindaya.core.languages import find_language
from xindaya.core.units import State, least_trusted
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.xliff.codes import tagged_text
from xindaya.formats.documents.catalogues.xliff.limits import has_limits, max_characters
from xindaya.formats.documents.catalogues.xliff.merge import (
    ParsedXliff,
    merged,
    needs_new_skeleton,
    on_skeleton,
)
from xindaya.formats.documents.catalogues.xliff.segments import (
    Sentence,
    clear_targets,
    is_filled,
    joined,
    language_attribute,
    open_xliff,
)
from xindaya.formats.documents.catalogues.xliff.units import (
    Unit,
    has_several_files,
    keyed_sentences,
    read_units,
)
from xindaya.formats.documents.catalogues.xml_codes import remove, text_of
from xindaya.formats.documents.catalogues.xml_editor import XmlEditor, content_xml
from xindaya.formats.review import STATES
from xindaya.formats.xliff import note_of
from xindaya.formats.xliff_states import state_of
from xindaya.formats.xml import XML_SPACE, Element, find, line_of, local_name
from xindaya.text.plural_rules import plural_rule

_PLAIN_ATTRIBUTES = frozenset({"id", "resname", "datatype", XML_SPACE})
_EMPTY = b'<xliff version="1.2"/>'


class XliffEntries(Entries):
    """The sentences of an XLIFF 1.2 or 2 file. A group of gettext plurals is one entry."""

    is_bilingual = True

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._is_blank = not request.data.strip()
        self._file = open_xliff(replace(request, data=_EMPTY) if self._is_blank else request)
        root = self._file.root
        holders, attribute = language_attribute(root)
        if holders:
            self.language = holders[0].get(attribute)
            self.source_language = holders[0].get("srcLang") or holders[0].get("source-language")
        if language := find_language(self.language or "") or request.target:
            self.numbering = plural_rule(language).field
        self._has_limits = has_limits(request.data)
        self._is_monolingual = self._has_text_in_targets()
        """Whether each <source> is only a key, and the text to translate is the <target>, as in Symfony."""
        self._read(has_several_files(root))

    def _has_text_in_targets(self) -> bool:
        source, target = self.request.source, self.request.target
        is_project_source = bool(target) and source != target and find_language(self.language or "") == source
        return bool(self.language) and (self.language == self.source_language or is_project_source)

    def _read(self, names_files: bool) -> None:
        self._names_files, self._units = names_files, read_units(self._file.root, names_files)
        self._unit_keys: dict[str, str] = {}
        self.entries = {}
        for unit_key, unit in self._units.items():
            if unit.is_translatable and not self._has_limits and (entry := _plain_entry(unit.element)):
                self._unit_keys[unit_key], self.entries[unit_key] = unit_key, entry
                continue
            for key, sentences in unit.sentences.items():
                # Trados has a unit for all that lies between two paragraphs.
                if unit.is_translatable or text_of(sentences[0].source).strip():
                    self._unit_keys[key], self.entries[key] = unit_key, self._entry(unit, sentences)

        for key, entry in self.entries.items() if self._is_monolingual else ():
            if entry.texts.get(SINGLE):
                self.entries[key] = entry._replace(source=entry.texts)

    def _entry(self, unit: Unit, sentences: list[Sentence]) -> Entry:
        first = sentences[0]
        if unit.is_plural:
            source = {"one": tagged_text(first.source), "other": tagged_text(sentences[1].source)}
            forms = [one for one in sentences if one is first or one.segment.get("translate") != "no"]
            targets = {str(index): _translation(one) for index, one in enumerate(forms)}
        else:
            source, targets = {SINGLE: tagged_text(first.source)}, {SINGLE: _translation(first)}
        texts, has_markup, state = {}, False, None
        for form, target in targets.items():
            texts[form] = "" if target is None else tagged_text(target)
            has_markup = has_markup or (target is not None and len(target) > 0)
        if any(texts.values()):
            whole = first.target if first.mark is None else find(first.segment, "target")
            state = state_of(first.segment, whole, first.definition)
            state = State.NEEDS_REVIEW if state == State.NEW else state
        xml = (
            {form: "" if one is None else content_xml(one) for form, one in targets.items()}
            if has_markup
            else None
        )
        limit = max_characters(first.segment) if self._has_limits and len(unit.sentences) == 1 else None
        is_locked = first.is_locked or not unit.is_translatable
        return Entry(texts, line_of(first.segment), source, state, xml, is_locked, "", limit)

    def align_with(self, source: Entries) -> None:
        assert isinstance(source, XliffEntries)
        if source._names_files != self._names_files and not has_several_files(self._file.root):
            self._read(source._names_files)
        for unit_key, unit in self._units.items():
            is_alike = (
                unit_key in self.entries
                and unit_key in source.entries
                and unit.element.tag.endswith("trans-unit")
            )
            model = None if is_alike else source._units.get(unit_key)
            if model and len(model.sentences) == 1 and unit.sentences.keys() != model.sentences.keys():
                self._join(unit_key, unit, next(iter(model.sentences)))

        if source._is_monolingual and source is not self:
            self.entries = {key: entry._replace(source=None) for key, entry in self.entries.items()}

    def _join(self, unit_key: str, unit: Unit, key: str) -> None:
        """Read as one entry the sentences into which a translator's tool has split a unit of the source."""
        if unit.is_plural or not unit.sentences or not unit.sentences.keys() <= self.entries.keys():
            return
        parts = [self.entries.pop(one) for one in unit.sentences]
        source, target = (joined(unit.element, side) for side in ("source", "target"))
        states = [part.state or State.NEEDS_REVIEW for part in parts]
        entry = parts[0]._replace(
            source={SINGLE: tagged_text(source)}, texts={SINGLE: ""}, xml=None, state=None
        )
        if not all(part.is_empty for part in parts):
            xml = {SINGLE: content_xml(target)} if len(target) else None
            entry = entry._replace(texts={SINGLE: tagged_text(target)}, xml=xml, state=least_trusted(states))
        self._unit_keys[key], self.entries[key] = unit_key, entry

    def place(self, key: str) -> str:
        return f"line {self.entries[key].position}"

    def note(self, key: str) -> str:
        return note_of(next(iter(self._units[self._unit_keys[key]].sentences.values()))[0].segment)

    def extracted(self, keys: Collection[str]) -> bytes:
        wanted = set(keys)
        unit_keys, with_entries = {self._unit_keys[key] for key in wanted}, set(self._unit_keys.values())
        editor = XmlEditor(self._file)
        for unit_key, unit in self._units.items():
            element = editor.copies[unit.element]
            if unit_key in with_entries and unit_key not in unit_keys:
                remove(element)
            if unit_key not in unit_keys or not unit.is_translatable:
                continue
            if self._is_monolingual and not unit.is_plural:
                _move_targets_to_sources(element, unit_key)
            clear_targets(element)
            if not unit.is_plural:
                _keep_sentences(element, unit_key, wanted)
            # The number that tells a repeated id apart must not depend on which others are here.
            if (found := re.search(r"#\d+\Z", unit_key)) and not element.get("id", "").endswith(found[0]):
                element.set("id", element.get("id", "") + found[0])
        return self._file.encoded(editor.text())

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, XliffEntries)
        if not changes and not self._is_blank:
            return self.request.data
        self.align_with(source)
        own, tag = self, self.request.tag or self.request.target or self.request.source or ""
        if self._is_blank or needs_new_skeleton(self._file, source._file):
            data = on_skeleton(source._file, None if self._is_blank else self._file, tag)
            own = XliffEntries(replace(self.request, data=data, encoding=None))
            own.align_with(source)
        return merged(own._catalogue, source._catalogue, changes, tag)

    @property
    def _catalogue(self) -> ParsedXliff:
        return ParsedXliff(self._file, self._units, self._unit_keys, self.entries, self._is_monolingual)


def _plain_entry(unit: Element) -> Entry | None:
    """Read a <trans-unit> that has only plain text and no lock, as most have. Return None for any other."""
    if not len(unit) or not _PLAIN_ATTRIBUTES.issuperset(unit.keys()):
        return None
    source, *others = unit
    text, target = source.text or "", others[0] if others else None
    if not str(source.tag).endswith("}source") or len(source) or "\n" in text:
        return None
    if target is None:
        return Entry({SINGLE: ""}, line_of(unit), {SINGLE: text})
    translation, state = target.text or "", STATES.get(target.get("state", "translated"))
    if (
        not str(target.tag).endswith("}target")
        or len(target)
        or "\n" in translation
        or not translation.strip()
    ):
        return None
    return (
        Entry({SINGLE: translation}, line_of(unit), {SINGLE: text}, state)
        if state and state != State.NEW
        else None
    )


def _translation(sentence: Sentence) -> Element | None:
    """Return what holds a sentence's translation. A person may edit a stand-in, and leave it `new`."""
    target = sentence.target
    if sentence.is_translated or target is None:
        return target
    return target if is_filled(target) and tagged_text(target) != tagged_text(sentence.source) else None


def _move_targets_to_sources(unit: Element, unit_key: str) -> None:
    """Make a unit's text its source. The key that stood there becomes its name, which Symfony prefers."""
    for (sentence,) in keyed_sentences(unit, unit_key).values():
        source, target = sentence.source, _translation(sentence)
        if target is not None and tagged_text(target) != tagged_text(source):
            name = "name" if local_name(unit) == "unit" else "resname"
            unit.set(name, unit.get(name) or text_of(source))
            source.text, source[:] = target.text, list(target)


def _keep_sentences(unit: Element, unit_key: str, keys: Collection[str]) -> None:
    """Take out of a unit the sentences that are not wanted, so that the others keep their keys."""
    sentences = keyed_sentences(unit, unit_key)
    for key, (sentence,) in sentences.items() if len(sentences) > 1 else ():
        element, name = (sentence.segment, "id") if sentence.mark is None else (sentence.source, "mid")
        if key in keys:
            if key != unit_key:
                element.set(name, key.removeprefix(f"{unit_key}|"))
        elif sentence.mark is None:
            element.tag = element.tag.removesuffix("segment") + "ignorable"
            element.attrib.clear()
        else:
            remove(element)
