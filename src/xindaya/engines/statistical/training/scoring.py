"""Build the phrase table: extract each block's pairs to scratch storage, then score them part by part."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.bitext import Bitext
from xindaya.compute.arrays import Doubles, Ints, Longs, Records, best_of_each, ranges, run_starts, starts_of
from xindaya.compute.blocks import column_of, map_blocks, spilling
from xindaya.compute.chunks import Result, Runner
from xindaya.compute.cooccurrences import Cooccurrences
from xindaya.compute.scratch import Handle
from xindaya.compute.sentences import Sentences
from xindaya.engines.statistical.model.table import Entries, PhraseTable
from xindaya.engines.statistical.text.brackets import depth_change
from xindaya.engines.statistical.training import phrase_pairs
from xindaya.engines.statistical.training.extraction import Barred, LinkedPlaces
from xindaya.engines.statistical.training.lexical_weights import LexicalWeights, count_links, running_sums
from xindaya.engines.statistical.training.partitioning import Partition
from xindaya.engines.statistical.training.phrase_pairs import BlockExtractor, ExtractedBlock, Start
from xindaya.engines.statistical.training.reordering import Orientations, Sample, Sampler, count_orientations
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
_LARGE_CORPUS, _LONGEST_SINGLETON = 3_000_000, 2
"""The size in source words from which a source phrase longer than this must occur twice."""


class _Marginals(NamedTuple):
    """Some phrases of one side, with the total count of the pairs that each is in."""

    keys: Longs
    totals: Ints | Longs
    kinds: Ints | Longs
    """How many distinct phrases of the other side each is paired with."""


class PhraseScorer:
    """The phrase pairs of a word-aligned corpus, extracted and ready to be scored."""

    def __init__(
        self, bitext: Bitext, links: list[Handle[LinkedPlaces]], barred: Barred, longest: int, runner: Runner
    ) -> None:
        self._runner, columns, vocabularies = runner, (*bitext.columns, links), bitext.vocabularies
        self._words = int(vocabularies.source.counts.sum())
        link_counts = Cooccurrences.total(map_blocks(runner, "Counting links", count_links, *columns))
        lexicon = LexicalWeights(link_counts, *map(len, vocabularies))

        places = starts_of([len(block().words) for block in bitext.source.blocks])[:-1].tolist()
        survey = partial(_survey, lexicon, Sampler(self._words, barred, longest))
        starts, samples = [[Start(0, 0.0), Start(0, 0.0)]], []
        for logs, sample in map_blocks(runner, "Sampling orientations", survey, *columns, column_of(places)):
            starts.append(list(map(_start_after, starts[-1], logs)))
            samples.append(sample)
        self.orientations = Orientations(samples, list(map(len, vocabularies)))

        self._partitions = [
            Partition(side.counts, own) for side, own in zip(vocabularies, barred, strict=True)
        ]
        depths = [np.array(list(map(depth_change, side.words)), np.int8) for side in vocabularies]
        extractor = spilling(
            runner.scratch, BlockExtractor(longest, barred, depths, lexicon, self._partitions)
        )
        blocks = map_blocks(runner, "Extracting phrases", extractor, *columns, column_of(starts[:-1]))
        self._extracted = list(blocks)

    def table(self, weights: Sequence[float], limit: int) -> PhraseTable:
        """Score all the pairs, and keep each source phrase's `limit` best under the weights."""
        counted, is_large = self._count_targets(), self._words >= _LARGE_CORPUS
        score = _PartScorer(self._extracted, *counted, self.orientations, np.array(weights), limit, is_large)
        keys, parts = zip(*self._each_part("Scoring phrases", score, self._partitions[0]), strict=True)
        columns = [list(column) for column in zip(*parts, strict=True)]
        del parts
        # Each column's pieces are let go as soon as they are joined.
        entries = Entries(*(np.concatenate(columns.pop(0)) for _ in Entries._fields))
        return PhraseTable.of(np.concatenate(keys), entries._replace(starts=starts_of(entries.starts)))

    def _each_part(self, task: str, function: Callable[[int], Result], parts: Partition) -> Iterator[Result]:
        return map_blocks(self._runner, task, function, column_of(range(parts.size)))

    def _count_targets(self) -> tuple[_Marginals, Doubles]:
        """Return the marginals of the target phrases that recur, and the discounts for the pairs' counts."""
        counted = self._each_part("Counting phrases", partial(_targets, self._extracted), self._partitions[1])
        *columns, frequencies = zip(*counted, strict=True)
        keys, totals, kinds = (np.concatenate(column) for column in columns)
        order = np.argsort(keys)
        # One extra entry stands for every target phrase that was extracted once.
        totals, kinds = (np.append(own[order], np.int32(1)) for own in (totals, kinds))
        marginals = _Marginals(np.append(keys[order], 0), totals, kinds)
        return marginals, np.array(discounts_for(np.sum(frequencies, 0).tolist()) or FIXED_DISCOUNTS)


