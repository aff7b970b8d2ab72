"""Extract one block's phrase pairs with all that scoring needs, so that nothing reads the text again."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Bytes, Doubles, Ints, Longs, Records, ranges, record, run_starts, starts_of
from xindaya.compute.jit import kernel
from xindaya.compute.sentences import Sentences
from xindaya.engines.statistical.model.table import pair_keys
from xindaya.engines.statistical.training import extraction
from xindaya.engines.statistical.training.extraction import UNLINKED, Barred, LinkedPlaces, LinkedSide
from xindaya.engines.statistical.training.lexical_weights import LexicalWeights, running_sums
from xindaya.engines.statistical.training.partitioning import Partition, PartitionedRows

PAIR = record(
    source_key=np.int64,
    target_key=np.int64,
    source_lexical=np.float64,
    target_lexical=np.float64,
    source_start=np.int64,
    target_start=np.int64,
    first_word=np.int32,
    last_word=np.int32,
    count=np.int32,
    source_length=np.int8,
    target_length=np.int8,
    source_unlinked=np.int8,
    target_unlinked=np.int8,
    backward=np.uint8,
    forward=np.uint8,
    keeps_brackets=np.bool_,
)
"""A phrase pair with one pair of orientations: its `count` in one block, and its best example there."""
TARGET = record(target_key=np.int64, pair_key=np.int64, count=np.int64)


class Start(NamedTuple):
    """The totals before one side of a block: its words, and the sum of their lexical factors' logs."""

    place: int
    lexical_sum: float


class ExtractedBlock(NamedTuple):
    """The output of phrase extraction for one block, partitioned for scoring."""

    pairs: PartitionedRows
    words: PartitionedRows
    masks: PartitionedRows
    """The pairs' target words, each with a bit for each source word that it is linked to."""
    sources: PartitionedRows
    """The key of each occurrence of a source phrase, whether or not it has a translation there."""
    targets: PartitionedRows
    """The pairs again, partitioned by their target phrases."""


class _RunningSums(NamedTuple):
    """Running sums over one side of a block, with an entry before each place."""

    first_place: int
    words: Ints
    lexical: Doubles
    unlinked: Ints
    depths: NDArray[np.int8]
    """How many brackets are open, modulo 256."""

    @classmethod
    def of(
        cls, side: LinkedSide, text: Sentences, start: Start, logs: Doubles, changes: NDArray[np.int8]
    ) -> Self:
        return cls(
            start.place,
            side.words,
            running_sums(start.lexical_sum, logs),
            np.pad(side.highest == UNLINKED, (1, 0)).cumsum(dtype=np.int32),
            np.pad(changes[text.words], (1, 0)).cumsum(dtype=np.int8),
        )


@dataclass(frozen=True)
class BlockExtractor:
    """A picklable function that extracts, groups and partitions the phrase pairs of one block."""

    longest: int
    barred: Barred
    depth_changes: list[NDArray[np.int8]]
    lexicon: LexicalWeights
    partitions: list[Partition]

    def __call__(
        self, source: Sentences, target: Sentences, links: LinkedPlaces, starts: list[Start]
    ) -> ExtractedBlock:
        sides, (by_source, by_target) = links.sides(source, target, self.barred), self.partitions
        found = extraction.extract(*sides, np.arange(len(source.words)), self.longest)
        is_pair = found["target_end"] > 0
        keys = found["source_key"][~is_pair]
        sources = by_source.split(keys, source.words[found["source_start"][~is_pair]], keys)
        found = found.compress(is_pair)

        logs = self.lexicon.logs(source, target, links)
        one, other = map(_RunningSums.of, sides, (source, target), starts, logs, self.depth_changes)
        pairs = np.zeros(len(found), PAIR)
        _describe(found, extraction.orientations(*sides, found, self.longest), one, other, pairs)
        del found
        orientation = pairs["backward"].astype(np.int64) << 8 | pairs["forward"]
        examples, owners = grouped(pairs, pair_keys(keys_of(pairs), orientation))
        pairs = pairs.take(examples)
        pairs["count"] = np.bincount(owners)

        pairs, part_starts = by_source.split(pairs, pairs["first_word"], pairs["source_key"])
        firsts, lengths = pairs["target_start"] - starts[1].place, pairs["target_length"].astype(np.int64)
        places, word_starts = ranges(firsts, lengths), starts_of(lengths)[part_starts]
        origins = np.repeat(pairs["source_start"] - starts[0].place, lengths)
        link_starts = starts_of(np.bincount(links.target, minlength=len(target.words)))
        masks = _link_masks(places, origins, link_starts, links.source)
        targets = np.empty(len(pairs), TARGET)
        targets["target_key"], targets["count"] = pairs["target_key"], pairs["count"]
        targets["pair_key"] = keys_of(pairs)
        return ExtractedBlock(
            PartitionedRows(pairs, part_starts),
            PartitionedRows(target.words[places], word_starts),
            PartitionedRows(masks.astype(np.uint8) if self.longest <= 8 else masks, word_starts),
            sources,
            by_target.split(targets, target.words[firsts], targets["target_key"]),
        )


