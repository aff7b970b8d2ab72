"""Read and change the entries of an Android `strings.xml` by key."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property

from lxml import etree

from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.android.resources import (
    LOCALE,
    describing_comments,
    is_untranslatable,
    note_of,
    open_resources,
    resource_key,
    shared_names,
    text_resources,
)
from xindaya.formats.documents.catalogues.android.strings import (
    is_cdata,
    is_literal,
    is_reference,
    mark_unformatted,
    string_text,
    write_string,
)
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry
from xindaya.formats.documents.catalogues.message_syntax import is_printf
from xindaya.formats.documents.catalogues.xml_codes import (
    empty_copy,
    insert_after,
    insert_first,
    remove,
    text_of,
)
from xindaya.formats.documents.catalogues.xml_editor import XmlEditor, content_xml, set_content_xml
from xindaya.formats.xml import Element, xml_bytes
from xindaya.text.plural_rules import CATEGORIES

_EMPTY = b'<?xml version="1.0" encoding="utf-8"?>\n<resources>\n</resources>\n'
_XLIFF: dict[str | None, str] = {"xliff": "urn:oasis:names:tc:xliff:document:1.2"}
_INDENT = "    "


class AndroidEntries(Entries):
    """The entries of a `strings.xml`: each string, each plural, and each item of an array that is text."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._is_blank = not request.data.strip()
        self._file = open_resources(replace(request, data=_EMPTY) if self._is_blank else request)
        self.language = self._file.root.get(LOCALE)
        self._read(shared_names(self._file.root))

    def _read(self, shared: set[str]) -> None:
        self._shared, self.entries = shared, {}
        self._elements: dict[str, Element] = {}
        self._arrays: dict[str, Element] = {}
        self._resources: dict[Element, str] = {}
        """The key of each string, plural and array."""
        for resource in text_resources(self._file.root):
            attributes, tag = resource.items(), resource.tag
            if (
                tag == "string"
                and len(attributes) == 1
                and is_literal(text := resource.text or "")
                and not len(resource)
            ):
                # Most strings have only a name and plain text, and are spared all that follows.
                key = self._resources[resource] = str(attributes[0][1])
                self._elements[key], self.entries[key] = resource, Entry({SINGLE: text})
                continue
            key = self._resources[resource] = resource_key(resource, shared)
            is_locked = is_untranslatable(resource)
            if tag == "string-array":
                self._arrays[key] = resource
                for index, item in enumerate(resource.iterchildren("item")):
                    if not is_reference(item):
                        self._add(f"{key}[{index}]", item, is_locked or is_untranslatable(item))
            else:
                self._add(key, resource, is_locked or is_reference(resource))

    def _add(self, key: str, element: Element, is_locked: bool) -> None:
        self._elements[key] = element
        if len(element) or element.tag == "plurals":
            strings = _strings(element)
            texts = {form: string_text(one) for form, one in strings.items()}
            has_markup = any(len(one) or is_reference(one) for one in strings.values())
            xml = {form: content_xml(one) for form, one in strings.items()} if has_markup else None
            whole = " ".join(texts.values())
        else:
            texts = {SINGLE: (whole := string_text(element))}
            xml = {SINGLE: content_xml(element)} if is_locked and is_reference(element) else None
        is_formatted = "%" in whole and element.get("formatted") != "false" and is_printf(whole)
        syntax = "java-printf-format" if is_formatted else ""
        self.entries[key] = Entry(texts, 0, None, None, xml, is_locked, syntax)

    def align_with(self, source: Entries) -> None:
        assert isinstance(source, AndroidEntries)
        if not source._shared <= self._shared:
            self._read(source._shared | self._shared)
        for name in self._arrays.keys() & source._arrays.keys():
            known = {item.text for item in source._arrays[name].iterchildren("item")}
            for index, item in enumerate(self._arrays[name].iterchildren("item")):
                # A translator has put a reference in place of a text.
                key = f"{name}[{index}]"
                if key in source.entries and key not in self.entries and item.text not in known:
                    self._add(key, item, True)

    def place(self, key: str) -> str:
        return self._file.place(self._elements[key])

    @cached_property
    def _comments(self) -> dict[Element, Element]:
        return describing_comments(self._file.root)

    def note(self, key: str) -> str:
        return note_of(self._comments, _resource(self._elements[key]), self._elements[key])

    def extracted(self, keys: Collection[str]) -> bytes:
        own, wanted = self._file.root, {self._elements[key] for key in keys}
        root = empty_copy(own)
        lone = self._shared.difference(keys)
        root.text, resources = "\n", set(map(_resource, wanted))
        for resource in filter(resources.__contains__, own):
            copy = deepcopy(resource)
            for item, twin in zip(resource, copy, strict=True) if resource.tag == "string-array" else ():
                if item.tag == "item" and item not in wanted and not is_reference(item):
                    # A reference keeps the indexes, and is no entry.
                    twin.text, twin[:] = "@null", []
            if resource.tag == "plurals" and (name := resource.get("name", "")) in lone:
                # The string of the same name decides the plural's key. The filter leaves this one out.
                etree.SubElement(root, "string", name=name, translatable="false").tail = "\n"
            for node in self._with_comment(resource, copy):
                root.append(node)
                node.tail = "\n"
        return xml_bytes(root) + b"\n"

    def _with_comment(self, resource: Element, copy: Element) -> list[Element]:
        return [deepcopy(self._comments[resource]), copy] if resource in self._comments else [copy]

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, AndroidEntries)
        if not changes and not self._is_blank:
            return self.request.data
        self.align_with(source)
        touched = {self._elements[key] for key in changes if key in self._elements}
        editor = XmlEditor(self._file, set(self._resources) - touched - set(self._arrays.values()))
        _Update(self, source, editor).run(changes)
        return self._file.encoded(editor.text())


