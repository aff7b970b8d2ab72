"""The filter for EPUB 2 and 3 books."""

import html
import posixpath
import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from xindaya.core.errors import InputError
from xindaya.core.languages import is_unspaced
from xindaya.core.types import Translation
from xindaya.formats.documents.archive import Archive
from xindaya.formats.documents.base import Document, DocumentInput
from xindaya.formats.documents.inline import TextFragment, plain_text
from xindaya.formats.documents.merging.layout import InlineCode
from xindaya.formats.documents.merging.outline import Gap, Outline, gap_mark
from xindaya.formats.documents.web.book_layout import BookLayout
from xindaya.formats.documents.web.code_names import code_name
from xindaya.formats.documents.web.html import Page, refuse_too_many_tags
from xindaya.formats.documents.web.html_languages import LangLabel, LangLabels
from xindaya.formats.documents.web.html_writer import BESIDE, Changes, direction
from xindaya.formats.documents.web.vertical import becomes_horizontal, style_sheet
from xindaya.formats.xml import XML_LANG, Element, line_of, xml_bytes

_ENCRYPTION = "META-INF/encryption.xml"
_FONT_OBFUSCATIONS = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
_PAGES = ("application/xhtml+xml", "text/html")
_DRAWING = "image/svg+xml"
_NCX = "application/x-dtbncx+xml"
_PROGRESSION = "page-progression-direction"
_SIDE = re.compile("(?<=page-spread-)(?:left|right)")
_XML_GAP = re.compile(r"\ue000(\d+)\ue001")
_DC = "{http://purl.org/dc/elements/1.1/}"
_DESCRIPTION = f"{_DC}description"


class _XmlText(NamedTuple):
    """A title or an entry of the contents: the text of an element, or one of its attributes."""

    element: Element
    attribute: str | None
    fragment: TextFragment[None]
    label: LangLabel | None


