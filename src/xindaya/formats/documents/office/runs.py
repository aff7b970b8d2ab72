"""Runs of formatted text to nodes, and back: the commonest format is plain, and the others are Tags."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xindaya.formats.documents.inline import Atom, Node, Tag
from xindaya.formats.documents.office.symbols import has_letters
from xindaya.formats.documents.superscripts import is_ordinal_ending, is_raised_mark
from xindaya.formats.xml import Element

_LONGEST_ATOM = 40


@dataclass(frozen=True)
class Format:
    look: Hashable = frozenset()
    """What a reader can tell apart. Editors split runs for many other reasons."""
    properties: Element | None = field(default=None, compare=False)
    is_link: bool = field(default=False, compare=False)
    is_raised: bool = field(default=False, compare=False)
    symbol_font: str | None = None
    """Its font, if that draws pictures or Greek letters for Latin ones."""


class Run(NamedTuple):
    text: str
    format: Format


Piece = Run | Tag[Any] | Atom[Any]


def commonest(pieces: Iterable[Piece], default: Format | None = None) -> Format:
    """Words that the engine adds get this format, so it is raised or a link only if all else is."""
    lengths: Counter[Format] = Counter()
    for piece in pieces:
        if isinstance(piece, Run) and not piece.format.symbol_font:
            lengths[piece.format] += len(piece.text.strip())
    return max(
        lengths,
        key=lambda one: (not one.is_raised, not one.is_link, lengths[one]),
        default=default or Format(),
    )


def tagged(pieces: Sequence[Piece], base: Format) -> list[Node[Any]]:
    """One Tag goes on over an atom or a space, if its format does."""
    nodes: list[Node[Any]] = []
    between: list[Node[Any]] = []
    current, inside = base, nodes
    for piece in _with_atoms(pieces, base):
        if not isinstance(piece, Run):
            between.append(piece)
        elif piece.text in ("", " "):
            between.append(piece.text)
        else:
            if piece.format == current:
                inside += between
            else:
                nodes += between
                current, inside = piece.format, nodes if piece.format == base else []
                if current != base:
                    nodes.append(Tag(current, inside))
            inside.append(piece.text)
            between = []
    return nodes + between


def _with_atoms(pieces: Iterable[Piece], base: Format) -> Iterator[Piece]:
    """A raised mark or a symbol becomes an Atom, whose markup is its Run."""
    before = base
    for piece in pieces:
        if not isinstance(piece, Run):
            yield piece
            continue
        if font := piece.format.symbol_font:
            space, symbols, space_after = piece.text.partition(piece.text.strip() or "\0")
            yield Run(space, before)
            if symbols:
                # A Greek letter is a word of its sentence, and a tick or a bullet is not.
                is_word = has_letters(font) and re.search("[A-Za-z]", symbols)
                yield from (
                    Atom(Run(symbols, piece.format), "{0}" if is_word else ""),
                    Run(space_after, before),
                )
            continue
        # Small print may be raised as a whole.
        stands_out = piece.format.is_raised and not before.is_raised
        if stands_out and is_raised_mark(piece.text):
            space, mark, space_after = piece.text.partition(piece.text.strip())
            yield from (Run(space, before), Atom(Run(mark, piece.format)), Run(space_after, before))
        elif stands_out and is_ordinal_ending(piece.text):
            yield Run(piece.text, before)
        else:
            before = piece.format
            yield piece


def untagged(nodes: Iterable[Node[Any]], base: Format) -> Iterator[Piece]:
    for node in nodes:
        if isinstance(node, str):
            yield Run(node, base)
        elif isinstance(node, Tag) and isinstance(node.markup, Format):
            yield from untagged(node.children, node.markup)
        elif isinstance(node.markup, Run):
            yield node.markup
        else:
            yield node


def shown(text: str) -> str:
    """How something that is kept whole stands in its sentence."""
    return re.sub(r"\s+", " ", text) if text.strip() and len(text) <= _LONGEST_ATOM else "{0}"
