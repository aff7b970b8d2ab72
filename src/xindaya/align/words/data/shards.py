"""Shards: before EM, store each cell's index into the translation table, so that EM looks nothing up.

A cell is a source position with a target position. A shard is a run of sentence pairs, which numbers its own
pairs of words: its parameters and counts then fit in the processor's cache.
"""

from typing import NamedTuple, Self

import numpy as np

from xindaya.align.words.data.cooccurrence import Occurrences, occurrences
from xindaya.align.words.data.sparse import WordPairs
from xindaya.compute.arrays import Ints, Longs, starts_of
from xindaya.compute.jit import inlined, kernel
from xindaya.compute.sentences import Sentences


class ShardView(NamedTuple):
    """A shard as one direction's model sees it: a given side, and a side that is generated from it."""

    generated: Sentences
    given: Sentences
    cells: Ints
    cell_starts: Longs
    is_forward: bool
    """Whether the generated side is the target."""
    longest: int

    def renumbered(self, generated: Ints, given: Ints) -> Self:
        """Return the view with a model's own word numbers, or classes, in place of the corpus's."""
        f, e = self.generated.renumbered(generated), self.given.renumbered(given)
        return self._replace(generated=f, given=e)


class Shard(NamedTuple):
    """Some sentence pairs of like length, with the pair of words in each of their cells."""

    numbers: Longs
    """Each sentence pair's place in its section of the corpus."""
    source: Sentences
    target: Sentences
    cell_starts: Longs  # [pair + 1]
    cells: Ints  # Each pair's [source + 1, target + 1] matrix of indices into `slots`, end to end.
    slots: Ints  # [the shard's pair of words]: its slot in the corpus's table

    @classmethod
    def of(cls, numbers: Longs, source: Sentences, target: Sentences, pairs: WordPairs) -> Self:
        """Number the cells of some sentence pairs, all of whose pairs of words are among `pairs`."""
        cell_starts = starts_of(np.diff(source.starts) * np.diff(target.starts))
        cells, slots = _number_cells(occurrences(source), source, target, cell_starts, pairs)
        return cls(numbers, source, target, cell_starts, cells, slots)

    def view(self, is_forward: bool) -> ShardView:
        """Return the shard as the forward or the reverse model sees it."""
        generated, given = (self.target, self.source) if is_forward else (self.source, self.target)
        return ShardView(generated, given, self.cells, self.cell_starts, is_forward, self.longest())

    def longest(self) -> int:
        """Return the length of the longest sentence on either side."""
        return int(max(self.source.lengths().max(), self.target.lengths().max()))


@inlined
def length(text: Sentences, pair: int) -> int:
    """Return the number of words in a sentence, without its NULL: m or l."""
    return text.starts[pair + 1] - text.starts[pair] - 1  # type: ignore[no-any-return]


@inlined
def word_at(text: Sentences, pair: int, position: int) -> int:
    """Return the word at a position of a sentence, where position 0 is NULL."""
    return text.words[text.starts[pair] + position]  # type: ignore[no-any-return]


@inlined
def cell(view: ShardView, pair: int, j: int, i: int) -> int:
    """Return the shard's number for the words f_j and e_i, which indexes its t and its counts."""
    if view.is_forward:
        place = i * (length(view.generated, pair) + 1) + j
    else:
        place = j * (length(view.given, pair) + 1) + i
    # An unsigned index spares the test for a negative one.
    return np.uint32(view.cells[np.uint64(view.cell_starts[pair] + place)])  # type: ignore[return-value]


@inlined
def _slot(pairs: WordPairs, row: int, column: int) -> int:
    """Find a pair of words in the table, by a binary search with no branch to mispredict."""
    slot, size = pairs.starts[row], pairs.starts[row + 1] - pairs.starts[row]
    while size > 1:
        half = size >> 1
        slot += half * (pairs.columns[slot + half] <= column)
        size -= half
    return slot  # type: ignore[no-any-return]


@kernel
def _number_cells(
    found: Occurrences, source: Sentences, target: Sentences, cell_starts: Longs, pairs: WordPairs
) -> tuple[Ints, Ints]:
    """Return a shard's `cells` and `slots`, working through one source word at a time."""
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
