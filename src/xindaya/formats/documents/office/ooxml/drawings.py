"""Read and write DrawingML, which all three programs have: shapes, charts, SmartArt and alt text."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

from xindaya.formats.documents.inline import StandaloneCode, TextFragment
from xindaya.formats.documents.office.ooxml import elements, runs, shapes
from xindaya.formats.documents.office.ooxml.elements import ensure, new
from xindaya.formats.documents.office.ooxml.package import EmbeddedFilter, Nodes, OfficeDocument, XmlPart
from xindaya.formats.documents.office.ooxml.runs import Piece, Run, RunFormat, shown, symbol_font
from xindaya.formats.documents.office.ooxml.shapes import ShapeBox, inherited, paragraph_properties
from xindaya.formats.xml import Element, ancestor, children, find, get, local_name

_PARAGRAPHS = (
    "{http://schemas.openxmlformats.org/drawingml/2006/main}p",
    "{http://purl.oclc.org/ooxml/drawingml/main}p",
)
_ALT_TEXTS = {"docPr": ("title", "descr"), "cNvPr": ("title", "descr"), "hlinkClick": ("tooltip",)}
_UNSEEN_ATTRIBUTES = frozenset("lang altLang dirty err noProof smtClean smtId kern bmk".split())
_UNSEEN_ELEMENTS = ("ea", "cs", "sym", "extLst")
_EAST_ASIAN_NUMBERS = re.compile(r"(?:ea1\w+?|arabicDb)(Period|Plain)")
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
    """The DrawingML of one document, whose text it adds to that document.

    `workbook` opens the workbook that a chart carries. Without it, a chart's labels follow their cells.
    """

    def __init__(self, document: OfficeDocument, workbook: EmbeddedFilter | None = None) -> None:
        self._document, self._workbook = document, workbook
        self._templates: Sequence[Element] = ()
        """The layout and the master of the slide that is being read."""
        self._roots: list[Element] = []
        self._boxes: dict[Element, ShapeBox] = {}
        self.chart_data: dict[Element, list[Element]] = {}
        """The names of series and categories, by the cache into which they were copied from cells."""

    def read(
        self, root: Element, place: str, templates: Sequence[Element] = (), *, is_copy: bool = False
    ) -> None:
        """Add all paragraphs and alt texts under an element. `templates` are a slide's layout and master."""
        self._roots.append(root)
        self._templates, cells = templates, _cell_places(root)
        for element in root.iter(*_PARAGRAPHS, *(f"{{*}}{name}" for name in _ALT_TEXTS)):
            self.read_element(element, place + cells.get(element, ""), is_copy=is_copy)

    def finish(self, templates: Iterable[Element] = ()) -> None:
        """Fit the translations to their shapes, and replace East Asian columns and numbers if need be.

        The replacements cover all that was read, and the `templates`.
        """
        for root in (*self._roots, *templates) if self._document.is_made_horizontal else ():
            shapes.make_horizontal(root)
            for number in root.iter("{*}buAutoNum"):
                if scheme := _EAST_ASIAN_NUMBERS.fullmatch(number.get("type", "")):
                    number.set("type", f"arabic{scheme[1]}")
        for box in self._boxes.values():
            box.fit()

    def read_element(self, element: Element, place: str, *, is_copy: bool = False) -> None:
        """Add the text of one element, if it is a paragraph or has alt text."""
        name = local_name(element)
        if element.tag in _PARAGRAPHS:
            self._read_paragraph(element, place, is_copy or is_fallback(element))
        elif name in _ALT_TEXTS:
            self._document.add_attributes(element, _ALT_TEXTS[name], f"{place}, alt text")

    def read_inner_parts(self, part: XmlPart, place: str) -> None:
        """Add the text of the drawings, charts and SmartArt that a part refers to, at any depth."""
        waiting = deque([(part, place)])
        while waiting:
            outer, outer_place = waiting.popleft()
            for kind, name in _INNER_PARTS.items():
                for number, inner in enumerate(self._document.unread(outer.name, kind), 1):
                    inner_place = f"{outer_place}, {name}" + ("" if kind == "drawing" else f" {number}")
                    self.read(inner.root, inner_place, is_copy=kind == "diagramDrawing")
                    if name == "chart":
                        self._read_chart(inner, inner_place)
                    waiting.append((inner, outer_place if kind == "drawing" else inner_place))

    def _read_chart(self, chart: XmlPart, place: str) -> None:
        for label, holder in _labels(chart.root):
            is_copied = local_name(holder).endswith("Cache")
            if is_copied and not self._workbook:
                self.chart_data.setdefault(holder, []).append(label)
            else:
                self._document.add_text(label, place, is_copy=True)
        # Editing the chart's data would bring back the labels of its workbook.
        for kind, member in self._document.relationships(chart.name).values():
            if self._workbook and kind == "package" and member.lower().endswith((".xlsx", ".xlsm")):
                self._document.add_embedded(member, f"{place}, data", self._workbook)

    def _read_paragraph(self, paragraph: Element, place: str, is_copy: bool) -> None:
        content = [one for one in children(paragraph) if local_name(one) not in ("pPr", "endParaRPr")]
        templates = self._templates
        font = get(inherited(paragraph_properties(paragraph, templates), "defRPr", "latin"), "typeface")
        is_third, shape = self._document.third_languages.is_third, ancestor(paragraph, "sp")
        pieces = runs.protect((_piece(one, font) for one in content), is_third)
        base, is_right_to_left = runs.base_format(pieces), self._document.locale.is_right_to_left

        def write(nodes: Nodes) -> None:
            if shape is not None and shape not in self._boxes:
                self._boxes[shape] = ShapeBox(shape, templates)
            written = [self._element(paragraph, piece) for piece in runs.to_runs(nodes, base)]
            if self._document.request.bilingual:
                # A paragraph of its own would restart PowerPoint's numbering, and shift its animations.
                written.insert(0, new(paragraph, "br", [deepcopy(base.properties)]))
            else:
                for old in content:
                    paragraph.remove(old)
                if is_right_to_left or paragraph.find("{*}pPr[@rtl='1']") is not None:
                    ensure(paragraph, "pPr").set("rtl", str(int(is_right_to_left)))
            paragraph.extend(written)
            if (end := find(paragraph, "endParaRPr")) is not None:
                paragraph.append(end)
                end.set("lang", self._document.locale.tag)

        fragment = TextFragment(runs.to_nodes(pieces, base), place)
        if ancestor(paragraph, "tc") is not None:
            fragment.kind = "cell"
        elif shapes.is_title(shape):
            fragment.kind = "heading"
        self._document.add_paragraph(paragraph, fragment, base, write, is_copy=is_copy)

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
        if self._document.locale.font and _typeface(properties, "ea") == _typeface(properties, "latin"):
            elements.remove(properties, "ea")


