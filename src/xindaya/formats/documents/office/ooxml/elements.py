"""Make, edit and read the elements of Office's XML by local name. Strict files differ only in namespaces."""

import re
from collections.abc import Iterable, Sequence

from lxml import etree

from xindaya.formats.xml import XML_SPACE, Element, children, find, get, local_name


def qualified(like: Element, name: str) -> str:
    """Return a name in the namespace of the element `like`."""
    return like.tag[: like.tag.rfind("}") + 1] + name


def new(like: Element, name: str, content: Iterable[Element | None] = ()) -> Element:
    """Make an element in the namespace of `like`, with any children in `content` that are not None."""
    element = etree.Element(qualified(like, name))
    element.extend(child for child in content if child is not None)
    return element


def new_text(like: Element, text: str) -> Element:
    """Make a `t` element, marked so that Office keeps its white space."""
    element = new(like, "t")
    element.text = text
    if text != " ".join(text.split()):
        element.set(XML_SPACE, "preserve")
    return element


def ensure(parent: Element, name: str, before: Sequence[str] | None = None) -> Element:
    """Return the child of that name, adding it if there is none.

    A new child comes first, or with `before` just ahead of the siblings that the schema puts later. Office
    calls a file damaged if its elements are out of order.
    """
    if (child := find(parent, name)) is None:
        child = new(parent, name)
        for sibling in children(parent):
            if before is None or local_name(sibling) in before or _is_extension(sibling, parent):
                sibling.addprevious(child)
                return child
        parent.append(child)
    return child


def _is_extension(child: Element, parent: Element) -> bool:
    """Tell whether a run's property is one of Word 2010's text effects, which follow the standard's own."""
    return local_name(parent) == "rPr" and child.tag != qualified(parent, local_name(child))


def remove(parent: Element | None, *names: str) -> None:
    """Remove all children that have one of the names."""
    if parent is not None:
        for child in list(parent.iterchildren(*(f"{{*}}{name}" for name in names))):
            parent.remove(child)


def canonical(element: Element) -> tuple[object, ...]:
    """Return a hashable form that is equal for equal elements, however their XML is spelt."""
    return element.tag, frozenset(element.items()), tuple(map(canonical, children(element)))


def measure(element: Element | None, name: str) -> float:
    """Return an attribute as a number, or 0 if it is missing, negative or no plain number."""
    text = get(element, name) or ""
    return float(text) if re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", text) else 0


def is_positive(distance: str | None) -> bool:
    """Tell whether a distance is above zero. It may have a unit, as `3pt` and `30%` do."""
    return (distance or "").lstrip("0.")[:1].isdigit()
