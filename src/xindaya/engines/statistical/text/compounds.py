"""Compound splitting (Koehn and Knight 2003), and other ways to read a rare word as known ones."""

import math
from bisect import bisect_left
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import regex

from xindaya.compute.sentences import Vocabulary
from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.words import CJK

_LINKING_ELEMENTS = {
    "de": ("s", "es", "n", "en", "e", "er"),
    "nl": ("s", "en", "e"),
    **dict.fromkeys(("af", "sv", "da", "nb", "nn", "no"), ("s", "e")),
    "is": ("s", "a", "ar"),
    "fi": ("n",),
    "et": (),
    "hu": (),
}
"""The languages that write compounds as one word, and what they put between the parts."""
_LONGEST_WORD, _MOST_PARTS = 60, 8
_SHORTEST_PART, _SHORTEST_KATAKANA = 3, 2
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3
_UNSPACED = regex.compile(f"[{CJK}]+")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")
_HYPHENATED = regex.compile(r"[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)+")
_UNKNOWN_CHARACTER = 30.0


class WordPart(NamedTuple):
    """One known word within a compound, and its span in the whole word."""

    word: str
    span: Span


class CompoundSplitter:
    """A finder of known words in a rare word: by its parts, its case or its stem.

    A part must occur at least `least_count` times in the vocabulary.
    """

    def __init__(self, vocabulary: Vocabulary, language: str, least_count: int) -> None:
        self._vocabulary, self._count, self._least_count = vocabulary, vocabulary.count, least_count
        self._language = base(language)

    def usual_form(self, word: str) -> str:
        """Return the word in the case that the vocabulary has most often, or else as it is."""
        return max((word, word.lower(), word.capitalize()), key=self._count)

    def parts(self, word: str) -> list[WordPart]:
        """Split a compound into two or more parts, or return none."""
        if len(word) > _LONGEST_WORD:
            return []
        if _HYPHENATED.fullmatch(word):
            parts, start = [], 0
            for piece in word.split("-"):
                whole = WordPart(self.usual_form(piece), Span(0, len(piece)))
                inner = self.parts(piece) if self._count(whole.word) < self._least_count else []
                parts += [WordPart(part.word, part.span.shifted(start)) for part in inner or [whole]]
                start += len(piece) + 1
            # A code such as X-42 is better copied.
            known = sum(len(part.word) for part in parts if part.word.isalpha() and self._count(part.word))
            parts = parts if 2 * known > len(word) else []
        elif _UNSPACED.fullmatch(word):
            is_katakana = bool(_KATAKANA.fullmatch(word))
            parts = self._likeliest(word, _SHORTEST_KATAKANA if is_katakana else 1, ())
        elif self._language in _LINKING_ELEMENTS and word.isalpha():
            parts = self._likeliest(word, _SHORTEST_PART, _LINKING_ELEMENTS[self._language])
        else:
            parts = []
        return parts if 1 < len(parts) <= _MOST_PARTS else []

    @cached_property
    def _costs(self) -> dict[str, tuple[float, str]]:
        """Each word's usual form and minus its log probability, by the word in lower case."""
        words, counts = self._vocabulary.words, self._vocabulary.counts
        usable = np.flatnonzero(counts >= max(self._least_count, 1))
        usable = usable[np.argsort(counts[usable], kind="stable")]
        costs = np.log(counts.sum() / counts[usable]).tolist()
        return {words[n].lower(): (cost, words[n]) for n, cost in zip(usable.tolist(), costs, strict=True)}

    def _likeliest(self, word: str, shortest: int, linkers: tuple[str, ...]) -> list[WordPart]:
        """Return the best split under a unigram model. One Chinese character may be an unknown part."""
        best: dict[int, tuple[float, list[WordPart]]] = {0: (0.0, [])}
        for end in range(shortest, len(word) + 1):
            for start in [start for start in best if shortest <= end - start < len(word)]:
                piece = word[start:end].lower()
                spellings = [piece]
                if end < len(word) and linkers:
                    stems = (piece.removesuffix(linker) for linker in linkers if piece.endswith(linker))
                    spellings += [stem for stem in stems if len(stem) >= shortest]
                    spellings += [piece + "e"] * (len(piece) > shortest)  # Schul(e)bus
                unknown = (_UNKNOWN_CHARACTER if len(piece) == 1 else math.inf), piece
                cost, form = min(filter(None, map(self._costs.get, spellings)), default=unknown)
                if (cost := cost + best[start][0]) < best.get(end, (math.inf,))[0]:
                    best[end] = cost, [*best[start][1], WordPart(form, Span(start, end))]
        return best.get(len(word), (0.0, []))[1]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._vocabulary.words)

    def relative(self, word: str) -> str | None:
        """Return the known word that differs least, and only in a short ending. A name has none."""
        if not word.isalpha() or _UNSPACED.match(word) or (not word.islower() and self._language != "de"):
            return None
        stem = word[: max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM)]
        first, end = bisect_left(self._sorted, stem), bisect_left(self._sorted, stem + "\U0010ffff")
        found = []
        for other in self._sorted[first:end] if len(stem) >= _SHORTEST_STEM else ():
            shared = sum(takewhile(bool, map(str.__eq__, word, other)))
            changes = len(word) + len(other) - 2 * shared
            if other != word and changes <= min(_LONGEST_ENDING, shared - 2) and self._count(other):
                found.append((changes, -self._count(other), other))
        return min(found)[2] if found else None
