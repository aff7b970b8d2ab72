"""Lexical scores: from counts of links to a score for any pair of words, seen or not.

Each word is seen in several ways: whole, and by prefixes or characters that it shares with other words. Each
way gives the ratio t(f | e) / p(f). The score is their power mean of order 1/4, so that no one way dominates.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.index import CorpusIndex
from xindaya.align.words.data.sparse import SparseTable, WordPairs, row_slots
from xindaya.align.words.joint.agreement import Hyperparameters
from xindaya.align.words.joint.lexical_prior import CERTAIN, HAN
from xindaya.compute.arrays import Bytes, Doubles, Floats, Ints, Longs, starts_of
from xindaya.compute.chunks import split_evenly
from xindaya.compute.jit import inlined, kernel
from xindaya.compute.sentences import Vocabulary

WAYS = 4


def _parts(word: str) -> tuple[str, str, str, str]:
    if not word.isascii() and HAN.match(word):
        return word, word[:2], word[0], word[-1]
    small = word.lower()
    return word, small[:6], small[:4], small[:2]


class _Groups:
    """One side's words, grouped in each way. `known` and `asked` are [way, word].

    `known` has the words that the model was trained on, and `asked` those of the corpus that is being scored.
    """

    def __init__(self, known: Vocabulary, asked: Vocabulary) -> None:
        self.known = np.empty((WAYS, len(known)), np.int32)
        self.asked = self.known if asked is known else np.empty((WAYS, len(asked)), np.int32)
        self.sizes = []
        known_parts = list(zip(*(map(_parts, known.words)), strict=True))
        asked_parts = [] if asked is known else list(zip(*(map(_parts, asked.words)), strict=True))
        for way, parts in enumerate(known_parts):
            numbers = {part: number for number, part in enumerate(dict.fromkeys(parts))}
            self.sizes.append(len(numbers))
            self.known[way] = list(map(numbers.__getitem__, parts))
            if asked_parts:
                self.asked[way] = [numbers.get(part, len(numbers)) for part in asked_parts[way]]
        self.word_counts = known.counts
        self.rarities = np.stack([self._rarity(way) for way in range(WAYS)], axis=1)

    def _rarity(self, way: int) -> Floats:
        """Return the fourth root of 1 / p(f), for each asked word."""
        counts = np.bincount(self.known[way], self.word_counts, self.sizes[way] + 1)
        return self._fourth_roots(way, max(counts[1:].sum(), 1) / np.maximum(counts, 1))

    def shares(self, way: int, totals: Doubles, added: float) -> Floats:
        """Return the fourth root of the factor that turns a count into t(f | e), for each asked word."""
        sums = np.bincount(self.known[way], totals, self.sizes[way] + 1)
        return self._fourth_roots(way, 1 / (sums + added))

    def _fourth_roots(self, way: int, by_group: Doubles) -> Floats:
        return np.asarray(np.sqrt(np.sqrt(by_group))[self.asked[way]], np.float32)


class _Words(NamedTuple):
    """One side's groups and factors as the kernel reads them, each as [word, way]."""

    groups: Ints
    rarities: Floats
    shares: Floats


class LexicalScorer:
    """A scorer of the pairs of words in one corpus, from counts over a model's known words."""

    def __init__(
        self, index: CorpusIndex, known: Sequence[Vocabulary], affinities: Bytes, settings: Hyperparameters
    ) -> None:
        self._index, self._affinities, self._settings = index, affinities, settings
        self._source, self._target = map(_Groups, known, index.bitext.vocabularies)
        # Words that share a group come together, so that its row is laid out once.
        order = np.lexsort(self._source.asked)
        work = starts_of(np.diff(index.pairs.starts)[order])
        self._runs = [order[first:end] for first, end in split_evenly(work, 1 << 14, 1 << 22, count=8)]

    def scores(self, counts: SparseTable) -> Floats:
        """Return the scores as [slot, direction], with the forward direction first."""
        source, target, settings, runner = self._source, self._target, self._settings, self._index.runner
        if not len(counts.values):
            # Before there are any counts, only affinity tells pairs apart.
            by_affinity = 1 + np.linspace(0, 3 * settings.affinity_boost, CERTAIN + 1, dtype=np.float32)
            return by_affinity[self._affinities].repeat(2).reshape(-1, 2)
        source_totals, target_totals = counts.totals()

        def see(way: int) -> tuple[SparseTable, Floats, Floats]:
            table = counts.grouped(source.known[way], target.known[way]) if way else counts
            return (
                SparseTable(table.pairs, _discounted_roots(table.values, settings)),
                source.shares(way, source_totals, settings.pseudo_count * target.sizes[way]),
                target.shares(way, target_totals, settings.pseudo_count * source.sizes[way]),
            )

        roots, source_shares, target_shares = zip(*runner.map(see, range(WAYS)), strict=True)
        source_words, target_words = [
            _Words(side.asked.T.copy(), side.rarities, np.stack(shares, axis=1))
            for side, shares in ((source, source_shares), (target, target_shares))
        ]
        pairs = self._index.pairs
        scores = np.empty((len(pairs.columns), 2), np.float32)
        score = partial(_score, pairs, roots, source_words, target_words, self._affinities, settings, scores)
        runner.run(score, self._runs)
        return scores


@kernel
def _discounted_roots(counts: Floats, settings: Hyperparameters) -> Floats:
    roots = np.empty_like(counts)
    for slot in range(len(counts)):
        discounted = counts[slot] - np.float32(settings.discount) * min(counts[slot], np.float32(1))
        roots[slot] = np.sqrt(np.sqrt(discounted + np.float32(settings.pseudo_count)))
    return roots


@kernel
def _score(
    pairs: WordPairs,
    roots: tuple[SparseTable, ...],
    source: _Words,
    target: _Words,
    affinities: Bytes,
    settings: Hyperparameters,
    scores: Floats,
    rows: Longs,
) -> None:
    unseen = np.float32(settings.pseudo_count**0.25)
    dense = np.full((WAYS, roots[0].pairs.width + 1), unseen, np.float32)
    laid_out = np.zeros(WAYS, np.int32)
    for row in rows:
        for way in range(WAYS):
            if row == rows[0] or laid_out[way] != source.groups[row, way]:
                _lay_out(roots[way], laid_out[way], source.groups[row, way], unseen, dense[way])
                laid_out[way] = source.groups[row, way]
        for slot in row_slots(pairs, row):
            column = np.uint32(pairs.columns[slot])
            affinity = np.float32(affinities[slot]) * np.float32(1 / CERTAIN)
            forward = reverse = np.float32(0)
            for way in range(WAYS):
                root = dense[way, np.uint32(target.groups[column, way])]
                if affinity:
                    root = np.sqrt(np.sqrt(root**4 + affinity * np.float32(settings.affinity_count)))
                forward += root * source.shares[row, way] * target.rarities[column, way]
                reverse += root * target.shares[column, way] * source.rarities[row, way]
            boost = (np.float32(1) + affinity * np.float32(settings.affinity_boost)) * np.float32(WAYS**-4.0)
            scores[slot, 0], scores[slot, 1] = forward**4 * boost, reverse**4 * boost


@inlined
def _lay_out(table: SparseTable, old: int, new: int, unseen: np.float32, dense: Floats) -> None:
    """Replace the row `old` with the row `new` in a dense copy of one row of a table."""
    for slot in row_slots(table.pairs, old):
        dense[table.pairs.columns[slot]] = unseen
    for slot in row_slots(table.pairs, new):
        dense[table.pairs.columns[slot]] = table.values[slot]
