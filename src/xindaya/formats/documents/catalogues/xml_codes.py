"""Turn the mixed content of an XML element into text and codes, and back."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from itertools import chain, islice

from lxml import etree

from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.formats.xml import Element

CONTAINER = "<>"
"""The name that pairs the start and the end of an element. Any other code stands for a whole element."""


def tokens_of(element: Element, whole: Callable[[Element], StandaloneCode[Code] | None]) -> Iterator[Token]:
    """Yield an element's text and codes. `whole` returns the code for a child that is kept as it is."""
    yield element.text or ""
    for child in element:
        if not isinstance(child.tag, str):
            yield StandaloneCode(Code(child))
        elif code := whole(child):
            yield code
        else:
            yield StandaloneCode(Code(child, opens=CONTAINER), keeps_order=True)
            yield from tokens_of(child, whole)
            yield StandaloneCode(Code(child, closes=CONTAINER), keeps_order=True)
        yield child.tail or ""


def text_of(element: Element) -> str:
    """Return all the text inside an element."""
    return str(element.xpath("string()")) if len(element) else element.text or ""


def fill(element: Element, content: Iterable[str | Code]) -> None:
    """Replace an element's content.

    No two strings of `content` may be neighbours, and each code is an element.
    """
    element.text = None
    del element[:]
    parents = [element]
    last: Element | None = None
    for item in content:
        if isinstance(item, str):
            if last is None:
                parents[-1].text = item
            else:
                last.tail = item
            continue
        assert not isinstance(item.raw, str)
        if item.opens == CONTAINER:
            parents.append(etree.SubElement(parents[-1], item.raw.tag, item.raw.attrib, item.raw.nsmap))  # type: ignore[arg-type]
            last = None
        elif item.closes == CONTAINER:
            last = parents.pop()
        else:
            last = deepcopy(item.raw)
            last.tail = None
            parents[-1].append(last)


def empty_copy(element: Element) -> Element:
    """Return an element with the name, the attributes and the namespaces of another, and no content."""
    return etree.Element(element.tag, element.attrib, element.nsmap)  # type: ignore[arg-type]


def insert_after(anchor: Element, new: Element) -> None:
    """Insert an element after `anchor`, on a line of its own if the anchor's line begins with an element."""
    parent, space = anchor.getparent(), ""
    assert parent is not None
    # A comment may stand beside the element that begins the line.
    for node in islice(chain(anchor.itersiblings(preceding=True), [None]), 2):
        if "\n" in (space := (parent.text if node is None else node.tail) or ""):
            break
    line = "\n" + space.rpartition("\n")[2] if "\n" in space and space.isspace() else None
    tail, anchor.tail = anchor.tail, None
    anchor.addnext(new)
    new.tail, anchor.tail = tail, line


def insert_before(anchor: Element, new: Element) -> None:
    """Insert an element before `anchor`, on a line of its own if the anchor is."""
    insert_after(anchor, new)
    line, tail = anchor.tail, new.tail
    new.addnext(anchor)
    new.tail, anchor.tail = line, tail


def insert_first(parent: Element, new: Element, line: str) -> None:
    """Insert an element before all others. `line` is the white space that is to stand before it."""
    parent.insert(0, new)
    new.tail, parent.text = parent.text or line.rstrip(" \t"), line


def remove(element: Element) -> None:
    """Remove an element with its line, so that what follows keeps its indent."""
    parent, before = element.getparent(), element.getprevious()
    assert parent is not None
    space, tail = (parent.text if before is None else before.tail) or "", element.tail or ""
    if "\n" in tail or element.getnext() is None:
        space = space.rpartition("\n")[0] + tail
    if before is None:
        parent.text = space
    else:
        before.tail = space
    parent.remove(element)
