"""Show a presentation as a tree of blocks for merging: its slides, their shapes and their paragraphs."""

from collections.abc import Mapping
from copy import deepcopy
from itertools import count
from typing import ClassVar, Self

from xindaya.formats.documents.merging.layout import MergedBlock, Merging
from xindaya.formats.documents.office.ooxml.blocks import RELATED, ElementBlock, OfficeLayout
from xindaya.formats.documents.office.ooxml.elements import new
from xindaya.formats.documents.office.ooxml.fingerprints import fingerprints
from xindaya.formats.documents.office.ooxml.importing import Importer
from xindaya.formats.documents.office.ooxml.package import OfficeDocument, XmlPart
from xindaya.formats.xml import Element, children, find, get, local_name

_BLOCKS = frozenset("sp grpSp pic cxnSp graphicFrame contentPart AlternateContent tr tc p".split())
_SHAPES = ("cSld", "spTree")
_FIRST_SLIDE_ID = 256


class SlideLayout(OfficeLayout):
    """The tree of a presentation."""

    holders: ClassVar = {
        **dict.fromkeys(["sld", "notes", "sldLayout", "sldMaster"], _SHAPES),
        **dict.fromkeys(["sp", "tc"], ("txBody",)),
        **dict.fromkeys(["grpSp", "tr"], ()),
        "graphicFrame": ("graphic", "graphicData", "tbl"),
    }
    orders: ClassVar = {
        "spPr": "xfrm custGeom prstGeom noFill solidFill gradFill blipFill pattFill grpFill ln effectLst "
        "effectDag scene3d sp3d extLst".split()
    }

    def __init__(self, document: OfficeDocument) -> None:
        super().__init__(document)
        main = document.main
        slides = ElementBlock(
            "slides", element=main.root, subject=main.root, holder=find(main.root, "sldIdLst")
        )
        slides.properties = {"sldSz": "".join(fingerprints(document, children(main.root, "sldSz")))}
        for number, (name, entry) in enumerate(document.listed("{*}sldIdLst/{*}sldId").items(), 1):
            slides.children.append(
                slide := self._part(document.part(name), "slide", f"slide {number}", entry)
            )
            names = (get(find(one.root, "cSld"), "name") for one in document.related(name, "slideLayout"))
            slide.properties = {**slide.properties, f"{RELATED}slideLayout": str([*names])}
            slide.is_known_by_text = True
            for notes in document.related(name, "notesSlide"):
                slide.children.append(self._part(notes, "notes", f"slide {number}, notes"))
                slide.children[-1].is_attached = True
        self.root.children.append(slides)
        for master in document.related(main.name, "slideMaster"):
            self.root.children.append(self._part(master, "master", "master"))
            for layout in document.related(master.name, "slideLayout"):
                kind = f"layout {get(find(layout.root, 'cSld'), 'name')}"
                self.root.children.append(self._part(layout, kind, kind))

    def _part(self, part: XmlPart, kind: str, place: str, entry: Element | None = None) -> ElementBlock:
        self._place = place
        block = self.block(part.root if entry is None else entry, kind, part.root)
        block.part = part.name
        for one in block.walk():
            one.place = one.place if one.fragments else place
            # A text may move into the notes, but its shape may not.
            one.kind = f"{kind} sp" if one.kind == "sp" else one.kind
        block.properties = {
            name: value for name, value in block.properties.items() if name != "sldLayoutIdLst"
        }
        return block

    def is_block(self, element: Element) -> bool:
        return local_name(element) in _BLOCKS

    def content(self, paragraph: Element) -> str:
        return "".join(text.text or "" for text in paragraph.iterfind("{*}r/{*}t"))

    def importer(self, fresh: Self, pairs: Mapping[ElementBlock, ElementBlock]) -> Importer:
        parts = {one.part: own.part for one, own in pairs.items() if getattr(one, "part", "")}
        return _SlideImporter(self.document, fresh.document, parts)

    def write(self, root: MergedBlock, fresh: Self, merging: Merging) -> bytes:
        data = super().write(root, fresh, merging)
        for slide in self.root.children[0].children if data != self.document.request.data else ():
            for table in slide.subject.iter("{*}tbl"):
                columns = len(children(find(table, "tblGrid")))
                if columns and any(len(children(row, "tc")) != columns for row in children(table, "tr")):
                    merging.refuse(
                        slide.place, "a table's rows or columns were edited, and so were its source's"
                    )
        return data

    def rearranged(self, holder: Element) -> None:
        if local_name(holder) == "txBody" and find(holder, "p") is None:
            holder.append(new(holder[0], "p"))

    def attach(self, block: MergedBlock, parent: MergedBlock, importer: Importer) -> None:
        if block.fresh and parent.target:
            importer.relate_all(parent.target.part, parent.fresh.part, "notesSlide")


