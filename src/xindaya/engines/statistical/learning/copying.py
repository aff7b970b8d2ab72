"""Find what a corpus copies from one side to the other, and put symbols in its place."""

from typing import NamedTuple

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.compute.arrays import Ints, Longs
from xindaya.compute.sentences import NULL, Side
from xindaya.engines.statistical.learning.preparing import side_of
from xindaya.engines.statistical.table import run_starts
from xindaya.engines.statistical.tokens import HAN, MARKER, SYMBOLS, symbol_for

STRAY = MARKER + "stray"
"""A protected item that the other side lacks. No phrase holds one."""


class Copies(NamedTuple):
    """The places of each in the two sides' words."""

    source: Longs
    target: Longs


def find_copies(bitext: Bitext, below: int) -> Copies:
    """A word's first occurrence in a sentence goes with its first in the translation, and so on."""
    source, target = bitext.vocabularies
    is_copied = [
        word.startswith(MARKER) or (count < below and word[:1].isalnum() and not HAN.search(word))
        for word, count in zip(source.words, source.counts.tolist(), strict=True)
    ]
    in_target = target.find(source.words)
    in_target[~np.array(is_copied) | (in_target == len(target))] = NULL
    wanted = np.zeros(len(target), np.int32)
    wanted[in_target] = in_target
    source_places, source_keys = _occurrences(bitext.source, in_target, len(target))
    target_places, target_keys = _occurrences(bitext.target, wanted, len(target))
    _, ones, others = np.intersect1d(source_keys, target_keys, assume_unique=True, return_indices=True)
    return Copies(source_places[ones], target_places[others])


def _occurrences(side: Side, numbers: Ints, size: int) -> tuple[Longs, Longs]:
    """The places of the words that have numbers, and a key for each: its sentence, its word and its rank."""
    places = np.flatnonzero(numbers[side.sentences.words])
    keys = side.sentences.starts.searchsorted(places) * size + numbers[side.sentences.words[places]]
    order = np.argsort(keys, kind="stable")
    runs = run_starts(keys[order])
    ranks = np.arange(len(keys)) - np.repeat(runs[:-1], np.diff(runs))
    return places[order], keys[order] * 256 + ranks


def with_symbols(side: Side, places: Longs) -> Side:
    words = side.vocabulary.words
    kinds = np.array([len(words) + SYMBOLS.index(symbol_for(word)) for word in words], np.int32)
    numbers = side.sentences.words.copy()
    numbers[places] = kinds[numbers[places]]
    spellings = [STRAY if word.startswith(MARKER) else word for word in words]
    return side_of([*spellings, *SYMBOLS], numbers, side.sentences.starts)


def as_in_the_table(word: str) -> str:
    """For target text that has no source."""
    return symbol_for(word) if word.startswith(MARKER) else word
