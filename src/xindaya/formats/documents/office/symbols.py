"""Fonts whose characters are pictures: in Wingdings, þ is a ticked box."""

import re

_SYMBOL_FONT = re.compile(
    r"(?i)(?:wingdings|webdings)(?: ?[123]| regular)?|symbol(?: ?mt| tiger.*)?|.*dingbats?\b.*|.*barcode.*"
    r"|marlett|mt extra|ms outlook|ms reference specialty|bookshelf symbol \d|monotype sorts(?: 2)?"
    r"|euclid (?:symbol|extra)|code ?(?:39|128)\b.*|(?:free )?3 of 9.*|idautomation.*"
    r"|material (?:icons|symbols).*"
)


def symbol_font(name: str | None) -> str | None:
    """Return the name if the font draws pictures or bars for letters. Segoe UI Symbol has real letters."""
    return name if name and _SYMBOL_FONT.fullmatch(name.strip()) else None


def has_letters(font: str) -> bool:
    """Whether a symbol font draws Greek letters for Latin ones."""
    return "symbol" in font.lower().split()