class _SlideImporter(Importer):
    """An importer that also lists new masters and layouts, and keeps the ids of slides and shapes unique."""

    def __init__(self, target: OfficeDocument, fresh: OfficeDocument, parts: Mapping[str, str]) -> None:
        masters = zip(*(one.related(one.main.name, "notesMaster") for one in (fresh, target)), strict=False)
        super().__init__(target, fresh, {**parts, **{one.name: own.name for one, own in masters}})
        self._own = {one for part in target.open_parts() for one in part.root.iter("{*}cNvPr", "{*}sldId")}
        self._twins = dict(self.parts)

    def finish(self) -> None:
        for origin, part in self._twins.items():
            if any(one not in self._own for one in self.target.part(part).root.iter("{*}cNvPr")):
                self.declare_namespaces(part, origin)
                self._renumber([*self.target.part(part).root.iter("{*}cNvPr")], 2)
        slides = children(find(self.target.main.root, "sldIdLst"))
        self._renumber(slides, _FIRST_SLIDE_ID)
        self._update_sections([one.get("id", "") for one in slides])
        while self.waiting:
            self.resolve(*self.waiting.popleft())
        self._list_templates()
        super().finish()

    def _renumber(self, elements: list[Element], first: int) -> None:
        taken = {one.get("id") for one in elements if one in self._own}
        for one in (one for one in elements if one not in self._own):
            if one.get("id") in taken:
                one.set("id", next(key for key in map(str, count(first)) if key not in taken))
            taken.add(one.get("id"))

    def _update_sections(self, slides: list[str]) -> None:
        """List each slide in its section, or a new one in that of the slide before it."""
        lists = self.target.main.root.findall(".//{*}section/{*}sldIdLst")
        homes, at = {one.get("id"): index for index, own in enumerate(lists) for one in children(own)}, 0
        if lists and list(homes) != slides:
            for own in lists:
                own[:] = []
            for key in slides:
                at = max(at, homes.get(key, at))
                lists[at].append(entry := new(lists[at], "sldId"))
                entry.set("id", key)

    def _list_templates(self) -> None:
        """List each copied layout and master in the twin of the part that lists it in the source."""
        entries = ("{*}sldLayoutId", "{*}sldMasterId", "{*}notesMasterId")
        twins = {self.fresh.main.name: self.target.main.name, **self._twins}
        for origin, part in twins.items():
            root = self.target.part(part).root
            for entry in self.fresh.part(origin).root.iter(*entries):
                name, holder = self.origin_of(entry), entry.getparent()
                if name in self.parts and name not in twins and holder is not None:
                    if (own := find(root, local_name(holder))) is None:
                        earlier = next(
                            holder.itersiblings("{*}sldMasterIdLst", "{*}clrMap", preceding=True), None
                        )
                        before = None if earlier is None else find(root, local_name(earlier))
                        root.insert(
                            0 if before is None else root.index(before) + 1,
                            own := new(root, local_name(holder)),
                        )
                    own.append(copy := deepcopy(entry))
                    self.waiting.append((part, copy))
        listed = [one for part in self.target.open_parts() for one in part.root.iter(*entries[:2])]
        taken: set[int] = set()
        for one in (one for one in listed if one.get("id", "").isdecimal()):
            if (key := int(one.get("id", ""))) in taken:
                one.set("id", str(key := max(int(each.get("id", "0")) for each in listed) + 1))
            taken.add(key)
