"""Word classes by the exchange algorithm (Kneser and Ney 1993; Och 1999).

Each word in turn goes to the class that makes a bigram model over classes fit the text best.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Ints, Longs, starts_of
from xindaya.compute.blocks import StoredText, map_blocks
from xindaya.compute.chunks import Runner
from xindaya.compute.cooccurrences import Cooccurrences
from xindaya.compute.jit import helper, inlined, kernel
from xindaya.compute.sentences import NULL, Sentences

_ROUNDS = 5
_WORDS_AT_ONCE = 2000
_TABULATED = 1 << 16


class _Neighbours(NamedTuple):
    """The distinct words that follow each word, or that precede it, and how often they do."""

    starts: Longs
    words: Longs
    counts: Longs

    @classmethod
    def of(cls, bigrams: Cooccurrences, size: int) -> "_Neighbours":
        return cls(starts_of(np.bincount(bigrams.rows(), minlength=size)), bigrams.columns(), bigrams.counts)


class _Totals(NamedTuple):
    """The counts of the class bigram model, with a table of n log n for small n."""

    bigrams: Longs  # [c, d]: N(c, d)
    sizes: Longs  # [c]: N(c)
    n_log_n: Doubles


def induce_classes(side: StoredText, count: int, runner: Runner) -> Ints:
    """Cluster a text's words into `count` classes, and return each word's class, from 1.

    Class 0 is for the ends of a sentence, and for one extra entry at the end that stands for unknown words.
    """
    size, width = len(side.vocabulary), count + 1
    pairs = Cooccurrences.total(map_blocks(runner, "Counting neighbours", _bigrams, side.blocks))
    following, preceding = _Neighbours.of(pairs, size), _Neighbours.of(pairs.transposed(), size)
    order = np.argsort(-side.vocabulary.counts[1:], kind="stable") + 1
    classes = np.zeros(size + 1, np.int32)
    classes[order] = np.minimum(np.arange(1, size), count)
    bigrams = np.bincount(classes[pairs.rows()] * width + classes[pairs.columns()], pairs.counts, width**2)
    bigrams, n = bigrams.astype(np.int64).reshape(width, width), np.arange(_TABULATED, dtype=np.float64)
    totals = _Totals(bigrams, bigrams.sum(1), n * np.log(np.maximum(n, 1)))
    for _ in range(_ROUNDS):
        for first in range(0, len(order), _WORDS_AT_ONCE):
            _exchange(order[first : first + _WORDS_AT_ONCE], following, preceding, classes, totals)
    return classes


def _bigrams(block: Sentences) -> Cooccurrences:
    return Cooccurrences.of(block.words, np.append(block.words[1:], NULL))


class _Context(NamedTuple):
    """The neighbours of one word: how often each class follows and precedes it, and it follows itself."""

    after: Longs
    before: Longs
    repeats: int
    total: int


@kernel
def _exchange(
    words: Longs, following: _Neighbours, preceding: _Neighbours, classes: Ints, totals: _Totals
) -> None:
    """Move each of the words in turn to the class that raises the likelihood most."""
    width = len(totals.sizes)
    after, before, gains = np.zeros(width, np.int64), np.zeros(width, np.int64), np.zeros(width)
    for word in words:
        repeats, total = _by_class(following, word, classes, after)
        _by_class(preceding, word, classes, before)
        context, chosen = _Context(after, before, repeats, total), classes[word]
        _add(totals, context, chosen, -1)
        _class_gains(totals, context, gains)
        for candidate in range(1, width):
            if gains[candidate] > gains[chosen] + 1e-6:
                chosen = candidate
        classes[word] = chosen
        _add(totals, context, chosen, 1)


@helper
def _by_class(neighbours: _Neighbours, word: int, classes: Ints, counts: Longs) -> tuple[int, int]:
    """Sum a word's neighbours by class into `counts`. Return its repeats and its total count."""
    for word_class in range(len(counts)):
        counts[word_class] = 0
    repeats = total = 0
    for entry in range(neighbours.starts[word], neighbours.starts[word + 1]):
        total += neighbours.counts[entry]
        if neighbours.words[entry] == word:
            repeats = neighbours.counts[entry]
        else:
            counts[classes[neighbours.words[entry]]] += neighbours.counts[entry]
    return repeats, total


@helper
def _add(totals: _Totals, context: _Context, word_class: int, sign: int) -> None:
    """Put a word into a class, or with the sign -1 take it out."""
    for d in range(len(totals.sizes)):
        totals.bigrams[word_class, d] += sign * context.after[d]
        totals.bigrams[d, word_class] += sign * context.before[d]
    totals.bigrams[word_class, word_class] += sign * context.repeats
    totals.sizes[word_class] += sign * context.total


@helper
def _class_gains(totals: _Totals, context: _Context, gains: Doubles) -> None:
    """Compute the rise in sum N(c, d) log N(c, d) - 2 sum N(c) log N(c) if the word joins each class."""
    bigrams, after, before = totals.bigrams, context.after, context.before
    for c in range(len(gains)):
        gains[c] = _rise(totals, bigrams[c, c], after[c] + before[c] + context.repeats)
        gains[c] -= 2 * _rise(totals, totals.sizes[c], context.total)
    for d in range(len(gains)):
        # Most words stand beside few classes.
        for c in range(len(gains) if after[d] or before[d] else 0):
            if c != d and after[d]:
                gains[c] += _rise(totals, bigrams[c, d], after[d])
            if c != d and before[d]:
                gains[c] += _rise(totals, bigrams[d, c], before[d])


@inlined
def _rise(totals: _Totals, count: int, more: int) -> float:
    """Return how much n log n rises when n goes from `count` to `count + more`."""
    if count + more < _TABULATED:
        return float(totals.n_log_n[count + more] - totals.n_log_n[count])
    return float((count + more) * np.log(count + more) - count * np.log(max(count, 1)))
