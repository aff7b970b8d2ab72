"""A long text in blocks on a shelf, which are worked on one at a time. Only its vocabulary is whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from xindaya.compute.chunks import Result, Runner
from xindaya.compute.scratch import Kept, Shelf
from xindaya.compute.sentences import NULL, NULL_SPELLING, Sentences, Side, Vocabulary
from xindaya.core.progress import track

Item = TypeVar("Item")
Column = Sequence[Kept[Any]]
"""A value for each block."""
FEWEST_MERGED = 1 << 22


class StoredSide(NamedTuple):
    vocabulary: Vocabulary
    blocks: list[Kept[Sentences]]


class Numberer:
    """Joins blocks that each have numbers of their own. Words are numbered in order of first appearance."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._numbers = shelf, {NULL_SPELLING: NULL}
        self._counts = np.zeros(1, np.int64)
        self._blocks: list[Kept[Sentences]] = []

    def add(self, block: Side) -> None:
        known, (vocabulary, sentences) = self._numbers, block
        numbers = np.array([known.setdefault(word, len(known)) for word in vocabulary.words], np.int32)
        if len(known) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(known)))
        self._counts[numbers] += vocabulary.counts
        self._blocks.append(self._shelf.keep(sentences.renamed(numbers)))

    def side(self) -> StoredSide:
        counts = self._counts[: len(self._numbers)].copy()
        return StoredSide(Vocabulary(list(self._numbers), counts), self._blocks)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def over(
    runner: Runner, task: str, function: Callable[..., Result], *columns: Column, holds_gil: bool = False
) -> Iterator[Result]:
    """Spread a function that takes a block's value from each column."""
    rows = zip(*columns, strict=True)
    with track(task, len(columns[0]), "blocks") as advance:
        for result in runner.spread(partial(_opened, function), rows, holds_gil=holds_gil):
            yield result
            advance(1)


def lazily(function: Callable[..., Result], *columns: Column) -> list[Kept[Result]]:
    """A column that is worked out whenever it is read, for steps that cost no more than reading does."""
    return [partial(_opened, function, row) for row in zip(*columns, strict=True)]


def _opened(function: Callable[..., Result], row: Column) -> Result:
    return function(*(kept() for kept in row))


def keeping(shelf: Shelf, function: Callable[..., Result]) -> Callable[..., Kept[Result]]:
    """The function, but leaving its result on the shelf."""
    return partial(_kept, shelf, function)


def _kept(shelf: Shelf, function: Callable[..., Result], *arguments: object) -> Kept[Result]:
    return shelf.keep(function(*arguments))


def merged(parts: Iterable[Item], merge: Callable[[list[Item]], Item], size: Callable[[Item], int]) -> Item:
    """Tables as one, of which there must be some. Those that wait never much outgrow the merged one.

    `merge` gets them in order, with the large one first.
    """
    tables: list[Item] = []
    waiting = 0
    for part in parts:
        waiting += size(part) if tables else 0
        tables.append(part)
        if waiting >= max(size(tables[0]), FEWEST_MERGED):
            tables, waiting = [merge(tables)], 0
    return merge(tables) if len(tables) > 1 else tables[0]
