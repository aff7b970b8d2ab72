"""Render an explanation as plain text, which reads the same in a terminal and in a file."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex
from rich.cells import cell_len, chop_cells

from xindaya.explain.blocks import Attention, Block, Heading, Node, Note, Table, Texts, Tree
from xindaya.explain.cells import Bar, Cell, cell_text, is_numeric, percent
from xindaya.text.words import CJK

# Control characters, lone surrogates, and the marks that override the direction of what follows them.
_UNSAFE = regex.compile(r"[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]")
_SPACE = regex.compile(r"[^\S\xa0]+")
_UNBROKEN = regex.compile(rf" ?(?:[{CJK}]\p{{P}}*|[^ {CJK}]+)")
_BAR, _LONGEST_WORD, _MOST_ATTENDED, _LEAST_ATTENDED = 8, 36, 3, 0.05


def as_text(title: str, caption: str, blocks: Iterable[Block], width: int) -> str:
    """Return the blocks as lines of about `width` columns. Folded blocks are left out."""
    lines = [title, *wrapped(caption, width), ""]
    for block in blocks:
        if own := [line.rstrip() for line in _lines(block, width)]:
            lines += own if isinstance(block, Heading) else [*own, ""]
    return "\n".join(lines)


def _printable(text: str) -> str:
    return _UNSAFE.sub("\ufffd", _SPACE.sub(" ", text).strip())


def wrapped(text: str, width: int) -> list[str]:
    """Break a text into lines of at most `width` columns, of which a Han character fills two."""
    lines = [""]
    for word in _UNBROKEN.findall(_printable(text)):
        if cell_len(lines[-1] + word) <= width:
            lines[-1] += word
        else:
            lines += chop_cells(word.lstrip(), width)
    return lines[1:] if len(lines) > 1 and not lines[0] else lines


def _lines(block: Block, width: int) -> Iterable[str]:
    """Return a block's lines. Links and probabilities get none, since a table repeats them."""
    match block:
        case Heading(text, level):
            return [text, "=-"[level - 2] * cell_len(text)]
        case Note(text):
            return wrapped(text, width)
        case Texts(rows):
            return _columns([[name, text] for name, text in rows], width)
        case Table(header, rows, folded_under=""):
            return _columns([header, *rows], width)
        case Tree():
            return (line for root in block.roots for line in _branch(root, "", ""))
        case Attention(is_folded=False):
            return _columns(list(_attended(block)), width)
    return ()


def _branch(node: Node, first: str, rest: str) -> Iterator[str]:
    """Yield the lines of a subtree. A phrase with only one child shares that child's line."""
    names = []
    while True:
        names.append(f"({node.text})" if node.is_dropped else f"{node.text} ‹{node.note}›".replace(" ‹›", ""))
        if len(node.children) != 1:
            break
        node = node.children[0]
    yield first + _printable(" ─ ".join(names))
    for place, child in enumerate(node.children, 1):
        joint, below = ("└─ ", "   ") if place == len(node.children) else ("├─ ", "│  ")
        yield from _branch(child, rest + joint, rest + below)


def _attended(attention: Attention) -> Iterator[list[Cell]]:
    for row, weights in zip(attention.rows, attention.first_map, strict=True):
        most = np.argsort(-weights, kind="stable")[:_MOST_ATTENDED]
        shown = [at for at in most if at == most[0] or weights[at] >= _LEAST_ATTENDED]
        yield [row, "←", " · ".join(f"{attention.columns[at]} {percent(weights[at])}" for at in shown)]


def _columns(rows: Sequence[Sequence[Cell]], width: int) -> Iterator[str]:
    """Yield a table's lines, narrowing its widest columns of text until it fits."""
    columns = [_column(cells) for cells in zip(*rows, strict=True)]
    widths = [max(map(cell_len, column)) for column in columns]
    least = [
        own if is_numeric(cells) else _least_width(column)
        for own, column, cells in zip(widths, columns, zip(*rows, strict=True), strict=True)
    ]
    for _ in range(sum(widths) + 2 * (len(widths) - 1) - width):
        if loose := [at for at, own in enumerate(widths) if own > least[at]]:
            widths[max(loose, key=widths.__getitem__)] -= 1
    for row in zip(*columns, strict=True):
        cells = [
            [text] if cell_len(text) <= own else wrapped(text, own)
            for text, own in zip(row, widths, strict=True)
        ]
        for line in range(max(map(len, cells))):
            texts = (cell[line] if line < len(cell) else "" for cell in cells)
            yield "  ".join(
                text + " " * (own - cell_len(text)) for text, own in zip(texts, widths, strict=True)
            )


def _least_width(column: Sequence[str]) -> int:
    """Return the width of a column's longest word, so that only one as long as a URL is ever cut."""
    words = (word.lstrip() for text in column for word in _UNBROKEN.findall(text))
    return min(max(map(cell_len, words), default=0), _LONGEST_WORD)


def _column(cells: Sequence[Cell]) -> list[str]:
    """Return a column's texts. Numbers line up on the right, with their bars after them."""
    texts = [_printable(cell_text(cell)) for cell in cells]
    if not is_numeric(cells):
        return texts
    digits = max(map(cell_len, texts))
    drawn = (" " + "▇" * round(_BAR * abs(cell.size)) if isinstance(cell, Bar) else "" for cell in cells)
    return [" " * (digits - cell_len(text)) + text + bar for text, bar in zip(texts, drawn, strict=True)]
