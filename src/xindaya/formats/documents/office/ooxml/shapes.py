"""DrawingML shapes: what they inherit from a slide's layout and master, and how their text is made to fit."""

from collections.abc import Iterator, Sequence

from xindaya.formats.documents.office.ooxml import text_size
from xindaya.formats.documents.office.ooxml.elements import ensure, measure, remove
from xindaya.formats.documents.office.ooxml.text_size import SizedText, least_width, text_height, text_width
from xindaya.formats.xml import Element, ancestor, children, find, get, local_name

_TITLES = ("title", "ctrTitle")
_ON_MASTER = ("dt", "ftr", "sldNum")
EMU = 12_700
"""The number of English Metric Units, DrawingML's unit of length, in a point."""
_WHOLE = 100_000
"""100%, as DrawingML writes it."""
_USUAL_SIZE = 1800
_MOST_GROWTH = 1.5
_INSETS = {"lIns": 91_440, "rIns": 91_440, "tIns": 45_720, "bIns": 45_720}
_UPRIGHT_COLUMNS = ("eaVert", "mongolianVert", "wordArtVert", "wordArtVertRtl")
"""The values of `vert` that set text in columns. The others turn whole lines, as any language may."""


def _lineage(shape: Element, templates: Sequence[Element]) -> Iterator[Element]:
    """Yield a shape, and the placeholders that it fills in its slide's layout and master."""
    yield shape
    if (own := _placeholder(shape)) is None:
        return
    for template in templates:
        shapes = children(find(template, "cSld", "spTree"), "sp")
        holders = [(one, found) for one in shapes if (found := _placeholder(one)) is not None]
        # A layout's placeholders are known by number, and a master's by kind.
        is_master = find(template, "txStyles") is not None
        same = [one for one, found in holders if not is_master and found.get("idx") == own.get("idx")]
        yield from (same or [one for one, found in holders if _kind(found) == _kind(own)])[:1]


def paragraph_properties(paragraph: Element, templates: Sequence[Element]) -> list[Element]:
    """List the properties that apply to a paragraph, the strongest first.

    `templates` are the layout and the master of its slide. A drawing that is not on a slide has none.
    """
    own, body = find(paragraph, "pPr"), paragraph.getparent()
    shape = None if body is None else body.getparent()
    lists = [] if shape is None else [find(one, "txBody", "lstStyle") for one in _lineage(shape, templates)]
    if shape is not None and (placeholder := _placeholder(shape)) is not None:
        kind = "other" if _kind(placeholder) in _ON_MASTER else _kind(placeholder)
        lists += (find(template, "txStyles", f"{kind}Style") for template in templates)
    level = get(own, "lvl") or "0"
    name = f"lvl{int(level) + 1 if level in tuple('012345678') else 1}pPr"
    return [one for one in (own, *(find(styles, name) for styles in lists)) if one is not None]


def inherited(holders: Sequence[Element], *path: str, having: str | None = None) -> Element | None:
    """Return the first element at a path under any of the holders. With `having`, it needs that attribute."""
    found = (find(holder, *path) for holder in holders)
    return next((one for one in found if one is not None and (not having or one.get(having))), None)


def is_title(shape: Element | None) -> bool:
    """Tell whether a shape is the title of its slide."""
    return get(_placeholder(shape), "type") in _TITLES


def _placeholder(shape: Element | None) -> Element | None:
    return find(shape, "nvSpPr", "nvPr", "ph")


def _kind(placeholder: Element) -> str:
    kind = placeholder.get("type", "body")
    return "title" if kind in _TITLES else kind if kind in _ON_MASTER else "body"


def is_vertical(properties: Element | None) -> bool:
    """Tell whether a body's or a cell's properties set its text in upright columns."""
    return get(properties, "vert") in _UPRIGHT_COLUMNS


def make_horizontal(root: Element) -> None:
    """Turn the upright columns of all shapes and cells under an element into lines."""
    for properties in root.iter("{*}bodyPr", "{*}tcPr"):
        if is_vertical(properties):
            properties.set("vert", "horz")


def inner_size(shape: Element, extent: Element, bodies: list[Element]) -> tuple[float, float]:
    """Return the width and the height, in points, that a shape has for its text."""
    width, height = measure(extent, "cx"), measure(extent, "cy")
    for group in shape.iterancestors("{*}grpSp", "{*}wgp"):
        outer, inner = (find(group, "grpSpPr", "xfrm", name) for name in ("ext", "chExt"))
        if measure(inner, "cx") and measure(inner, "cy"):
            width *= measure(outer, "cx") / measure(inner, "cx")
            height *= measure(outer, "cy") / measure(inner, "cy")
    left, right, top, bottom = (
        usual if (own := inherited(bodies, having=name)) is None else measure(own, name)
        for name, usual in _INSETS.items()
    )
    return (width - left - right) / EMU, (height - top - bottom) / EMU