class _Update:
    """The changes to one translation."""

    def __init__(self, own: AndroidEntries, source: AndroidEntries, editor: XmlEditor) -> None:
        self._own, self._source, self._editor = own, source, editor
        self._namespaces = {**_XLIFF, **source._file.root.nsmap, **editor.root.nsmap}
        self._indent = _indent(editor.root) or _indent(source._file.root) or _INDENT
        self._notes = {comment.text for comment in editor.root.iter(etree.Comment)}

    def run(self, changes: Mapping[str, Entry | None]) -> None:
        """Set and remove entries. An array is always left with as many items as it has in the source."""
        own, source, copies = self._own, self._source, self._editor.copies
        for key, entry in changes.items():
            old = own._elements.get(key)
            if old is not None and _resource(old) is old:
                if entry is None:
                    remove(copies[old])
                elif (model := source._elements.get(key, old)).tag == old.tag or "plurals" not in (
                    model.tag,
                    old.tag,
                ):
                    self._set(copies[old], model, entry)
        for name, array in own._arrays.items():
            self._set_array(name, copies[array], changes)
        self._add_missing(changes)

    def _add_missing(self, changes: Mapping[str, Entry | None]) -> None:
        """Add resources, each after the nearest one before it in the source that this file has."""
        own, source, copies = self._own, self._source, self._editor.copies
        wanted = {
            _resource(source._elements[key])
            for key, entry in changes.items()
            if entry and key in source._elements
        }
        anchor = None
        for model, key in source._resources.items():
            old = (own._arrays if source._arrays.get(key) is model else own._elements).get(key)
            twin = None if old is None or copies[old].getparent() is None else copies[old]
            if model in wanted and twin is not None and (twin.tag == "plurals") != (model.tag == "plurals"):
                remove(twin)
            elif twin is not None:
                anchor = twin
                continue
            if model in wanted:
                anchor = self._insert(model, None if anchor is None else self._end_of_line(anchor))
                if model.tag == "string-array":
                    self._set_array(key, anchor, changes, is_new=True)
                elif entry := changes[key]:
                    self._set(anchor, model, entry)

    def _end_of_line(self, element: Element) -> Element:
        """Return a comment that follows an element on its line, or else the element."""
        following = element.getnext()
        is_beside = (
            following is not None and not isinstance(following.tag, str) and "\n" not in (element.tail or "")
        )
        return following if following is not None and is_beside else element

    def _insert(self, model: Element, anchor: Element | None) -> Element:
        """Add an empty copy of a resource of the source, with its comment unless this file has that."""
        new = empty_copy(model)
        comment = self._source._comments.get(model)
        is_known = comment is None or comment.text in self._notes
        for node in [new] if is_known else self._source._with_comment(model, new):
            if anchor is None:
                insert_first(self._editor.root, node, "\n" + self._indent)
            else:
                insert_after(anchor, node)
            anchor = node
        self._declare(new)
        return new

    def _declare(self, element: Element) -> None:
        """Have the root declare the namespaces that an element uses, with the prefixes of the source."""
        self._editor.declare(element, self._namespaces)

    def _set(self, element: Element, model: Element, entry: Entry) -> None:
        if element.tag != "plurals":
            self._set_string(element, model, entry, SINGLE if SINGLE in entry.texts else "other")
            if element.tag == "string" and model.get("formatted") == "false":
                element.set("formatted", "false")
            elif not is_printf(text_of(model)) and not is_printf(text_of(element)):
                mark_unformatted(element)
            return
        items, models, previous = _strings(element), _strings(model), None
        for form in sorted(entry.texts, key=(*CATEGORIES, *entry.texts).index):
            if (item := items.pop(form or "other", None)) is None:
                item = etree.Element("item", quantity=form or "other")
                self._add_item(element, item, previous)
            self._set_string(item, models.get(form, models.get("other", item)), entry, form)
            previous = self._end_of_line(item)
        for item in items.values():
            remove(item)

    def _add_item(self, parent: Element, item: Element, previous: Element | None) -> None:
        if previous is not None:
            insert_after(previous, item)
            return
        if len(parent) == 0:
            parent.text = "\n" + self._indent
        insert_first(parent, item, "\n" + 2 * self._indent)

    def _set_string(self, element: Element, model: Element, entry: Entry, form: str) -> None:
        if entry.xml is not None:
            if entry.xml[form] != content_xml(element):
                set_content_xml(element, entry.xml[form], self._namespaces)
                self._declare(element)
        elif (
            (text := entry.texts.get(form, "")) != string_text(element)
            or len(element)
            or is_reference(element)
        ):
            write_string(element, [text], as_cdata=is_cdata(model) or is_cdata(element))

    def _set_array(
        self, name: str, array: Element, changes: Mapping[str, Entry | None], *, is_new: bool = False
    ) -> None:
        items = array.findall("item")
        models = self._source._arrays[name].findall("item") if name in self._source._arrays else []
        keys = [f"{name}[{index}]" for index in range(max(len(items), len(models)))]
        own = [key for key in keys if key in self._own.entries]
        if own and not any(map(changes.get, keys)) and all(key in changes for key in own):
            remove(array)
            return
        if not (is_new or any(key in changes for key in keys) or len(items) < len(models)):
            return
        previous = None
        for index, key in enumerate(keys):
            if index >= len(items):
                items.append(etree.Element("item"))
                self._add_item(array, items[-1], previous)
            item, model = items[index], models[index] if index < len(models) else None
            if entry := changes.get(key):
                self._set(item, item if model is None else model, entry)
            elif model is not None and (key in changes or key not in self._own.entries):
                # Android shows what the array has, with no fallback for one item.
                self._set_string(item, model, Entry({}, xml={SINGLE: content_xml(model)}), SINGLE)
            previous = self._end_of_line(item)
        while models and len(items) > len(models) and not self._stays(keys[len(items) - 1], changes):
            remove(items.pop())

    def _stays(self, key: str, changes: Mapping[str, Entry | None]) -> bool:
        return changes.get(key, self._own.entries.get(key)) is not None


def _resource(element: Element) -> Element:
    """Return the array that an item is in, or else the element itself."""
    parent = element.getparent()
    return parent if parent is not None and parent.tag == "string-array" else element


def _strings(element: Element) -> dict[str, Element]:
    """Return the element that holds each form of an entry."""
    if element.tag != "plurals":
        return {SINGLE: element}
    return {item.get("quantity", ""): item for item in element.iterchildren("item")}


def _indent(root: Element) -> str:
    return (root.text or "").rpartition("\n")[2] if len(root) else ""
