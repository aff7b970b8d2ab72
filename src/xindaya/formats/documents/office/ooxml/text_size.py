"""Estimate the room that a text takes, without its font. The widths of texts are in ems."""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import combining, east_asian_width

import regex

from xindaya.text.words import CJK

WIDEST_FONT = 1.2
"""How much wider than the estimate a word is in a font such as Verdana."""
_LINE_HEIGHT = 1.2
_SMALLEST_SCALE, _STEP = 0.5, 0.05
_SMALLEST_SIZE = 8.0
"""The smallest font that text shrinks to, in points."""
_NARROW, _BROAD = frozenset(" .,:;!'|()[]-fijlrtI"), frozenset("mwMW@%")
_UNBREAKABLE = regex.compile(rf"[{CJK}]\p{{P}}*|[^\s{CJK}-]+-?|-|\s")


def text_width(text: str) -> float:
    """Return the width of a line in a usual proportional font, such as Arial."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in _NARROW:
        return 0.3
    if character in _BROAD:
        return 0.87
    if not character.isascii() and east_asian_width(character) in "WF":
        return 1.0
    return 0.0 if combining(character) else 0.69 if character.isupper() else 0.56


def word_widths(line: str) -> list[float]:
    """Return the widths of the pieces between which a line may break. Those of spaces are negative."""
    return [-text_width(" ") if one.isspace() else text_width(one) for one in _UNBREAKABLE.findall(line)]


def longest_word(text: str) -> float:
    """Return the width of the widest piece in which a line cannot break."""
    return max(word_widths(text), default=0.0)


def line_count(text: str, width: float) -> int:
    """Return the number of lines that a text takes when it is wrapped."""
    lines, width = 0, max(width, 1.0)
    for line in text.split("\n"):
        lines, used = lines + 1, 0.0
        for word in word_widths(line):
            if word > 0 and used and used + word > width:
                lines, used = lines + 1, 0.0
            used += abs(word)
            if word > width:
                # A word that is longer than the line is broken anywhere.
                lines, used = lines + int(word // width), word % width
    return lines


class SizedText(NamedTuple):
    """A paragraph in a box. Its measures are in points."""

    text: str
    size: float
    line_spacing: float = 1.0
    indent: float = 0.0
    gap: float = 0.0
    """The space above and below it."""


def text_height(paragraphs: Sequence[SizedText], width: float, scale: float = 1.0) -> float:
    """Return the height, in points, of paragraphs wrapped to a width with their fonts scaled."""
    return sum(
        line_count(text, (width - indent) / (size * scale)) * size * scale * _LINE_HEIGHT * spacing + gap
        for text, size, spacing, indent, gap in paragraphs
    )


def least_width(paragraphs: Sequence[SizedText], scale: float = 1.0) -> float:
    """Return the least width, in points, in which no word is broken."""
    return max((longest_word(one.text) * one.size * scale + one.indent for one in paragraphs), default=0.0)


def fitting_scale(paragraphs: Sequence[SizedText], width: float, height: float, scale: float = 1.0) -> float:
    """Return the largest scale, up to the given one, at which the text fits a box and can still be read."""
    largest = max((one.size for one in paragraphs), default=_SMALLEST_SIZE)
    smallest = max(_SMALLEST_SCALE, _SMALLEST_SIZE / largest)
    while scale - _STEP >= smallest - 1e-9 and (
        text_height(paragraphs, width, scale) > height or least_width(paragraphs, scale) > width
    ):
        scale -= _STEP
    return round(scale, 3)