def _cell_places(root: Element) -> dict[Element, str]:
    """Map each paragraph in a table to the end of its place: `, table 1, row 2, cell 3`."""
    return {
        paragraph: f", table {table_number}, row {row_number}, cell {cell_number}"
        for table_number, table in enumerate(root.iter("{*}tbl"), 1)
        for row_number, row in enumerate(table.iterchildren("{*}tr"), 1)
        for cell_number, cell in enumerate((one for one in children(row, "tc") if not one.get("hMerge")), 1)
        for paragraph in cell.iter(*_PARAGRAPHS)
    }


def _labels(chart: Element) -> Iterator[tuple[Element, Element]]:
    """Yield the elements with a chart's unformatted texts, each with the element that holds it."""
    for holder in chart.iter("{*}strCache", "{*}multiLvlStrCache", "{*}strLit", "{*}strDim"):
        yield from ((one, holder) for one in holder.iter("{*}v", "{*}pt") if not len(one))
    for holder in chart.iter("{*}tx", "{*}txData", "{*}trendline"):
        yield from ((one, holder) for one in holder.iterchildren("{*}v", "{*}name"))


def is_fallback(element: Element) -> bool:
    """Tell whether an element is inside `mc:Fallback`, the copy that older programs show."""
    return ancestor(element, "Fallback") is not None


def _typeface(properties: Element | None, script: str) -> str | None:
    return get(find(properties, script), "typeface")


def _piece(element: Element, inherited_font: str | None) -> Piece:
    text = element.findtext("{*}t") or ""
    match local_name(element):
        case "r":
            return Run(text, _format(find(element, "rPr"), inherited_font))
        case "br":
            return StandaloneCode(element, "\n")
    return StandaloneCode(element, shown(text))


def _format(properties: Element | None, inherited_font: str | None) -> RunFormat:
    font = symbol_font(_typeface(properties, "latin") or inherited_font)
    if properties is None:
        return RunFormat(symbol_font=font)
    look = frozenset(
        [item for item in properties.items() if item[0] not in _UNSEEN_ATTRIBUTES]
        + [elements.canonical(one) for one in children(properties) if local_name(one) not in _UNSEEN_ELEMENTS]
    )
    is_link = find(properties, "hlinkClick") is not None
    is_raised = elements.is_positive(properties.get("baseline"))
    languages = tuple(filter(None, map(properties.get, ("lang", "altLang"))))
    return RunFormat(look, properties, is_link, is_raised, font, languages)
