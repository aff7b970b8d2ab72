"""Process a long text one block at a time, with the blocks in scratch storage."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from xindaya.compute.chunks import Result, Runner
from xindaya.compute.scratch import Handle, Scratch, in_memory
from xindaya.compute.sentences import NULL, NULL_SPELLING, NumberedText, Sentences, Vocabulary
from xindaya.core.progress import track

Item = TypeVar("Item")
Column = Sequence[Handle[Any]]
"""One handle for each block of a corpus. The columns of one corpus run in parallel."""
FEWEST_MERGED = 1 << 22


class StoredText(NamedTuple):
    """A text as one vocabulary and blocks of numbered sentences, each of which is loaded on demand."""

    vocabulary: Vocabulary
    blocks: list[Handle[Sentences]]


class TextMerger:
    """A builder of one `StoredText` from blocks that were numbered separately.

    Words are numbered in order of first appearance, so the result does not depend on the size of the blocks.
    """

    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._numbers = scratch, {NULL_SPELLING: NULL}
        self._counts = np.zeros(1, np.int64)
        self._blocks: list[Handle[Sentences]] = []

    def add(self, block: NumberedText) -> None:
        """Renumber the next block into the shared vocabulary, and store it."""
        known, (vocabulary, sentences) = self._numbers, block
        numbers = np.array([known.setdefault(word, len(known)) for word in vocabulary.words], np.int32)
        if len(known) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(known)))
        self._counts[numbers] += vocabulary.counts
        self._blocks.append(self._scratch.keep(sentences.renumbered(numbers)))

    def text(self) -> StoredText:
        """Return the blocks added so far, with their vocabulary."""
        counts = self._counts[: len(self._numbers)].copy()
        return StoredText(Vocabulary(list(self._numbers), counts), self._blocks)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Group items into lists of `size`, of which the last may be shorter."""
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def column_of(values: Iterable[Item]) -> list[Handle[Item]]:
    """Return a column of values that are in memory already, one for each block."""
    return list(map(in_memory, values))


def tracked(task: str, total: int | None, unit: str, items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items, and show progress by one unit for each."""
    with track(task, total, unit) as advance:
        for item in items:
            yield item
            advance(1)


def map_blocks(
    runner: Runner, task: str, function: Callable[..., Result], *columns: Column, holds_gil: bool = False
) -> Iterator[Result]:
    """Call a function with each block's value from every column, in parallel, and yield results in order."""
    results = runner.spread(partial(_opened, function), zip(*columns, strict=True), holds_gil=holds_gil)
    return tracked(task, len(columns[0]), "blocks", results)


def map_lazily(function: Callable[..., Result], *columns: Column) -> list[Handle[Result]]:
    """Return a column that is computed each time it is read, for steps that cost no more than reading."""
    return [partial(_opened, function, row) for row in zip(*columns, strict=True)]


def _opened(function: Callable[..., Result], row: Column) -> Result:
    return function(*(kept() for kept in row))


def spilling(scratch: Scratch, function: Callable[..., Result]) -> Callable[..., Handle[Result]]:
    """Wrap a function so that it puts its result in scratch storage and returns the handle."""
    return partial(_kept, scratch, function)


def _kept(scratch: Scratch, function: Callable[..., Result], *arguments: object) -> Handle[Result]:
    return scratch.keep(function(*arguments))


def merge_tables(
    parts: Iterable[Item], merge: Callable[[list[Item]], Item], size: Callable[[Item], int]
) -> Item:
    """Merge one or more tables into one, in bounded memory.

    Parts wait only until together they are as large as the table merged so far. `merge` gets that table
    first, and then the parts in order.
    """
    tables: list[Item] = []
    waiting = 0
    for part in parts:
        waiting += size(part) if tables else 0
        tables.append(part)
        if waiting >= max(size(tables[0]), FEWEST_MERGED):
            tables, waiting = [merge(tables)], 0
    return merge(tables) if len(tables) > 1 else tables[0]
