"""Show a Word document as a tree of blocks for merging: its stories and styles, tables and paragraphs."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Self

from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode
from xindaya.formats.documents.merging.layout import InlineCode, Merging, Nodes
from xindaya.formats.documents.office.ooxml.blocks import ElementBlock, OfficeLayout
from xindaya.formats.documents.office.ooxml.elements import new
from xindaya.formats.documents.office.ooxml.importing import Importer
from xindaya.formats.documents.office.ooxml.package import OfficeDocument
from xindaya.formats.documents.office.word.code_names import item_name
from xindaya.formats.documents.office.word.importing import NOTE_MARKS, WordImporter, style_name
from xindaya.formats.documents.office.word.languages import PARAGRAPH_ORDER, RUN_ORDER
from xindaya.formats.documents.office.word.reader import Field, RunItem, Verbatim, Wrapper
from xindaya.formats.documents.office.word.styles import attribute
from xindaya.formats.xml import Element, ancestor, children, find, local_name

_PROPERTIES = frozenset("tblPr tblGrid tblPrEx trPr tcPr customXmlPr".split())
_SHOWN = [f"{{*}}{name}" for name in "drawing pict object br oMath sym footnoteReference fldChar".split()]


class WordLayout(OfficeLayout):
    """The tree of a Word document."""

    holders: ClassVar = {
        **dict.fromkeys("hdr ftr footnote endnote comment txbxContent tbl tr tc customXml".split(), ()),
        "document": ("body",),
        "sdt": ("sdtContent",),
    }
    # CT_PPr, CT_RPr, CT_TblPr, CT_TcPr and CT_SectPr. The properties of a row may come in any order.
    orders: ClassVar = {
        "pPr": ["pStyle", "keepNext", "keepLines", *PARAGRAPH_ORDER],
        "rPr": ["ins", "del", "moveFrom", "moveTo", "rStyle", *RUN_ORDER],
        "tblPr": "tblStyle tblpPr tblOverlap bidiVisual tblStyleRowBandSize tblStyleColBandSize tblW jc "
        "tblCellSpacing tblInd tblBorders shd tblLayout tblCellMar tblLook tblCaption tblDescription "
        "tblPrChange".split(),
        "trPr": [],
        "tcPr": "cnfStyle tcW gridSpan hMerge vMerge tcBorders shd noWrap tcMar textDirection tcFitText "
        "vAlign hideMark headers cellIns cellDel cellMerge tcPrChange".split(),
        "sectPr": "headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc pgBorders "
        "lnNumType pgNumType cols formProt vAlign noEndnote titlePg textDirection bidi rtlGutter docGrid "
        "printerSettings sectPrChange".split(),
    }

    def __init__(self, document: OfficeDocument) -> None:
        super().__init__(document)
        main = document.main
        self._notes: dict[tuple[str, str | None], ElementBlock] = {}
        self._add_story(main.root, "body", main.name)
        for kind in ("footnote", "endnote", "comment"):
            for note in children(document.root_of(f"{kind}s"), kind):
                if attribute(note, "type") in (None, "normal"):
                    self._notes[kind, attribute(note, "id")] = story = self._add_story(note, kind)
                    # Word and LibreOffice rewrite a comment's date and initials.
                    story.properties = {}
        uses = {
            str(key): attribute(one, "type")
            for one in main.root.iter("{*}headerReference", "{*}footerReference")
            for key in one.values()
        }
        types = {part.target: uses.get(key or "") for key, part in document.relationships(main.name).items()}
        for kind in ("header", "footer"):
            for part in document.related(main.name, kind):
                self._add_story(part.root, f"{kind} {types[part.name]}", part.name)
        self._add_styles()

    def _add_story(self, element: Element, kind: str, part: str = "") -> ElementBlock:
        self._place = kind.partition(" ")[0]
        self.root.children.append(story := self.block(element, kind))
        story.part = part
        return story

    def _add_styles(self) -> None:
        """Add the defaults and the styles. Those that a fresh rendering does not use cannot change it."""
        root = self.document.root_of("styles")
        styles = {attribute(one, "styleId"): one for one in children(root, "style")}
        references = ("{*}pStyle", "{*}rStyle", "{*}tblStyle")
        used = {attribute(one) for story in self.root.children for one in story.element.iter(*references)}
        used |= {key for key, one in styles.items() if attribute(one, "default") in ("1", "true")}
        used |= {attribute(find(styles.get(key), "basedOn")) for key in used}
        found = [(f"style {style_name(one)}", one) for key, one in styles.items() if key in used]
        found += ((local_name(one), one) for one in children(find(root, "docDefaults")))
        for kind, element in sorted(found, key=lambda one: one[0]):
            own = self._properties(element, [*children(element, "pPr"), *children(element, "rPr")])
            own = {name: value for name, value in own.items() if "/" in name}
            self.root.children.append(ElementBlock(kind, own, place=kind, element=element, subject=element))

    def is_block(self, element: Element) -> bool:
        return local_name(element) not in _PROPERTIES

    def block(self, element: Element, kind: str = "", subject: Element | None = None) -> ElementBlock:
        made = super().block(element, kind, subject)
        if made.kind == "p":
            for box in element.iter("{*}txbxContent"):
                if ancestor(box, "p") is element and ancestor(box, "Fallback") is None:
                    made.children.append(self.block(box))
                    made.children[-1].is_attached = True
        elif made.kind.startswith("bookmark"):
            made.properties = {}
            made.kind = item_name(self.document, element)
        return made

    def content(self, paragraph: Element) -> str:
        def is_own(one: Element) -> bool:
            return ancestor(one, "p") is paragraph and ancestor(one, "Fallback") is None

        text = "".join(one.text or "" for one in paragraph.iter("{*}t") if is_own(one))
        names = [item_name(self.document, one) for one in paragraph.iter(*_SHOWN) if is_own(one)]
        return text + "".join(names)

    def referent(self, code: InlineCode) -> tuple[ElementBlock, str] | None:
        if isinstance(code.markup, Verbatim) and (item := code.markup.items[0]).name in NOTE_MARKS:
            note = self._notes.get((NOTE_MARKS[item.name], attribute(item.element, "id")))
            return (note, item.name) if note else None
        return None

    def importer(self, fresh: Self, pairs: Mapping[ElementBlock, ElementBlock]) -> Importer:
        both = [(one, own) for one, own in pairs.items() if isinstance(one, ElementBlock)]
        parts = {one.part: own.part for one, own in both if one.part}
        return WordImporter(
            self.document, fresh.document, parts, {one.element: own.element for one, own in both}
        )

    def write_texts(self, changes: Sequence[tuple[OfficeDocument, int, Nodes]], merging: Merging) -> None:
        indexes = {index for document, index, _ in changes if document is self.document}
        staying = {one for one, index in self.document.paragraphs.items() if index not in indexes}
        for paragraph, index in self.document.paragraphs.items():
            if index in indexes and paragraph.find(".//{*}ruby") is not None:
                cause = "its phonetic guides would be lost, since its source has changed"
                merging.conflict(self.document.fragments[index].place, cause)
        copier = _Copier(staying)
        # Everything is copied before anything moves.
        writes = [
            (write, copier.unshared(nodes))
            for own, index, nodes in changes
            for write in own.writers_of(index)
        ]
        for write, nodes in writes:
            write(nodes)
        self.document.rewrite_embedded({at: nodes for own, at, nodes in changes if own is self.document})

    def rearranged(self, holder: Element) -> None:
        # A cell or a story must end with a paragraph.
        needs_one = local_name(holder) in (
            "tc",
            "hdr",
            "ftr",
            "footnote",
            "endnote",
            "comment",
            "txbxContent",
        )
        last = [one for one in children(holder) if local_name(one) in ("p", "tbl", "sdt")][-1:]
        if needs_one and (not last or local_name(last[0]) == "tbl"):
            holder.append(new(holder, "p"))


class _Copier:
    """A copier of the elements in nodes that are needed twice, since the writer of a paragraph moves them."""

    def __init__(self, staying: set[Element]) -> None:
        self._staying, self._taken = staying, set[Element]()

    def unshared(self, nodes: Iterable[Node[Any]]) -> Nodes:
        """Return nodes whose elements nothing else has."""
        return [node if isinstance(node, str) else self._code(node) for node in nodes]

    def _code(self, code: InlineCode) -> InlineCode:
        markup = code.markup
        if isinstance(markup, Wrapper):
            markup = markup._replace(element=self._element(markup.element))
        elif isinstance(markup, Field):
            markup = markup._replace(head=[*map(self._item, markup.head)], end=self._item(markup.end))
        elif isinstance(markup, Verbatim):
            markup = markup._replace(items=[*map(self._item, markup.items)])
        if isinstance(code, PairedCode):
            return PairedCode(markup, self.unshared(code.children))
        return StandaloneCode(markup, code.text, code.keeps_order)

    def _item(self, item: RunItem) -> RunItem:
        return item._replace(element=self._element(item.element))

    def _element(self, element: Element) -> Element:
        if element in self._taken or ancestor(element, "p") in self._staying:
            return deepcopy(element)
        self._taken.add(element)
        return element
