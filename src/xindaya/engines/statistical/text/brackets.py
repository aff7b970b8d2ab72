"""Brackets and quotes, which a translation must keep in pairs and around the same words."""

from collections.abc import Sequence

from xindaya.text.protected import MOSES_ESCAPES

_BRACKETS = dict(zip("([（【", ")]）】", strict=True)) | {MOSES_ESCAPES["["]: MOSES_ESCAPES["]"]}
_QUOTES = dict(zip('"“「『《«', '"”」』》»', strict=True)) | {MOSES_ESCAPES['"']: MOSES_ESCAPES['"']}
_PARTNERS = _BRACKETS | _QUOTES
_MARKS = frozenset([*_PARTNERS, *_PARTNERS.values()])


def _pairs(words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the places of each opening mark and its closing one, inner pairs first."""
    found: list[tuple[int, int]] = []
    opened: list[int] = []
    for place, word in enumerate(words):
        if opened and word == _PARTNERS[words[opened[-1]]]:
            found.append((opened.pop(), place))
        elif word in _PARTNERS:
            opened.append(place)
    return found


def zones(words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the places of each outermost pair of marks."""
    found: list[tuple[int, int]] = []
    for opening, closing in reversed(_pairs(words)):
        if not found or closing < found[-1][0]:
            found.append((opening, closing))
    return found


def unpaired(words: Sequence[str]) -> set[int]:
    """Return the places of marks with no partner. Each kind is matched alone, so a stray affects no other."""
    strays = {place for place, word in enumerate(words) if word in _MARKS}
    for kind in (kind for kind in _PARTNERS.items() if strays and kind[0] in words):
        strays.difference_update(*_pairs([word if word in kind else "" for word in words]))
    return strays


def depth_change(word: str) -> int:
    """Return 1 for an opening bracket, -1 for a closing one, and 0 for any other word."""
    return (word in _BRACKETS) - (word in _BRACKETS.values())
