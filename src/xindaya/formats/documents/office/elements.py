"""Small edits to elements. Names are local, since strict files differ only in their namespaces."""

import re
from collections.abc import Iterable, Sequence

from lxml import etree

from xindaya.formats.xml import XML_SPACE, Element, local_name


def children(parent: Element) -> list[Element]:
    """Without comments and processing instructions."""
    return list(parent.iterchildren("*"))


def find(parent: Element | None, *path: str) -> Element | None:
    for name in path:
        parent = None if parent is None else next(parent.iterchildren(f"{{*}}{name}"), None)
    return parent


def qualified(like: Element, name: str) -> str:
    """The name in the namespace of an element."""
    return like.tag[: like.tag.rfind("}") + 1] + name


def new(like: Element, name: str, content: Iterable[Element | None] = ()) -> Element:
    element = etree.Element(qualified(like, name))
    element.extend(child for child in content if child is not None)
    return element


def new_text(like: Element, text: str) -> Element:
    element = new(like, "t")
    element.text = text
    if text != " ".join(text.split()):
        element.set(XML_SPACE, "preserve")
    return element


def ensure(parent: Element, name: str, before: Sequence[str] | None = None) -> Element:
    """The child of that name. A new one comes first, or else last but for those that the schema puts later.

    Office calls a file damaged if its elements are out of order.
    """
    if (child := find(parent, name)) is None:
        child = new(parent, name)
        later = (
            one
            for one in children(parent)
            if before is None or local_name(one) in before or _is_extension(one, parent)
        )
        if (following := next(later, None)) is None:
            parent.append(child)
        else:
            following.addprevious(child)
    return child


def _is_extension(child: Element, parent: Element) -> bool:
    """Word 2010's text effects follow the standard's own properties."""
    return local_name(parent) == "rPr" and child.tag != qualified(parent, local_name(child))


def remove(parent: Element | None, *names: str) -> None:
    if parent is not None:
        for child in list(parent.iterchildren(*(f"{{*}}{name}" for name in names))):
            parent.remove(child)


def shape_of(element: Element) -> tuple[object, ...]:
    """Equal for elements that say the same, however they are spelt."""
    return element.tag, frozenset(element.items()), tuple(map(shape_of, children(element)))


def relationship_id(element: Element) -> str | None:
    return next(
        (str(value) for name, value in element.items() if str(name).endswith("/relationships}id")), None
    )


def measure(element: Element | None, name: str) -> float:
    """Return an attribute as a number, or 0 if it is missing, negative or no plain number."""
    text = "" if element is None else element.get(name, "")
    return float(text) if re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", text) else 0


def is_positive(distance: str | None) -> bool:
    """It may have a unit, as `3pt` and `30%` do."""
    return (distance or "").lstrip("0.")[:1].isdigit()
