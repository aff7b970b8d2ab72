"""Word documents."""

from xindaya.formats.documents.base import Request
from xindaya.formats.documents.inline import Passage
from xindaya.formats.documents.office.drawings import Drawings, is_fallback
from xindaya.formats.documents.office.elements import children, find, qualified
from xindaya.formats.documents.office.package import Nodes, OfficeDocument, Part
from xindaya.formats.documents.office.word_languages import set_fonts, set_languages
from xindaya.formats.documents.office.word_reading import read_paragraph
from xindaya.formats.documents.office.word_styles import Styles, attribute
from xindaya.formats.documents.office.word_writing import Addition, Replacement
from xindaya.formats.xml import Element, local_name

_LABELS = {"hyperlink": "tooltip", "listItem": "displayText", "tblCaption": "val", "tblDescription": "val"}
_VML = "{urn:schemas-microsoft-com:vml}"


class Docx(OfficeDocument):
    def __init__(self, request: Request) -> None:
        super().__init__(request, "document")
        self._styles = Styles(self._root_of("styles"), self._root_of("numbering"))
        self._drawings = Drawings(self)
        self._stories: list[Element] = []
        self._is_changed = False
        self._read_part(self.main, "")
        for kind in ("footnote", "endnote", "comment"):
            for part in self.unread(self.main.name, f"{kind}s"):
                self._read_part(part, kind)
        for kind in ("header", "footer"):
            for number, part in enumerate(self.unread(self.main.name, kind), 1):
                self._read_part(part, f"{kind} {number}")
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
        """The body has no name: its places are its paragraphs."""
        paragraph_tag, count, place = qualified(story, "p"), 0, name or "paragraph 1"
        for element in story.iter("*"):
            if element.tag == paragraph_tag:
                if next(element.iterancestors("{*}txbxContent"), None) is not None:
                    self._read_paragraph(element, f"{place}, text box")
                else:
                    count += 1
                    place = name or f"paragraph {count}"
                    self._read_paragraph(element, place)
            elif element.tag.startswith(_VML):
                # A watermark is a string on a path.
                self.add_attributes(element, ("alt", "string"), place, is_echo=True)
            elif label := _LABELS.get(local_name(element)):
                self.add_attributes(element, [qualified(element, label)], place, is_echo=True)
            else:
                self._drawings.read_element(element, place)

    def _read_paragraph(self, paragraph: Element, place: str) -> None:
        is_deleted = next(paragraph.iterancestors("{*}del", "{*}moveFrom"), None) is not None
        if is_deleted or self._styles.is_code(find(paragraph, "pPr", "pStyle")):
            return
        original, base = read_paragraph(paragraph, self._styles)

        def write(nodes: Nodes) -> None:
            self._is_changed = True
            if self.request.bilingual:
                Addition(paragraph, self.locale, original, self._styles).write(nodes, base)
            else:
                Replacement(paragraph, self.locale, original).write(nodes, base)

        self.add(Passage(original, place), write, is_echo=is_fallback(paragraph))

    def finish(self, source: str | None) -> None:
        styles = self._root_of("styles")
        roots = self._stories if styles is None else [*self._stories, styles]
        if not self.request.bilingual:
            set_languages(roots, styles, self.locale)
        if self.locale.font and self._is_changed:
            set_fonts(roots, styles, self._root_of("fontTable"), self.locale.font)
