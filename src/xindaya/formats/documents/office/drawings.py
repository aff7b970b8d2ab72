"""DrawingML, which all three programs have: the text of shapes, charts and SmartArt, and alt text."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy

from xindaya.formats.documents.archive import Archive
from xindaya.formats.documents.base import Document, Request
from xindaya.formats.documents.inline import StandaloneCode, TextFragment
from xindaya.formats.documents.office.elements import (
    children,
    ensure,
    find,
    is_positive,
    new,
    remove,
    shape_of,
)
from xindaya.formats.documents.office.numbering import renumber_slides
from xindaya.formats.documents.office.package import Nodes, OfficeDocument, Part
from xindaya.formats.documents.office.runs import (
    Format,
    Piece,
    Run,
    commonest,
    shown,
    tagged,
    untagged,
    with_kept_runs,
)
from xindaya.formats.documents.office.shape_boxes import ShapeBox, make_horizontal
from xindaya.formats.documents.office.slide_styles import Inheritance, inherited
from xindaya.formats.documents.office.symbols import symbol_font
from xindaya.formats.xml import Element, local_name

_PARAGRAPHS = (
    "{http://schemas.openxmlformats.org/drawingml/2006/main}p",
    "{http://purl.oclc.org/ooxml/drawingml/main}p",
)
_ALT_TEXTS = {"docPr": ("title", "descr"), "cNvPr": ("title", "descr"), "hlinkClick": ("tooltip",)}
_UNSEEN_ATTRIBUTES = frozenset("lang altLang dirty err noProof smtClean smtId kern bmk".split())
_UNSEEN_ELEMENTS = ("ea", "cs", "sym", "extLst")
# The parts that a drawing refers to, in the order of reading, and their names in a place.
_INNER_PARTS = {
    "drawing": "shape",
    "chart": "chart",
    "chartEx": "chart",
    "chartUserShapes": "shape",
    "diagramData": "SmartArt",
    "diagramDrawing": "SmartArt",
}


class Drawings:
    def __init__(
        self, document: OfficeDocument, workbook: Callable[[Request, Archive], Document] | None = None
    ) -> None:
        """`workbook` opens the one that a chart carries. Without it, a chart's labels follow their cells."""
        self._document, self._workbook = document, workbook
        self._inheritance = Inheritance()
        self._roots: list[Element] = []
        self._boxes: dict[Element, ShapeBox] = {}
        self.chart_data: dict[Element, list[Element]] = {}
        """The names of series and categories, by the cache into which they were copied from cells."""

    def read(
        self, root: Element, place: str, templates: Sequence[Element] = (), *, is_echo: bool = False
    ) -> None:
        """`templates` are a slide's layout and master."""
        self._roots.append(root)
        self._inheritance, cells = Inheritance(templates), _cell_places(root)
        for element in root.iter(*_PARAGRAPHS, *(f"{{*}}{name}" for name in _ALT_TEXTS)):
            self.read_element(element, place + cells.get(element, ""), is_echo=is_echo)

    def finish(self, templates: Iterable[Element] = ()) -> None:
        """Change what is East Asian in all that was read and in the `templates`, and fit the translations."""
        for root in (*self._roots, *templates) if self._document.is_made_horizontal else ():
            make_horizontal(root)
            renumber_slides(root)
        for box in self._boxes.values():
            box.fit()

    def read_element(self, element: Element, place: str, *, is_echo: bool = False) -> None:
        name = local_name(element)
        if element.tag in _PARAGRAPHS:
            self._read_paragraph(element, place, is_echo or is_fallback(element))
        elif name in _ALT_TEXTS:
            # Word describes a picture twice.
            self._document.add_attributes(element, _ALT_TEXTS[name], f"{place}, alt text", is_echo=True)

    def read_inner_parts(self, part: Part, place: str) -> None:
        waiting = deque([(part, place)])
        while waiting:
            outer, outer_place = waiting.popleft()
            for kind, name in _INNER_PARTS.items():
                for number, inner in enumerate(self._document.unread(outer.name, kind), 1):
                    inner_place = f"{outer_place}, {name}" + ("" if kind == "drawing" else f" {number}")
                    self.read(inner.root, inner_place, is_echo=kind == "diagramDrawing")
                    if name == "chart":
                        self._read_chart(inner, inner_place)
                    waiting.append((inner, outer_place if kind == "drawing" else inner_place))

    def _read_chart(self, chart: Part, place: str) -> None:
        for label, holder in _labels(chart.root):
            is_copied = local_name(holder).endswith("Cache")
            if is_copied and not self._workbook:
                self.chart_data.setdefault(holder, []).append(label)
            else:
                self._document.add_text(label, place, is_echo=True)
        # Editing the chart's data would bring back the labels of its workbook.
        for kind, member in self._document.relationships(chart.name).values():
            if self._workbook and kind == "package" and member.lower().endswith((".xlsx", ".xlsm")):
                self._document.add_embedded(member, f"{place}, data", self._workbook)

    def _read_paragraph(self, paragraph: Element, place: str, is_echo: bool) -> None:
        content = [one for one in children(paragraph) if local_name(one) not in ("pPr", "endParaRPr")]
        inheritance = self._inheritance
        font = _typeface(inherited(inheritance.levels(paragraph), "defRPr", "latin"))
        pieces = with_kept_runs(
            (_piece(one, font) for one in content), self._document.third_languages.is_third
        )
        base, is_right_to_left = commonest(pieces), self._document.locale.is_right_to_left

        def write(nodes: Nodes) -> None:
            shape = next(paragraph.iterancestors("{*}sp"), None)
            if shape is not None and shape not in self._boxes:
                self._boxes[shape] = ShapeBox(shape, inheritance)
            elements = [self._element(paragraph, piece) for piece in untagged(nodes, base)]
            if self._document.request.bilingual:
                # A paragraph of its own would restart PowerPoint's numbering, and shift its animations.
                elements.insert(0, new(paragraph, "br", [deepcopy(base.properties)]))
            else:
                for old in content:
                    paragraph.remove(old)
                if is_right_to_left or paragraph.find("{*}pPr[@rtl='1']") is not None:
                    ensure(paragraph, "pPr").set("rtl", str(int(is_right_to_left)))
            paragraph.extend(elements)
            if (end := find(paragraph, "endParaRPr")) is not None:
                paragraph.append(end)
                end.set("lang", self._document.locale.tag)

        self._document.add(TextFragment(tagged(pieces, base), place), write, is_echo=is_echo)

    def _element(self, paragraph: Element, piece: Piece) -> Element:
        if not isinstance(piece, Run):
            kept: Element = deepcopy(piece.markup)
            return kept
        old = piece.format.properties
        properties = new(paragraph, "rPr") if old is None else deepcopy(old)
        if not piece.format.is_kept:
            self._set_language(properties)
        text = new(paragraph, "t")
        text.text = piece.text
        return new(paragraph, "r", [properties, text])

    def _set_language(self, properties: Element) -> None:
        for name in ("altLang", "err"):
            properties.attrib.pop(name, "")
        properties.set("lang", self._document.locale.tag)
        # With no font of its own for East Asian text, a run takes the theme's for its language.
        if self._document.locale.font and _typeface(find(properties, "ea")) == _typeface(
            find(properties, "latin")
        ):
            remove(properties, "ea")


