"""An Office file as parts that refer to each other, and the fragments that were found in them."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import unquote

from xindaya.core.errors import InputError
from xindaya.core.types import Segment, Translation
from xindaya.formats.documents.archive import Archive
from xindaya.formats.documents.base import Document, Request
from xindaya.formats.documents.inline import Node, TextFragment, plain_text
from xindaya.formats.documents.office.elements import find
from xindaya.formats.documents.office.locales import locale_of
from xindaya.formats.documents.office.third_languages import ThirdLanguages
from xindaya.formats.xml import Element, local_name, xml_bytes

Nodes = list[Node[Any]]
Writer = Callable[[Nodes], object]

_KINDS = {
    "document": ("a Word document", ".docx"),
    "presentation": ("a PowerPoint presentation", ".pptx"),
    "workbook": ("an Excel workbook", ".xlsx"),
}


class Part(NamedTuple):
    name: str
    root: Element


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, which strict and transitional files share."""
    target: str


class OfficeDocument(Document):
    """A subclass adds each fragment with a function that writes its translation into the parsed parts."""

    def __init__(self, request: Request, main_element: str, archive: Archive | None = None) -> None:
        super().__init__(request)
        self.locale = locale_of(request.target or "en", request.tag)
        self.is_made_horizontal = not (self.locale.font or request.bilingual)
        """Whether vertical text becomes horizontal. Only East Asian scripts are written in columns."""
        self._archive = archive or Archive(request)
        self._members = {unquote(name).lower(): name for name in self._archive.names}
        self._parts: dict[str, tuple[Part, bytes]] = {}
        self._read: set[str] = set()
        self._indexes: dict[Segment, int] = {}
        self._writers: list[tuple[TextFragment[Any], int, Writer]] = []
        self._embedded: dict[str, tuple[Document, list[int]]] = {}
        self.third_languages = ThirdLanguages(request, self.paragraph_texts)
        self.main = self._main_part(main_element)

    def _main_part(self, expected: str) -> Part:
        main = next(self.related("", "officeDocument"), None)
        found = local_name(main.root) if main else ""
        if main and found == expected:
            return main
        if found in _KINDS:
            kind, suffix = _KINDS[found]
            raise InputError(f"{self.request.name} is {kind}. Change its suffix to {suffix}.")
        kind, suffix = _KINDS[expected]
        raise InputError(f"{self.request.name} is not {kind}. Open it, and save it as {suffix}.")

    def part(self, name: str) -> Part:
        if name not in self._parts:
            root = self._archive.xml(name)
            self._parts[name] = Part(name, root), sha256(xml_bytes(root)).digest()
        return self._parts[name][0]

    def relationships(self, source: str) -> dict[str | None, Relationship]:
        """By id, to parts within the file. The source "" is the file itself."""
        folder, name = posixpath.split(source)
        if not (
            member := self._members.get(unquote(posixpath.join(folder, "_rels", f"{name}.rels")).lower())
        ):
            return {}
        found = {}
        for one in self.part(member).root.iterchildren("{*}Relationship"):
            if one.get("TargetMode") != "External":
                path = posixpath.join("/", folder, one.get("Target", "").replace("\\", "/"))
                path = posixpath.normpath(path).lstrip("/")
                target = self._members.get(unquote(path).lower(), path)
                found[one.get("Id")] = Relationship(one.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, source: str, *kinds: str) -> Iterator[Part]:
        """Each once: by kind, and then by the number in its name."""
        relationships = self.relationships(source).values()
        for kind in kinds:
            names = {one.target for one in relationships if one.kind == kind}
            yield from map(self.part, sorted(names, key=lambda name: (len(name), name)))

    def unread(self, source: str, *kinds: str) -> Iterator[Part]:
        """As `related`, but a part that several refer to is given only to the first."""
        for part in self.related(source, *kinds):
            if part.name not in self._read:
                self._read.add(part.name)
                yield part

    def add(self, fragment: TextFragment[Any], write: Writer, *, is_echo: bool = False) -> None:
        """`write` is called if the text changes.

        An echo is a copy kept for other programs, or a cache. It shares the translation of the same text.
        """
        if fragment.has_words:
            self._writers.append((fragment, self._index(fragment, is_echo=is_echo), write))

    def _index(self, fragment: TextFragment[Any], *, is_echo: bool) -> int:
        if not is_echo or fragment.segment not in self._indexes:
            self._indexes[fragment.segment] = len(self.fragments)
            self.fragments.append(fragment)
        return self._indexes[fragment.segment]

    def add_embedded(self, member: str, place: str, kind: Callable[[Request, Archive], Document]) -> None:
        """Add the fragments of a file within this one, such as a chart's workbook, as echoes."""
        if member in self._embedded or member not in self._archive.names:
            return
        request = replace(
            self.request, name=f"{self.request.name} ({member})", data=self._archive.read(member)
        )
        try:
            document = kind(request, Archive(request, within=self._archive))
        except InputError as error:
            self.notices.append((place, f"Left untranslated. {error}"))
            return
        fragments = (TextFragment(one.nodes, f"{place}, {one.place}") for one in document.fragments)
        self._embedded[member] = document, [self._index(one, is_echo=True) for one in fragments]

    def add_plain(
        self, text: str | None, place: str, write: Callable[[str], object], *, is_echo: bool = False
    ) -> None:
        """A label with no markup, where a bilingual translation follows on the same line."""
        before = f"{text} / " if self.request.bilingual else ""
        if text:
            self.add(
                TextFragment([text], place), lambda nodes: write(before + plain_text(nodes)), is_echo=is_echo
            )

    def add_text(self, element: Element, place: str, *, is_echo: bool = False) -> None:
        self.add_plain(element.text, place, partial(setattr, element, "text"), is_echo=is_echo)

    def add_attributes(
        self, element: Element, names: Sequence[str], place: str, *, is_echo: bool = False
    ) -> None:
        for name in names:
            self.add_plain(element.get(name), place, partial(element.set, name), is_echo=is_echo)

    def add_title(self) -> None:
        if (title := self._property("title")) is not None:
            self.add_text(title, "title property")

    def _property(self, name: str) -> Element | None:
        properties = next(self.related("", "core-properties"), None)
        return find(properties.root, name) if properties else None

    def paragraph_texts(self) -> Iterator[str]:
        """Yield the text of each paragraph in the parts that are open."""
        for part, _ in list(self._parts.values()):
            for paragraph in part.root.iter("{*}p"):
                yield "".join(text.text or "" for text in paragraph.iter("{*}t"))

    def prepare(self, *, has_changes: bool) -> None:
        """Make the changes that the translations' runs are to inherit."""

    def finish(self, source: str | None) -> None:
        """What follows from the translations, once they are all written."""

    def write(self, translations: Sequence[Translation], source: str | None) -> bytes:
        changes = [
            (write, nodes)
            for fragment, index, write in self._writers
            if (nodes := fragment.translated(translations[index])) is not fragment.nodes
        ]
        self.prepare(has_changes=bool(changes))
        for write, nodes in changes:
            write(nodes)
        self.finish(source)
        embedded = {
            name: document.write([translations[index] for index in indexes], source)
            for name, (document, indexes) in self._embedded.items()
        }
        if (language := self._property("language")) is not None and not self.request.bilingual:
            language.text = self.locale.tag
        for name, (document, _) in self._embedded.items():
            self.notices += ((f"{name}, {place}", message) for place, message in document.notices)
        changed = {
            name: data
            for name, (part, digest) in self._parts.items()
            if sha256(data := xml_bytes(part.root)).digest() != digest
        }
        return self._archive.rewritten(changed | embedded)
