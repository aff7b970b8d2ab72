"""Find once where each cell's pair of words is kept, so that training hashes and searches nothing.

A cell is a source position with a target position. A shard is a run of sentence pairs, which numbers its own
pairs of words: its parameters and counts then fit in the processor's cache.
"""

from __future__ import annotations

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from xindaya.align.words.bitext import Bitext
from xindaya.align.words.sparse import Pairs
from xindaya.compute.arrays import Ints, Longs, starts_of
from xindaya.compute.chunks import Runner, split_evenly
from xindaya.compute.jit import inlined, kernel
from xindaya.compute.sentences import Sentences
from xindaya.core.errors import InputError
from xindaya.core.progress import track

Result = TypeVar("Result")

MOST_CELLS_IN_MEMORY = 40_000_000
SMALLEST_SHARD, _LARGEST_SHARD = 1 << 16, 1 << 20


class View(NamedTuple):
    """A shard as one direction's model sees it."""

    generated: Sentences
    given: Sentences
    cells: Ints
    cell_starts: Longs
    is_forward: bool
    """Forward generates the target."""
    longest: int

    def renamed(self, generated: Ints, given: Ints) -> View:
        """With a model's own numbers, or classes, in place of the corpus's words."""
        return self._replace(
            generated=Sentences(generated[self.generated.words], self.generated.starts),
            given=Sentences(given[self.given.words], self.given.starts),
        )


class Shard(NamedTuple):
    numbers: Longs
    """Each sentence pair's place in the corpus."""
    source: Sentences
    target: Sentences
    cell_starts: Longs
    cells: Ints
    """For each sentence pair, a source-by-target matrix of indices into `slots`."""
    slots: Ints

    def view(self, is_forward: bool) -> View:
        generated, given = (self.target, self.source) if is_forward else (self.source, self.target)
        return View(generated, given, self.cells, self.cell_starts, is_forward, self.longest())

    def longest(self) -> int:
        return int(max(self.source.lengths().max(), self.target.lengths().max()))


class Index:
    """A bitext's pairs of words, and its shards. Sentence pairs with an empty side are in none."""

    def __init__(self, bitext: Bitext, runner: Runner) -> None:
        self.bitext, self.runner = bitext, runner
        source, target = bitext.source.sentences, bitext.target.sentences
        # Pairs of equal lengths share a table of positions, so they go together. The longest start first.
        order = np.lexsort((-target.lengths(), -source.lengths()))
        order = order[(source.lengths()[order] > 0) & (target.lengths()[order] > 0)]
        cell_starts = starts_of((source.lengths()[order] + 1) * (target.lengths()[order] + 1))
        self.size = int(cell_starts[-1])
        self.pairs = _find_pairs(bitext, runner)
        self._spill = _Spill() if self.size > MOST_CELLS_IN_MEMORY else None
        runs = [order[first:end] for first, end in split_evenly(cell_starts, SMALLEST_SHARD, _LARGEST_SHARD)]
        self._shards: list[Callable[[], Shard]] = []
        with track("Indexing", len(order), "pairs") as advance:
            for shard in runner.map(self._build, runs):
                self._shards.append(self._spill.keep(shard) if self._spill else partial(Shard, *shard))
                advance(len(shard.numbers))

    def generated_words(self, is_forward: bool) -> int:
        return int((self.bitext.target if is_forward else self.bitext.source).vocabulary.counts[1:].sum())

    def map(self, task: str, function: Callable[[Shard], Result]) -> Iterator[tuple[Shard, Result]]:
        def run(load: Callable[[], Shard]) -> tuple[Shard, Result]:
            shard = load()
            return shard, function(shard)

        with track(task, self.size, "cells") as advance:
            for shard, result in self.runner.map(run, self._shards):
                yield shard, result
                advance(len(shard.cells))

    def _build(self, numbers: Longs) -> Shard:
        source, target = (side.sentences.take(numbers) for side in self.bitext)
        cell_starts = starts_of(np.diff(source.starts) * np.diff(target.starts))
        cells, slots = _number_cells(_occurrences(source), source, target, cell_starts, self.pairs)
        return Shard(numbers, source, target, cell_starts, cells, slots)


