"""Convert runs of formatted text to a fragment's nodes, and back.

A paragraph's base format, which has the most text, is plain, and each other format is a paired code. Symbols,
text in a third language and raised marks are standalone codes.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

from xindaya.formats.documents import inline
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode
from xindaya.formats.xml import Element

_LONGEST_SHOWN = 40
_IN_SYMBOL_FONT = re.compile("([\x00-\u2fff\uf000-\uf0ff]+)")
_GREEK_CODE = re.compile("[A-Za-z\uf041-\uf05a\uf061-\uf07a]")
"""A character that a font named Symbol draws as a Greek letter."""
_SYMBOL_CODES = re.compile("([\uf000-\uf0ff]+)")
_SYMBOL_FONT = re.compile(
    r"(?i)(?:wingdings|webdings)(?: ?[123]| regular)?|symbol(?: ?mt| tiger.*)?|.*dingbats?\b.*|.*barcode.*"
    r"|marlett|mt extra|ms outlook|ms reference specialty|bookshelf symbol \d|monotype sorts(?: 2)?"
    r"|euclid (?:symbol|extra)|code ?(?:39|128)\b.*|(?:free )?3 of 9.*|idautomation.*"
    r"|material (?:icons|symbols).*"
)


@dataclass(frozen=True)
class RunFormat:
    """The formatting of a run. Two formats are equal if a reader cannot tell them apart."""

    look: Hashable = frozenset()
    """The visible properties. Editors split runs for many other reasons, such as spelling and revisions."""
    properties: Element | None = field(default=None, compare=False)
    is_link: bool = field(default=False, compare=False)
    is_raised: bool = field(default=False, compare=False)
    symbol_font: str | None = None
    """The run's font, if that draws pictures or Greek letters for Latin ones."""
    languages: tuple[str, ...] = field(default=(), compare=False)
    """The language tags on the run itself, without those that it inherits."""
    is_kept: bool = False
    """Whether the text is not translated, so that its language and its fonts stay too."""


class Run(NamedTuple):
    """A stretch of text in one format."""

    text: str
    format: RunFormat


Piece = Run | PairedCode[Any] | StandaloneCode[Any]


def protect(
    pieces: Iterable[Piece], is_third: Callable[[str, Sequence[str]], bool] | None = None
) -> list[Piece]:
    """Turn symbols, and text in a third language, into standalone codes whose markup is their Run."""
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
            is_word = "symbol" in (font or "").lower().split() and _GREEK_CODE.search(text)
            yield from _kept(Run(text, run.format), "{0}" if is_word else "")
        elif text:
            yield Run(text, run.format)


def _kept(run: Run, shown_as: str) -> Iterator[Piece]:
    if not run.text.strip():
        yield Run(" ", run.format)
        return
    before, text, after = run.text.partition(run.text.strip())
    code = StandaloneCode(Run(text, replace(run.format, is_kept=True)), shown_as)
    space: list[Piece] = [Run(" ", run.format)]
    yield from (*space * bool(before), code, *space * bool(after))


def base_format(pieces: Iterable[Piece], default: RunFormat | None = None) -> RunFormat:
    """Return the format that has the most text, which becomes the plain text of its fragment.

    Words that the engine adds get this format, so it is raised or a link only if all others are.
    """
    lengths: Counter[RunFormat] = Counter()
    for piece in pieces:
        if isinstance(piece, Run) and (piece.text.strip() or not piece.format.symbol_font):
            lengths[piece.format] += len(piece.text.strip())
    formats = lengths or [default or RunFormat()]
    return max(formats, key=lambda one: (not one.is_raised, not one.is_link, lengths[one]))


def to_nodes(pieces: Sequence[Piece], base: RunFormat) -> list[Node[Any]]:
    """Wrap the runs that differ from the `base` format in paired codes.

    A paired code goes on across a standalone code or a space, if the same format follows.
    """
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


def _with_superscripts(pieces: Iterable[Piece], base: RunFormat) -> Iterator[Piece]:
    """Turn raised marks into standalone codes with no text, and lower the endings of ordinals."""
    before = base
    for piece in pieces:
        if not isinstance(piece, Run):
            yield piece
            continue
        # Small print may be raised as a whole.
        stands_out = piece.format.is_raised and not before.is_raised
        if stands_out and inline.is_raised_mark(piece.text):
            space, mark, space_after = piece.text.partition(piece.text.strip())
            yield from (Run(space, before), StandaloneCode(Run(mark, piece.format)), Run(space_after, before))
        elif stands_out and inline.is_ordinal_ending(piece.text):
            yield Run(piece.text, before)
        else:
            before = piece.format
            yield piece


def to_runs(nodes: Iterable[Node[Any]], base: RunFormat) -> Iterator[Piece]:
    """Flatten translated nodes into runs, in which plain text has the `base` format."""
    for node in nodes:
        if isinstance(node, str):
            yield Run(node, base)
        elif isinstance(node, PairedCode) and isinstance(node.markup, RunFormat):
            yield from to_runs(node.children, node.markup)
        elif isinstance(node.markup, Run):
            yield node.markup
        else:
            yield node


def shown(text: str) -> str:
    """Return what the engine sees of a standalone code: its text if that is short, or else `{0}`."""
    return re.sub(r"\s+", " ", text) if text.strip() and len(text) <= _LONGEST_SHOWN else "{0}"


def symbol_font(name: str | None) -> str | None:
    """Return a font's name if it draws pictures or bars for letters, as Wingdings draws þ as a ticked box.

    Segoe UI Symbol is no such font: it has real letters.
    """
    return name if name and _SYMBOL_FONT.fullmatch(name.strip()) else None
