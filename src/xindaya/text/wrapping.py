"""Join the lines of paragraphs that were wrapped at a fixed width, as in an e-mail or a PDF."""

import unicodedata

import regex

from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.words import WIDE_CHARACTER

_LINE = regex.compile(r"\S(?:[^\r\n]*\S)?")


def unwrap(text: str) -> Rewrite:
    """Return the text with each wrapped paragraph on one line. Every other line break stays."""
    lines = list(_LINE.finditer(text))
    widths = [sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line[0]) for line in lines]
    edits = []
    for line, following, width in zip(lines, lines[1:], widths, strict=False):
        gap = Span(line.end(), following.start())
        if (
            text.count("\n", *gap) == 1
            and width >= max(40, 0.75 * max(widths))
            and line[0][-1] not in ".?!。？！"
        ):
            edits.append(Edit(gap, "" if regex.match(WIDE_CHARACTER, line[0][-1]) else " "))
    return Rewrite(text, edits)
