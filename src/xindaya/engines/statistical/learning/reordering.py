"""Lexicalised reordering (Tillmann 2004; Koehn et al. 2005).

Most pairs occur once, so each leans on its source phrase and its edge words (after Chen et al. 2013).
"""

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Ints, Longs, Records
from xindaya.engines.statistical.learning.extraction import extract, orientations
from xindaya.engines.statistical.learning.linked import Half
from xindaya.engines.statistical.settings import ORIENTATIONS

FEATURES = tuple(
    f"{orientation}_{direction}"
    for direction in ("backward", "forward")
    for orientation in ("monotone", "swap", "left", "right")
)
_PLACES_SAMPLED = 300_000
_WORD_PRIOR, _PHRASE_PRIOR = 20.0, 3.0


class Orientations:
    """Each table's last two axes are the direction and the orientation."""

    def __init__(self, source: Half, target: Half, longest: int) -> None:
        self._source, self._target, self._longest = source, target, longest
        sample = extract(
            source, target, np.arange(0, len(source.words), len(source.words) // _PLACES_SAMPLED + 1), 3
        )
        sample = sample[sample["target_end"] > 0]
        seen = orientations(source, target, sample, longest)
        self.overall: Doubles = _smoothed(
            _tally(np.zeros_like(seen, np.int64), seen, 1)[0], 1 / ORIENTATIONS, 1
        )
        self._by_word = [
            _smoothed(_tally(edges, seen, int(half.words.max()) + 1), self.overall, _WORD_PRIOR)
            for half, edges in zip((source, target), self._edges(sample), strict=True)
        ]

    def _edges(self, occurrences: Records) -> list[Ints]:
        """For each side, each occurrence's first and last word."""
        return [
            half.words[np.column_stack([occurrences[f"{side}_start"], occurrences[f"{side}_end"] - 1])]
            for side, half in (("source", self._source), ("target", self._target))
        ]

    def counts(self, occurrences: Records, starts: Longs) -> Floats:
        """For each run of occurrences."""
        is_pair = occurrences["target_end"] > 0
        owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))[is_pair, None]
        seen = orientations(self._source, self._target, occurrences[is_pair], self._longest)
        return _tally(owners, seen, len(starts) - 1)

    def scores(self, counts: Floats, of_source: Floats, examples: Records) -> Doubles:
        """A row of log probabilities for each pair."""
        source, target = (
            table[edges, (0, 1)] for table, edges in zip(self._by_word, self._edges(examples), strict=True)
        )
        by_words = _smoothed(source * target / self.overall, 0, 0)
        by_phrase = _smoothed(of_source - counts, by_words, _WORD_PRIOR)
        return np.log(_smoothed(counts, by_phrase, _PHRASE_PRIOR)).reshape(len(counts), len(FEATURES))


def _tally(owners: Ints | Longs, seen: np.ndarray, size: int) -> Floats:
    cells = (owners.astype(np.int64) * 2 + (0, 1)) * ORIENTATIONS + seen
    return (
        np.bincount(cells.ravel(), minlength=size * len(FEATURES))
        .astype(np.float32)
        .reshape(size, 2, ORIENTATIONS)
    )


def _smoothed(counts: Floats | Doubles, prior: Doubles | float, strength: float) -> Doubles:
    joined = counts + np.float64(strength) * prior
    return joined / joined.sum(-1, keepdims=True)  # type: ignore[no-any-return]
