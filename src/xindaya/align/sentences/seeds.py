"""The seed lexicon: the pairs of stems that may translate each other, before any sentence is aligned."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from xindaya.align.sentences.stems import StemmedText, stem
from xindaya.align.words.joint.lexical_prior import HAN, glosses
from xindaya.compute.arrays import Doubles, Longs
from xindaya.text import cedict

_Found = Iterator[tuple[int, int, float]]
_LONGEST_PART, _LONGEST_SYLLABLE = 4, 6
_STRENGTH_OF_A_PART = 0.3
_STRENGTH_OF_A_SHORT_WORD, _SHORT = 0.3, 3


class Seeds(NamedTuple):
    """Pairs of a source stem and a target stem, each with a strength from 0 to 1."""

    sources: Longs
    targets: Longs
    strengths: Doubles


def seeds_of(source: StemmedText, target: StemmedText) -> Seeds:
    """Pair the stems that are spelt alike and, for Chinese and English, those that CC-CEDICT relates."""
    found = [*_alike(source, target)]
    if target.language == "en":
        found += _from_chinese(source, target)
    elif source.language == "en":
        found += [(one, other, strength) for other, one, strength in _from_chinese(target, source)]
    strongest: dict[tuple[int, int], float] = {}
    for one, other, strength in found:
        strongest[one, other] = max(strongest.get((one, other), 0), strength)
    sources, targets = np.array(list(strongest), np.int64).reshape(-1, 2).T
    return Seeds(sources, targets, np.array(list(strongest.values())))


def _alike(source: StemmedText, target: StemmedText) -> _Found:
    """Yield the stems that both texts have: numbers, marks, names and cognates. Short ones count for less."""
    numbers = {term: number for number, term in enumerate(target.spellings)}
    for number, term in enumerate(source.spellings):
        if term in numbers:
            is_short = term.isascii() and term.isalpha() and len(term) <= _SHORT
            yield number, numbers[term], _STRENGTH_OF_A_SHORT_WORD if is_short else 1.0


def _from_chinese(chinese: StemmedText, english: StemmedText) -> _Found:
    """Yield pairs by CC-CEDICT, and by pinyin for names. A word's parts count for less than the whole."""
    numbers = {term: number for number, term in enumerate(english.spellings)}
    words = {term: number for number, term in enumerate(chinese.spellings) if HAN.search(term)}
    syllables = {anyascii(character).lower() for word in words for character in word}
    names: dict[str, set[int]] = {}
    for name, number in english.names.items():
        # A given name is one word in English, and often two in the cut Chinese.
        halves = ((name[:cut], name[cut:]) for cut in range(2, _LONGEST_SYLLABLE + 1))
        for spelling in (name, *next(filter(syllables.issuperset, halves), ())):
            names.setdefault(spelling, set()).add(number)

    @cache
    def term_of(word: str) -> int | None:
        return numbers.get(stem(word, "en"))

    @cache
    def meanings(part: str) -> list[tuple[int, float]]:
        glossed = ((term_of(word), strength) for word, strength in gloss_words(part))
        spelt = ((term, 1.0) for term in names.get(anyascii(part).lower(), ()))
        return [(term, strength) for term, strength in (*glossed, *spelt) if term is not None]

    for word, number in words.items():
        yield from ((number, term, strength) for term, strength in meanings(word))
        for size in range(1, min(len(word), _LONGEST_PART + 1)):
            for start in range(len(word) - size + 1):
                found = meanings(word[start : start + size])
                yield from ((number, term, _STRENGTH_OF_A_PART * strength) for term, strength in found)


def gloss_words(headword: str, follow: bool = True) -> Iterator[tuple[str, float]]:
    """Yield each English word in a Chinese word's glosses, with a weight that is less in a long gloss.

    With `follow`, a gloss that points to another headword adds that one's words too.
    """
    for _, senses in cedict.readings_of(headword):
        for gloss in glosses(senses):
            yield from ((word, len(gloss) ** -0.5) for word in gloss)
        for pointer in filter(None, map(cedict.POINTER.search, senses if follow else ())):
            yield from gloss_words(pointer[1], follow=False)
