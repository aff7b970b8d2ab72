"""Brackets and quotes, which a translation must keep in pairs and around the same words."""

from collections.abc import Sequence

from xindaya.text.protected import MOSES_ESCAPES

_BRACKETS = dict(zip("([（【", ")]）】", strict=True)) | {MOSES_ESCAPES["["]: MOSES_ESCAPES["]"]}
_QUOTES = dict(zip('"“「『《«', '"”」』》»', strict=True)) | {MOSES_ESCAPES['"']: MOSES_ESCAPES['"']}
_PARTNERS = _BRACKETS | _QUOTES


def zones(words: Sequence[str]) -> list[tuple[int, int]]:
    """The places of each outermost pair of marks."""
    found: list[tuple[int, int]] = []
    opened: list[int] = []
    for place, word in enumerate(words):
        if opened and word == _PARTNERS[words[opened[-1]]]:
            first = opened.pop()
            while found and found[-1][0] > first:
                found.pop()
            found.append((first, place))
        elif word in _PARTNERS:
            opened.append(place)
    return found


def depth_change(word: str) -> int:
    return (word in _BRACKETS) - (word in _BRACKETS.values())


def is_quote(word: str) -> bool:
    """Which way a straight one faces is not known, so quotes are only counted."""
    return word in _QUOTES or word in _QUOTES.values()
