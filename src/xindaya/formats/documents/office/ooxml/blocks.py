"""Show the elements of an Office file as blocks for merging, and write the merged tree into the target."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import ClassVar, Self

from xindaya.formats.documents.merging.layout import CONTENT, Block, Layout, MergedBlock, Merging, Nodes
from xindaya.formats.documents.office.ooxml.elements import ensure
from xindaya.formats.documents.office.ooxml.fingerprints import attributes, fingerprints
from xindaya.formats.documents.office.ooxml.importing import Importer
from xindaya.formats.documents.office.ooxml.package import OfficeDocument
from xindaya.formats.xml import Element, children, find, local_name

RELATED = "related "
"""The start of the name of a property that is a part's relationship of some kind."""

_ATTRIBUTE = "@"


@dataclass(eq=False, kw_only=True)
class ElementBlock(Block):
    """A block with its element. A property is named by its path from `subject`, as in `pPr/jc`."""

    element: Element
    subject: Element
    """The element that has its properties. A slide's is the root of its part."""
    holder: Element | None = None
    """The parent of its children's elements."""
    part: str = ""
    """The name of the part, if it is a whole one."""
    is_attached: bool = False
    """Whether it comes and goes with something else, as a text box does with its drawing."""


class OfficeLayout(Layout):
    """The tree of an Office file. A subclass says which elements are blocks, and where their children are."""

    holders: ClassVar[Mapping[str, Sequence[str]]]
    """The path from each kind of element that has blocks in it to their parent."""
    orders: ClassVar[Mapping[str, Sequence[str]]]
    """The schema's order in each element whose children are properties of their own."""

    def __init__(self, document: OfficeDocument) -> None:
        self.document = document
        self.root = Block("")
        self._place = ""

    @abstractmethod
    def is_block(self, element: Element) -> bool:
        """Tell whether a child of a holder is a block, and not one of its parent's properties."""

    @abstractmethod
    def content(self, paragraph: Element) -> str:
        """Describe what a paragraph shows, if it has no fragment."""

    @abstractmethod
    def importer(self, fresh: Self, pairs: Mapping[ElementBlock, ElementBlock]) -> Importer:
        """Return what lets the elements of a fresh rendering move into this file."""

    def block(self, element: Element, kind: str = "", subject: Element | None = None) -> ElementBlock:
        """Read an element, with the blocks in it."""
        subject = element if subject is None else subject
        name = local_name(subject)
        made = ElementBlock(kind or name, element=element, subject=subject)
        if name == "p":
            index = self.document.paragraphs.get(element)
            made.properties = self._properties(element, children(element, "pPr"))
            if index is None:
                made.properties = {**made.properties, CONTENT: self.content(element)}
            else:
                made.fragments, self._place = [index], self.document.fragments[index].place
        else:
            made.holder = find(subject, *self.holders[name]) if name in self.holders else None
            made.children = [self.block(one) for one in children(made.holder) if self.is_block(one)]
            path = [] if made.holder is None else [made.holder, *made.holder.iterancestors()]
            made.properties = self._properties(subject, children(subject), path)
        made.place = next((one.place for one in made.children), self._place)
        return made

    def _properties(
        self, parent: Element, inside: Sequence[Element], path: Collection[Element] = ()
    ) -> dict[str, str]:
        """Describe an element's attributes and some children. `path` leads down to the holder of blocks."""
        found = {_ATTRIBUTE + name: value for name, value in attributes(self.document, parent).items()}
        by_name = defaultdict(list)
        is_holder = parent is next(iter(path), None)
        for one in (one for one in inside if not (is_holder and self.is_block(one))):
            name = local_name(one)
            if one in path or name in self.orders:
                own = self._properties(one, children(one), path)
                found |= {f"{name}/{key}": value for key, value in own.items()}
            else:
                by_name[name].append(one)
        described = {name: "".join(fingerprints(self.document, all)) for name, all in by_name.items()}
        return found | {name: value for name, value in described.items() if value}

    def write(self, root: MergedBlock, fresh: Self, merging: Merging) -> bytes:
        blocks = [*_walk(root)][1:]
        changes = [(self.document, index, nodes) for index, nodes in merging.target_changes().items()]
        for index in (index for one in blocks if not one.target for index in one.fresh.fragments):
            if nodes := merging.fresh_nodes(index):
                changes.append((fresh.document, index, nodes))
        has_new_title = self.document.take_title(fresh.document, merging.new_fragments)
        if not changes and not has_new_title and all(map(_is_unchanged, blocks)):
            return self.document.request.data
        if self.document.main.root.tag != fresh.document.main.root.tag:
            merging.refuse("", "only one of it and its source is saved as Strict Open XML")
        importer = self.importer(fresh, merging.pairs)
        self.write_texts(changes, merging)
        for block in blocks:
            if block.target and block.fresh:
                self._write_properties(block, merging, importer)
        for story in (one for one in root.children if one.target):
            self._arrange(story, story.target, importer)
        importer.finish()
        return self.document.saved()

    def write_texts(self, changes: Sequence[tuple[OfficeDocument, int, Nodes]], merging: Merging) -> None:
        """Write the new nodes of fragments, in the target or in the fresh blocks that move into it."""
        for document, index, nodes in changes:
            for write in document.writers_of(index):
                write(nodes)
        self.document.rewrite_embedded({at: nodes for own, at, nodes in changes if own is self.document})

    def _write_properties(self, block: MergedBlock, merging: Merging, importer: Importer) -> None:
        own, new = block.target.subject, block.fresh.subject
        for name in sorted(block.changed):
            # A table with other columns needs their widths.
            grids = (len(children(one.find(".//{*}tblGrid"))) for one in (own, new))
            if name in block.edited and not (name.endswith("tblGrid") and len(set(grids)) > 1):
                merging.overruled(block.target.place)
            elif name.startswith(RELATED):
                importer.relate_all(block.target.part, block.fresh.part, name.removeprefix(RELATED))
            elif name == CONTENT:
                own[:] = [*children(own, "pPr"), *(one for one in children(new) if local_name(one) != "pPr")]
            else:
                self._copy_property(own, new, name.split("/"))

    def _copy_property(self, own: Element, new: Element | None, path: Sequence[str]) -> None:
        name = path[0]
        if name.startswith(_ATTRIBUTE):
            for side in (own, new):
                for key, value in () if side is None else side.items():
                    if str(key).rpartition("}")[2] == name[1:]:
                        own.attrib.pop(key) if side is own else own.set(key, value)
            return
        order = self.orders.get(local_name(own)) or [*map(local_name, children(new))]
        is_first = name not in order or order.index(name) == 0
        slot = ensure(own, name, None if is_first else order[order.index(name) + 1 :])
        # Even an empty `sectPr` ends a section.
        if path[1:] and not (name == "sectPr" and find(new, name) is None):
            self._copy_property(slot, find(new, name), path[1:])
            return
        old = children(own, name)
        for one in children(new, name):
            slot.addprevious(deepcopy(one))
        for one in old:
            own.remove(one)

    def _arrange(self, block: MergedBlock, host: ElementBlock, importer: Importer) -> None:
        """Put the elements of a merged block's children into the holder of one of its versions."""
        hosts = [_host(one, host) for one in block.children]
        old, new = ([one.element for one in all if not one.is_attached] for all in (host.children, hosts))
        if old != new and (holder := host.holder) is not None:
            end = find(holder, "extLst")
            for one in (one for one in old if one.getparent() is holder):
                holder.remove(one)
            for one in new:
                holder.append(one) if end is None else end.addprevious(one)
            self.rearranged(holder)
        for child, own in zip(block.children, hosts, strict=True):
            if own.is_attached and not (child.target and child.fresh):
                self.attach(child, block, importer)
            self._arrange(child, own, importer)

    def rearranged(self, holder: Element) -> None:
        """Restore what the schema asks of an element whose blocks have changed."""

    def attach(self, block: MergedBlock, parent: MergedBlock, importer: Importer) -> None:
        """Give the target an attached block that only one side has, if nothing else brings it along."""


def _walk(block: MergedBlock) -> Iterator[MergedBlock]:
    yield block
    for child in block.children:
        yield from _walk(child)


def _is_unchanged(block: MergedBlock) -> bool:
    own = block.target.children if block.target else None
    return not block.changed and own == [one.target for one in block.children]


def _host(block: MergedBlock, parent: ElementBlock) -> ElementBlock:
    """Return the version of a block whose element is in the result. It is the target's, if that is there."""
    own: ElementBlock = block.target or block.fresh
    is_left_behind = own.is_attached and not own.part and parent.element not in own.element.iterancestors()
    return block.fresh or own if is_left_behind else own
