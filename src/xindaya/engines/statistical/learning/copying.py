"""Find what a corpus copies from one side to the other, and put symbols in its place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xindaya.align.words.bitext import Bitext, Vocabularies
from xindaya.compute.arrays import Ints, Longs
from xindaya.compute.blocks import StoredSide, lazily
from xindaya.compute.scratch import Kept, Shelf
from xindaya.compute.sentences import NULL, Sentences
from xindaya.engines.statistical.learning.preparing import side_of
from xindaya.engines.statistical.table import run_starts
from xindaya.engines.statistical.tokens import MARKER, SYMBOLS, symbol_for
from xindaya.text.words import HAN

STRAY = MARKER + "stray"
"""A protected item that the other side lacks. No phrase holds one."""


class Copies(NamedTuple):
    """The places of each in a block's two sides."""

    source: Longs
    target: Longs


class CopyFinder:
    def __init__(self, vocabularies: Vocabularies, below: int) -> None:
        source, target = vocabularies
        is_copied = [
            word.startswith(MARKER) or (count < below and word[:1].isalnum() and not HAN.search(word))
            for word, count in zip(source.words, source.counts.tolist(), strict=True)
        ]
        self._in_target = in_target = target.find(source.words)
        in_target[~np.array(is_copied) | (in_target == len(target))] = NULL
        self._wanted = np.zeros(len(target), np.int32)
        self._wanted[in_target] = in_target

    def __call__(self, source: Sentences, target: Sentences) -> Copies:
        """A word's first occurrence in a sentence goes with its first in the translation, and so on."""
        source_places, source_keys = _occurrences(source, self._in_target, len(self._wanted))
        target_places, target_keys = _occurrences(target, self._wanted, len(self._wanted))
        _, ones, others = np.intersect1d(source_keys, target_keys, assume_unique=True, return_indices=True)
        return Copies(source_places[ones], target_places[others])


def _occurrences(text: Sentences, numbers: Ints, size: int) -> tuple[Longs, Longs]:
    """The places of the words that have numbers, and a key for each: its sentence, its word and its rank."""
    places = np.flatnonzero(numbers[text.words])
    keys = text.starts.searchsorted(places) * size + numbers[text.words[places]]
    order = np.argsort(keys, kind="stable")
    runs = run_starts(keys[order])
    ranks = np.arange(len(keys)) - np.repeat(runs[:-1], np.diff(runs))
    return places[order], keys[order] * 256 + ranks


def with_symbols(bitext: Bitext, copies: Sequence[Kept[Copies]], shelf: Shelf) -> Bitext:
    def replaced(side: StoredSide, column: int) -> StoredSide:
        words = side.vocabulary.words
        kinds = np.array([len(words) + SYMBOLS.index(symbol_for(word)) for word in words], np.int32)

        def replace(block: Sentences, own: Copies) -> Sentences:
            numbers = block.words.copy()
            numbers[own[column]] = kinds[numbers[own[column]]]
            return Sentences(numbers, block.starts)

        spellings = [STRAY if word.startswith(MARKER) else word for word in words]
        return side_of([*spellings, *SYMBOLS], lazily(replace, side.blocks, copies), shelf)

    return Bitext(replaced(bitext.source, 0), replaced(bitext.target, 1))


def as_in_the_table(word: str) -> str:
    """For target text that has no source."""
    return symbol_for(word) if word.startswith(MARKER) else word