def keys_of(pairs: Records) -> Longs:
    """Return the hash of each phrase pair."""
    return pair_keys(pairs["source_key"], pairs["target_key"])


def grouped(pairs: Records, keys: Longs) -> tuple[Longs, Longs]:
    """Group rows by key. Return each group's earliest row of best lexical weight, and each row's group."""
    order = np.argsort(keys)
    return _examples(pairs, order, run_starts(keys[order]))


@kernel
def _examples(pairs: Records, order: Longs, starts: Longs) -> tuple[Longs, Longs]:
    examples, owners = order[starts[:-1]], np.empty_like(order)
    for group in range(len(examples)):
        best = -np.inf
        for index in range(starts[group], starts[group + 1]):
            row = order[index]
            owners[row] = group
            if starts[group + 1] - starts[group] > 1:
                one, other = pairs[row], pairs[examples[group]]
                weight = np.rint(1e3 * (one.source_lexical + one.target_lexical))
                is_earlier = (one.source_start, one.target_start) < (other.source_start, other.target_start)
                if weight > best or (weight == best and is_earlier):
                    best, examples[group] = weight, row
    return examples, owners


@kernel
def _describe(
    found: Records, seen: Bytes, source: _RunningSums, target: _RunningSums, pairs: Records
) -> None:
    """Fill in a PAIR for each occurrence, from the running sums and its orientations."""
    for index in range(len(found)):
        one, pair = found[index], pairs[index]
        start, end, first, after = one.source_start, one.source_end, one.target_start, one.target_end
        pair.source_key, pair.target_key = one.source_key, one.target_key
        pair.source_lexical = source.lexical[end] - source.lexical[start]
        pair.target_lexical = target.lexical[after] - target.lexical[first]
        pair.source_start, pair.target_start = start, first
        pair.source_start += source.first_place
        pair.target_start += target.first_place
        pair.first_word, pair.last_word = source.words[start], source.words[end - 1]
        pair.source_length, pair.target_length = end - start, after - first
        pair.source_unlinked = source.unlinked[end] - source.unlinked[start]
        pair.target_unlinked = target.unlinked[after] - target.unlinked[first]
        pair.backward, pair.forward = seen[index, 0], seen[index, 1]
        opened = np.int64(source.depths[end]) - source.depths[start]
        pair.keeps_brackets = (opened - target.depths[after] + target.depths[first]) % 256 == 0


@kernel
def _link_masks(places: Longs, origins: Longs, starts: Longs, sources: Longs) -> Ints:
    """Return for each target place a bit for each linked source word, counted from its phrase's origin."""
    masks = np.zeros(len(places), np.int32)
    for index in range(len(places)):
        for link in range(starts[places[index]], starts[places[index] + 1]):
            masks[index] |= 1 << (sources[link] - origins[index])
    return masks
