"""The paragraphs that the reader finds in a LaTeX file, the items that it makes them of, and their codes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.core.units import Kind
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode
from xindaya.text.edits import gaps
from xindaya.text.words import CJK_CHARACTER, LETTER


@dataclass(eq=False)
class Tex:
    """The text of a file, with its paragraphs in the order that they start."""

    text: str
    paragraphs: list[Paragraph] = field(default_factory=list)

    @property
    def whole(self) -> Span:
        """A span that holds every paragraph, even one that fills the file."""
        return Span(0, len(self.text) + 1)

    def outermost(self, span: Span) -> Iterator[Paragraph]:
        """Yield the paragraphs within a span that lie in no other paragraph within it."""
        at = span.start
        while (index := bisect_left(self.paragraphs, at, key=_start)) < len(self.paragraphs):
            paragraph = self.paragraphs[index]
            if paragraph.span.start >= span.end:
                return
            # A paragraph that starts with a code is not within that code.
            is_within = paragraph.span.end <= span.end and paragraph.span != span
            yield from [paragraph] * is_within
            at = paragraph.span.end if is_within else paragraph.span.start + 1

    def within(self, paragraph: Paragraph) -> list[Paragraph]:
        """Return a paragraph with all that lie in it."""
        first, last = (bisect_left(self.paragraphs, at, key=_start) for at in paragraph.span)
        return self.paragraphs[first:last]

    def without_prose(self, span: Span) -> str:
        """Return a span with its paragraphs and white space left out, which is the same in a translation."""
        kept = gaps([one.span.shifted(-span.start) for one in self.outermost(span)], span.end - span.start)
        return "".join("".join(one.shifted(span.start).of(self.text).split()) for one in kept)


def _start(paragraph: Paragraph) -> int:
    return paragraph.span.start


@dataclass(frozen=True, slots=True)
class Markup:
    """The place of a code in its file. A paired code has its opening in `span`."""

    file: Tex
    """A merge puts the codes of one file into the paragraphs of another."""
    span: Span
    closing: Span | None = None
    before: str = ""
    """The tie or the space that goes before it, as in `Figure~\\ref{a}`."""
    is_open_ended: bool = False
    """Whether it would take a group or a bracket after it for an argument."""
    is_guessed: bool = False
    """Whether its content is read as prose only because it looks it."""


@dataclass(frozen=True, slots=True)
class Setting:
    """Where a paragraph stands, which decides how its translation must be written."""

    kind: Kind = "paragraph"
    is_argument: bool = False
    is_in_brackets: bool = False
    needs_braces: bool = False
    """Whether it is an option's bare value, which a comma would end."""
    is_guessed: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Paragraph:
    """A run of prose. It may lie within a code of another, as a footnote does."""

    file: Tex
    span: Span
    nodes: list[Node[Markup]]
    setting: Setting


class Item(NamedTuple):
    """A piece of a paragraph, or with no node, a boundary between two."""

    node: Node[Markup] | None
    span: Span
    is_stray: bool = False
    """Whether it is a sign that only mathematics may have."""

    @property
    def is_shown(self) -> bool:
        text = self.node.text if isinstance(self.node, StandaloneCode) else self.node
        return bool(text.strip() if isinstance(text, str) else text)

    @property
    def has_words(self) -> bool:
        return isinstance(self.node, PairedCode) or (
            isinstance(self.node, str) and bool(LETTER.search(self.node))
        )


BOUNDARY = Item(None, Span(0, 0))
CELL_BOUNDARY = Item(None, Span(0, 1))
"""The boundary before a cell of a table."""


def mark(file: Tex, span: Span, *, is_declaration: bool = False) -> Item:
    """Make the item for a code that prints no word, such as a comment, a label or `\\small`."""
    return Item(StandaloneCode(Markup(file, span, is_open_ended=is_declaration)), span)


def nodes_of(items: Sequence[Item]) -> list[Node[Markup]]:
    """Return the nodes of some items, without the spaces between Chinese and a formula or a reference.

    Those are typography, and the writer puts them in wherever the target needs them.
    """
    nodes: list[Node[Markup]] = [""]
    is_after_space = False
    for item in items:
        # A label or a comment with a space on each side stands for one space.
        is_space = item.node in (" ", "\n")
        nodes += [item.node] if item.node and not (is_space and is_after_space) else []
        is_after_space = is_space or (is_after_space and not item.is_shown)
    nodes.append("")
    return [
        node
        for before, node, after in zip(nodes, nodes[1:], nodes[2:], strict=False)
        if node not in (" ", "\n")
        or not (_is_set_apart(before, after, -1) or _is_set_apart(after, before, 0))
    ]


def _is_set_apart(text: Node[Markup], code: Node[Markup], edge: int) -> bool:
    is_word = isinstance(code, StandaloneCode) and bool(code.text.strip())
    return is_word and isinstance(text, str) and bool(text and CJK_CHARACTER.match(text[edge]))
