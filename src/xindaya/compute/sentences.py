"""A text as numbered words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Ints, Longs, ranges, starts_of

NULL = 0
NULL_SPELLING = ""


class Sentences(NamedTuple):
    """Sentences end to end, each led by NULL, so that positions count from 1 as in the papers."""

    words: Ints
    starts: Longs

    def lengths(self) -> Longs:
        return np.diff(self.starts) - 1

    def places(self, chosen: Longs) -> Longs:
        """Where the chosen sentences lie in `words`."""
        return ranges(self.starts[chosen], self.starts[chosen + 1] - self.starts[chosen])

    def take(self, chosen: Longs) -> Sentences:
        sizes = self.starts[chosen + 1] - self.starts[chosen]
        return Sentences(self.words[self.places(chosen)], starts_of(sizes))


class Vocabulary:
    def __init__(self, words: Sequence[str], counts: Longs) -> None:
        self.words, self.counts = words, counts

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def count(self, word: str) -> int:
        number = self.numbers.get(word)
        return int(self.counts[number]) if number else 0

    def find(self, words: Sequence[str]) -> Ints:
        """Each word's number. An unknown word gets `len(self)`, for which tables keep a place."""
        if words is self.words:
            return np.arange(len(self), dtype=np.int32)
        numbers, unknown = self.numbers, len(self)
        return np.array([numbers.get(word, unknown) for word in words], np.int32)


class Side(NamedTuple):
    vocabulary: Vocabulary
    sentences: Sentences
