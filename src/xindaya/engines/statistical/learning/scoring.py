"""From occurrences of phrase pairs to a table. The corpus is dealt out by first word, so memory stays low."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.bitext import Bitext
from xindaya.compute.arrays import Doubles, Ints, Longs, Records, ranges, starts_of
from xindaya.compute.chunks import Runner, split_evenly
from xindaya.compute.jit import kernel
from xindaya.compute.sentences import Side
from xindaya.core.progress import track
from xindaya.engines.statistical.learning.extraction import extract
from xindaya.engines.statistical.learning.linked import UNLINKED, Half, LinkedPlaces
from xindaya.engines.statistical.learning.reordering import Orientations
from xindaya.engines.statistical.marks import depth_change
from xindaya.engines.statistical.table import Entries, PhraseTable, best_of_each, pair_keys, run_starts
from xindaya.lm.kneser_ney import FIXED_DISCOUNTS, discounts_for

FEATURES = (
    "source_given_target",
    "lexical_source_given_target",
    "target_given_source",
    "lexical_target_given_source",
    "reliability",
    "rarity",
    "unlinked_source",
    "unlinked_target",
)
Result = TypeVar("Result")
_SMALLEST_SHARD, _LARGEST_SHARD = 20_000, 100_000
_LARGE_CORPUS, _LONGEST_SINGLETON = 3_000_000, 2
"""In a corpus of more source words, a longer source phrase must occur twice."""


class _Pairs(NamedTuple):
    """The distinct pairs of a shard, with each source phrase's together."""

    occurrences: Records
    starts: Longs
    """Of each pair's occurrences."""
    counts: Longs
    source_starts: Longs
    """Of each source phrase's pairs. The first has no target, and counts the source phrase itself."""

    @classmethod
    def of(cls, occurrences: Records) -> _Pairs:
        keys = pair_keys(occurrences["source_key"], occurrences["target_key"])
        order = np.argsort(keys)
        starts = run_starts(keys[order])
        firsts = occurrences[order[starts[:-1]]]
        by_source = np.lexsort((firsts["target_end"] > 0, firsts["source_key"]))
        counts = np.diff(starts)[by_source]
        grouped = occurrences[order[ranges(starts[by_source], counts)]]
        return cls(grouped, starts_of(counts), counts, run_starts(firsts["source_key"][by_source]))

    def of_sources(self, values: NDArray[Any]) -> NDArray[Any]:
        """The sum over each source phrase's true pairs."""
        firsts = self.source_starts[:-1]
        sums: NDArray[Any] = np.add.reduceat(values, firsts) - values[firsts]
        return sums


class _Marginals(NamedTuple):
    """For each target phrase that was extracted more than once."""

    keys: Longs
    totals: Ints
    kinds: Ints
    """How many source phrases it has."""


