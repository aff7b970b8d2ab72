"""The base of the Office filters: a package of XML parts that refer to each other, and the text in them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import unquote

from xindaya.core.errors import InputError
from xindaya.core.types import Mark, Segment, Span, Translation
from xindaya.formats.documents.archive import Archive
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.inline import Node, PairedCode, TextFragment, plain_text
from xindaya.formats.documents.merging.layout import InlineCode
from xindaya.formats.documents.office.ooxml.elements import remove
from xindaya.formats.documents.office.ooxml.fingerprints import attributes, fingerprints
from xindaya.formats.documents.office.ooxml.languages import ThirdLanguages, locale_of
from xindaya.formats.documents.office.ooxml.runs import Run, RunFormat
from xindaya.formats.xml import Element, children, find, local_name, xml_bytes

Nodes = list[Node[Any]]
Writer = Callable[[Nodes], object]
LabelWriter = Callable[[str], object]
EmbeddedFilter = Callable[[DocumentInput, Archive], Document]

# Programs differ in whether they write the properties of a run that are switched off.
_CHANGES_NOTHING = re.compile(
    r"\w+(?:=|\[\('val', ')(?:0|none|auto|baseline|noStrike)(?:'\)\])?|spacing.*|uFillTx"
)
_KINDS = {
    "document": ("a Word document", ".docx"),
    "presentation": ("a PowerPoint presentation", ".pptx"),
    "workbook": ("an Excel workbook", ".xlsx"),
}


class XmlPart(NamedTuple):
    """A parsed part of a package, with the name of its member in the archive."""

    name: str
    root: Element


class Relationship(NamedTuple):
    """A reference from one part of a package to another."""

    kind: str
    """The last word of its type, which strict and transitional files share."""
    target: str


def listing_name(part: str) -> str:
    """Return the name of the member that lists a part's relationships."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class OfficeDocument(Document):
    """An Office file whose parts are parsed on demand, and edited in place when it is written.

    A subclass adds each fragment with a function that writes its translation into the parts. Parts that
    nothing changes keep their bytes.
    """

    def __init__(self, request: DocumentInput, main_element: str, archive: Archive | None = None) -> None:
        super().__init__(request)
        self.locale = locale_of(request.target or "en", request.tag)
        self.is_made_horizontal = not (self.locale.font or request.bilingual)
        """Whether vertical text becomes horizontal. Only East Asian scripts are written in columns."""
        self.scope = ""
        """The story, slide or sheet that is being read, which prefixes the keys of the fragments added."""
        self.archive = archive or Archive(request)
        self._members = {unquote(name).lower(): name for name in self.archive.names}
        self._parts: dict[str, tuple[XmlPart, bytes]] = {}
        self._names: dict[Element, str] = {}
        self._listings: dict[str, tuple[dict[str, Element], dict[str | None, Relationship]]] = {}
        self._replaced: dict[str, bytes | None] = {}
        """The new bytes of the members that are not parsed, or None for those that are removed."""
        self.paragraphs: dict[Element, int] = {}
        """The fragment of each paragraph that has one of its own."""
        self._bases: dict[int, RunFormat] = {}
        self._read: set[str] = set()
        self._indexes: dict[Segment, int] = {}
        self._writers: list[tuple[TextFragment[Any], int, Writer]] = []
        self._writers_by_index: dict[int, list[Writer]] = defaultdict(list)
        self._embedded: dict[str, tuple[Document, list[int]]] = {}
        self.third_languages = ThirdLanguages(request, self.paragraph_texts)
        self.main = self._main_part(main_element)

    def _main_part(self, expected: str) -> XmlPart:
        main = next(self.related("", "officeDocument"), None)
        found = local_name(main.root) if main else ""
        if main and found == expected:
            return main
        if found in _KINDS:
            kind, suffix = _KINDS[found]
            raise InputError(f"{self.request.name} is {kind}. Change its suffix to {suffix}.")
        kind, suffix = _KINDS[expected]
        raise InputError(f"{self.request.name} is not {kind}. Open it, and save it as {suffix}.")

    def part(self, name: str) -> XmlPart:
        """Return a part by its name, parsing it on first use."""
        if name not in self._parts:
            root = self.archive.xml(name)
            self._parts[name] = XmlPart(name, root), sha256(xml_bytes(root)).digest()
            self._names[root] = name
        return self._parts[name][0]

    def part_of(self, element: Element) -> str:
        """Return the name of the part that an element is in."""
        return self._names[element.getroottree().getroot()]

    def open_parts(self) -> list[XmlPart]:
        """List the parts that have been parsed."""
        return [part for part, _ in self._parts.values()]

    def is_open(self, name: str) -> bool:
        """Tell whether a part has been parsed."""
        return name in self._parts

    def has_part(self, name: str) -> bool:
        """Tell whether the package has a member of some name, which is compared without case."""
        return unquote(name).lower() in self._members

    def member(self, name: str) -> str:
        """Return a name as the archive spells it."""
        return self._members.get(unquote(name).lower(), name)

    def add_part(self, name: str, content: Element | bytes) -> None:
        """Add a member to the package."""
        self._members[unquote(name).lower()] = name
        if isinstance(content, bytes):
            self._replaced[name] = content
        else:
            self._parts[name], self._names[content] = (XmlPart(name, content), b""), name

    def remove_part(self, name: str) -> None:
        """Leave a member and its relationships out of the package."""
        for member in (name, self.member(listing_name(name))):
            self._parts.pop(member, None)
            self._replaced[member] = None

    def relationships(self, source: str) -> dict[str | None, Relationship]:
        """Map ids to the relationships from a part to others in the file. The source "" is the package."""
        return self._listing(source)[1]

    def listing(self, source: str) -> dict[str, Element]:
        """Map ids to the elements that list all of a part's relationships, external ones too."""
        return self._listing(source)[0]

    def forget_listings(self, source: str) -> None:
        """Read a part's relationships again when they are next needed, since they have changed."""
        self._listings.pop(source, None)

    def _listing(self, source: str) -> tuple[dict[str, Element], dict[str | None, Relationship]]:
        if source in self._listings:
            return self._listings[source]
        folder, name = posixpath.dirname(source), listing_name(source)
        listed = children(self.part(self.member(name)).root if self.has_part(name) else None, "Relationship")
        found = {}
        for one in listed:
            if one.get("TargetMode") != "External":
                path = posixpath.join("/", folder, one.get("Target", "").replace("\\", "/"))
                path = posixpath.normpath(path).lstrip("/")
                target = self.member(path)
                found[one.get("Id")] = Relationship(one.get("Type", "").rpartition("/")[2], target)
        return self._listings.setdefault(source, ({one.get("Id", ""): one for one in listed}, found))

    def related(self, source: str, *kinds: str) -> Iterator[XmlPart]:
        """Yield each part that `source` refers to once, by kind and then by the number in its name."""
        relationships = self.relationships(source).values()
        for kind in kinds:
            names = {one.target for one in relationships if one.kind == kind}
            yield from map(self.part, sorted(names, key=lambda name: (len(name), name)))

    def listed(self, path: str) -> dict[str, Element]:
        """Map the name of each part that the main part lists, such as a slide, to its entry at `path`."""
        relationships = self.relationships(self.main.name)
        return {
            relationships[str(key)].target: entry
            for entry in self.main.root.iterfind(path)
            for name, key in entry.items()
            if str(name).endswith("/relationships}id") and key in relationships
        }

    def root_of(self, kind: str) -> Element | None:
        """Return the root of the main part's first related part of one kind, such as `styles`."""
        return next((part.root for part in self.related(self.main.name, kind)), None)

    def unread(self, source: str, *kinds: str) -> Iterator[XmlPart]:
        """Yield related parts that have not been yielded before, since several may refer to the same one."""
        for part in self.related(source, *kinds):
            if part.name not in self._read:
                self._read.add(part.name)
                yield part

    def add(self, fragment: TextFragment[Any], write: Writer, *, is_copy: bool = False) -> None:
        """Add a fragment, if it has words. `write` is given its translated nodes, if the text changes.

        A copy repeats text, as a cache or a fallback for other programs does. It gets no unit of its own if
        an earlier fragment has the same text, and shares that one's translation.
        """
        if fragment.has_words:
            self._writers.append((fragment, index := self._index(fragment, is_copy=is_copy), write))
            self._writers_by_index[index].append(write)

    def add_paragraph(
        self,
        paragraph: Element,
        fragment: TextFragment[Any],
        base: RunFormat,
        write: Writer,
        *,
        is_copy: bool,
    ) -> None:
        """Add the fragment of a paragraph, whose plain text has the `base` format."""
        index = len(self.fragments)
        self.add(fragment, write, is_copy=is_copy)
        if index < len(self.fragments):
            self.paragraphs[paragraph], self._bases[index] = index, base

    def writers_of(self, index: int) -> list[Writer]:
        """Return the writers of a fragment and of its copies."""
        return self._writers_by_index[index]

    def _index(self, fragment: TextFragment[Any], *, is_copy: bool) -> int:
        if not is_copy or fragment.segment not in self._indexes:
            self._indexes[fragment.segment] = len(self.fragments)
            fragment.part = self.scope
            self.fragments.append(fragment)
        return self._indexes[fragment.segment]

    def add_embedded(self, member: str, place: str, kind: EmbeddedFilter) -> None:
        """Add the fragments of a file within this one, such as a chart's workbook, as copies."""
        if member in self._embedded or member not in self.archive.names:
            return
        name = f"{self.request.name} ({member})"
        request = replace(self.request, name=name, data=self.archive.read(member))
        try:
            document = kind(request, Archive(request, within=self.archive))
        except InputError as error:
            self.notices.append((place, f"Left untranslated. {error}"))
            return
        inner = document.fragments
        fragments = (TextFragment(one.nodes, f"{place}, {one.place}", kind=one.kind) for one in inner)
        self._embedded[member] = document, [self._index(one, is_copy=True) for one in fragments]

    def add_label(self, text: str | None, place: str, write: LabelWriter, *, is_copy: bool = True) -> None:
        """Add a text that has no markup, and whose bilingual translation follows on the same line."""
        if text:
            before = f"{text} / " if self.request.bilingual else ""
            fragment = TextFragment[None]([text], place)
            self.add(fragment, lambda nodes: write(before + plain_text(nodes)), is_copy=is_copy)

    def add_text(self, element: Element, place: str, *, is_copy: bool = False) -> None:
        """Add the text of an element as a label."""
        self.add_label(element.text, place, partial(setattr, element, "text"), is_copy=is_copy)

    def add_attributes(self, element: Element, names: Sequence[str], place: str) -> None:
        """Add attributes, such as alt text, as labels. They are copies, since Office stores many twice."""
        for name in names:
            self.add_label(element.get(name), place, partial(element.set, name))

    def add_title(self) -> None:
        """Add the title in the document's properties."""
        self.scope = "properties"
        if (title := self._property("title")) is not None:
            self.add_text(title, "title property")

    def take_title(self, fresh: "OfficeDocument", new: Collection[int]) -> bool:
        """Take the title of a fresh rendering if it is among the `new` fragments, and tell whether it was."""
        title, properties = fresh._property("title"), next(self.related("", "core-properties"), None)
        if (
            title is None
            or not properties
            or fresh.size - 1 not in new
            or fresh.fragments[-1].part != "properties"
        ):
            return False
        remove(properties.root, "title")
        properties.root.append(deepcopy(title))
        return True

    def _property(self, name: str) -> Element | None:
        properties = next(self.related("", "core-properties"), None)
        return find(properties.root, name) if properties else None

    def paragraph_texts(self) -> Iterator[str]:
        """Yield the text of each paragraph in the parts that are open."""
        for part, _ in list(self._parts.values()):
            for paragraph in part.root.iter("{*}p"):
                yield "".join(text.text or "" for text in paragraph.iter("{*}t"))

    def meaning(self, element: Element, value: str) -> str:
        """Return what an attribute's value stands for, if it is an id that a save may change."""
        return value

    def code_name(self, code: InlineCode) -> str:
        if isinstance(code.markup, RunFormat):
            look = self._look(code.markup)
            links = [one for one in look if one.startswith("hlinkClick")]
            return f"link {links[0]}" if links else f"format {' '.join(sorted(look))}"
        if isinstance(code.markup, Run):
            return f"code {code.markup.text}"
        return f"code {code.markup if isinstance(code.markup, str) else local_name(code.markup)}"

    def _look(self, format: RunFormat) -> frozenset[str]:
        if (properties := format.properties) is None:
            return frozenset()
        shown = {f"{name}={value}" for name, value in attributes(self, properties).items()}
        shown.update(fingerprints(self, children(properties)))
        return frozenset(one for one in shown if one and not _CHANGES_NOTHING.fullmatch(one))

    def plain_format(self, index: int) -> tuple[str, PairedCode[Any] | None]:
        if (base := self._bases.get(index)) is None:
            return "", None
        look = self._look(base)
        for node in self.fragments[index].nodes:
            if isinstance(node, PairedCode) and isinstance(node.markup, RunFormat):
                look &= self._look(node.markup)
        return " ".join(sorted(look)), PairedCode(base, ())

    def prepare(self, *, has_changes: bool) -> None:
        """Make the changes that translated runs must inherit, before any translation is written."""

    def finish(self, source: str | None) -> None:
        """Make the changes that follow from the translations, after they are all written."""

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        changes = [
            (write, nodes)
            for fragment, index, write in self._writers
            if (nodes := fragment.translated(translations[index])) is not fragment.nodes
        ]
        self.prepare(has_changes=bool(changes))
        for write, nodes in changes:
            write(nodes)
        self.finish(source)
        if (language := self._property("language")) is not None and not self.request.bilingual:
            language.text = self.locale.tag
        for name, (document, indexes) in self._embedded.items():
            self._replaced[name] = document.write([translations[index] for index in indexes], source)
            self.notices += ((f"{name}, {place}", message) for place, message in document.notices)
        return self.saved()

    def rewrite_embedded(self, changes: Mapping[int, Nodes]) -> None:
        """Write the new texts of some fragments into the files within this one."""
        for name, (document, indexes) in self._embedded.items():
            if any(changes.get(index) for index in indexes):
                translations = []
                for index, fragment in zip(indexes, document.fragments, strict=True):
                    marks = tuple(Mark(Span(0, 0), mark.label) for mark in fragment.segment.marks)
                    text = plain_text(changes.get(index, ())).strip() or fragment.segment.text
                    translations.append(Translation(text, marks=marks))
                self._replaced[name] = document.write(translations, self.request.source)

    def saved(self) -> bytes:
        """Return the package as it is now."""
        changed = dict(self._replaced)
        for name, (part, digest) in self._parts.items():
            if sha256(data := xml_bytes(part.root)).digest() != digest:
                changed[name] = data
        return self.archive.rewritten(changed) if changed else self.request.data