def _survey(
    weights: LexicalWeights,
    sampler: Sampler,
    source: Sentences,
    target: Sentences,
    links: LinkedPlaces,
    place: int,
) -> tuple[tuple[Doubles, Doubles], Sample]:
    return weights.logs(source, target, links), sampler(source, target, links, place)


def _start_after(start: Start, logs: Doubles) -> Start:
    return Start(start.place + len(logs), float(running_sums(start.lexical_sum, logs)[-1]))


def _targets(extracted: list[Handle[ExtractedBlock]], part: int) -> tuple[Longs, Ints, Ints, Longs]:
    """Return one part of the marginals, and how many of its pairs have each count up to 4."""
    found = np.concatenate([block().targets.part_rows(part) for block in extracted])
    order = np.argsort(found["pair_key"])
    firsts = run_starts(found["pair_key"][order])[:-1]
    counts = np.add.reduceat(found["count"][order], firsts)
    keys, owners = np.unique(found["target_key"][order[firsts]], return_inverse=True)
    totals, kinds = np.bincount(owners, counts).astype(np.int32), np.bincount(owners).astype(np.int32)
    recurs = totals > 1
    return keys[recurs], totals[recurs], kinds[recurs], np.bincount(counts[counts < 5], minlength=5)


@dataclass(frozen=True)
class _PartScorer:
    """A picklable function that scores the pairs in one part of the source phrases."""

    extracted: list[Handle[ExtractedBlock]]
    marginals: _Marginals
    discounts: Doubles
    orientations: Orientations
    weights: Doubles
    limit: int
    is_large: bool

    def __call__(self, part: int) -> tuple[Longs, Entries]:
        """Return each entry's key, and the entries, whose `starts` are still lengths."""
        by_block = ([rows.part_rows(part) for rows in block()[:4]] for block in self.extracted)
        found, words, masks, source_keys = map(np.concatenate, zip(*by_block, strict=True))
        examples, pair_of = phrase_pairs.grouped(found, phrase_pairs.keys_of(found))
        counts = np.bincount(pair_of, found["count"]).astype(np.int64)
        keys, owners = np.unique(found["source_key"][examples], return_inverse=True)
        source_keys.sort()
        occurrences = source_keys.searchsorted(keys, "right") - source_keys.searchsorted(keys)

        is_wanted = found["keeps_brackets"][examples]
        if self.is_large:
            is_wanted &= (found["source_length"][examples] <= _LONGEST_SINGLETON) | (occurrences[owners] > 1)
        rows = np.flatnonzero(is_wanted)
        pairs, own = found.take(examples[rows]), owners[rows]
        totals, kinds = np.bincount(owners, counts).astype(np.int64), np.bincount(owners)
        sources = _Marginals(keys[own], totals[own], kinds[own])
        scores = self._scores(pairs, counts[rows], sources, occurrences[own])
        merits = (scores * self.weights).sum(1)
        # The order that hashes fell in must not settle ties.
        by_place = np.argsort(pairs["target_start"] * 256 + pairs["target_length"], kind="stable")
        kept = by_place[best_of_each(own[by_place], merits[by_place], self.limit)]
        pairs, rows = pairs.take(kept), rows[kept]

        lengths = pairs["target_length"].astype(np.int64)
        firsts = starts_of(found["target_length"])[examples[rows]]
        reordering = self.orientations.scores(
            count_orientations(pair_of, found, len(examples))[rows],
            count_orientations(owners[pair_of], found, len(keys))[owners[rows]],
            np.column_stack([pairs["first_word"], pairs["last_word"]]),
            words[np.column_stack([firsts, firsts + lengths - 1])],
        )
        places = ranges(firsts, lengths)
        values = scores[kept].astype(np.float16), reordering.astype(np.float16)
        return pairs["source_key"].copy(), Entries(*values, lengths, words[places], masks[places])

    def _scores(self, pairs: Records, counts: Longs, sources: _Marginals, occurrences: Longs) -> Doubles:
        """Return [pair, feature], by Kneser-Ney with back-off to lexical weights (Foster et al. 2006).

        `sources` and `occurrences` have a row for each pair, about its source phrase.
        """
        targets, lexical = self.marginals, (pairs["source_lexical"].copy(), pairs["target_lexical"].copy())
        # Searches in order stay in the processor's cache.
        order, found = np.argsort(pairs["target_key"]), np.empty(len(pairs), np.int64)
        found[order] = targets.keys[:-1].searchsorted(pairs["target_key"][order])
        found[targets.keys[found] != pairs["target_key"]] = -1
        discounted = counts - self.discounts[np.minimum(counts, 3)]

        def smoothed(totals: Ints | Longs, kinds: Ints | Longs, lower: Doubles) -> Doubles:
            shares: Doubles = (discounted + self.discounts[1] * kinds * np.exp(lower)) / totals
            return np.log(shares)

        return np.column_stack(
            [
                smoothed(targets.totals[found], targets.kinds[found], lexical[0]),
                lexical[0],
                smoothed(sources.totals, sources.kinds, lexical[1]),
                lexical[1],
                np.log(counts / (occurrences + 1)),
                -1 / counts,
                -pairs["source_unlinked"],
                -pairs["target_unlinked"],
            ]
        )
