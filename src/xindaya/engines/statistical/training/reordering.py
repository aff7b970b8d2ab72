"""Lexicalised reordering (Tillmann 2004; Koehn et al. 2005).

Most pairs occur once, so each is smoothed by its source phrase and its edge words (after Chen et al. 2013).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Bytes, Doubles, Floats, Ints, Longs, Records
from xindaya.compute.sentences import Sentences
from xindaya.engines.statistical.model.settings import ORIENTATIONS
from xindaya.engines.statistical.training.extraction import Barred, LinkedPlaces, extract, orientations

FEATURES = tuple(
    f"{orientation}_{direction}"
    for direction in ("backward", "forward")
    for orientation in ("monotone", "swap", "left", "right")
)
_PLACES_SAMPLED = 300_000
_WORD_PRIOR, _PHRASE_PRIOR = 20.0, 3.0


class Sample(NamedTuple):
    """Some phrase pairs, each with both orientations, and the first and last word of each side."""

    seen: Bytes  # [pair, direction]
    source_edges: Ints  # [pair, 2]
    target_edges: Ints


class Sampler(NamedTuple):
    """A picklable function that samples the short pairs at evenly spaced places of the corpus."""

    words: int
    barred: Barred
    longest: int

    def __call__(self, source: Sentences, target: Sentences, links: LinkedPlaces, place: int) -> Sample:
        """Sample the block that starts at the corpus's word `place`."""
        sides, step = links.sides(source, target, self.barred), (self.words + 1) // _PLACES_SAMPLED + 1
        found = extract(*sides, np.arange(-place % step, len(source.words), step), 3)
        found = found.compress(found["target_end"] > 0)
        edges = (
            text.words[np.column_stack([found[f"{side}_start"], found[f"{side}_end"] - 1])]
            for side, text in (("source", source), ("target", target))
        )
        return Sample(orientations(*sides, found, self.longest), *edges)


class Orientations:
    """The priors of the reordering model: overall, and by edge word, as [..., direction, orientation]."""

    def __init__(self, samples: Sequence[Sample], vocabulary_sizes: Sequence[int]) -> None:
        seen, *edges = map(np.concatenate, zip(*samples, strict=True))
        totals = _summed(np.zeros_like(seen, np.int64), seen, 1)[0]
        self.overall: Doubles = _smoothed(totals, 1 / ORIENTATIONS, 1)
        self._by_word = [
            _smoothed(_summed(words, seen, size), self.overall, _WORD_PRIOR)
            for words, size in zip(edges, vocabulary_sizes, strict=True)
        ]

    def scores(self, counts: Floats, of_source: Floats, *edges: Ints) -> Doubles:
        """Return [pair, feature]: log probabilities from its counts, its source's and its edge words."""
        source, target = (table[words, (0, 1)] for table, words in zip(self._by_word, edges, strict=True))
        by_words = _smoothed(source * target / self.overall, 0, 0)
        by_phrase = _smoothed(of_source - counts, by_words, _WORD_PRIOR)
        return np.log(_smoothed(counts, by_phrase, _PHRASE_PRIOR)).reshape(len(counts), len(FEATURES))


def count_orientations(owners: Longs, pairs: Records, size: int) -> Floats:
    """Sum the pairs' counts into [owner, direction, orientation], for `size` owners."""
    seen = np.column_stack([pairs["backward"], pairs["forward"]])
    return _summed(owners[:, None], seen, size, pairs["count"].repeat(2))


def _summed(owners: Ints | Longs, seen: Bytes, size: int, counts: Ints | None = None) -> Floats:
    cells = (owners.astype(np.int64) * 2 + (0, 1)) * ORIENTATIONS + seen
    totals = np.bincount(cells.ravel(), counts, size * len(FEATURES))
    return totals.astype(np.float32).reshape(size, 2, ORIENTATIONS)


def _smoothed(counts: Floats | Doubles, prior: Doubles | float, strength: float) -> Doubles:
    joined = counts + np.float64(strength) * prior
    # NumPy's own sum is slow over so short an axis.
    return joined / sum(np.split(joined, ORIENTATIONS, -1))
