"""Set and remove the sentences of an XLIFF translation, and give it the units that its source has gained."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from xindaya.core.units import State
from xindaya.formats.documents.catalogues.entries import SINGLE, Entry
from xindaya.formats.documents.catalogues.own_notes import as_xml_comment
from xindaya.formats.documents.catalogues.xliff.codes import tagged_text
from xindaya.formats.documents.catalogues.xliff.locked_content import (
    copy_locked_content,
    locked_units,
    references,
)
from xindaya.formats.documents.catalogues.xliff.segments import (
    Sentence,
    clear_targets,
    copy_ignorables,
    finish,
    fit_plural_units,
    language_attribute,
    sentences_of,
    with_targets,
)
from xindaya.formats.documents.catalogues.xliff.units import (
    UNIT_TAGS,
    Unit,
    file_name,
    has_several_files,
    keyed_sentences,
    read_units,
)
from xindaya.formats.documents.catalogues.xml_codes import (
    empty_copy,
    insert_after,
    insert_before,
    remove,
    text_of,
)
from xindaya.formats.documents.catalogues.xml_editor import XmlEditor, content_xml, set_content_xml
from xindaya.formats.documents.catalogues.xml_spans import XmlFile
from xindaya.formats.xliff_states import MEMOQ, TRADOS, clear_state
from xindaya.formats.xml import ILLEGAL_CHARACTER, Element, children, find, local_name

_PARTS = (*UNIT_TAGS, "{*}file")


class ParsedXliff(NamedTuple):
    """An XLIFF file as its `Entries` has read it."""

    file: XmlFile
    units: Mapping[str, Unit]
    unit_keys: Mapping[str, str]
    """The key of each entry's unit."""
    entries: Mapping[str, Entry]
    is_monolingual: bool
    """Whether its sources are only keys, which a translation may spell in its own way."""


def needs_new_skeleton(own: XmlFile, source: XmlFile) -> bool:
    """Tell whether a CAT tool's file was made from another version of the document than its source."""
    if not _is_from_cat_tool(source):
        return False

    def outline(root: Element) -> list[str | None]:
        names = (unit.get("id") for unit in root.iter("{*}trans-unit") if unit.get("translate") != "no")
        return [*(one.text for one in root.iter("{*}internal-file")), *names]

    return outline(own.root) != outline(source.root)


def _is_from_cat_tool(file: XmlFile) -> bool:
    """Tell whether a file is Trados's or memoQ's, from which the tool makes the whole document again."""
    return not {TRADOS[1:-1], MEMOQ[1:-1]}.isdisjoint(file.root.nsmap.values())


def on_skeleton(source: XmlFile, own: XmlFile | None, tag: str) -> bytes:
    """Return a source as a file of the language `tag`, with only those translations that `own` has."""
    editor, names_files = XmlEditor(source), has_several_files(source.root)
    kept, moved = read_units(own.root, names_files) if own else {}, []
    for key, unit in read_units(editor.root, names_files).items():
        if unit.is_translatable and key in kept:
            moved.append(copy := deepcopy(kept[key].element))
            insert_after(unit.element, copy)
            remove(unit.element)
        elif unit.is_translatable:
            clear_targets(unit.element)
    if own:
        copy_locked_content(editor.root, moved, own.root)
        # Trados keeps comments and tracked changes here.
        if (notes := find(own.root, "doc-info")) is not None:
            editor.root[:] = [deepcopy(notes), *children(editor.root, "file")]
    _remove_unused(editor.root, source.root)
    _set_language(editor.root, tag, is_forced=True)
    return source.encoded(editor.text())


def merged(own: ParsedXliff, source: ParsedXliff, changes: Mapping[str, Entry | None], tag: str) -> bytes:
    """Return a translation with some entries set or removed. `tag` labels one that names no language."""
    return own.file.encoded(_Merge(own, source, changes, tag).editor.text())


