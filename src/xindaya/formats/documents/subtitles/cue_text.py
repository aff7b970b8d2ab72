"""Hold the text of a cue as characters that each know their tags, so that it can be cut anywhere."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from xindaya.formats.documents.codes import Code
from xindaya.formats.documents.inline import Node, PairedCode, StandaloneCode

SILENT = "\u2060"
"""The character of a code that shows nothing."""


class Glyph(NamedTuple):
    """One character of a cue, or a standalone code, with the tags around it."""

    character: str
    styles: tuple[Code, ...] = ()
    """The tags around it, outermost first."""
    code: StandaloneCode[Code] | None = None


Glyphs = list[Glyph]


def glyphs_of(nodes: Iterable[Node[Code]], styles: tuple[Code, ...] = ()) -> Iterator[Glyph]:
    """Flatten nodes into glyphs. `styles` are the tags around all of them."""
    for node in nodes:
        if isinstance(node, str):
            yield from (Glyph(character, styles) for character in node)
        elif isinstance(node, StandaloneCode):
            yield Glyph(SILENT, styles, node)
        else:
            yield from glyphs_of(node.children or [StandaloneCode(Code(""))], (*styles, node.markup))


def nodes_of(glyphs: Iterable[Glyph], depth: int = 0) -> list[Node[Code]]:
    """Nest glyphs into nodes again, without the `depth` outermost tags."""
    nodes: list[Node[Code]] = []
    for style, run in groupby(glyphs, lambda glyph: glyph.styles[depth : depth + 1]):
        if style:
            nodes.append(PairedCode(style[0], nodes_of(run, depth + 1)))
            continue
        for code, alike in groupby(run, lambda glyph: glyph.code):
            nodes.append(code or text_of(alike))
    return nodes


def text_of(glyphs: Iterable[Glyph]) -> str:
    """Return a text with one character for each glyph."""
    return "".join(glyph.character for glyph in glyphs)


def shared_styles(glyphs: Iterable[Glyph]) -> tuple[Code, ...]:
    """Return the outer tags that all the glyphs have."""
    levels = zip(*{glyph.styles for glyph in glyphs}, strict=False)
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def stripped(glyphs: Glyphs) -> Glyphs:
    """Return the glyphs without the white space at their ends."""
    text = text_of(glyphs)
    return glyphs[len(text) - len(text.lstrip()) : len(text.rstrip())]


def joined(pieces: Iterable[Glyphs], separators: Sequence[str]) -> Glyphs:
    """Join pieces with separators. A separator is inside the tags that both its neighbours have."""
    pieces = iter(pieces)
    result = list(next(pieces, []))
    for separator, piece in zip(separators, pieces, strict=False):
        styles = shared_styles([*result[-1:], *piece[:1]])
        result += [*(Glyph(character, styles) for character in separator), *piece]
    return result
