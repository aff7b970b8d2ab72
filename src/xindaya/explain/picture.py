"""Render an explanation as one SVG picture."""

from collections.abc import Iterable, Sequence

from xindaya.explain.blocks import Attention, Block, Heading, Links, Note, Table, Texts, Tree
from xindaya.explain.cells import Bar, Cell, cell_text, is_numeric
from xindaya.explain.drawing import attention_figure, tree_figure
from xindaya.explain.terminal import wrapped
from xindaya.formats.figures import BLUE, ORANGE, Figure, label, linked_words, stacked, svg_file, text_width
from xindaya.formats.markup import Content, element

_LINE, _BAR, _GAP = 21, 80, 18
_HEADING_SIZES = {1: 20, 2: 17, 3: 14}
_LINE_COLUMNS, _CELL_COLUMNS = 100, 44


def as_picture(title: str, caption: str, blocks: Iterable[Block]) -> str:
    """Return the blocks, one beneath another, as an SVG file. Folded blocks are left out."""
    figures = map(_figure, [Heading(title, 1), Note(caption), *blocks])
    return svg_file(stacked(filter(None, figures)), title)


def _figure(block: Block) -> Figure | None:
    match block:
        case Heading(text, level):
            size = _HEADING_SIZES[level]
            drawn = label(0, size + 12, text, font_size=size, font_weight=700)
            return Figure(1.1 * text_width(text, size), size + 14, drawn)
        case Note(text, tone):
            return _paragraph(wrapped(text, _LINE_COLUMNS), opacity=0.72 if tone == "plain" else 1)
        case Texts(rows):
            return _table(rows, _LINE_COLUMNS - 15, has_header=False)
        case Table(header, rows, folded_under=""):
            return _table([header, *rows], _CELL_COLUMNS if len(header) > 2 else 80, has_header=True)
        case Links(_, source, target, links):
            return linked_words(source, target, links)
        case Tree():
            return tree_figure(block)
        case Attention(is_folded=False):
            return attention_figure(block)
    return None


def _paragraph(lines: Sequence[str], x: float = 0, y: float = 0, **look: str | float | None) -> Figure:
    drawn = [label(x, y + 15 + at * _LINE, line, **look) for at, line in enumerate(lines) if line]
    return Figure(max(map(text_width, lines)), len(lines) * _LINE, drawn)


def _table(rows: Sequence[Sequence[Cell]], most_columns: int, *, has_header: bool) -> Figure:
    lines = [[wrapped(cell_text(cell), most_columns) for cell in row] for row in rows]
    heights = [max(map(len, row)) * _LINE + 3 for row in lines]
    parts: list[Content] = []
    x = 0.0
    for cells, texts in zip(zip(*rows, strict=True), zip(*lines, strict=True), strict=True):
        width, y = max(text_width(line) for text in texts for line in text), 0
        left, anchor = (x + width, "end") if is_numeric(cells) else (x, None)
        for cell, text, height in zip(cells, texts, heights, strict=True):
            opacity = 0.72 if has_header and not y else None
            parts.append(_paragraph(text, left, y, text_anchor=anchor, opacity=opacity).content)
            if isinstance(cell, Bar):
                length, colour = round(_BAR * abs(cell.size), 1), ORANGE if cell.size < 0 else BLUE
                parts.append(element("rect", x=x + width + 6, y=y + 6, width=length, height=9, fill=colour))
            y += height
        x += width + _GAP + _BAR * any(isinstance(cell, Bar) for cell in cells)
    if has_header:
        rule = f"M0 {heights[0] - 2}H{x - _GAP:g}"
        parts.append(element("path", d=rule, stroke="currentColor", opacity=0.2))
    return Figure(x, sum(heights), parts)