class Scorer:
    def __init__(
        self, bitext: Bitext, links: LinkedPlaces, halves: tuple[Half, Half], longest: int, runner: Runner
    ) -> None:
        self._links, self._longest, self._runner = links, longest, runner
        self._source, self._target = halves
        self._link_starts, self._lexical = links.starts_by_target(bitext), links.lexical_sums(bitext)
        self._unlinked = [np.append(0, (half.highest == UNLINKED).cumsum(dtype=np.int32)) for half in halves]
        self._depths = list(map(_depths, bitext))
        self.orientations = Orientations(*halves, longest)
        self._marginals, self._discounts = self._count_targets()

    def table(self, weights: Sequence[float], limit: int) -> PhraseTable:
        """Each source phrase keeps its `limit` best entries under the weights."""
        score = partial(self._entries, np.array(weights), limit)
        keys, parts = zip(*self._map("Scoring phrases", score, self._source), strict=True)
        columns = [list(column) for column in zip(*parts, strict=True)]
        del parts
        # Each column's pieces are let go as soon as they are joined.
        entries = Entries(*(np.concatenate(columns.pop(0)) for _ in Entries._fields))
        return PhraseTable.of(np.concatenate(keys), entries._replace(starts=starts_of(entries.starts)))

    def _map(self, task: str, function: Callable[[Longs], Result], half: Half) -> Iterator[Result]:
        places = np.argsort(np.maximum(half.words, 0), kind="stable")
        starts = starts_of(np.bincount(np.maximum(half.words, 0)))
        shards = [
            places[starts[a] : starts[b]] for a, b in split_evenly(starts, _SMALLEST_SHARD, _LARGEST_SHARD)
        ]
        with track(task, len(places), "words") as advance:
            for shard, result in zip(shards, self._runner.map(function, shards), strict=True):
                yield result
                advance(len(shard))

    def _count_targets(self) -> tuple[_Marginals, Doubles]:
        def count(places: Longs) -> tuple[Longs, Ints, Ints, Longs]:
            found = extract(self._target, self._source, places, self._longest)
            found = found[found["target_end"] > 0]
            _, firsts, counts = np.unique(
                pair_keys(found["source_key"], found["target_key"]), return_index=True, return_counts=True
            )
            keys, owners = np.unique(found["source_key"][firsts], return_inverse=True)
            totals, kinds = np.bincount(owners, counts).astype(np.int32), np.bincount(owners).astype(np.int32)
            return (
                keys[totals > 1],
                totals[totals > 1],
                kinds[totals > 1],
                np.bincount(counts, minlength=5)[:5],
            )

        *columns, frequencies = zip(*self._map("Counting phrases", count, self._target), strict=True)
        keys, totals, kinds = (np.concatenate(column) for column in columns)
        order = np.argsort(keys)
        # One more stands for all the others.
        marginals = _Marginals(
            np.append(keys[order], 0), np.append(totals[order], 1), np.append(kinds[order], 1)
        )
        return marginals, np.array(discounts_for(np.sum(frequencies, 0).tolist()) or FIXED_DISCOUNTS)

    def _entries(self, weights: Doubles, limit: int, places: Longs) -> tuple[Longs, Entries]:
        """Their `starts` are still lengths."""
        pairs = _Pairs.of(extract(self._source, self._target, places, self._longest))
        owners = np.repeat(np.arange(len(pairs.source_starts) - 1), np.diff(pairs.source_starts))
        examples = pairs.occurrences[_examples(pairs.occurrences, pairs.starts, *self._lexical)]
        is_wanted = (examples["target_end"] > 0) & self._keeps_brackets(examples)
        if len(self._source.words) > _LARGE_CORPUS:
            is_short = examples["source_end"] - examples["source_start"] <= _LONGEST_SINGLETON
            is_wanted &= is_short | (pairs.counts[pairs.source_starts[owners]] > 1)
        rows = np.flatnonzero(is_wanted)
        scores = self._scores(pairs, rows, owners[rows], examples := examples[rows])
        lengths = (examples["target_end"] - examples["target_start"]).astype(np.int64)
        merits = (scores * weights).sum(1)
        # The order that hashes fell in must not settle ties.
        by_place = np.lexsort((lengths, examples["target_start"]))
        kept = by_place[best_of_each(owners[rows][by_place], merits[by_place], limit)]
        examples, lengths, rows = examples[kept], lengths[kept], rows[kept]
        words = ranges(examples["target_start"].astype(np.int64), lengths)
        masks = _link_masks(
            words, np.repeat(examples["source_start"], lengths), self._link_starts, self._links.source
        )
        counts = self.orientations.counts(pairs.occurrences, pairs.starts)
        reordering = self.orientations.scores(counts[rows], pairs.of_sources(counts)[owners[rows]], examples)
        return examples["source_key"].copy(), Entries(
            scores[kept].astype(np.float16),
            reordering.astype(np.float16),
            lengths,
            self._target.words[words],
            masks.astype(np.uint8) if self._longest <= 8 else masks,
        )

    def _keeps_brackets(self, examples: Records) -> NDArray[np.bool_]:
        source, target = (
            depths[examples[f"{side}_end"]] - depths[examples[f"{side}_start"]]
            for side, depths in zip(("source", "target"), self._depths, strict=True)
        )
        return np.array(source == target)

    def _scores(self, pairs: _Pairs, rows: Longs, owners: Longs, examples: Records) -> Doubles:
        """Kneser-Ney smoothing, with the lexical weights as what it backs off to (Foster et al. 2006)."""
        spans = [(examples[f"{side}_start"], examples[f"{side}_end"]) for side in ("source", "target")]
        lexical = [sums[end] - sums[start] for sums, (start, end) in zip(self._lexical, spans, strict=True)]
        unlinked = [sums[start] - sums[end] for sums, (start, end) in zip(self._unlinked, spans, strict=True)]
        keys, counts = self._marginals.keys, pairs.counts[rows]
        found = keys[:-1].searchsorted(examples["target_key"])
        found[keys[found] != examples["target_key"]] = -1
        discounted = counts - self._discounts[np.minimum(counts, 3)]

        def smoothed(totals: Ints, kinds: Ints | Longs, lower: Doubles) -> Doubles:
            shares: Doubles = (discounted + self._discounts[1] * kinds * np.exp(lower)) / totals
            return np.log(shares)

        return np.column_stack(
            [
                smoothed(self._marginals.totals[found], self._marginals.kinds[found], lexical[0]),
                lexical[0],
                smoothed(
                    pairs.of_sources(pairs.counts)[owners],
                    np.diff(pairs.source_starts)[owners] - 1,
                    lexical[1],
                ),
                lexical[1],
                np.log(counts / (pairs.counts[pairs.source_starts[owners]] + 1)),
                -1 / counts,
                *unlinked,
            ]
        )


def _depths(side: Side) -> NDArray[np.int8]:
    """How many brackets are open before each place, modulo 256."""
    changes = np.array(list(map(depth_change, side.vocabulary.words)), np.int8)
    return np.pad(changes[side.sentences.words], (1, 0)).cumsum(dtype=np.int8)


@kernel
def _examples(occurrences: Records, starts: Longs, source_sums: Doubles, target_sums: Doubles) -> Longs:
    """For each pair, the first occurrence of those whose links give the best lexical weights."""
    examples = starts[:-1].copy()
    for pair in range(len(examples)):
        best = -np.inf
        for index in range(starts[pair], starts[pair + 1]):
            one = occurrences[index]
            weight = source_sums[one.source_end] - source_sums[one.source_start]
            weight = np.rint(1e3 * (weight + target_sums[one.target_end] - target_sums[one.target_start]))
            other = occurrences[examples[pair]]
            is_earlier = (one.source_start, one.target_start) < (other.source_start, other.target_start)
            if weight > best or (weight == best and is_earlier):
                best, examples[pair] = weight, index
    return examples


@kernel
def _link_masks(places: Longs, origins: Ints, starts: Longs, sources: Longs) -> Ints:
    masks = np.zeros(len(places), np.int32)
    for index in range(len(places)):
        for link in range(starts[places[index]], starts[places[index] + 1]):
            masks[index] |= 1 << (sources[link] - origins[index])
    return masks