def _cell_places(root: Element) -> dict[Element, str]:
    """Return what the place of each paragraph in a table has after its slide's."""
    return {
        paragraph: f", table {table_number}, row {row_number}, cell {cell_number}"
        for table_number, table in enumerate(root.iter("{*}tbl"), 1)
        for row_number, row in enumerate(table.iterchildren("{*}tr"), 1)
        for cell_number, cell in enumerate(
            (one for one in row.iterchildren("{*}tc") if not one.get("hMerge")), 1
        )
        for paragraph in cell.iter(*_PARAGRAPHS)
    }


def _labels(chart: Element) -> Iterator[tuple[Element, Element]]:
    """A chart's texts that have no formatting, each with the element that holds it."""
    for holder in chart.iter("{*}strCache", "{*}multiLvlStrCache", "{*}strLit", "{*}strDim"):
        yield from ((one, holder) for one in holder.iter("{*}v", "{*}pt") if not len(one))
    for holder in chart.iter("{*}tx", "{*}txData", "{*}trendline"):
        yield from ((one, holder) for one in holder.iterchildren("{*}v", "{*}name"))


def is_fallback(element: Element) -> bool:
    """Whether it is in what older programs show instead of something that they do not know."""
    return next(element.iterancestors("{*}Fallback"), None) is not None


def _typeface(font: Element | None) -> str | None:
    return None if font is None else font.get("typeface")


def _piece(element: Element, inherited_font: str | None) -> Piece:
    text = element.findtext("{*}t") or ""
    match local_name(element):
        case "r":
            return Run(text, _format(find(element, "rPr"), inherited_font))
        case "br":
            return StandaloneCode(element, "\n")
    return StandaloneCode(element, shown(text))


def _format(properties: Element | None, inherited_font: str | None) -> Format:
    font = symbol_font(_typeface(find(properties, "latin")) or inherited_font)
    if properties is None:
        return Format(symbol_font=font)
    look = frozenset(
        [item for item in properties.items() if item[0] not in _UNSEEN_ATTRIBUTES]
        + [shape_of(one) for one in children(properties) if local_name(one) not in _UNSEEN_ELEMENTS]
    )
    is_link, is_raised = find(properties, "hlinkClick") is not None, is_positive(properties.get("baseline"))
    languages = tuple(filter(None, map(properties.get, ("lang", "altLang"))))
    return Format(look, properties, is_link, is_raised, font, languages)
