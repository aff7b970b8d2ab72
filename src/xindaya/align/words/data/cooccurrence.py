"""The co-occurrence index: the pairs of words that share a sentence pair. Only those need a parameter."""

from functools import partial
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.bitext import Bitext
from xindaya.align.words.data.sparse import WordPairs
from xindaya.compute.arrays import Ints, Longs, starts_of
from xindaya.compute.blocks import map_blocks, merge_tables
from xindaya.compute.chunks import Runner, split_evenly
from xindaya.compute.jit import kernel
from xindaya.compute.sentences import Sentences


class Occurrences(NamedTuple):
    """An inverted index: where each word stands, and in which sentence."""

    starts: Longs
    places: Ints
    sentences: Ints


class _Partners(NamedTuple):
    """Source words, each with the target words that it occurs with.

    This has the shape of a bitext, so several are merged by finding their co-occurrences again.
    """

    words: Sentences
    partners: Sentences


def occurrences(text: Sentences) -> Occurrences:
    """Build the inverted index of some sentences."""
    starts = starts_of(np.bincount(text.words, minlength=1))
    found = Occurrences(starts, np.empty_like(text.words), np.empty_like(text.words))
    _fill_occurrences(text, found)
    return found


def find_pairs(bitext: Bitext, runner: Runner) -> WordPairs:
    """Find every source word and target word that co-occur, with each row's columns sorted."""
    height, width = map(len, bitext.vocabularies)
    lengths = np.zeros(height, np.int64)
    if not bitext.source.blocks:
        return WordPairs(starts_of(lengths), np.zeros(0, np.int32), width)

    def merge(parts: list[_Partners]) -> _Partners:
        words, partners = map(Sentences.joined, zip(*parts, strict=True))
        return _partners_in(width, words, partners, runner)

    parts = map_blocks(runner, "Pairing words", partial(_partners_in, width), *bitext.columns)
    found = merge_tables(parts, merge, lambda part: len(part.partners.words))
    lengths[found.words.words] = np.diff(found.partners.starts)
    pairs = WordPairs(starts_of(lengths), found.partners.words, width)
    runner.run(lambda rows: _sort_rows(pairs, *rows), pairs.row_ranges())
    return pairs


def _partners_in(width: int, source: Sentences, target: Sentences, runner: Runner | None = None) -> _Partners:
    found = occurrences(source)
    work = starts_of(np.diff(target.starts)[found.sentences])[found.starts]
    parts = (runner or Runner(1)).map(
        lambda rows: _partners(found, target, width, work[rows[1]] - work[rows[0]], *rows),
        split_evenly(work, 1 << 16, 1 << 24, count=8),
    )
    lengths, columns = map(np.concatenate, zip(*parts, strict=True))
    rows = np.flatnonzero(lengths).astype(np.int32)
    words = Sentences(rows, np.arange(len(rows) + 1, dtype=np.int64))
    return _Partners(words, Sentences(columns, starts_of(lengths[rows])))


def _sort_rows(pairs: WordPairs, first: int, end: int) -> None:
    columns = pairs.columns[pairs.starts[first] : pairs.starts[end]]
    keys = np.repeat(np.arange(end - first, dtype=np.int64) << 32, np.diff(pairs.starts[first : end + 1]))
    keys += columns
    keys.sort()
    columns[:] = keys


@kernel
def _fill_occurrences(text: Sentences, found: Occurrences) -> None:
    free = found.starts.copy()
    for sentence in range(len(text.starts) - 1):
        for place in range(text.starts[sentence], text.starts[sentence + 1]):
            word = text.words[place]
            found.places[free[word]], found.sentences[free[word]] = place, sentence
            free[word] += 1


@kernel
def _partners(
    found: Occurrences, target: Sentences, width: int, cells: int, first: int, end: int
) -> tuple[Longs, Ints]:
    """Return how many target words each of some source words occurs with, and those words."""
    lengths = np.empty(end - first, np.int64)
    columns = np.empty(min(cells, (end - first) * width) + 1, np.int32)
    last_row = np.full(width, -1, np.int32)
    size = 0
    for row in range(first, end):
        before = size
        for sentence in found.sentences[found.starts[row] : found.starts[row + 1]]:
            for column in target.words[target.starts[sentence] : target.starts[sentence + 1]]:
                columns[np.uint64(size)] = column
                size += last_row[np.uint32(column)] != row
                last_row[np.uint32(column)] = row
        lengths[row - first] = size - before
    return lengths, columns[:size]
