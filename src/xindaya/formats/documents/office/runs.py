"""Runs of formatted text to nodes, and back: the commonest format is plain, and the others are Tags."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode
from xindaya.formats.documents.office.symbols import has_letters
from xindaya.formats.documents.superscripts import is_ordinal_ending, is_raised_mark
from xindaya.formats.xml import Element

_LONGEST_ATOM = 40
_IN_SYMBOL_FONT = re.compile("([\x00-\u2fff\uf000-\uf0ff]+)")
_SYMBOL_CODES = re.compile("([\uf000-\uf0ff]+)")


@dataclass(frozen=True)
class Format:
    look: Hashable = frozenset()
    """What a reader can tell apart. Editors split runs for many other reasons."""
    properties: Element | None = field(default=None, compare=False)
    is_link: bool = field(default=False, compare=False)
    is_raised: bool = field(default=False, compare=False)
    symbol_font: str | None = None
    """Its font, if that draws pictures or Greek letters for Latin ones."""
    languages: tuple[str, ...] = field(default=(), compare=False)
    """The tags that it has itself."""
    is_kept: bool = False
    """Its text is not translated, so its language and its fonts stay too."""


class Run(NamedTuple):
    text: str
    format: Format


Piece = Run | PairedCode[Any] | StandaloneCode[Any]


def with_kept_runs(
    pieces: Iterable[Piece], is_third: Callable[[str, Sequence[str]], bool] | None = None
) -> list[Piece]:
    """Turn symbols, and text in a third language, into Atoms whose markup is their Run."""
    result: list[Piece] = []
    for tags, group in groupby(pieces, lambda one: one.format.languages if isinstance(one, Run) else None):
        alike = list(group)
        runs = [one for one in alike if isinstance(one, Run)]
        if tags and is_third and is_third("".join(run.text for run in runs), tags):
            result += (one for run in runs for one in _kept(run, shown(run.text.strip())))
        else:
            result += (one for run in runs for one in _symbols_apart(run)) if runs else alike
    return result


def _symbols_apart(run: Run) -> Iterator[Piece]:
    font = run.format.symbol_font
    # Chinese in such a run is set in another font, and a symbol's private code needs none to be named.
    for index, text in enumerate((_IN_SYMBOL_FONT if font else _SYMBOL_CODES).split(run.text)):
        if index % 2:
            # A Greek letter is a word of its sentence, and a tick or a bullet is not.
            is_word = font and has_letters(font) and re.search("[A-Za-z\uf041-\uf05a\uf061-\uf07a]", text)
            yield from _kept(Run(text, run.format), "{0}" if is_word else "")
        elif text:
            yield Run(text, run.format)


def _kept(run: Run, shown_as: str) -> Iterator[Piece]:
    if not run.text.strip():
        yield Run(" ", run.format)
        return
    before, text, after = run.text.partition(run.text.strip())
    atom = StandaloneCode(Run(text, replace(run.format, is_kept=True)), shown_as)
    yield from (
        one
        for one in (before and Run(" ", run.format), atom, after and Run(" ", run.format))
        if not isinstance(one, str)
    )


def commonest(pieces: Iterable[Piece], default: Format | None = None) -> Format:
    """Words that the engine adds get this format, so it is raised or a link only if all else is."""
    lengths: Counter[Format] = Counter()
    for piece in pieces:
        if isinstance(piece, Run) and (piece.text.strip() or not piece.format.symbol_font):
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
    for piece in _with_superscripts(pieces, base):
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
                    nodes.append(PairedCode(current, inside))
            inside.append(piece.text)
            between = []
    return nodes + between


def _with_superscripts(pieces: Iterable[Piece], base: Format) -> Iterator[Piece]:
    """A raised mark becomes a silent Atom, whose markup is its Run."""
    before = base
    for piece in pieces:
        if not isinstance(piece, Run):
            yield piece
            continue
        # Small print may be raised as a whole.
        stands_out = piece.format.is_raised and not before.is_raised
        if stands_out and is_raised_mark(piece.text):
            space, mark, space_after = piece.text.partition(piece.text.strip())
            yield from (Run(space, before), StandaloneCode(Run(mark, piece.format)), Run(space_after, before))
        elif stands_out and is_ordinal_ending(piece.text):
            yield Run(piece.text, before)
        else:
            before = piece.format
            yield piece


def untagged(nodes: Iterable[Node[Any]], base: Format) -> Iterator[Piece]:
    for node in nodes:
        if isinstance(node, str):
            yield Run(node, base)
        elif isinstance(node, PairedCode) and isinstance(node.markup, Format):
            yield from untagged(node.children, node.markup)
        elif isinstance(node.markup, Run):
            yield node.markup
        else:
            yield node


def shown(text: str) -> str:
    """How something that is kept whole stands in its sentence."""
    return re.sub(r"\s+", " ", text) if text.strip() and len(text) <= _LONGEST_ATOM else "{0}"