class Epub(Document):
    """A book: its title, description and tables of contents, and then its chapters in spine order."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request)
        self._archive = Archive(request)
        self._refuse_drm()
        rootfile = self._archive.xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
        if rootfile is None:
            raise InputError(f"{request.name} names no package in META-INF/container.xml. Export it again.")
        self._path = unquote(rootfile.get("full-path", ""))
        self._package = self._archive.xml(self._path)
        self._roots = {self._path: self._package}
        self._labels = LangLabels()
        self._texts: list[_XmlText] = []
        for element in self._package.iter(f"{_DC}title", _DESCRIPTION):
            self._add_text(element, None, self._path)
        for element in self._package.iterfind("{*}guide/{*}reference"):
            self._add_text(element, "title", self._path)
        members = self._members()
        for member in (member for member, kind in members.items() if kind == _NCX):
            self._roots[member] = root = self._archive.xml(member)
            for entry in root.iter("{*}docTitle", "{*}navLabel"):
                for element in entry.iterfind("{*}text"):
                    self._add_text(element, None, member)
        files = {member: self._archive.read(member) for member, kind in members.items() if kind != _NCX}
        refuse_too_many_tags(request.name, files.values())
        self._pages = {
            member: Page(replace(request, name=f"{request.name} ({member})", data=data), self._labels, member)
            for member, data in files.items()
        }
        self.notices += self._labels.settle(*request.languages)
        self._texts = [one for one in self._texts if not (one.label and one.label.is_foreign)]
        self.fragments = [one.fragment for one in self._texts]
        self.fragments += [fragment for page in self._pages.values() for fragment in page.read()]

    def _refuse_drm(self) -> None:
        if _ENCRYPTION in self._archive.names:
            methods = self._archive.xml(_ENCRYPTION).iterfind("{*}EncryptedData/{*}EncryptionMethod")
            if any(method.get("Algorithm") not in _FONT_OBFUSCATIONS for method in methods):
                raise InputError(
                    f"{self.request.name} is encrypted by DRM, so its text cannot be read. "
                    "Ask its publisher for a copy without DRM."
                )

    def _members(self) -> dict[str, str]:
        """Map each member that has text to its media type. Those of the spine come first, in its order."""
        items = {item.get("id"): item for item in self._package.iterfind("{*}manifest/{*}item")}
        spine = dict.fromkeys(one.get("idref") for one in self._package.iterfind("{*}spine/{*}itemref"))
        members = {}
        for key in (key for key in [*spine, *items] if key in items):
            kind, address = items[key].get("media-type", ""), unquote(items[key].get("href", ""))
            member = posixpath.normpath(posixpath.join(posixpath.dirname(self._path), address))
            # Outside the spine, a file that the manifest lists in vain is no loss.
            is_extra = kind in (*_PAGES, _NCX) and member in self._archive.names
            if is_extra or (key in spine and kind in (*_PAGES, _DRAWING)):
                members[member] = kind
        return members

    def _add_text(self, element: Element, attribute: str | None, member: str) -> None:
        text = element.get(attribute) if attribute else element.text
        fragment = TextFragment[None]([text or ""], f"{member}, line {line_of(element)}", reflow=True)
        fragment.part, fragment.kind = member, "paragraph" if element.tag == _DESCRIPTION else "heading"
        if fragment.has_words:
            if label := self._labels.add(element.get(XML_LANG, "")):
                label.cover(fragment.segment.text)
            self._texts.append(_XmlText(element, attribute, fragment, label))

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        target, rest = self.request.target, iter(translations)
        assert target
        for element, attribute, fragment, _ in self._texts:
            old, new = plain_text(fragment.nodes), plain_text(fragment.translated(next(rest)))
            # A reading system refuses a book with an empty title or label.
            if new.strip() and new != old:
                new = f"{old.rstrip()}{BESIDE}{new.lstrip()}" if self.request.bilingual else new
                if attribute:
                    element.set(attribute, new)
                else:
                    element.text = new
        self._set_language(self.request.tag or target)
        self._set_direction(target, is_turned := becomes_horizontal(source, target))
        changed = {member: xml_bytes(root) for member, root in self._roots.items()}
        for member in self._archive.names if is_turned else ():
            if member.lower().endswith(".css"):
                changed[member] = style_sheet(self._archive.read(member), source, target)
        for member, page in self._pages.items():
            changed[member] = page.render(list(islice(rest, len(page.fragments))), source)
        return self._archive.rewritten(changed, mimetype="application/epub+zip")

    def code_name(self, code: InlineCode) -> str:
        return code_name(code)

    def layout(self) -> BookLayout:
        outline, texts = Outline(self.fragments), {}
        roots = deepcopy(self._roots)
        for element, attribute, fragment, _ in self._texts:
            member = fragment.part
            path = self._roots[member].getroottree().getelementpath(element)
            copy = roots[member].find(path)
            assert copy is not None
            # XML cannot hold a gap's own characters.
            outline.add(Gap([fragment], partial(_xml_text, fragment)))
            mark = f"\ue000{len(outline.gaps) - 1}\ue001"
            copy.set(attribute, mark) if attribute else setattr(copy, "text", mark)
        for member, root in roots.items():
            texts[member] = _XML_GAP.sub(lambda found: gap_mark(int(found[1])), xml_bytes(root).decode())
        texts |= {member: page.outlined(outline) for member, page in self._pages.items()}
        encoders = {member: page.encoded for member, page in self._pages.items()}
        return BookLayout(self._archive, outline, texts, encoders)

    def _set_language(self, target: str) -> None:
        for language in islice(self._package.iter(f"{_DC}language"), 1):
            if self.request.bilingual and language.text != target:
                language.addnext(original := deepcopy(language))
                original.attrib.clear()
            language.text = target
        for element in (*self._roots.values(), *(one.element for one in self._texts)):
            if element.get(XML_LANG):
                element.set(XML_LANG, target)

    def _set_direction(self, target: str, is_turned: bool) -> None:
        """Set the way that pages turn. `is_turned` says that any columns become lines."""
        # Chinese and Japanese may be set in columns from the right, and then stay so.
        if is_unspaced(target) or (self.request.bilingual and not is_turned):
            return
        way, is_third = direction(target), self._package.get("version", "").startswith("3")
        for spine in self._package.iterfind("{*}spine"):
            if (spine.get(_PROGRESSION), way) in (("rtl", "ltr"), ("ltr", "rtl")):
                _swap_sides(spine)
            if spine.get(_PROGRESSION) or (is_third and way == "rtl"):
                spine.set(_PROGRESSION, way)
        # Kindle's own setting.
        for meta in self._package.iterfind(".//{*}meta[@name='primary-writing-mode']"):
            meta.set("content", "horizontal-rl" if way == "rtl" else "horizontal-lr")


def _xml_text(fragment: TextFragment[Any], changes: Changes) -> str:
    return html.escape(plain_text(changes.get(fragment, fragment.nodes)))


def _swap_sides(spine: Element) -> None:
    """Keep facing pages together when a book is read from its other end."""
    for item in spine.iterfind("{*}itemref[@properties]"):
        sides = _SIDE.sub(lambda side: "left" if side[0] == "right" else "right", item.get("properties", ""))
        item.set("properties", sides)