class _Spill:
    """A nameless temporary file for the two large arrays of each shard."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, shard: Shard) -> Callable[[], Shard]:
        offset, small = self._file.tell(), shard[:-2]
        try:
            np.save(self._file, shard.cells)
            np.save(self._file, shard.slots)
        except OSError as error:
            raise InputError(
                f"A corpus this large is indexed on disk, and {tempfile.gettempdir()} is full ({error}). "
                "Set TMPDIR to a folder with more room."
            ) from error

        def load() -> Shard:
            with self._lock:
                self._file.seek(offset)
                return Shard(*small, np.load(self._file), np.load(self._file))

        return load


class _Occurrences(NamedTuple):
    """An inverted index: where each word stands, and in which sentence."""

    starts: Longs
    places: Ints
    sentences: Ints


def _occurrences(text: Sentences) -> _Occurrences:
    found = _Occurrences(
        starts_of(np.bincount(text.words, minlength=1)), np.empty_like(text.words), np.empty_like(text.words)
    )
    _fill_occurrences(text, found)
    return found


def _find_pairs(bitext: Bitext, runner: Runner) -> Pairs:
    found, width = _occurrences(bitext.source.sentences), len(bitext.target.vocabulary)

    def find(rows: tuple[int, int]) -> tuple[Longs, Ints]:
        lengths, keys = _partners(found, bitext.target.sentences, width, *rows)
        keys.sort()
        return lengths, keys.astype(np.int32)

    parts = runner.map(find, split_evenly(found.starts, 1 << 12, 1 << 16, count=16))
    lengths, columns = map(np.concatenate, zip(*parts, strict=True))
    return Pairs(starts_of(lengths), columns, width)


@inlined
def length(text: Sentences, pair: int) -> int:
    return text.starts[pair + 1] - text.starts[pair] - 1  # type: ignore[no-any-return]


@inlined
def word_at(text: Sentences, pair: int, position: int) -> int:
    return text.words[text.starts[pair] + position]  # type: ignore[no-any-return]


@inlined
def cell(view: View, pair: int, j: int, i: int) -> int:
    """The shard's number for the words f_j and e_i."""
    if view.is_forward:
        place = i * (length(view.generated, pair) + 1) + j
    else:
        place = j * (length(view.given, pair) + 1) + i
    # An unsigned index spares the test for a negative one.
    return np.uint32(view.cells[np.uint64(view.cell_starts[pair] + place)])  # type: ignore[return-value]


@kernel
def _fill_occurrences(text: Sentences, found: _Occurrences) -> None:
    free = found.starts.copy()
    for sentence in range(len(text.starts) - 1):
        for place in range(text.starts[sentence], text.starts[sentence + 1]):
            word = text.words[place]
            found.places[free[word]], found.sentences[free[word]] = place, sentence
            free[word] += 1


@kernel
def _partners(
    found: _Occurrences, target: Sentences, width: int, first: int, end: int
) -> tuple[Longs, Longs]:
    """How many target words each source word meets, and those pairs, with the row in the upper 32 bits."""
    room = 1
    for sentence in found.sentences[found.starts[first] : found.starts[end]]:
        room += length(target, sentence) + 1
    lengths, keys = np.empty(end - first, np.int64), np.empty(min(room, (end - first) * width + 1), np.int64)
    last_met = np.full(width, -1, np.int32)
    size = 0
    for row in range(first, end):
        before = size
        for sentence in found.sentences[found.starts[row] : found.starts[row + 1]]:
            for place in range(target.starts[sentence], target.starts[sentence + 1]):
                column = target.words[place]
                keys[size] = (row << 32) + np.int64(column)
                size += last_met[column] != row
                last_met[column] = row
        lengths[row - first] = size - before
    return lengths, keys[:size]


@inlined
def _slot(pairs: Pairs, row: int, column: int) -> int:
    """A binary search with no branch to mispredict."""
    slot, size = pairs.starts[row], pairs.starts[row + 1] - pairs.starts[row]
    while size > 1:
        half = size >> 1
        slot += half * (pairs.columns[slot + half] <= column)
        size -= half
    return slot  # type: ignore[no-any-return]


@kernel
def _number_cells(
    found: _Occurrences, source: Sentences, target: Sentences, cell_starts: Longs, pairs: Pairs
) -> tuple[Ints, Ints]:
    cells, slots = np.empty(cell_starts[-1], np.int32), np.empty(cell_starts[-1] + 1, np.int32)
    numbers = np.full(pairs.width, -1, np.int32)
    size = 0
    for row in range(len(found.starts) - 1):
        before = size
        for occurrence in range(found.starts[row], found.starts[row + 1]):
            pair = found.sentences[occurrence]
            position = found.places[occurrence] - source.starts[pair]
            shift = cell_starts[pair] + position * (length(target, pair) + 1) - target.starts[pair]
            for place in range(target.starts[pair], target.starts[pair + 1]):
                column = target.words[place]
                is_new = numbers[column] < before
                numbers[column] = size if is_new else numbers[column]
                cells[shift + place], slots[size] = numbers[column], column
                size += is_new
        for number in range(before, size):
            slots[number] = _slot(pairs, row, slots[number])
    return cells, slots[:size].copy()
