"""A corpus as shards: deal its pairs out by length, run a function on each shard, and put the links in order.

Pairs are sorted within sections of the corpus, so a shard draws on a bounded number of blocks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.align.words.links import Decoded, Links
from xindaya.align.words.meetings import find_pairs
from xindaya.align.words.shards import Shard
from xindaya.align.words.sparse import Pairs
from xindaya.compute.arrays import Longs, starts_of
from xindaya.compute.blocks import keeping, over
from xindaya.compute.chunks import Result, Runner, split_evenly
from xindaya.compute.scratch import Kept
from xindaya.compute.sentences import Sentences
from xindaya.core.progress import track

SMALLEST_SHARD, _LARGEST_SHARD = 1 << 16, 1 << 20
"""In cells."""
SECTION_PAIRS = 500_000
Decoder = Callable[[Shard], Decoded]


class _Section(NamedTuple):
    sources: list[Kept[Sentences]]
    targets: list[Kept[Sentences]]
    starts: Longs
    """Each block's first pair, counted within the section."""


class Index:
    """A bitext's pairs of words, and its shards. Sentence pairs with an empty side are in none."""

    def __init__(self, bitext: Bitext, runner: Runner) -> None:
        self.bitext, self.runner, self.size = bitext, runner, 0
        self.pairs = find_pairs(bitext, runner)
        self._sections: list[tuple[Longs, slice]] = []
        self._shards: list[Kept[Shard]] = []
        with track("Indexing", None, "shards") as advance:
            for shard in runner.spread(keeping(runner.shelf, partial(_build, self.pairs)), self._plan()):
                self._shards.append(shard)
                advance(1)

    def _plan(self) -> Iterator[tuple[_Section, Longs]]:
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

    def generated_words(self, is_forward: bool) -> int:
        return int((self.bitext.target if is_forward else self.bitext.source).vocabulary.counts[1:].sum())

    def map(self, task: str, function: Callable[[Shard], Result]) -> Iterator[tuple[Kept[Shard], Result]]:
        results = over(self.runner, task, function, self._shards)
        return ((self._shards[number], result) for number, result in enumerate(results))

    def links(self, decoder: Decoder | None) -> list[Kept[Decoded]]:
        """For each block. An index with no shards needs no decoder."""
        runner, shelf = self.runner, self.runner.shelf
        decode = decoder and keeping(shelf, partial(_numbered, decoder))
        found = list(over(runner, "Linking", decode, self._shards)) if decode else []
        blocks = (
            (found[shards], first, end)
            for starts, shards in self._sections
            for first, end in pairwise(starts)
        )
        return list(runner.spread(keeping(shelf, _collect), blocks, holds_gil=True))


def _sections_of(bitext: Bitext) -> Iterator[tuple[_Section, Longs]]:
    """Each with the lengths of its sources and of its targets."""
    (sources, targets), first, lengths, size = bitext.columns, 0, [], 0
    for end, (source, target) in enumerate(zip(sources, targets, strict=True), 1):
        lengths.append(np.stack([source().lengths(), target().lengths()]))
        size += lengths[-1].shape[1]
        if size >= SECTION_PAIRS or end == len(sources):
            starts = starts_of([block.shape[1] for block in lengths])
            yield _Section(sources[first:end], targets[first:end], starts), np.hstack(lengths)
            first, lengths, size = end, [], 0


def _build(pairs: Pairs, plan: tuple[_Section, Longs]) -> Shard:
    section, numbers = plan
    order = np.argsort(numbers)
    ordered, back = numbers[order], np.argsort(order)
    rows = np.split(ordered, ordered.searchsorted(section.starts[1:-1]))
    source, target = (
        Sentences.joined(
            [
                block().take(own - first)
                for block, own, first in zip(blocks, rows, section.starts, strict=False)
                if len(own)
            ]
        ).take(back)
        for blocks in (section.sources, section.targets)
    )
    return Shard.of(numbers, source, target, pairs)


def _numbered(decoder: Decoder, shard: Shard) -> tuple[Longs, Decoded]:
    return shard.numbers.copy(), decoder(shard)


def _collect(block: tuple[Sequence[Kept[tuple[Longs, Decoded]]], int, int]) -> Decoded:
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
