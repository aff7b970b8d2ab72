"""The filter for PowerPoint presentations."""

from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.office.ooxml.drawings import Drawings
from xindaya.formats.documents.office.ooxml.package import OfficeDocument, XmlPart
from xindaya.formats.documents.office.ooxml.slides import SlideLayout
from xindaya.formats.documents.office.xlsx import Xlsx
from xindaya.formats.xml import Element, children, find


class Pptx(OfficeDocument):
    """A presentation: its slides in the order shown, with their notes, and then its masters and layouts."""

    def __init__(self, request: DocumentInput) -> None:
        super().__init__(request, "presentation")
        self._drawings = Drawings(self, Xlsx)
        self._templates: dict[Element, None] = {}
        """The layouts and masters that slides use."""
        # All are opened first, since together they show the presentation's language.
        slides = {self.part(name): entry for name, entry in self.listed("{*}sldIdLst/{*}sldId").items()}
        for number, (slide, entry) in enumerate(slides.items(), 1):
            # A slide keeps its id when it is moved, but neither its number nor the name of its part.
            self.scope = f"slide-{entry.get('id')}"
            self._read_slide(slide, f"slide {number}")
        self.scope = "masters"
        for number, master in enumerate(self.related(self.main.name, "slideMaster"), 1):
            self._read_template(master, f"master {number}")
            for layout_number, layout in enumerate(self.unread(master.name, "slideLayout"), 1):
                self._read_template(layout, f"master {number}, layout {layout_number}")
        self.add_title()

    def _read_slide(self, slide: XmlPart, place: str) -> None:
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

    def _read_template(self, template: XmlPart, place: str) -> None:
        """Add the fixed text of a master or a layout. The text of its placeholders shows on no slide."""
        for shape in children(find(template.root, "cSld", "spTree")):
            if shape.find("*/{*}nvPr/{*}ph") is None:
                self._drawings.read(shape, place, is_copy=True)
        self._drawings.read_inner_parts(template, place)

    def layout(self) -> SlideLayout:
        return SlideLayout(self)

    def finish(self, source: str | None) -> None:
        self._drawings.finish(self._templates)
        # Text that is typed later takes its language from the presentation.
        default = find(self.main.root, "defaultTextStyle", "defPPr", "defRPr")
        if default is not None and not self.request.bilingual:
            default.set("lang", self.locale.tag)