class ShapeBox:
    """A shape whose translation must fit. Make it before the text is replaced: it measures the original."""

    def __init__(self, shape: Element, templates: Sequence[Element]) -> None:
        self._shape, self._templates = shape, templates
        shapes = list(_lineage(shape, templates))
        self._bodies = [found for one in shapes if (found := find(one, "txBody", "bodyPr")) is not None]
        self._extent = inherited(shapes, "spPr", "xfrm", "ext")
        self._was_vertical = is_vertical(inherited(self._bodies, having="vert"))
        self._original = self._paragraphs()

    def fit(self) -> None:
        """Shrink the text, if it needs more room than the shape has and than the original took."""
        if self._extent is None or (own := find(self._shape, "txBody", "bodyPr")) is None:
            return
        width, height = inner_size(self._shape, self._extent, self._bodies)
        if self._setting("vert") not in (None, "horz"):
            width, height = height, width
        columns = measure(inherited(self._bodies, having="numCol"), "numCol") or 1
        width, height = width / columns, height * columns
        fitting = next((one for one in self._bodies if len(one)), None)
        scale = measure(find(fitting, "normAutofit"), "fontScale") / _WHOLE or 1.0
        paragraphs, is_turned = self._paragraphs(), self._was_vertical and self._setting("vert") == "horz"
        if is_turned:
            width = self._widened(width, least_width(paragraphs, scale) * text_size.WIDEST_FONT)
        elif self._setting("wrap") == "none":
            # Unwrapped lines run over the shape's edges, so it may be much narrower than they are.
            if _longest_line(paragraphs) * scale <= max(width, _longest_line(self._original) * scale):
                return
            width = self._widened(width, _longest_line(self._original) * scale)
        else:
            width = max(width, least_width(self._original, scale))
        if not is_turned:
            height = max(height, text_height(self._original, width, scale))
        if width <= 0:
            return
        if self._setting("wrap") == "none":
            own.set("wrap", "square")
        # A shape that follows its text has some room below it, but other shapes may be near.
        extent = find(self._shape, "spPr", "xfrm", "ext") if find(own, "spAutoFit") is not None else None
        tallest = height if extent is None else height * _MOST_GROWTH
        smaller = text_size.fitting_scale(paragraphs, width, tallest, scale)
        if smaller < scale:
            self._shrink(own, smaller)
        if extent is not None and (more := text_height(paragraphs, width, smaller) - height) > 0:
            extent.set("cy", str(round(measure(extent, "cy") + more * EMU)))

    def _setting(self, name: str) -> str | None:
        return get(inherited(self._bodies, having=name), name)

    def _widened(self, width: float, needed: float) -> float:
        """Widen the shape about its middle, and return its new room for text."""
        offset, extent = (find(self._shape, "spPr", "xfrm", name) for name in ("off", "ext"))
        is_grouped = ancestor(self._shape, "grpSp") is not None
        if needed <= width or is_grouped or offset is None or extent is None or not measure(extent, "cx"):
            return width
        more = (needed - width) * EMU
        extent.set("cx", str(round(measure(extent, "cx") + more)))
        offset.set("x", str(round(max(0, measure(offset, "x") - more / 2))))
        return needed

    def _shrink(self, body: Element, scale: float) -> None:
        if "/presentationml/" in self._shape.tag:
            remove(body, "noAutofit", "spAutoFit")
            fitting = ensure(body, "normAutofit", ("scene3d", "sp3d", "flatTx", "extLst"))
            fitting.set("fontScale", str(round(scale * _WHOLE)))
            return
        # Only slides shrink text by themselves.
        for paragraph in self._shape.iterfind("{*}txBody/{*}p"):
            usual = self._usual_size(paragraph)
            for properties in paragraph.iter("{*}rPr", "{*}endParaRPr"):
                properties.set("sz", str(max(100, round((measure(properties, "sz") or usual) * scale))))

    def _usual_size(self, paragraph: Element) -> float:
        defaults = inherited(paragraph_properties(paragraph, self._templates), "defRPr", having="sz")
        return measure(defaults, "sz") or _USUAL_SIZE

    def _paragraphs(self) -> list[SizedText]:
        found = []
        for paragraph in self._shape.iterfind("{*}txBody/{*}p"):
            levels, usual = paragraph_properties(paragraph, self._templates), self._usual_size(paragraph)
            runs = [one for one in children(paragraph) if local_name(one) in ("r", "fld", "br")]
            text = "".join("\n" if local_name(one) == "br" else one.findtext("{*}t") or "" for one in runs)
            size = max((measure(find(one, "rPr"), "sz") or usual for one in runs), default=usual) / 100
            spacing = measure(find(inherited(levels, "lnSpc"), "spcPct"), "val") / _WHOLE or 1.0
            gap = sum(
                measure(find(space, "spcPts"), "val") / 100
                + measure(find(space, "spcPct"), "val") / _WHOLE * size
                for space in (inherited(levels, "spcBef"), inherited(levels, "spcAft"))
            )
            indent = measure(inherited(levels, having="marL"), "marL") / EMU
            found.append(SizedText(text, size, spacing, indent, gap))
        return found


def _longest_line(paragraphs: list[SizedText]) -> float:
    lines = ((line, one) for one in paragraphs for line in one.text.split("\n"))
    return max((text_width(line) * one.size + one.indent for line, one in lines), default=0.0)
