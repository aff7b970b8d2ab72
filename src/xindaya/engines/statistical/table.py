"""A phrase table as flat arrays. A source phrase is found by a 64-bit hash of its words."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Ints, Longs, ranges, starts_of
from xindaya.formats.mapped import Mapped

MULTIPLIER = 0x5851F42D4C957F2D
"""A phrase's key is the polynomial of its words at this odd number, modulo 2 to the 64."""
LONGEST_TARGET = 255
MOST_ENTRIES = 10_000
"""Of one source phrase."""


def key_of(words: Iterable[int]) -> int:
    key = 0
    for word in words:
        key = key * MULTIPLIER + word
    return (key + 2**63) % 2**64 - 2**63


def pair_keys(source: Longs, target: Longs) -> Longs:
    """At MULTIPLIER, the two polynomials would run into each other."""
    return source * 0x2545F4914F6CDD1D + target


class Entries(NamedTuple):
    """Target phrases, with a row of each kind of score."""

    scores: NDArray[Any]
    reordering: NDArray[Any]
    starts: Longs
    words: Ints
    links: NDArray[Any]
    """For each word, a bit for each word of the source phrase."""

    def take(self, rows: Longs) -> Entries:
        """Offsets come from a file, so NumPy's own checks of them are wanted."""
        lengths = self.starts[rows + 1] - self.starts[rows]
        if len(rows) and not 0 <= lengths.min() <= lengths.max() <= LONGEST_TARGET:
            raise IndexError("a phrase's length is not valid")
        places = ranges(self.starts[rows], lengths)
        return Entries(
            self.scores[rows],
            self.reordering[rows],
            starts_of(lengths),
            self.words[places],
            self.links[places],
        )


class PhraseTable(NamedTuple):
    keys: Longs
    """Sorted."""
    firsts: Longs
    sizes: NDArray[np.int16]
    """Each source phrase's entries lie together."""
    entries: Entries

    @classmethod
    def of(cls, keys: Longs, entries: Entries) -> PhraseTable:
        """From each entry's key. Equal keys must lie together."""
        firsts = run_starts(keys)
        order = np.argsort(keys[firsts[:-1]], kind="stable")
        return cls(keys[firsts[order]], firsts[order], np.diff(firsts)[order].astype(np.int16), entries)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"keys": self.keys, "firsts": self.firsts, "sizes": self.sizes, **self.entries._asdict()}

    @classmethod
    def mapped(cls, stored: Mapped) -> PhraseTable:
        entries = Entries(
            stored.array("scores", 2, np.float16, np.float32),
            stored.array("reordering", 2, np.float16, np.float32),
            stored.array("starts", 1, np.int64),
            stored.array("words", 1, np.int32),
            stored.array("links", 1, np.uint8, np.int32),
        )
        keys, firsts = stored.array("keys", 1, np.int64), stored.array("firsts", 1, np.int64)
        return cls(keys, firsts, stored.array("sizes", 1, np.int16), entries)

    def find(self, keys: Longs) -> Longs:
        """Each source phrase's index, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        found = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[found] == keys, found, -1)

    def entries_of(self, phrases: Longs) -> tuple[Longs, Entries]:
        """How many each has, and all of them."""
        sizes = self.sizes[phrases].astype(np.int64)
        if len(sizes) and not 1 <= sizes.min() <= sizes.max() <= MOST_ENTRIES:
            raise IndexError("a phrase's number of entries is not valid")
        return sizes, self.entries.take(ranges(self.firsts[phrases], sizes))


def run_starts(values: NDArray[Any]) -> Longs:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1], [True]))[: len(values) + 1])


def best_of_each(keys: Longs, merits: NDArray[Any], limit: int) -> Longs:
    """The indices of each key's best few, together and best first."""
    order = np.lexsort((-merits, keys))
    starts = run_starts(keys[order])
    return order[ranges(starts[:-1], np.minimum(np.diff(starts), limit))]


class TableBuilder:
    """Takes entries one by one, in any order."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._keys, self._lengths, self._scores = array("q"), array("q"), array("f")
        self._words, self._links = array("i"), array("i")

    def add(self, key: int, words: Sequence[int], links: Sequence[int], scores: Sequence[float]) -> None:
        self._keys.append(key)
        self._lengths.append(len(words))
        self._scores.extend(scores)
        self._words.extend(words)
        self._links.extend(links)

    def built(self) -> tuple[Longs, Entries]:
        """Each entry's key, and the entries, with no reordering scores."""
        return np.frombuffer(self._keys, np.int64), Entries(
            np.frombuffer(self._scores, np.float32).reshape(len(self._keys), self._width),
            np.zeros((len(self._keys), 0), np.float32),
            starts_of(np.frombuffer(self._lengths, np.int64)),
            np.frombuffer(self._words, np.int32),
            np.frombuffer(self._links, np.int32),
        )
