"""Draw parse trees and attention maps in SVG."""

import base64
import struct
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xindaya.explain.blocks import Attention, Node, Tree
from xindaya.formats.figures import BLUE, Figure, label, text_width
from xindaya.formats.markup import Content, element

_LEVEL, _SMALL, _CELL, _LONGEST_LABEL = 48, 11, 20, 20
_STRUCK_OUT = {"text_decoration": "line-through", "opacity": "0.6"}
_UNSMOOTHED = "image-rendering:optimizeSpeed;image-rendering:pixelated"


def tree_figure(tree: Tree) -> Figure:
    """Draw a tree with its words in one row at the foot, and each phrase just above its tallest child."""
    top = max(map(_height, tree.roots), default=0)
    parts: list[Content] = []

    def draw(node: Node, left: float) -> tuple[float, float]:
        """Draw a node and its children, and return the middle of its top edge."""
        width, y = _width(node), (top - _height(node)) * _LEVEL
        x, at, ends = left + width / 2, left + (width - sum(map(_width, node.children))) / 2, []
        for child in node.children:
            ends.append(draw(child, at))
            at += _width(child)
        if ends:
            half = _own_width(node) / 2
            x = min(max((ends[0][0] + ends[-1][0]) / 2, left + half), left + width - half)
            lines = "".join(f"M{x:g} {y + 32}L{end_x:g} {y + _LEVEL}V{end_y}" for end_x, end_y in ends)
            parts.append(element("path", d=lines, fill="none", stroke="currentColor", opacity=0.35))
        parts.append(_node(node, x, y))
        return x, y

    left = 0.0
    for root in tree.roots:
        draw(root, left)
        left += _width(root)
    return Figure(left, top * _LEVEL + 34, parts)


def _height(node: Node) -> int:
    return max((_height(child) + 1 for child in node.children), default=0)


def _own_width(node: Node) -> int:
    return max(text_width(node.text), text_width(node.note, _SMALL - 1)) + 16


def _width(node: Node) -> int:
    return max(_own_width(node), sum(map(_width, node.children)))


def _node(node: Node, x: float, y: float) -> Content:
    look = _STRUCK_OUT if node.is_dropped else {"font_weight": "600"}
    return element(
        "g",
        element("title", node.detail) if node.detail else None,
        label(x, y + 15, node.text, fill=BLUE if node.children else None, **look),
        label(x, y + 28, node.note, font_size=_SMALL, opacity=0.72),
        text_anchor="middle",
    )


def attention_figure(attention: Attention) -> Figure:
    """Draw the first attention map as a grid, with labels to the left and slanted labels above."""
    rows, columns = _shortened(attention.rows), _shortened(attention.columns)
    left, slant = max(map(text_width, rows)) + 8, max(map(text_width, columns))
    top, width, height = round(0.8 * slant) + 20, len(columns) * _CELL, len(rows) * _CELL
    grid = "".join(f"M{left + at * _CELL} {top}v{height}" for at in range(len(columns) + 1))
    grid += "".join(f"M{left} {top + at * _CELL}h{width}" for at in range(len(rows) + 1))
    box, url = {"x": left, "y": top, "width": width, "height": height}, heat_map(attention.first_map)
    image = element("image", href=url, **box, preserveAspectRatio="none", style=_UNSMOOTHED)
    row_labels = [label(left - 6, top + at * _CELL + 15, row) for at, row in enumerate(rows)]
    column_labels = [
        element("text", column, transform=f"translate({left + at * _CELL + 13} {top - 6}) rotate(-55)")
        for at, column in enumerate(columns)
    ]
    content = [
        image,
        element("path", d=grid, stroke="currentColor", opacity=0.1, pointer_events="none"),
        element("g", row_labels, class_="rows", text_anchor="end"),
        element("g", column_labels, class_="columns"),
    ]
    return Figure(left + width + 0.6 * slant, top + height + 1, content)


def _shortened(labels: Sequence[str]) -> list[str]:
    return [text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 2]}…]" for text in labels]


def heat_map(weights: NDArray[np.float32]) -> str:
    """Return a PNG data URL with a pixel for each weight, whose opacity is its square root.

    The root lets small weights show. `weights` has the shape (rows, columns).
    """
    pixels = np.empty((*weights.shape, 4), np.uint8)
    pixels[..., :3] = list(bytes.fromhex(BLUE[1:]))
    pixels[..., 3] = np.round(255 * np.sqrt(np.round(np.nan_to_num(weights).clip(0, 1), 2)))
    # Each row starts with the number of its filter, 0 for none.
    data = np.pad(pixels.reshape(len(weights), -1), [(0, 0), (1, 0)]).tobytes()
    header = struct.pack(">IIBBBBB", weights.shape[1], weights.shape[0], 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(data), b"IEND")
    png = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
