"""Keep translations visible in Word's boxes of fixed size, and turn vertical text horizontal."""

import re
from collections.abc import Iterable

from xindaya.formats.documents.office.ooxml import text_size
from xindaya.formats.documents.office.ooxml.elements import ensure, measure, qualified, remove
from xindaya.formats.documents.office.ooxml.shapes import EMU, inner_size, is_vertical, make_horizontal
from xindaya.formats.documents.office.ooxml.text_size import SizedText, least_width, text_height
from xindaya.formats.documents.office.word.languages import ensure_in_run
from xindaya.formats.documents.office.word.styles import WordStyles, attribute, set_attribute
from xindaya.formats.xml import Element, ancestor, find, get, local_name

_UPRIGHT_COLUMNS = ("tbRlV", "tbLrV", "lrTbV", "rlV", "lrV", "tbV")
_DOWNWARDS = ("tbRl", "rl")
"""Directions that mean columns in an East Asian document. In another, they turn lines on their side."""
_VML_SIZE = re.compile(r"(?<![\w-])(width|height):([0-9]{1,6}(?:\.[0-9]*)?)(pt|in|cm|mm)\b")
_VML_VERTICAL = re.compile(r"layout-flow:vertical-ideographic;?")
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
_VML_INSETS = {"width": 14.4, "height": 7.2}
_USUAL_SIZE = 20
"""Word's default size of font, in half points."""
_TWIPS, _SINGLE_LINE = 20, 240


def make_word_horizontal(roots: Iterable[Element], *, is_east_asian: bool) -> None:
    """Make the vertical sections, cells, frames and text boxes horizontal."""
    vertical = _UPRIGHT_COLUMNS + _DOWNWARDS if is_east_asian else _UPRIGHT_COLUMNS
    for root in roots:
        make_horizontal(root)
        for direction in list(root.iter("{*}textDirection")):
            if attribute(direction) in vertical:
                remove(direction.getparent(), "textDirection")
        for box in root.iter("{*}textbox"):
            if _VML_VERTICAL.search(style := box.get("style", "")):
                box.set("style", _VML_VERTICAL.sub("", style))
        # This layout sets digits upright within a column.
        for layout in root.iter("{*}eastAsianLayout"):
            set_attribute(layout, "vert", None)


def let_rows_grow(paragraph: Element) -> None:
    """Let a row or a frame of exact height grow, since it hides what does not fit."""
    rows = (find(row, "trPr", "trHeight") for row in paragraph.iterancestors("{*}tr"))
    for height in (*rows, find(paragraph, "pPr", "framePr")):
        if height is not None and attribute(height, "hRule") == "exact":
            set_attribute(height, "hRule", "atLeast")


class TextBox:
    """A text box in DrawingML or VML. Make it before the text is replaced: it measures the original."""

    def __init__(self, content: Element, styles: WordStyles) -> None:
        self._content, self._styles = content, styles
        self._holder = content.getparent()
        self._shape = None if self._holder is None else self._holder.getparent()
        self._body = find(self._shape, "bodyPr")
        self._was_vertical = self._is_vertical()
        self._original = self._paragraphs()

    def fit(self) -> None:
        """Shrink a text that would be clipped. If it would become too small, the box grows too."""
        if (room := self._room()) is None:
            return
        (width, height), paragraphs = room, self._paragraphs()
        if self._was_vertical and not self._is_vertical():
            width += self._grow("width", least_width(paragraphs) * text_size.WIDEST_FONT - width)
        elif "layout-flow:vertical" in self._style() or get(self._body, "vert") not in (None, "horz"):
            # Its lines are turned on their side.
            return
        else:
            width = max(width, least_width(self._original))
            height = max(height, text_height(self._original, width))
        if find(self._body, "spAutoFit") is not None or "mso-fit-shape-to-text:t" in self._style():
            # It grows by itself.
            return
        if (scale := text_size.fitting_scale(paragraphs, width, height)) < 1:
            for paragraph in self._content.iter("{*}p"):
                for run in paragraph.iter("{*}r"):
                    size = str(max(2, int(self._size(run, paragraph) * scale)))
                    for name in ("sz", "szCs"):
                        set_attribute(ensure_in_run(ensure(run, "rPr"), name), "val", size)
        self._grow("height", text_height(paragraphs, width, scale) - height)

    def _style(self) -> str:
        return get(self._holder, "style") or ""

    def _is_vertical(self) -> bool:
        return is_vertical(self._body) or bool(_VML_VERTICAL.search(self._style()))

    def _room(self) -> tuple[float, float] | None:
        """Return the width and the height, in points, that the box has for its text, if it states them."""
        if self._shape is None:
            return None
        if (extent := find(self._shape, "spPr", "xfrm", "ext")) is not None and self._body is not None:
            return inner_size(self._shape, extent, [self._body])
        sizes = {
            name: float(number) * _POINTS[unit] - _VML_INSETS[name]
            for name, number, unit in _VML_SIZE.findall(self._shape.get("style", ""))
        }
        return (sizes["width"], sizes["height"]) if len(sizes) == len(_VML_INSETS) else None

    def _grow(self, side: str, more: float) -> float:
        """Add points to the width or the height, and return how many. A box in a group cannot grow."""
        shape = self._shape
        if more <= 0 or shape is None or (parent := shape.getparent()) is None:
            return 0
        if (extent := find(shape, "spPr", "xfrm", "ext")) is None:

            def grown(size: re.Match[str]) -> str:
                points = float(size[2]) * _POINTS[size[3]] + more
                return f"{side}:{points:.1f}pt" if size[1] == side else size[0]

            shape.set("style", _VML_SIZE.sub(grown, shape.get("style", "")))
            return more
        if local_name(parent) != "graphicData":
            return 0
        name = "cx" if side == "width" else "cy"
        for one in (extent, find(ancestor(shape, "anchor", "inline"), "extent")):
            if one is not None:
                one.set(name, str(round(measure(one, name) + more * EMU)))
        return more

    def _size(self, run: Element | None, paragraph: Element) -> float:
        sizes = (find(one, "sz") for one in self._styles.run_properties(find(run, "rPr"), paragraph))
        return next((_number(size, "val") for size in sizes if size is not None), 0) or _USUAL_SIZE

    def _paragraphs(self) -> list[SizedText]:
        found = []
        for paragraph in self._content.iter("{*}p"):
            pieces = paragraph.iter("{*}t", "{*}br")
            text = "".join("\n" if local_name(one) == "br" else one.text or "" for one in pieces)
            runs: list[Element | None] = [*paragraph.iter("{*}r")] or [None]
            size = max(self._size(run, paragraph) for run in runs) / 2
            spacing = self._styles.inherited(paragraph, "spacing")
            is_multiple = attribute(spacing, "lineRule") in (None, "auto")
            lines = _number(spacing, "line") / _SINGLE_LINE if is_multiple else 0
            gap = (_number(spacing, "before") + _number(spacing, "after")) / _TWIPS
            indent = _number(self._styles.inherited(paragraph, "ind"), "left") / _TWIPS
            found.append(SizedText(text, size, lines or 1.0, indent, gap))
        return found


def _number(element: Element | None, name: str) -> float:
    return 0 if element is None else measure(element, qualified(element, name))
