"""The filter for Word documents."""

from functools import cached_property
from typing import Any

from xindaya.core.languages import base as base_language
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.inline import TextFragment, plain_text, standalone_codes
from xindaya.formats.documents.merging.layout import InlineCode
from xindaya.formats.documents.office.ooxml.drawings import Drawings, is_fallback
from xindaya.formats.documents.office.ooxml.elements import qualified
from xindaya.formats.documents.office.ooxml.package import Nodes, OfficeDocument, XmlPart
from xindaya.formats.documents.office.ooxml.runs import Run
from xindaya.formats.documents.office.ooxml.text_size import text_width
from xindaya.formats.documents.office.word.blocks import WordLayout
from xindaya.formats.documents.office.word.code_names import word_code_name
from xindaya.formats.documents.office.word.importing import STYLE_REFERENCES
from xindaya.formats.documents.office.word.languages import set_fonts, set_languages
from xindaya.formats.documents.office.word.layout import TextBox, let_rows_grow, make_word_horizontal
from xindaya.formats.documents.office.word.numbering import Numbering
from xindaya.formats.documents.office.word.places import PlaceTracker, own_text
from xindaya.formats.documents.office.word.reader import ParagraphReader
from xindaya.formats.documents.office.word.styles import WordStyles, attribute
from xindaya.formats.documents.office.word.writer import (
    BilingualWriter,
    EditWriter,
    ParagraphWriter,
    split_drop_capital,
)
from xindaya.formats.documents.office.xlsx import Xlsx
from xindaya.formats.xml import Element, ancestor, children, find, local_name

_LABELS = {"hyperlink": "tooltip", "listItem": "displayText", "tblCaption": "val", "tblDescription": "val"}
_VML = "{urn:schemas-microsoft-com:vml}"


