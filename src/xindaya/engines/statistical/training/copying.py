"""Find what a corpus copies from one side to the other, and put symbols in its place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.bitext import Bitext, Vocabularies
from xindaya.compute.arrays import Ints, Longs, run_starts
from xindaya.compute.blocks import StoredText, map_lazily
from xindaya.compute.scratch import Handle, Scratch
from xindaya.compute.sentences import NULL, Sentences
from xindaya.engines.statistical.text.tokens import MARKER, SYMBOLS, symbol_for
from xindaya.engines.statistical.training.preparing import store_text
from xindaya.text.words import HAN

STRAY = MARKER + "stray"
"""A protected item that the other side lacks. No phrase holds one."""


class Copies(NamedTuple):
    """The places in a block's source and target of each word that is copied from one to the other."""

    source: Longs
    target: Longs


class CopyFinder:
    """A finder of protected items, and of words seen under `below` times, that both sides of a pair have."""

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
        """Pair a word's first occurrence in a sentence with its first in the translation, and so on."""
        source_places, source_keys = _occurrences(source, self._in_target, len(self._wanted))
        target_places, target_keys = _occurrences(target, self._wanted, len(self._wanted))
        _, ones, others = np.intersect1d(source_keys, target_keys, assume_unique=True, return_indices=True)
        return Copies(source_places[ones], target_places[others])


def _occurrences(text: Sentences, numbers: Ints, size: int) -> tuple[Longs, Longs]:
    """Return the places of the words that have numbers, and a key for each: sentence, word and rank."""
    places = np.flatnonzero(numbers[text.words])
    keys = text.starts.searchsorted(places) * size + numbers[text.words[places]]
    order = np.argsort(keys, kind="stable")
    runs = run_starts(keys[order])
    ranks = np.arange(len(keys)) - np.repeat(runs[:-1], np.diff(runs))
    return places[order], keys[order] * 256 + ranks


def with_symbols(bitext: Bitext, copies: Sequence[Handle[Copies]], scratch: Scratch) -> Bitext:
    """Return the bitext with each copy replaced by the symbol for its kind."""

    def replaced(side: StoredText, column: int) -> StoredText:
        words = side.vocabulary.words
        kinds = np.array([len(words) + SYMBOLS.index(symbol_for(word)) for word in words], np.int32)

        def replace(block: Sentences, own: Copies) -> Sentences:
            numbers = block.words.copy()
            numbers[own[column]] = kinds[numbers[own[column]]]
            return Sentences(numbers, block.starts)

        spellings = [STRAY if word.startswith(MARKER) else word for word in words]
        return store_text([*spellings, *SYMBOLS], map_lazily(replace, side.blocks, copies), scratch)

    return Bitext(replaced(bitext.source, 0), replaced(bitext.target, 1))


def as_in_the_table(word: str) -> str:
    """Return a word as the phrase table would have it, for target text that has no source."""
    return symbol_for(word) if word.startswith(MARKER) else word
