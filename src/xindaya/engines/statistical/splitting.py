"""Make a rare word out of known ones: by its parts (Koehn and Knight 2003), its case or its stem."""

import math
from bisect import bisect_left
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import regex

from xindaya.compute.sentences import Vocabulary
from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.words import CJK

_JOINTS = {
    "de": ("s", "es", "n", "en", "e", "er"),
    "nl": ("s", "en", "e"),
    "af": ("s", "e"),
    "sv": ("s", "e"),
    "da": ("s", "e"),
    "nb": ("s", "e"),
    "nn": ("s", "e"),
    "no": ("s", "e"),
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


class Part(NamedTuple):
    word: str
    span: Span
    """In the whole word."""


class Splitter:
    def __init__(self, vocabulary: Vocabulary, language: str, least_count: int) -> None:
        """A part must occur `least_count` times."""
        self._vocabulary, self._count, self._least_count = vocabulary, vocabulary.count, least_count
        self._language, self._total = base(language), max(int(vocabulary.counts.sum()), 1)

    def usual_form(self, word: str) -> str:
        """In the case that is best known, or as it is."""
        return max((word, word.lower(), word.capitalize()), key=self._count)

    def parts(self, word: str) -> list[Part]:
        """Two or more, or none."""
        if len(word) > _LONGEST_WORD:
            return []
        if _HYPHENATED.fullmatch(word):
            parts, start = [], 0
            for piece in word.split("-"):
                whole = Part(self.usual_form(piece), Span(0, len(piece)))
                inner = self.parts(piece) if self._count(whole.word) < self._least_count else []
                parts += [Part(part.word, part.span.shifted(start)) for part in inner or [whole]]
                start += len(piece) + 1
            # A code such as X-42 is better copied.
            known = sum(len(part.word) for part in parts if part.word.isalpha() and self._count(part.word))
            parts = parts if 2 * known > len(word) else []
        elif _UNSPACED.fullmatch(word):
            is_katakana = bool(_KATAKANA.fullmatch(word))
            parts = self._likeliest(word, _SHORTEST_KATAKANA if is_katakana else 1, ())
        elif self._language in _JOINTS and word.isalpha():
            parts = self._likeliest(word, _SHORTEST_PART, _JOINTS[self._language])
        else:
            parts = []
        return parts if 1 < len(parts) <= _MOST_PARTS else []

    def _likeliest(self, word: str, shortest: int, joints: tuple[str, ...]) -> list[Part]:
        """Under a unigram model. A single Chinese character may be a part even if it is unknown."""
        best: dict[int, tuple[float, list[Part]]] = {0: (0.0, [])}
        for end in range(shortest, len(word) + 1):
            for start in [start for start in best if shortest <= end - start < len(word)]:
                piece = word[start:end]
                spellings = [piece]
                if end < len(word) and joints:
                    spellings += [piece.removesuffix(joint) for joint in joints if piece.endswith(joint)]
                    spellings += [piece + "e"] * (len(piece) > shortest)  # Schul(e)bus
                forms = (self.usual_form(spelling) for spelling in spellings if len(spelling) >= shortest)
                form = max(forms, key=self._count)
                if (count := self._count(form)) >= self._least_count:
                    cost = best[start][0] + math.log(self._total / count)
                elif len(piece) == 1:
                    cost = best[start][0] + _UNKNOWN_CHARACTER
                else:
                    continue
                if end not in best or cost < best[end][0]:
                    best[end] = cost, [*best[start][1], Part(form, Span(start, end))]
        return best.get(len(word), (0.0, []))[1]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._vocabulary.words)

    def relative(self, word: str) -> str | None:
        """The known word that differs least, and only in a short ending. A name has no relatives."""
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