class Docx(OfficeDocument):
    """A Word document: its body, notes, comments, headers and footers, which Word calls stories."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request, "document")
        self._styles = WordStyles(self.root_of("styles"), self.root_of("numbering"))
        self._drawings = Drawings(self, Xlsx)
        self._stories: list[Element] = []
        self._boxes: dict[Element, TextBox] = {}
        self._list_levels: set[Element | None] = set()
        self._kept_properties: set[Element | None] = set()
        self._commented: dict[str | None, TextFragment[Any]] = {}
        """The paragraph that each comment is anchored in, by the comment's id."""
        self._read_part(self.main, "")
        for kind in ("footnote", "endnote", "comment"):
            for part in self.unread(self.main.name, f"{kind}s"):
                self._read_part(part, kind)
        for kind in ("header", "footer"):
            for number, part in enumerate(self.unread(self.main.name, kind), 1):
                self._read_part(part, f"{kind} {number}")
        self.scope = "numbering"
        self._numbering = Numbering(self, self._list_levels)
        self.add_title()

    def _read_part(self, part: XmlPart, place: str) -> None:
        # Word numbers headers and notes anew as it saves, so a key has only their kind.
        self.scope = place.partition(" ")[0] or "body"
        self._stories.append(part.root)
        if local_name(part.root) == f"{place}s":
            # Notes of other types are the separators above the real ones.
            notes = [one for one in children(part.root) if attribute(one, "type") in (None, "normal")]
            for number, note in enumerate(notes, 1):
                self._read_story(note, f"{place} {number}")
                if place == "comment" and (fragment := self._commented.get(attribute(note, "id"))):
                    lines = [*fragment.note.splitlines(), *map(own_text, children(note, "p"))]
                    fragment.note = "\n".join(lines)
        else:
            self._read_story(part.root, place)
        self._drawings.read_inner_parts(part, place or "body")

    def _read_story(self, story: Element, name: str) -> None:
        """Add the text of the body, a header, a footer or one note. The body's `name` is empty."""
        places, paragraph_tag = PlaceTracker(name, self._styles), qualified(story, "p")
        blocks = {paragraph_tag, *(qualified(story, one) for one in ("tbl", "tr", "tc"))}
        for element in story.iter("*"):
            tag = element.tag
            if tag == paragraph_tag and self._is_drop_capital(element):
                continue
            if tag in blocks:
                places.enter(element)
            if tag == paragraph_tag:
                self._read_paragraph(element, places)
            elif tag.startswith(_VML):
                # A watermark is a string on a path.
                self.add_attributes(element, ("alt", "string"), places.current())
            elif label := _LABELS.get(local_name(element)):
                self.add_attributes(element, [qualified(element, label)], places.current())
            elif "/drawingml/" in tag:
                self._drawings.read_element(element, places.current())

    def _is_drop_capital(self, paragraph: Element | None) -> bool:
        """Tell whether a paragraph is a drop capital, which Word keeps before the rest of its word."""
        if paragraph is None or attribute(find(paragraph, "pPr", "framePr"), "dropCap") in (None, "none"):
            return False
        following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
        is_paragraph = following is not None and local_name(following) == "p"
        return is_paragraph and find(following, "pPr", "framePr") is None

    def _read_paragraph(self, paragraph: Element, places: PlaceTracker) -> None:
        is_deleted = ancestor(paragraph, "del", "moveFrom") is not None
        if is_deleted or self._styles.is_code(find(paragraph, "pPr", "pStyle")):
            return
        before = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt", preceding=True), None)
        capital = list(before.iter("{*}t")) if before is not None and self._is_drop_capital(before) else []
        start = "".join(one.text or "" for one in capital)
        original, base = ParagraphReader(paragraph, self._styles, self.third_languages).read(start)
        for code in standalone_codes(original):
            if isinstance(code.markup, Run) and code.markup.format.is_kept:
                self._kept_properties.add(code.markup.format.properties)
        self._list_levels.add(self._styles.list_level(paragraph))

        def write(nodes: Nodes) -> None:
            box = ancestor(paragraph, "txbxContent")
            if box is not None and box not in self._boxes:
                self._boxes[box] = TextBox(box, self._styles)
            if self.request.bilingual or text_width(plain_text(nodes)) > text_width(plain_text(original)):
                let_rows_grow(paragraph)
            if self.request.bilingual:
                BilingualWriter(paragraph, original, self.locale, self._styles).write(nodes, base)
                return
            if capital:
                letter, nodes = split_drop_capital(nodes)
                for text in capital:
                    text.text, letter = letter, ""
            writer = EditWriter if self.request.is_translated else ParagraphWriter
            writer(paragraph, original, self.locale, self._styles).write(nodes, base)

        place = places.current("" if ancestor(paragraph, "txbxContent") is None else "text box")
        fragment = TextFragment(original, place, kind=places.kind)
        self.add_paragraph(paragraph, fragment, base, write, is_copy=is_fallback(paragraph))
        for reference in paragraph.iter("{*}commentReference"):
            self._commented[attribute(reference, "id")] = fragment

    def meaning(self, element: Element, value: str) -> str:
        if (name := local_name(element)) in STYLE_REFERENCES:
            return self._styles.name(attribute(element))
        if name == "numId":
            return self._styles.list_look(attribute(element))
        return self._bookmarks.get(attribute(element, "id"), "") if name.startswith("bookmark") else value

    @cached_property
    def _bookmarks(self) -> dict[str | None, str]:
        starts = (one for story in self._stories for one in story.iter("{*}bookmarkStart"))
        return {attribute(one, "id"): attribute(one, "name") or "" for one in starts}

    def code_name(self, code: InlineCode) -> str:
        return super().code_name(code) if (name := word_code_name(self, code)) is None else name

    def layout(self) -> WordLayout:
        return WordLayout(self)

    def _roots(self, *kinds: str) -> list[Element]:
        return [*self._stories, *(part.root for part in self.related(self.main.name, *kinds))]

    def prepare(self, *, has_changes: bool) -> None:
        if not self.request.bilingual:
            set_languages(self, self._roots("styles"), self._kept_properties)
        if self.locale.font and has_changes:
            set_fonts(self, self._roots("styles"), self._kept_properties)

    def finish(self, source: str | None) -> None:
        if not self.request.bilingual:
            self._numbering.write(self._roots("settings"))
        if self.is_made_horizontal:
            is_east_asian = base_language(source or "en") in ("zh", "ja", "ko")
            make_word_horizontal(self._roots("styles"), is_east_asian=is_east_asian)
        for box in self._boxes.values():
            box.fit()
        self._drawings.finish()
