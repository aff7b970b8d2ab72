"""PowerPoint presentations."""

from xindaya.formats.documents.base import Request
from xindaya.formats.documents.office.drawings import Drawings
from xindaya.formats.documents.office.elements import children, find, relationship_id
from xindaya.formats.documents.office.package import OfficeDocument, Part
from xindaya.formats.documents.office.xlsx import Xlsx
from xindaya.formats.xml import Element


class Pptx(OfficeDocument):
    def __init__(self, request: Request) -> None:
        super().__init__(request, "presentation")
        self._drawings = Drawings(self, Xlsx)
        self._templates: dict[Element, None] = {}
        """The layouts and masters that slides use."""
        relationships = self.relationships(self.main.name)
        ids = map(relationship_id, self.main.root.iterfind("{*}sldIdLst/{*}sldId"))
        slides = dict.fromkeys(relationships[one].target for one in ids if one in relationships)
        # All are opened first, since together they show the presentation's language.
        for number, slide in enumerate(list(map(self.part, slides)), 1):
            self._read_slide(slide, f"slide {number}")
        for number, master in enumerate(self.related(self.main.name, "slideMaster"), 1):
            self._read_template(master, f"master {number}")
            for layout_number, layout in enumerate(self.unread(master.name, "slideLayout"), 1):
                self._read_template(layout, f"master {number}, layout {layout_number}")
        self.add_title()

    def _read_slide(self, slide: Part, place: str) -> None:
        layouts = list(self.related(slide.name, "slideLayout"))
        masters = [master for layout in layouts for master in self.related(layout.name, "slideMaster")]
        templates = [one.root for one in (*layouts, *masters)]
        self._templates |= dict.fromkeys(templates)
        self._drawings.read(slide.root, place, templates)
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
        self._drawings.finish(self._templates)
        # Text that is typed later takes its language from the presentation.
        default = find(self.main.root, "defaultTextStyle", "defPPr", "defRPr")
        if default is not None and not self.request.bilingual:
            default.set("lang", self.locale.tag)
