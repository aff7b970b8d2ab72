"""IBM Model 4 (Brown et al. 1993) as a table for the search.

An entry is one step of the channel: a target word with the source words that it generates, after any target
words of zero fertility (Germann et al. 2001); or a source word that NULL generates. Distortion is taken
without word classes, and a word's several source words must be neighbours.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.align.words.classic.directions import OneWay
from xindaya.align.words.classic.fertile import Fertile
from xindaya.align.words.links import Decoded
from xindaya.compute.scratch import Kept
from xindaya.compute.sentences import NULL
from xindaya.core.progress import track
from xindaya.engines.statistical.learning.linked import Barred
from xindaya.engines.statistical.table import PhraseTable, TableBuilder, best_of_each, key_of

FEATURES = ("translation", "fertility", "null", "later_distortion")
MOST_FERTILITY = 3
_TRANSLATIONS, _LEAST_SHARE = 10, 0.01
_INSERTIONS, _LONGEST_INSERTION = 6, 2
Words = tuple[int, ...]


class Channel:
    def __init__(self, bitext: Bitext, one_way: OneWay, links: list[Kept[Decoded]], barred: Barred) -> None:
        assert isinstance(one_way.model, Fertile)
        self._bitext, self._t, self._barred = bitext, one_way.t, barred
        self._log_n, self._p1 = np.log(one_way.model.n), one_way.model.p1
        self._cepts, self._jumps, self._steps = set[tuple[Words, int]](), Counter[int](), Counter[int]()
        self._insertions: dict[int, Counter[Words]] = defaultdict(Counter)
        with track("Counting", len(links), "blocks") as advance:
            for sources, targets, decoded in zip(
                bitext.source.blocks, bitext.target.blocks, links, strict=True
            ):
                source, target, own = sources(), targets(), decoded().links
                for pair in range(len(source.starts) - 1):
                    f, e = (
                        side.words[side.starts[pair] + 1 : side.starts[pair + 1]].tolist()
                        for side in (source, target)
                    )
                    self._count(f, e, own.of_pair(pair))
                advance(1)

    def _count(self, f: list[int], e: list[int], links: list[tuple[int, int]]) -> None:
        cepts: dict[int, list[int]] = defaultdict(list)
        for j, i in sorted(links):
            cepts[i].append(j)
        centre, before = -1, -1
        for i, places in sorted(cepts.items()):
            self._jumps[places[0] - centre - 1] += 1
            self._steps.update(later - earlier for earlier, later in pairwise(places))
            if 1 < len(places) == places[-1] - places[0] + 1 <= MOST_FERTILITY:
                self._cepts.add((tuple(f[j] for j in places), e[i]))
            for first in range(max(before + 1, i - _LONGEST_INSERTION), i):
                self._insertions[e[i]][tuple(e[first:i])] += 1
            centre, before = -(-sum(places) // len(places)), i

    def jump_scores(self, limit: int) -> tuple[float, ...]:
        """log d1, for each jump from -limit to limit. A jump of 0 is the offset 1."""
        total = self._jumps.total() + 2 * limit + 1
        return tuple(math.log((self._jumps[jump] + 1) / total) for jump in range(-limit, limit + 1))

    def table(self) -> PhraseTable:
        builder, log_p0 = TableBuilder(len(FEATURES)), math.log(1 - self._p1)
        adjacent = math.log((self._steps[1] + 1) / (self._steps.total() + 2))
        for source, e in self._choices():
            if (
                self._barred[0][list(source)].any()
                or self._barred[1][e]
                or None in (t := [self._log_t(f, e) for f in source])
            ):
                continue
            key, translation, size = key_of(source), sum(filter(None, t)), len(source)
            if e == NULL:
                builder.add(key, [], [], [translation, 0, math.log(self._p1) - log_p0, 0])
                continue
            for inserted in [(), *(words for words, _ in self._insertions[e].most_common(_INSERTIONS))]:
                if not any(self._barred[1][z] for z in inserted):
                    fertility = self._log_n[e, size] + sum(self._log_n[z, 0] for z in inserted)
                    scores = [translation, fertility, size * log_p0, (size - 1) * adjacent]
                    builder.add(key, [*inserted, e], [*[0] * len(inserted), (1 << size) - 1], scores)
        keys, entries = builder.built()
        kept = best_of_each(keys, entries.scores.sum(1), 1000)
        return PhraseTable.of(keys[kept], entries.take(kept))

    def _choices(self) -> Iterator[tuple[Words, int]]:
        """By t(f | e) alone, rare words would win, so they are chosen by P(e | f)."""
        rows, columns = self._t.pairs.rows(), self._t.pairs.columns
        expected = self._t.values * self._bitext.target.vocabulary.counts[columns] * (columns != NULL)
        kept = best_of_each(rows, expected, _TRANSLATIONS)
        kept = kept[expected[kept] > _LEAST_SHARE * np.bincount(rows, expected)[rows[kept]]]
        for slot in np.append(kept, np.flatnonzero(columns == NULL)).tolist():
            if rows[slot] != NULL:
                yield (int(rows[slot]),), int(columns[slot])
        yield from sorted(self._cepts)

    def _log_t(self, f: int, e: int) -> float | None:
        start, end = self._t.pairs.starts[f : f + 2]
        slots = np.flatnonzero(self._t.pairs.columns[start:end] == e)
        return math.log(self._t.values[start + slots[0]]) if len(slots) else None
