"""Render an explanation as a web page."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from xindaya.explain.blocks import Attention, Block, Heading, Links, Note, Probabilities, Table, Texts, Tree
from xindaya.explain.cells import Bar, Cell, Quoted, cell_text, is_numeric, percent
from xindaya.explain.drawing import attention_figure, heat_map, tree_figure
from xindaya.formats.figures import inline_svg, linked_words
from xindaya.formats.markup import Content, asset, element, page


def as_page(
    title: str, caption: str, blocks: Iterable[Block], sides: Mapping[str, str], language: str
) -> str:
    """Return the blocks as a whole HTML page. `sides` has the languages of the source and the target."""
    sections: list[list[Content]] = [[element("h1", title), element("p", caption, class_="plain")]]
    for block in blocks:
        if isinstance(block, Heading) and block.level == 2:
            sections.append([])
        sections[-1].append(_block(block, sides))
    style, script = (asset(__package__, name) for name in ("page.css", "page.js"))
    body = element("main", element("header", sections[0]), (element("section", one) for one in sections[1:]))
    return page(title, body, style=style, script=script, language=language)


def _block(block: Block, sides: Mapping[str, str]) -> Content:
    match block:
        case Heading(text, level):
            return element(f"h{level}", text)
        case Note(text, tone):
            return element("p", text, class_=tone)
        case Texts(rows):
            return element("dl", ([element("dt", name), _cell(text, sides, "dd")] for name, text in rows))
        case Table():
            return _folded(block.folded_under, _table(block, sides))
        case Links(title, source, target, links):
            figure = linked_words(source, target, links)
            return _scrolling(inline_svg(figure, title, lang=_han_language(sides)))
        case Tree():
            return _scrolling(inline_svg(tree_figure(block), block.title, lang=sides[block.side]))
        case Probabilities(pieces):
            words = (
                text if probability is None else _word(text, probability) for text, probability in pieces
            )
            return element("p", words, class_="chances", lang=sides["target"], dir="auto")
        case Attention():
            return _folded(block.title if block.is_folded else "", _attention(block, sides))


def _han_language(sides: Mapping[str, str]) -> str | None:
    """Return the `lang` for a drawing of both languages. Only Han characters change shape with it."""
    return next((language for language in sides.values() if language[:2] in ("zh", "ja")), None)


def _scrolling(content: Content) -> Content:
    return element("div", content, class_="scrolling")


def _folded(title: str, content: Content) -> Content:
    return element("details", element("summary", title), content) if title else content


def _word(text: str, probability: float) -> Content:
    doubt = 1 - probability
    return element("span", text, element("small", percent(probability)), style=f"--doubt-share:{doubt:.0%}")


def _table(table: Table, sides: Mapping[str, str]) -> Content:
    header = (
        element("th", element("b", name) if is_numeric(cells) else name, scope="col")
        for name, *cells in zip(table.header, *table.rows, strict=True)
    )
    rows = (element("tr", (_cell(cell, sides) for cell in row)) for row in table.rows)
    return _scrolling(element("table", element("thead", element("tr", header)), element("tbody", rows)))


def _cell(cell: Cell, sides: Mapping[str, str], tag: str = "td") -> Content:
    if isinstance(cell, Quoted):
        return element(tag, element("bdi", cell.text), lang=sides[cell.side] or None)
    if isinstance(cell, Bar):
        bar = element("i", class_="loss" if cell.size < 0 else None, style=f"--size:{abs(cell.size):.3f}")
        return element(tag, element("b", cell.text), bar, class_="amount")
    return element(tag, cell) if isinstance(cell, str) else element(tag, element("b", cell_text(cell)))


def _attention(attention: Attention, sides: Mapping[str, str]) -> Content:

    def thumbnail(layer: str, head: str, weights: NDArray[np.float32], is_first: bool) -> Content:
        aria = {"aria_label": f"{layer} {head}".strip(), "aria_pressed": "true" if is_first else "false"}
        return element("button", element("img", src=heat_map(weights), alt=""), head, type="button", **aria)

    layers = []
    for row, (layer, heads) in enumerate(attention.layers):
        buttons = [thumbnail(layer, *head, row == column == 0) for column, head in enumerate(heads)]
        layers.append(element("div", element("span", layer), buttons, class_="layer"))
    large = inline_svg(attention_figure(attention), attention.title, lang=_han_language(sides))
    chooser = _scrolling(layers) if attention.is_folded else None
    return element("div", chooser, element("div", element("output"), _scrolling(large)), class_="attention")
