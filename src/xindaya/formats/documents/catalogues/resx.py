""".NET's resources, `.resx` and `.resw`: their entries, and their filter. Only the strings' values change."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from xindaya.core.errors import InputError
from xindaya.core.types import Span
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.access_keys import key_signs
from xindaya.formats.documents.catalogues.ampersands import Label
from xindaya.formats.documents.catalogues.entries import SINGLE, Entries, Entry, general_form
from xindaya.formats.documents.catalogues.entry_catalogue import EntryCatalogue
from xindaya.formats.documents.catalogues.messages import Message
from xindaya.formats.documents.catalogues.own_notes import as_xml_comment, own_notes
from xindaya.formats.documents.catalogues.resx_rules import (
    is_locked,
    is_text_property,
    max_length,
    with_locks,
)
from xindaya.formats.documents.catalogues.splicing import insertions
from xindaya.formats.documents.catalogues.xml_spans import XmlFile, with_attributes, with_content
from xindaya.formats.documents.line_ends import LINE_END
from xindaya.formats.xml import ILLEGAL_CHARACTER, XML_SPACE, Element, escape, local_name
from xindaya.text.edits import Edit

_DESIGNER = ">>"
"""How the names start in which the designer of Windows Forms keeps its controls' names and parents."""
_FORMAT_ITEM = re.compile(r"\{\d+ *[,:}]")


class ResxEntries(Entries):
    """The strings of a resource file by name. Pictures, sizes and other typed data are no entries."""

    has_fallback = True

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._file = XmlFile(request)
        if (root := local_name(self._file.root)) != "root":
            raise InputError(
                f"{request.name}: this is <{root}>, not the <root> of a resx. Correct its suffix."
            )
        self._elements: dict[str, Element] = {}
        self._repeats: dict[str, list[Element]] = {}
        """The later elements of one name, which the compiler ignores."""
        named = [(one.get("name", ""), one) for one in self._file.root.iterchildren("data")]
        is_form = any(name.startswith(_DESIGNER) for name, _ in named)
        for name, element in named:
            if name in self._elements:
                self._repeats.setdefault(name, []).append(element)
            elif name and not name.startswith(_DESIGNER) and _is_string(element):
                self._elements[name], self.entries[name] = element, _entry(name, element, is_form)

    def place(self, key: str) -> str:
        return self._file.place(self._elements[key])

    def note(self, key: str) -> str:
        return (self._elements[key].findtext("comment") or "").strip()

    def extracted(self, keys: Collection[str]) -> bytes:
        kept = {self._elements[key] for key in keys}
        others = self._file.root.iterchildren("data", "metadata", "assembly")
        return self._file.edited(self._file.remove(one) for one in others if one not in kept)

    def updated(self, source: Entries, changes: Mapping[str, Entry | None]) -> bytes:
        assert isinstance(source, ResxEntries)
        file, edits = self._file, list[Edit]()
        notes = own_notes(self, source, changes)
        for key, entry in changes.items():
            if key in notes:
                start, *_, end = file.spans(self._elements[key])
                edits.append(Edit(Span(start, end), f"<!--{as_xml_comment(notes[key])}-->"))
                edits += map(file.remove, self._repeats.get(key, ()))
            elif key in self._elements and entry is None:
                edits += map(file.remove, [self._elements[key], *self._repeats.get(key, ())])
            elif key in self._elements and entry and entry.texts != self.entries[key].texts:
                start, *_, end = file.spans(self._elements[key])
                edits.append(Edit(Span(start, end), self._with_text(key, entry, None)))
        for anchor, keys in insertions(self.entries, source.entries, changes).items():
            new = [source._with_text(key, changes[key] or Entry({}), file.newline) for key in keys]
            edits.append(file.insert_after(self._elements[anchor], new) if anchor else self._at_start(new))
        return file.edited(edits)

    def _at_start(self, elements: list[str]) -> Edit:
        file, root = self._file, self._file.root
        if (first := root.find("data")) is not None:
            return file.insert_before(first, elements)
        if len(root):
            return file.insert_after(root[-1], elements)
        return file.set_content(root, "".join(f"{file.newline}  {one}" for one in elements) + file.newline)

    def _with_text(self, key: str, entry: Entry, newline: str | None) -> str:
        """Return a `<data>` with another text. `newline` is given if that is for another file."""
        file, element = self._file, self._elements[key]
        text = ILLEGAL_CHARACTER.sub(" ", general_form(entry.texts))
        _, start, end, stop = file.spans(element)
        if (value := element.find("value")) is not None:
            is_cdata = file.inner(value).startswith("<![CDATA[") and "]]>" not in text and "\r" not in text
            xml = (f"<![CDATA[{text}]]>" if is_cdata else escape(text)).replace("\n", file.newline)
            span, new = file.set_content(value, xml)
            content = file.text[start : span.start] + new + file.text[span.end : end]
        else:
            content = escape(text).replace("\n", file.newline)
            comments = "".join(map(file.outer, element.iterchildren("comment")))
            content = f"<value>{content}</value>{comments}" if comments else content
        space = {"xml:space": "preserve"} if text != text.strip() else {}
        xml = with_content(with_attributes(file.start_tag(element), space), content, file.text[end:stop])
        return LINE_END.sub(newline, xml) if newline else xml


def _is_string(element: Element) -> bool:
    names = element.keys()
    is_typed = "type" in names and element.get("type", "").partition(",")[0] != "System.String"
    return not is_typed and "mimetype" not in names


def _entry(name: str, element: Element, is_form: bool) -> Entry:
    text, comment = element.text or "", ""
    for child in element:
        if (tag := child.tag) == "value":
            text = "".join(_texts(child)) if len(child) else child.text or ""
        elif tag == "comment":
            comment = child.text or ""
    if text.isspace() and element.get(XML_SPACE) != "preserve":
        text = ""
    has_rules = "{" in comment
    return Entry(
        {SINGLE: text},
        is_locked=(has_rules and is_locked(comment)) or ("." in name and not is_text_property(name, is_form)),
        syntax="csharp-format" if "{" in text and _FORMAT_ITEM.search(text) else "",
        max_length=max_length(comment) if has_rules else None,
    )


def _texts(value: Element) -> Iterator[str]:
    """Yield the text of a `<value>` around the XML comments in it."""
    yield value.text or ""
    yield from (child.tail or "" for child in value)


class Resx(EntryCatalogue[ResxEntries]):
    """The filter for a `.resx` or a `.resw` file."""

    def read(self, request: DocumentInput) -> ResxEntries:
        return ResxEntries(request)

    @cached_property
    def _has_underscores(self) -> bool:
        return "_" in key_signs(entry.texts[SINGLE] for entry in self.catalogue.entries.values())

    def message(self, key: str, form: str, text: str) -> Message:
        label, target = Label.of(text, has_underscores=self._has_underscores), self.request.target
        tokens = with_locks(label.text, self.note(key), self.request.tag or target)
        return Message(tokens, self.catalogue.place(key), target, "")

    def translation(self, key: str, source: str, message: Message) -> str:
        if not message.is_changed:
            return source
        text = Label.of(source, has_underscores=self._has_underscores).restored(message.text)
        if (limit := self.catalogue.entries[key].max_length) is not None and len(text) > limit:
            notice = (
                f"Its translation has {len(text)} characters, but its comment allows {limit}. Shorten it."
            )
            self.notices.append((message.place, notice))
        return text
