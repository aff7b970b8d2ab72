"""A phrase table as flat arrays. A source phrase is found by a 64-bit hash of its words."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Ints, Longs, ranges, run_starts, starts_of
from xindaya.formats.mapped import Mapped

MULTIPLIER = 0x5851F42D4C957F2D
"""A phrase's key is the polynomial of its words at this odd number, modulo 2 to the 64."""
LONGEST_TARGET = 255
MOST_ENTRIES = 10_000
"""The most translations that one source phrase may have."""


def key_of(words: Iterable[int]) -> int:
    """Return the hash of a phrase, from its words' numbers, as a signed 64-bit integer."""
    key = 0
    for word in words:
        key = key * MULTIPLIER + word
    return (key + 2**63) % 2**64 - 2**63


def pair_keys(source: Longs, target: Longs) -> Longs:
    """Hash each pair of phrase keys. With MULTIPLIER, two cuts of the same words would collide."""
    return source * 0x2545F4914F6CDD1D + target


class Entries(NamedTuple):
    """Target phrases, with their scores and their links to the source phrase."""

    scores: NDArray[Any]  # [entry, table feature]
    reordering: NDArray[Any]  # [entry, reordering feature]
    starts: Longs  # [entry + 1]: where its words start
    words: Ints  # [word]
    links: NDArray[Any]  # [word]: a bit for each word of the source phrase that it is linked to

    def take(self, rows: Longs) -> "Entries":
        """Return some entries. The offsets come from a file, so NumPy checks them, and no kernel is used."""
        lengths = self.starts[rows + 1] - self.starts[rows]
        if len(rows) and not 0 <= lengths.min() <= lengths.max() <= LONGEST_TARGET:
            raise IndexError("a phrase's length is not valid")
        places = ranges(self.starts[rows], lengths)
        words, links = self.words[places], self.links[places]
        return Entries(self.scores[rows], self.reordering[rows], starts_of(lengths), words, links)


class PhraseTable(NamedTuple):
    """The sorted keys of the source phrases, and the run of entries that translates each."""

    keys: Longs  # [source phrase]
    firsts: Longs  # [source phrase]: its first entry
    sizes: NDArray[np.int16]  # [source phrase]: its number of entries
    entries: Entries

    @classmethod
    def of(cls, keys: Longs, entries: Entries) -> Self:
        """Build a table from entries and the source key of each. Equal keys must lie together."""
        firsts = run_starts(keys)
        order = np.argsort(keys[firsts[:-1]], kind="stable")
        return cls(keys[firsts[order]], firsts[order], np.diff(firsts)[order].astype(np.int16), entries)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the table's arrays by name, for saving."""
        return {"keys": self.keys, "firsts": self.firsts, "sizes": self.sizes, **self.entries._asdict()}

    @classmethod
    def mapped(cls, stored: Mapped) -> Self:
        """Open the table in a mapped file, without reading it."""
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
        """Return the index of each source phrase, by its key, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        found = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[found] == keys, found, -1)

    def entries_of(self, phrases: Longs) -> tuple[Longs, Entries]:
        """Return how many entries each of some source phrases has, and all those entries."""
        sizes = self.sizes[phrases].astype(np.int64)
        if len(sizes) and not 1 <= sizes.min() <= sizes.max() <= MOST_ENTRIES:
            raise IndexError("a phrase's number of entries is not valid")
        return sizes, self.entries.take(ranges(self.firsts[phrases], sizes))


class TableBuilder:
    """A collector of entries, one by one and in any order, each with `width` scores."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._keys, self._lengths, self._scores = array("q"), array("q"), array("f")
        self._words, self._links = array("i"), array("i")

    def add(self, key: int, words: Sequence[int], links: Sequence[int], scores: Sequence[float]) -> None:
        """Add one translation of the source phrase that has this key."""
        self._keys.append(key)
        self._lengths.append(len(words))
        self._scores.extend(scores)
        self._words.extend(words)
        self._links.extend(links)

    def built(self) -> tuple[Longs, Entries]:
        """Return each entry's key, and the entries, which have no reordering scores."""
        return np.frombuffer(self._keys, np.int64), Entries(
            np.frombuffer(self._scores, np.float32).reshape(len(self._keys), self._width),
            np.zeros((len(self._keys), 0), np.float32),
            starts_of(np.frombuffer(self._lengths, np.int64)),
            np.frombuffer(self._words, np.int32),
            np.frombuffer(self._links, np.int32),
        )
