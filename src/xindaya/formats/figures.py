"""Drawings in SVG, for a page or for a file of their own. Ink is `currentColor`, so a page can be dark."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len

from xindaya.formats.markup import Content, Markup, element

FONT_SIZE = 14
BLUE, ORANGE = "#2f86c8", "#d9722b"
# Okabe and Ito's colours, which the colour-blind can tell apart.
PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_FONTS = "system-ui, 'Segoe UI', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_MARGIN, _BOX, _RISE = 20, 28, 64


class Figure(NamedTuple):
    """SVG content with the size of the box that it fills, whose top left corner is the origin."""

    width: float
    height: float
    content: Content


def text_width(text: str, size: float = FONT_SIZE) -> int:
    """Estimate a text's width in pixels. The reader's font is not known, so this errs on the wide side."""
    wide = cell_len(text) - len(text)
    broad = sum(character.isupper() or character in "mw%@▁" for character in text)
    return round(size * (0.6 * len(text) + 0.42 * max(wide, 0) + 0.2 * broad))


def label(x: float, y: float, text: str, **attributes: str | float | None) -> Markup:
    """Return an SVG text whose baseline starts at a point."""
    return element("text", text, x=round(x, 1), y=round(y, 1), **attributes)


def moved(content: Content, x: float, y: float) -> Markup:
    """Return SVG content in a group that is shifted by (x, y)."""
    return element("g", content, transform=f"translate({x:g} {y:g})")


def stacked(figures: Iterable[Figure], gap: int = 12) -> Figure:
    """Combine figures into one, each beneath the last."""
    width, height, parts = 0.0, 0.0, []
    for figure in figures:
        parts.append(moved(figure.content, 0, height))
        width, height = max(width, figure.width), height + figure.height + gap
    return Figure(width, max(height - gap, 0), parts)


def linked_words(top: Sequence[str], bottom: Sequence[str], links: Iterable[tuple[int, int]]) -> Figure:
    """Draw two rows of words in boxes, with a curve for each link. A box with no link is dashed."""
    links, lower = list(links), _BOX + _RISE
    widths = [[max(text_width(word) + 10, _BOX) for word in row] for row in (top, bottom)]
    lefts = [list(accumulate((width + 4 for width in row), initial=1)) for row in widths]
    colours: list[dict[int, str]] = [{}, {}]
    parts = []
    for upper, under in links:
        colour = colours[0].setdefault(upper, PALETTE[upper % len(PALETTE)])
        colours[1].setdefault(under, colour)
        start, end = (lefts[row][at] + widths[row][at] / 2 for row, at in enumerate((upper, under)))
        middle = _BOX + _RISE // 2
        curve = f"M{start:g} {_BOX + 1}C{start:g} {middle} {end:g} {middle} {end:g} {lower}"
        parts.append(element("path", d=curve, fill="none", stroke=colour, stroke_width=2))
    for row, (words, y) in enumerate(((top, 1), (bottom, lower))):
        for at, word in enumerate(words):
            x, width = lefts[row][at], widths[row][at]
            parts.append(_box(x, y, width, colours[row].get(at)))
            parts.append(label(x + width / 2, y + 19, word, text_anchor="middle"))
    return Figure(max(lefts[0][-1], lefts[1][-1]), lower + _BOX + 1, parts)


def _box(x: float, y: float, width: float, colour: str | None) -> Markup:
    look = {"fill": colour, "fill_opacity": 0.14, "stroke": colour}
    if not colour:
        look = {"fill": "none", "stroke": "#8a8f98", "stroke_dasharray": "3 3"}
    return element("rect", x=x, y=y, width=width, height=_BOX, rx=6, **look)


def inline_svg(figure: Figure, description: str, **attributes: str | None) -> Markup:
    """Return a figure as an `svg` element for a page. `description` is for screen readers."""
    width, height = round(figure.width), round(figure.height)
    return element(
        "svg",
        figure.content,
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_size=FONT_SIZE,
        fill="currentColor",
        role="img",
        aria_label=description,
        **attributes,
    )


def svg_file(figure: Figure, title: str) -> str:
    """Return a figure as the text of an SVG file: dark on white, with a margin."""
    paper = element("rect", width="100%", height="100%", fill="white")
    content = [element("title", title), paper, moved(figure.content, _MARGIN, _MARGIN)]
    whole = Figure(figure.width + 2 * _MARGIN, figure.height + 2 * _MARGIN, content)
    drawn = inline_svg(whole, title, xmlns="http://www.w3.org/2000/svg", font_family=_FONTS, color="#1f2328")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{drawn}\n'