class _Merge:
    """Goes through the source's units in order, and then through those that only the translation has."""

    def __init__(
        self, own: ParsedXliff, source: ParsedXliff, changes: Mapping[str, Entry | None], tag: str
    ) -> None:
        self._own, self._source, self._changes, self._tag = own, source, changes, tag
        touched = {side.unit_keys[key] for key in changes for side in (own, source) if key in side.unit_keys}
        left_alone = {unit.element for key, unit in own.units.items() if key not in touched}
        self.editor = editor = XmlEditor(own.file, left_alone)
        self._namespaces = {**source.file.root.nsmap, **editor.root.nsmap}
        self._written: list[Element] = []
        self._hosts = self._find_hosts()
        """The element of the translation that stands for each file, body and group of the source."""
        _set_language(editor.root, tag)
        anchor = None
        for key, model in source.units.items():
            old = own.units.get(key)
            element = editor.copies[old.element] if old else None
            if key in touched:
                element = self._updated(key, old, model, anchor)
            anchor = anchor if element is None else element
        for key in sorted(touched - source.units.keys()):
            self._updated(key, own.units[key], own.units[key], None)
        copy_locked_content(editor.root, self._written, source.file.root)
        _remove_unused(editor.root, own.file.root)

    def _find_hosts(self) -> dict[Element, Element]:
        root, source = self.editor.root, self._source.file.root
        hosts, files = {source: root}, {file_name(file): file for file in children(root, "file")}
        is_named = has_several_files(source)
        for file in children(source, "file"):
            twin = files.get(file_name(file)) if is_named else find(root, "file")
            if twin is not None:
                hosts[file] = twin
                if (body := find(file, "body")) is not None and (own := find(twin, "body")) is not None:
                    hosts[body] = own
        for key, model in self._source.units.items():
            if model.element.getparent() not in hosts and (old := self._own.units.get(key)):
                groups = model.element.iterancestors("{*}group")
                for group, host in zip(groups, self.editor.copies[old.element].iterancestors(), strict=False):
                    if local_name(host) != "file" or find(host, "body") is None:
                        hosts.setdefault(group, host)
        return hosts

    def _updated(self, key: str, old: Unit | None, model: Unit, anchor: Element | None) -> Element | None:
        """Change, add or remove one unit, and return it if it is there afterwards."""
        changes, own = self._changes, self._own
        element = self.editor.copies[old.element] if old else None
        names = [name for name in model.sentences if changes.get(name, own.entries.get(name))]
        if not names and not (old and model is not old and _is_from_cat_tool(self._source.file)):
            if element is not None:
                self._keep_notes(element)
                _remove_with_empty_groups(element)
            return None
        entries = {name: changes[name] for name in model.sentences if name in changes}
        if not model.is_translatable and model is not old:
            copy = deepcopy(model.element)
            self._insert(copy, model.element, anchor)
            if element is not None:
                remove(element)
            return copy
        if old is None or element is None:
            element = self._blank_copy(model.element)
            self._insert(element, model.element, anchor)
        elif self._has_other_source(old, model):
            element = self._with_new_source(element, old, model)
            entries = {name: changes.get(name, own.entries.get(name)) for name in model.sentences}
        if model.is_plural:
            self._set_plural(element, entries[key])
        else:
            self._set_sentences(element, key, entries)
        return element

    def _keep_notes(self, unit: Element) -> None:
        """Leave as comments the notes of a unit that goes, if the source has none of their kind."""
        for note in unit.iter("{*}note"):
            if _note_kind(note) not in self._source_note_kinds and (text := text_of(note).strip()):
                insert_before(unit, etree.Comment(as_xml_comment(text)))

    @cached_property
    def _source_note_kinds(self) -> set[tuple[str | None, ...]]:
        return set(map(_note_kind, self._source.file.root.iter("{*}note")))

    def _has_other_source(self, old: Unit, model: Unit) -> bool:
        # With no name, a unit is looked up by its source.
        has_name = old.element.get("resname") or old.element.get("name")
        if self._source.is_monolingual and has_name:
            return old.sentences.keys() != model.sentences.keys()
        return _originals(old) != _originals(model)

    def _blank_copy(self, model: Element) -> Element:
        copy = deepcopy(model)
        clear_targets(copy)
        self.editor.declare(copy, self._namespaces)
        return copy

    def _with_new_source(self, element: Element, old: Unit, model: Unit) -> Element:
        """Give a unit the source's text. One of several sentences is made again, and keeps only its notes."""
        if _is_whole(old) and _is_whole(model) and old.sentences.keys() == model.sentences.keys():
            own, new = (next(one.iter("{*}source")) for one in (element, model.element))
            set_content_xml(own, content_xml(new), self._namespaces)
            return element
        copy = self._blank_copy(model.element)
        _carry_notes(element, copy)
        insert_after(element, copy)
        remove(element)
        return copy

    def _insert(self, new: Element, model: Element, anchor: Element | None) -> None:
        """Put a new element where its `model` is in the source. `anchor` is the unit before it."""
        parent = model.getparent()
        assert parent is not None
        if parent not in self._hosts:
            self._hosts[parent] = copy = _without_parts(parent)
            if local_name(copy) == "file" and find(parent, "body") is not None:
                copy.set("target-language", self._tag)
            self._insert(copy, parent, anchor)
        host = self._hosts[parent]
        while anchor is not None and anchor.getparent() is not host:
            anchor = anchor.getparent()
        if anchor is not None:
            insert_after(anchor, new)
        elif (first := next(host.iterchildren(*_PARTS), None)) is not None:
            insert_before(first, new)
        elif len(host):
            insert_after(host[-1], new)
        else:
            host.append(new)
            host.text, new.tail = parent.text, parent[-1].tail

    def _set_plural(self, group: Element, entry: Entry | None) -> None:
        assert entry
        for unit, form in zip(fit_plural_units(group, len(entry.texts)), entry.texts, strict=True):
            self._set(with_targets(sentences_of(unit))[0], entry, form)

    def _set_sentences(self, unit: Element, key: str, entries: Mapping[str, Entry | None]) -> None:
        segments: dict[Element, dict[str, Sentence]] = {}
        for name, (sentence,) in keyed_sentences(unit, key).items():
            segments.setdefault(sentence.segment, {})[name] = sentence
        for sentences in segments.values():
            if any(entries.get(name) and not one.is_locked for name, one in sentences.items()):
                sentences.update(zip(list(sentences), with_targets(list(sentences.values())), strict=True))
            for name in (name for name in sentences if name in entries):
                entry = entries[name]
                self._set(
                    sentences[name],
                    entry,
                    SINGLE if not entry or SINGLE in entry.texts else [*entry.texts][-1],
                )
        copy_ignorables(unit)

    def _set(self, sentence: Sentence, entry: Entry | None, form: str) -> None:
        if (target := sentence.target) is None or sentence.is_locked:
            return
        if entry is None or not entry.texts.get(form):
            target.text, target[:] = None, []
            clear_state(sentence.segment, sentence.definition)
            return
        if entry.xml is not None and entry.xml[form] != content_xml(target):
            set_content_xml(target, entry.xml[form], self._namespaces)
        elif entry.xml is None and (len(target) or tagged_text(target) != entry.texts[form]):
            target.text, target[:] = ILLEGAL_CHARACTER.sub(" ", entry.texts[form]), []
        finish(sentence, entry.state or State.TRANSLATED)
        self._written.append(sentence.segment)


