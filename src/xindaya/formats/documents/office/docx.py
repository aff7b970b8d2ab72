"""Word documents."""

from collections.abc import Iterable, Iterator
from typing import Any

from xindaya.core.languages import base as base_language
from xindaya.formats.documents.base import Request
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode, TextFragment, plain_text
from xindaya.formats.documents.office.drawings import Drawings, is_fallback
from xindaya.formats.documents.office.elements import children, find, qualified
from xindaya.formats.documents.office.numbering import Numbering
from xindaya.formats.documents.office.package import Nodes, OfficeDocument, Part
from xindaya.formats.documents.office.runs import Run
from xindaya.formats.documents.office.text_size import text_width
from xindaya.formats.documents.office.word_boxes import TextBox, let_rows_grow, make_word_horizontal
from xindaya.formats.documents.office.word_languages import set_fonts, set_languages
from xindaya.formats.documents.office.word_places import Places
from xindaya.formats.documents.office.word_reading import read_paragraph
from xindaya.formats.documents.office.word_styles import Styles, attribute
from xindaya.formats.documents.office.word_writing import Addition, Replacement, split_drop_capital
from xindaya.formats.documents.office.xlsx import Xlsx
from xindaya.formats.xml import Element, local_name

_LABELS = {"hyperlink": "tooltip", "listItem": "displayText", "tblCaption": "val", "tblDescription": "val"}
_VML = "{urn:schemas-microsoft-com:vml}"


class Docx(OfficeDocument):
    def __init__(self, request: Request) -> None:
        super().__init__(request, "document")
        self._styles = Styles(self._root_of("styles"), self._root_of("numbering"))
        self._drawings = Drawings(self, Xlsx)
        self._stories: list[Element] = []
        self._boxes: dict[Element, TextBox] = {}
        self._list_levels: set[Element | None] = set()
        self._kept_properties: set[Element | None] = set()
        self._read_part(self.main, "")
        for kind in ("footnote", "endnote", "comment"):
            for part in self.unread(self.main.name, f"{kind}s"):
                self._read_part(part, kind)
        for kind in ("header", "footer"):
            for number, part in enumerate(self.unread(self.main.name, kind), 1):
                self._read_part(part, f"{kind} {number}")
        self._numbering = Numbering(self, self._root_of("numbering"), self._list_levels)
        self.add_title()

    def _root_of(self, kind: str) -> Element | None:
        return next((part.root for part in self.related(self.main.name, kind)), None)

    def _read_part(self, part: Part, place: str) -> None:
        self._stories.append(part.root)
        if local_name(part.root) == f"{place}s":
            # Those with a type are the rules above the notes.
            notes = [one for one in children(part.root) if attribute(one, "type") in (None, "normal")]
            for number, note in enumerate(notes, 1):
                self._read_story(note, f"{place} {number}")
        else:
            self._read_story(part.root, place)
        self._drawings.read_inner_parts(part, place or "body")

    def _read_story(self, story: Element, name: str) -> None:
        """The body has no name."""
        places, paragraph_tag = Places(name, self._styles), qualified(story, "p")
        blocks = {paragraph_tag, *(qualified(story, one) for one in ("tbl", "tr", "tc"))}
        for element in story.iter("*"):
            tag = element.tag
            if tag == paragraph_tag and self._is_drop_capital(element):
                continue
            if tag in blocks:
                places.enter(element)
            if tag == paragraph_tag:
                is_boxed = next(element.iterancestors("{*}txbxContent"), None) is not None
                self._read_paragraph(element, places.current("text box" if is_boxed else ""))
            elif tag.startswith(_VML):
                # A watermark is a string on a path.
                self.add_attributes(element, ("alt", "string"), places.current(), is_echo=True)
            elif label := _LABELS.get(local_name(element)):
                self.add_attributes(element, [qualified(element, label)], places.current(), is_echo=True)
            elif "/drawingml/" in tag:
                self._drawings.read_element(element, places.current())

    def _is_drop_capital(self, paragraph: Element | None) -> bool:
        """Word keeps a drop capital in a paragraph of its own, before the rest of its word."""
        if paragraph is None or attribute(find(paragraph, "pPr", "framePr"), "dropCap") in (None, "none"):
            return False
        following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
        return (
            following is not None
            and local_name(following) == "p"
            and find(following, "pPr", "framePr") is None
        )

    def _read_paragraph(self, paragraph: Element, place: str) -> None:
        is_deleted = next(paragraph.iterancestors("{*}del", "{*}moveFrom"), None) is not None
        if is_deleted or self._styles.is_code(find(paragraph, "pPr", "pStyle")):
            return
        before = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt", preceding=True), None)
        capital = list(before.iter("{*}t")) if before is not None and self._is_drop_capital(before) else []
        start = "".join(one.text or "" for one in capital)
        original, base = read_paragraph(paragraph, self._styles, self.third_languages, start)
        self._kept_properties.update(run.format.properties for run in _kept_runs(original))
        self._list_levels.add(self._styles.list_level(paragraph))

        def write(nodes: Nodes) -> None:
            box = next(paragraph.iterancestors("{*}txbxContent"), None)
            if box is not None and box not in self._boxes:
                self._boxes[box] = TextBox(box, self._styles)
            if self.request.bilingual or text_width(plain_text(nodes)) > text_width(plain_text(original)):
                let_rows_grow(paragraph)
            if self.request.bilingual:
                Addition(paragraph, self.locale, original, self._styles).write(nodes, base)
                return
            if capital:
                letter, nodes = split_drop_capital(nodes)
                for text in capital:
                    text.text, letter = letter, ""
            Replacement(paragraph, self.locale, original).write(nodes, base)

        self.add(TextFragment(original, place), write, is_echo=is_fallback(paragraph))

    def _roots(self, *kinds: str) -> list[Element]:
        return [*self._stories, *(part.root for part in self.related(self.main.name, *kinds))]

    def prepare(self, *, has_changes: bool) -> None:
        roots, styles, kept = self._roots("styles"), self._root_of("styles"), self._kept_properties
        if not self.request.bilingual:
            set_languages(roots, styles, self.locale, kept)
        if self.locale.font and has_changes:
            set_fonts(roots, styles, self._root_of("fontTable"), self.locale.font, kept)

    def finish(self, source: str | None) -> None:
        if not self.request.bilingual:
            self._numbering.write(self._roots("settings"))
        if self.is_made_horizontal:
            is_east_asian = base_language(source or "en") in ("zh", "ja", "ko")
            make_word_horizontal(self._roots("styles"), is_east_asian=is_east_asian)
        for box in self._boxes.values():
            box.fit()
        self._drawings.finish()


def _kept_runs(nodes: Iterable[Node[Any]]) -> Iterator[Run]:
    for node in nodes:
        if isinstance(node, PairedCode):
            yield from _kept_runs(node.children)
        elif isinstance(node, StandaloneCode) and isinstance(node.markup, Run) and node.markup.format.is_kept:
            yield node.markup
