"""A corpus indexed for EM: sort its pairs into shards by length, work on each, and restore their order.

Pairs are sorted within sections of the corpus, so a shard draws on a bounded number of blocks.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.bitext import Bitext
from xindaya.align.words.data.cooccurrence import find_pairs
from xindaya.align.words.data.links import Decoded, Links
from xindaya.align.words.data.shards import Shard
from xindaya.align.words.data.sparse import WordPairs
from xindaya.compute.arrays import Longs, starts_of
from xindaya.compute.blocks import map_blocks, spilling, tracked
from xindaya.compute.chunks import Result, Runner, split_evenly
from xindaya.compute.scratch import Handle
from xindaya.compute.sentences import Sentences

SMALLEST_SHARD, _LARGEST_SHARD = 1 << 16, 1 << 20
"""The bounds on a shard's size, in cells."""
SECTION_PAIRS = 500_000
Linker = Callable[[Shard], Decoded]
"""A function that links the words of one shard."""


class _Section(NamedTuple):
    """A run of blocks whose pairs are sorted together."""

    sources: list[Handle[Sentences]]
    targets: list[Handle[Sentences]]
    starts: Longs
    """Each block's first pair, counted within the section."""


class CorpusIndex:
    """A bitext's co-occurring words (`pairs`) and its shards, which hold `size` cells in all.

    A sentence pair with an empty side is in no shard.
    """

    def __init__(self, bitext: Bitext, runner: Runner) -> None:
        self.bitext, self.runner, self.size = bitext, runner, 0
        self.pairs = find_pairs(bitext, runner)
        self._sections: list[tuple[Longs, slice]] = []
        shards = runner.spread(spilling(runner.scratch, partial(_build, self.pairs)), self._plan())
        self._shards = list(tracked("Indexing", None, "shards", shards))

    def _plan(self) -> Iterator[tuple[_Section, Longs]]:
        """Yield each shard's section, and the numbers of its pairs within that."""
        planned = 0
        for section, (source, target) in _sections_of(self.bitext):
            # Pairs of equal lengths share a table of positions, so they go together. The longest start first.
            order = np.lexsort((-target, -source))
            order = order[(source[order] > 0) & (target[order] > 0)]
            cell_starts = starts_of((source[order] + 1) * (target[order] + 1))
            runs = split_evenly(cell_starts, SMALLEST_SHARD, _LARGEST_SHARD)
            self.size += int(cell_starts[-1])
            self._sections.append((section.starts, slice(planned, planned := planned + len(runs))))
            yield from ((section, order[first:end]) for first, end in runs)

    def map(self, task: str, function: Callable[[Shard], Result]) -> Iterator[tuple[Handle[Shard], Result]]:
        """Call a function on each shard, in parallel, and yield each shard's handle with its result."""
        results = map_blocks(self.runner, task, function, self._shards)
        return ((self._shards[number], result) for number, result in enumerate(results))

    def links(self, decoder: Linker | None) -> list[Handle[Decoded]]:
        """Link every shard, and return the links block by block, in the corpus's order.

        An index with no shards needs no decoder.
        """
        runner, scratch = self.runner, self.runner.scratch
        decode = decoder and spilling(scratch, partial(_numbered, decoder))
        found = list(map_blocks(runner, "Linking", decode, self._shards)) if decode else []
        blocks = (
            (found[shards], first, end)
            for starts, shards in self._sections
            for first, end in pairwise(starts)
        )
        return list(runner.spread(spilling(scratch, _collect), blocks, holds_gil=True))


def _sections_of(bitext: Bitext) -> Iterator[tuple[_Section, Longs]]:
    """Yield each section, with the lengths of its sentences as [side, pair]."""
    (sources, targets), first, lengths, size = bitext.columns, 0, [], 0
    for end, (source, target) in enumerate(zip(sources, targets, strict=True), 1):
        lengths.append(np.stack([source().lengths(), target().lengths()]))
        size += lengths[-1].shape[1]
        if size >= SECTION_PAIRS or end == len(sources):
            starts = starts_of([block.shape[1] for block in lengths])
            yield _Section(sources[first:end], targets[first:end], starts), np.hstack(lengths)
            first, lengths, size = end, [], 0


def _build(pairs: WordPairs, plan: tuple[_Section, Longs]) -> Shard:
    section, numbers = plan
    order = np.argsort(numbers)
    ordered, back = numbers[order], np.argsort(order)
    rows = np.split(ordered, ordered.searchsorted(section.starts[1:-1]))

    def gathered(blocks: list[Handle[Sentences]]) -> Sentences:
        wanted = zip(blocks, rows, section.starts, strict=False)
        parts = [block().take(own - first) for block, own, first in wanted if len(own)]
        return Sentences.joined(parts).take(back)

    return Shard.of(numbers, gathered(section.sources), gathered(section.targets), pairs)


def _numbered(decoder: Linker, shard: Shard) -> tuple[Longs, Decoded]:
    return shard.numbers.copy(), decoder(shard)


def _collect(block: tuple[Sequence[Handle[tuple[Longs, Decoded]]], int, int]) -> Decoded:
    """Gather one block's links from the shards of its section."""
    shards, first, end = block
    # The first row is empty, for the pairs that are in no shard.
    parts, size = [Sentences(np.zeros(0, np.int32), np.zeros(2, np.int64))], 1
    rows, log_probabilities = np.zeros(end - first, np.int64), np.full(end - first, np.nan)
    for shard in shards:
        numbers, decoded = shard()
        own = np.flatnonzero((numbers >= first) & (numbers < end))
        places = numbers[own] - first
        parts.append(decoded.links.as_rows().take(own))
        rows[places] = np.arange(size, size := size + len(own))
        if decoded.log_probabilities is not None:
            log_probabilities[places] = decoded.log_probabilities[own]
    return Decoded(Links.of_rows(Sentences.joined(parts).take(rows)), log_probabilities)
