"""A corpus in which each word knows its links, and how well they explain it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.bitext import Bitext
from xindaya.align.words.links import Links
from xindaya.compute.arrays import Doubles, Ints, Longs, starts_of
from xindaya.compute.sentences import NULL, Side
from xindaya.engines.statistical.learning.copying import Copies

UNLINKED = -1


class Half(NamedTuple):
    """One side. The NULL before each sentence, and one after the last, is linked to the other side's."""

    words: Ints
    """Negative for one that no phrase may hold."""
    lowest: Ints
    highest: Ints
    """The other side's first and last places that a word is linked to. With none, `highest` is UNLINKED."""


class LinkedPlaces(NamedTuple):
    """A row for each link, sorted by target and then by source."""

    source: Longs
    target: Longs

    @classmethod
    def of(cls, bitext: Bitext, links: Links, copies: Copies) -> LinkedPlaces:
        """A copy is linked to its original, and to nothing else."""
        pairs = links.pair_numbers()
        source, target = (
            side.sentences.starts[pairs] + links.positions[:, column] + 1
            for column, side in enumerate(bitext)
        )
        is_free = ~np.isin(source, copies.source) & ~np.isin(target, copies.target)
        source, target = np.append(source[is_free], copies.source), np.append(target[is_free], copies.target)
        order = np.lexsort((source, target))
        return cls(source[order], target[order])

    def halves(self, bitext: Bitext, barred: tuple[NDArray[np.bool_], ...]) -> tuple[Half, Half]:
        return (
            _half(bitext.source, bitext.target, self.source, self.target, barred[0]),
            _half(bitext.target, bitext.source, self.target, self.source, barred[1]),
        )

    def lexical_sums(self, bitext: Bitext) -> tuple[Doubles, Doubles]:
        """For each side, the running sum of each word's log factor in a lexical weight (Koehn et al. 2003).

        A phrase pair holds all the links of its words, so a factor is the same in every pair.
        """
        source, target = (side.sentences.words for side in bitext)
        keys = source[self.source].astype(np.int64) * len(bitext.target.vocabulary) + target[self.target]
        _, found, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return (
            _lexical_sums(source, self.source, target, self.target, counts[found]),
            _lexical_sums(target, self.target, source, self.source, counts[found]),
        )

    def starts_by_target(self, bitext: Bitext) -> Longs:
        return starts_of(np.bincount(self.target, minlength=len(bitext.target.sentences.words)))


def _half(own: Side, other: Side, places: Longs, linked: Longs, is_barred: NDArray[np.bool_]) -> Half:
    words = np.append(np.where(is_barred[own.sentences.words], -1, own.sentences.words), NULL).astype(
        np.int32
    )
    lowest, highest = np.full(len(words), np.iinfo(np.int32).max), np.full(len(words), UNLINKED)
    np.minimum.at(lowest, places, linked)
    np.maximum.at(highest, places, linked)
    lowest[own.sentences.starts] = highest[own.sentences.starts] = other.sentences.starts
    return Half(words, lowest.astype(np.int32), highest.astype(np.int32))


def _lexical_sums(words: Ints, places: Longs, given: Ints, given_places: Longs, together: Longs) -> Doubles:
    """w(word | given), averaged over a word's links, or else w(word | NULL)."""
    links, given_links = (
        np.bincount(places, minlength=len(words)),
        np.bincount(given_places, minlength=len(given)),
    )
    totals = np.bincount(given, np.maximum(given_links, 1))
    factors = np.bincount(places, together / totals[given[given_places]], len(words)) / np.maximum(links, 1)
    alone = (links == 0) & (words != NULL)
    factors[alone] = np.bincount(words[alone])[words[alone]] / max(alone.sum(), 1)
    factors[words == NULL] = 1
    return np.append(0, np.log(factors).cumsum())
