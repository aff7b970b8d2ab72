"""Line charts in SVG, for a page or for a file of their own."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from xindaya.formats.figures import PALETTE, Figure, label, moved, svg_file
from xindaya.formats.markup import Content, Markup, element

Points = Sequence[tuple[float, float]]

_MOST_DOTS = 30
# A panel's plot area, and the room around it for the title, the legend and the labels.
_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM, _GAP = 372, 208, 40, 44, 38, 28


class Axis(NamedTuple):
    """The range of an axis, and the lines of text at each of its ticks."""

    low: float
    high: float
    ticks: Mapping[float, Sequence[str]]


class Panel(NamedTuple):
    """One chart of a file, with the points of each named line."""

    title: str
    x_label: str
    lines: Mapping[str, Points]


def numeric_axis(low: float, high: float, steps: int = 6, finest_step: float = 0) -> Axis:
    """Return an axis whose ticks are round numbers that enclose the two values, in about `steps` steps."""
    least = max((high - low or 1) / steps, finest_step)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
    first = math.floor(low / step)
    ticks = [index * step for index in range(first, max(math.ceil(high / step), first + 1) + 1)]
    return Axis(ticks[0], ticks[-1], {tick: [f"{tick:,g}"] for tick in ticks})


def plot(
    lines: Iterable[tuple[str, Points, Mapping[str, str]]], x: Axis, y: Axis, width: int, height: int
) -> Iterator[Markup]:
    """Draw a grid and lines in an area whose top left corner is the origin. The ticks' labels lie outside it.

    Each line has a name, its points, and SVG attributes. It is drawn in `currentColor`.
    """

    def across(value: float) -> float:
        return round(width * (value - x.low) / (x.high - x.low), 1)

    def down(value: float) -> float:
        return round(height * (y.high - value) / (y.high - y.low), 1)

    for tick, (text,) in y.ticks.items():
        yield element("line", x2=width, y1=down(tick), y2=down(tick), stroke="#ddd")
        yield label(-6, down(tick) + 4, text, text_anchor="end")
    for tick, texts in x.ticks.items():
        for row, text in enumerate(texts):
            yield label(across(tick), height + 18 + 15 * row, text, text_anchor="middle", class_=f"row-{row}")
    for name, points, attributes in lines:
        placed = [(across(point[0]), down(point[1])) for point in points]
        path = " ".join(f"{left},{top}" for left, top in placed)
        line = element("polyline", points=path, fill="none", stroke="currentColor", stroke_width=2)
        dots = (element("circle", cx=left, cy=top, r=3) for left, top in placed if len(placed) <= _MOST_DOTS)
        yield element("g", element("title", name), line, dots, fill="currentColor", **attributes)


def line_chart(panels: Sequence[Panel]) -> str:
    """Return an SVG file of panels side by side, with axes from 0. An empty panel or line is left out."""
    panels, width = [panel for panel in panels if any(panel.lines.values())], _LEFT + _WIDTH + _GAP
    drawn = [moved(_panel(panel), index * width + _LEFT, _TOP) for index, panel in enumerate(panels)]
    figure = Figure(width * len(panels), _TOP + _HEIGHT + _BOTTOM, element("g", drawn, font_size=12))
    return svg_file(figure, ", ".join(panel.title for panel in panels))


def _panel(panel: Panel) -> Iterator[Content]:
    colours = cycle(PALETTE)
    lines = [(name, points, {"color": next(colours)}) for name, points in panel.lines.items() if points]
    xs, ys = zip(*(point for _, points, _ in lines for point in points), strict=True)
    yield plot(lines, numeric_axis(0, max(0, *xs)), numeric_axis(0, max(0, *ys)), _WIDTH, _HEIGHT)
    yield label(0, -30, panel.title, font_weight="bold")
    yield label(_WIDTH / 2, _HEIGHT + 36, panel.x_label, text_anchor="middle")
    for index, (name, _, look) in enumerate(lines):
        yield label(index * _WIDTH // len(lines), -12, f"● {name}", fill=look["color"])
