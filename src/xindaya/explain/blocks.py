"""The blocks that an explanation is made of. The terminal, the page and the picture each render them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.explain.cells import Cell, Quoted


class Heading(NamedTuple):
    """The title of a section (level 2) or of a subsection (level 3)."""

    text: str
    level: int = 3


class Note(NamedTuple):
    """A paragraph of prose."""

    text: str
    tone: str = "plain"
    """One of plain, warning and verdict."""


class Texts(NamedTuple):
    """A list of sentences, each with a caption."""

    rows: Sequence[tuple[str, Quoted]]


class Table(NamedTuple):
    """A header and rows of cells."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    folded_under: str = ""
    """If set, the table holds details that only a page shows, folded under this title."""


class Links(NamedTuple):
    """Two rows of words, and the pairs of their indexes that are linked."""

    title: str
    source: Sequence[str]
    target: Sequence[str]
    links: Sequence[tuple[int, int]]


class Node(NamedTuple):
    """A phrase or a word of a parse tree. `note` is drawn beneath its text, and `detail` is a tooltip."""

    text: str
    note: str
    detail: str
    children: Sequence["Node"] = ()
    is_dropped: bool = False


class Tree(NamedTuple):
    """The parse of the source or of the target side, which may have several roots."""

    title: str
    side: str
    roots: Sequence[Node]


class Probabilities(NamedTuple):
    """A sentence in pieces, each with its probability, or with None if it is a space."""

    pieces: Sequence[tuple[str, float | None]]


class Attention(NamedTuple):
    """A set of attention maps with the same axes, by layer and then by head."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    layers: Sequence[tuple[str, Sequence[tuple[str, NDArray[np.float32]]]]]
    is_folded: bool = False
    """Whether only a page shows it, folded away."""

    @property
    def first_map(self) -> NDArray[np.float32]:
        """The weights that are drawn large, with the shape (rows, columns)."""
        return self.layers[0][1][0][1]


Block = Heading | Note | Texts | Table | Links | Tree | Probabilities | Attention
