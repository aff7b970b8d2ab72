"""What a DrawingML shape and its paragraphs inherit, on a slide from its layout and its master."""

from collections.abc import Iterator, Sequence

from xindaya.formats.documents.office.elements import find
from xindaya.formats.xml import Element

_TITLES = ("title", "ctrTitle")
_ON_MASTER = ("dt", "ftr", "sldNum")


class Inheritance:
    def __init__(self, templates: Sequence[Element] = ()) -> None:
        """`templates` are the slide's layout and its master. A drawing elsewhere has none."""
        self._templates = templates

    def shapes(self, shape: Element) -> Iterator[Element]:
        """Yield a shape, and the placeholders that it fills."""
        yield shape
        if (own := _placeholder(shape)) is None:
            return
        for template in self._templates:
            holders = [
                (one, found)
                for one in template.iterfind("{*}cSld/{*}spTree/{*}sp")
                if (found := _placeholder(one)) is not None
            ]
            # A layout's placeholders are known by number, and a master's by kind.
            is_master = find(template, "txStyles") is not None
            same = [one for one, found in holders if not is_master and found.get("idx") == own.get("idx")]
            yield from (same or [one for one, found in holders if _kind(found) == _kind(own)])[:1]

    def levels(self, paragraph: Element) -> list[Element]:
        """List the properties that apply to a paragraph, the strongest first."""
        own, body = find(paragraph, "pPr"), paragraph.getparent()
        shape = None if body is None else body.getparent()
        lists = [] if shape is None else [find(one, "txBody", "lstStyle") for one in self.shapes(shape)]
        if shape is not None and (placeholder := _placeholder(shape)) is not None:
            kind = "other" if _kind(placeholder) in _ON_MASTER else _kind(placeholder)
            lists += (find(template, "txStyles", f"{kind}Style") for template in self._templates)
        level = "0" if own is None else own.get("lvl", "0")
        name = f"lvl{int(level) + 1 if level in tuple('012345678') else 1}pPr"
        return [one for one in (own, *(find(styles, name) for styles in lists)) if one is not None]


def inherited(holders: Sequence[Element], *path: str, having: str | None = None) -> Element | None:
    """Return the first element at that path under any of the holders, of those that have some attribute."""
    found = (find(holder, *path) for holder in holders)
    return next((one for one in found if one is not None and (not having or one.get(having))), None)


def _placeholder(shape: Element) -> Element | None:
    return find(shape, "nvSpPr", "nvPr", "ph")


def _kind(placeholder: Element) -> str:
    kind = placeholder.get("type", "body")
    return "title" if kind in _TITLES else kind if kind in _ON_MASTER else "body"
