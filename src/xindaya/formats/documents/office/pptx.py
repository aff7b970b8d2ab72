"""PowerPoint presentations."""

from xindaya.formats.documents.base import Request
from xindaya.formats.documents.office.drawings import Drawings
from xindaya.formats.documents.office.elements import children, find, relationship_id
from xindaya.formats.documents.office.package import OfficeDocument, Part


class Pptx(OfficeDocument):
    def __init__(self, request: Request) -> None:
        super().__init__(request, "presentation")
        self._drawings = Drawings(self)
        relationships = self.relationships(self.main.name)
        ids = map(relationship_id, self.main.root.iterfind("{*}sldIdLst/{*}sldId"))
        slides = dict.fromkeys(relationships[one].target for one in ids if one in relationships)
        for number, name in enumerate(slides, 1):
            self._read_slide(self.part(name), f"slide {number}")
        for number, master in enumerate(self.related(self.main.name, "slideMaster"), 1):
            self._read_template(master, f"master {number}")
            for layout_number, layout in enumerate(self.unread(master.name, "slideLayout"), 1):
                self._read_template(layout, f"master {number}, layout {layout_number}")
        self.add_title()

    def _read_slide(self, slide: Part, place: str) -> None:
        self._drawings.read(slide.root, place)
        self._drawings.read_inner_parts(slide, place)
        for notes in self.unread(slide.name, "notesSlide"):
            self._drawings.read(notes.root, f"{place}, notes")
        for comments in self.unread(slide.name, "comments"):
            self._drawings.read(comments.root, f"{place}, comment")
            for text in comments.root.iterfind("{*}cm/{*}text"):
                self.add_text(text, f"{place}, comment")

    def _read_template(self, template: Part, place: str) -> None:
        """The text of its placeholders shows on no slide."""
        if (shapes := find(template.root, "cSld", "spTree")) is not None:
            for shape in children(shapes):
                if shape.find("*/{*}nvPr/{*}ph") is None:
                    self._drawings.read(shape, place, is_echo=True)
        self._drawings.read_inner_parts(template, place)

    def finish(self, source: str | None) -> None:
        """Text that is typed later takes its language from the presentation."""
        default = find(self.main.root, "defaultTextStyle", "defPPr", "defRPr")
        if default is not None and not self.request.bilingual:
            default.set("lang", self.locale.tag)
