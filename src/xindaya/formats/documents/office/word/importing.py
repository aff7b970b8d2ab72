"""Let paragraphs move from one Word document into another, with their styles, lists, notes and bookmarks."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import count

from xindaya.formats.documents.office.ooxml.elements import qualified
from xindaya.formats.documents.office.ooxml.importing import Importer
from xindaya.formats.documents.office.ooxml.package import OfficeDocument, XmlPart
from xindaya.formats.documents.office.word.styles import attribute, set_attribute
from xindaya.formats.xml import Element, children, find, local_name

STYLE_REFERENCES = ("pStyle", "rStyle", "tblStyle", "basedOn", "next", "link", "numStyleLink", "styleLink")
NOTE_MARKS = {
    "footnoteReference": "footnote",
    "endnoteReference": "endnote",
    **dict.fromkeys(["commentReference", "commentRangeStart", "commentRangeEnd"], "comment"),
}
"""The kind of note that each element refers to."""

_BOOKMARKS = ("bookmarkStart", "bookmarkEnd")
_IDS = dict.fromkeys([*STYLE_REFERENCES, "numId"], "val") | dict.fromkeys([*NOTE_MARKS, *_BOOKMARKS], "id")
_TOKEN = "\ue001"


def _named(root: Element, *names: str) -> list[Element]:
    return list(root.iter(*(qualified(root, name) for name in names)))


def _free_id(elements: list[Element], name: str) -> str:
    taken = (attribute(one, name) or "" for one in elements)
    return str(max((int(key) for key in taken if key.isdecimal()), default=0) + 1)


class WordImporter(Importer):
    """An importer for Word. `twins` has the target's version of fresh notes and paragraphs."""

    def __init__(
        self,
        target: OfficeDocument,
        fresh: OfficeDocument,
        parts: Mapping[str, str],
        twins: Mapping[Element, Element],
    ) -> None:
        super().__init__(target, fresh, parts)
        self._twins = twins
        self._ids: dict[tuple[str, str], str] = {}
        """The target's id for each fresh one, by what they identify."""
        self._marked = self._marked_notes()
        self._bookmarks = {attribute(one, "name"): attribute(one, "id") for one in self._all("bookmarkStart")}
        self._new_bookmarks = count(int(_free_id(self._all("bookmarkStart"), "id")))
        self._pictures_before = set(self._drawings())
        self._fresh_bookmarks: dict[str | None, str | None] = {}
        for new, own in twins.items():
            lists = [find(one, "pPr", "numPr", "numId") for one in (new, own)]
            if (
                lists[0] is not None
                and lists[1] is not None
                and _list(fresh, lists[0]) == _list(target, lists[1])
            ):
                self._ids.setdefault(("numId", attribute(lists[0]) or ""), attribute(lists[1]) or "")
        for root in self._word_roots(fresh):
            self._fresh_bookmarks |= {
                attribute(one, "id"): attribute(one, "name") for one in _named(root, "bookmarkStart")
            }
            for element in _named(root, *_IDS):
                name = _IDS[local_name(element)]
                set_attribute(element, name, _TOKEN + (attribute(element, name) or ""))
            # Word wants the id of each paragraph to be unique, and needs none.
            for element in _named(root, "p", "tr"):
                for key in [key for key in element.attrib if str(key).endswith(("}paraId", "}textId"))]:
                    del element.attrib[key]

    @staticmethod
    def _word_roots(document: OfficeDocument) -> Iterator[Element]:
        namespace = qualified(document.main.root, "")
        return (part.root for part in document.open_parts() if part.root.tag.startswith(namespace))

    def _all(self, *names: str) -> list[Element]:
        return [one for root in self._word_roots(self.target) for one in _named(root, *names)]

    def _drawings(self) -> list[Element]:
        return [one for root in self._word_roots(self.target) for one in root.iter("{*}docPr")]

    def _marked_notes(self) -> set[tuple[str, str | None]]:
        marks = self._all("footnoteReference", "endnoteReference", "commentReference")
        return {(NOTE_MARKS[local_name(one)], attribute(one, "id")) for one in marks}

    def resolve(self, part: str, root: Element) -> None:
        super().resolve(part, root)
        for element in root.iter(*(qualified(self.target.main.root, name) for name in _IDS)):
            tag = local_name(element)
            if (token := attribute(element, _IDS[tag]) or "").startswith(_TOKEN):
                set_attribute(element, _IDS[tag], self._id(tag, token[1:]))

    def _id(self, tag: str, key: str) -> str:
        kind = (
            "style"
            if tag in STYLE_REFERENCES
            else "bookmark"
            if tag in _BOOKMARKS
            else NOTE_MARKS.get(tag, tag)
        )
        if (kind, key) not in self._ids:
            match kind:
                case "style":
                    found = self._style(key)
                case "numId":
                    found = self._list(key)
                case "bookmark":
                    found = self._bookmarks.get(self._fresh_bookmarks.get(key)) or str(
                        next(self._new_bookmarks)
                    )
                case _:
                    found = self._note(kind, key)
            self._ids[kind, key] = found
        return self._ids[kind, key]

    def _holders(self, kind: str) -> tuple[XmlPart | None, XmlPart | None]:
        """Return the fresh part of a kind and the target's. If the target has none, it gets the fresh one."""
        new, own = (next(one.related(one.main.name, kind), None) for one in (self.fresh, self.target))
        if new and not own:
            self.relate_all(self.target.main.name, self.fresh.main.name, kind)
        return new, (own if new and own and own.root is not new.root else None)

    def _append(self, part: XmlPart, element: Element, before: Element | None = None) -> None:
        part.root.append(element) if before is None else before.addprevious(element)
        self.waiting.append((part.name, element))

    def _style(self, key: str) -> str:
        new, own = self._holders("styles")
        styles = children(new.root, "style") if new else []
        style = next((one for one in styles if attribute(one, "styleId") == key), None)
        if not own or style is None:
            return key
        ids = {style_name(one): attribute(one, "styleId") for one in children(own.root, "style")}
        if found := ids.get(style_name(style)):
            return found
        free = next(name for at in count() if (name := f"{key}{at or ''}") not in ids.values())
        set_attribute(copy := deepcopy(style), "styleId", free)
        set_attribute(copy, "default", None)
        self._append(own, copy)
        return free

    def _list(self, key: str) -> str:
        new, own = self._holders("numbering")
        numbers = next(
            (one for one in children(new and new.root, "num") if attribute(one, "numId") == key), None
        )
        if not own or not new or numbers is None:
            return key
        numbers, reference = deepcopy(numbers), attribute(find(numbers, "abstractNumId")) or ""
        for one in children(new.root, "abstractNum"):
            if attribute(one, "abstractNumId") == reference and ("abstractNum", reference) not in self._ids:
                free = _free_id(children(own.root, "abstractNum"), "abstractNumId")
                self._ids["abstractNum", reference] = free
                set_attribute(copy := deepcopy(one), "abstractNumId", free)
                # Word takes two lists with one signature for the same list.
                copy[:] = [child for child in children(copy) if local_name(child) != "nsid"]
                self._append(own, copy, find(own.root, "num"))
        for one in children(numbers, "abstractNumId"):
            set_attribute(one, "val", self._ids.get(("abstractNum", reference), reference))
        set_attribute(numbers, "numId", free := _free_id(children(own.root, "num"), "numId"))
        self._append(own, numbers, find(own.root, "numIdMacAtCleanup"))
        return free

    def _note(self, kind: str, key: str) -> str:
        new, own = self._holders(f"{kind}s")
        note = next((one for one in children(new and new.root, kind) if attribute(one, "id") == key), None)
        if not own or note is None:
            return key
        if note in self._twins:
            return attribute(self._twins[note], "id") or ""
        set_attribute(note, "id", free := _free_id(children(own.root, kind), "id"))
        self._append(own, note)
        return free

    def finish(self) -> None:
        while self.waiting:
            self.resolve(*self.waiting.popleft())
        self._remove_unmarked_notes()
        self._make_ids_unique()
        if any(one not in self._pictures_before for one in self._drawings()):
            for root in self._word_roots(self.target):
                self.declare_namespaces(self.target.part_of(root), self.fresh.main.name)
        super().finish()

    def _remove_unmarked_notes(self) -> None:
        gone = self._marked - self._marked_notes()
        for element in self._all("footnote", "endnote", "comment", "commentRangeStart", "commentRangeEnd"):
            kind = NOTE_MARKS.get(local_name(element), local_name(element))
            if (kind, attribute(element, "id")) in gone and (parent := element.getparent()) is not None:
                parent.remove(element)
        # LibreOffice takes the notes in their order, whatever their ids.
        for kind in ("footnote", "endnote"):
            order = {attribute(one, "id"): at for at, one in enumerate(self._all(f"{kind}Reference"))}
            if (root := self.target.root_of(f"{kind}s")) is not None:
                root[:] = sorted(children(root), key=lambda one: order.get(attribute(one, "id"), -1))

    def _make_ids_unique(self) -> None:
        seen = set()
        for one in self._all(*_BOOKMARKS):
            key = one.tag, attribute(one, "id")
            if key in seen and (parent := one.getparent()) is not None:
                parent.remove(one)
            seen.add(key)
        revisions = self._all("ins", "del", "rPrChange")
        numbers = count(int(_free_id(revisions, "id")))
        for one in revisions:
            if (key := ("revision", attribute(one, "id"))) in seen:
                set_attribute(one, "id", str(next(numbers)))
            seen.add(key)
        drawings = self._drawings()
        taken = {one.get("id") for one in drawings if one in self._pictures_before}
        free = (key for key in map(str, count(1)) if key not in taken)
        for one in (one for one in drawings if one not in self._pictures_before):
            one.set("id", next(free))


def style_name(style: Element) -> str:
    """Return a style's name in lower case, which outlives a save by another program, as its id does not."""
    return (attribute(find(style, "name")) or attribute(style, "styleId") or "").lower()


def _list(document: OfficeDocument, reference: Element) -> str:
    return document.meaning(reference, attribute(reference) or "")
