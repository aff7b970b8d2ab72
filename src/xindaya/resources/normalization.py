"""Normalise texts for matching in a translation memory."""

import unicodedata

import regex

from xindaya.text.words import WORD

_SPACE = regex.compile(r"[\s\p{Cc}]+")


def normalized(text: str) -> str:
    """Return what an exact match compares: the text with single spaces, and its accents composed."""
    return _SPACE.sub(" ", unicodedata.normalize("NFC", text)).strip()


def words_of(text: str) -> list[str]:
    """Return what a fuzzy match compares: the case-folded words, with each Han character as one."""
    return WORD.findall(unicodedata.normalize("NFC", text).casefold())