def _originals(unit: Unit) -> dict[str, list[str]]:
    return {key: [tagged_text(one.source) for one in forms[:2]] for key, forms in unit.sentences.items()}


def _is_whole(unit: Unit) -> bool:
    """Tell whether a unit is one sentence, with nothing beside its source that depends on its text."""
    parts = unit.element.iter("{*}seg-source", "{*}originalData", "{*}ignorable", "{*}match")
    return not unit.is_plural and len(unit.sentences) == 1 and next(parts, None) is None


def _note_kind(note: Element) -> tuple[str | None, ...]:
    """Return who wrote a note and what it is about, as far as its attributes say."""
    return tuple(note.get(name) for name in ("from", "annotates", "category", "appliesTo"))


def _carry_notes(old: Element, new: Element) -> None:
    """Add to a unit the notes that its old version had besides, which may be a translator's."""
    known = {note.text for note in new.iter("{*}note")}
    for note in [note for note in old.iter("{*}note") if note.text not in known]:
        if (last := [None, *new.iter("{*}note")][-1]) is not None:
            insert_after(last, deepcopy(note))
        elif local_name(new) == "unit":
            holder = new.makeelement(f"{note.tag}s")
            holder.append(deepcopy(note))
            insert_before(next(new.iterchildren("{*}originalData", "{*}segment", "{*}ignorable")), holder)
        else:
            insert_after(next(new.iter("{*}trans-unit"))[-1], deepcopy(note))


def _without_parts(model: Element) -> Element:
    """Copy a file, a body or a group, without the units and the containers that it holds."""
    copy = empty_copy(model)
    parts = set(model.iterchildren(*_PARTS, "{*}body", etree.Comment))
    copy.text, copy[:] = model.text, [deepcopy(child) for child in model if child not in parts]
    if len(copy):
        copy[-1].tail = model[-1].tail
    return copy


def _remove_with_empty_groups(element: Element) -> None:
    parent = element.getparent()
    remove(element)
    if parent is None or next(parent.iterchildren(*UNIT_TAGS, etree.Comment), None) is not None:
        return
    if local_name(parent) == "group":
        _remove_with_empty_groups(parent)


def _remove_unused(root: Element, before: Element) -> None:
    """Remove Trados's units of locked content that were in use `before` a change, and are not after it."""
    if TRADOS[1:-1] in root.nsmap.values() and (units := locked_units(root)):
        unused = {x.get("xid", "") for x in references(before)} - {x.get("xid") for x in references(root)}
        for name in unused & units.keys():
            remove(units[name])


def _set_language(root: Element, tag: str, *, is_forced: bool = False) -> None:
    """Name the target language where the file does not. With `is_forced`, another language gives way."""
    holders, attribute = language_attribute(root)
    for holder in holders if tag else ():
        named = holder.get(attribute)
        if not named or (is_forced and not f"{named}-".lower().startswith(f"{tag}-".lower())):
            holder.set(attribute, tag)
