"""Word classes by the exchange algorithm (Kneser and Ney 1993; Och 1999).

Each word in turn goes to the class that makes a bigram model over classes fit the text best.
"""

from typing import NamedTuple

import numpy as np

from xindaya.align.words.bitext import NULL, Side
from xindaya.compute.arrays import Ints, Longs, starts_of
from xindaya.compute.jit import helper, inlined, kernel

CLASSES = 50
"""They count from 1. Class 0 is for the ends of a sentence, and for unknown words."""
_ROUNDS = 5
_WORDS_AT_ONCE = 2000


class _Neighbours(NamedTuple):
    """For each word, the different words that follow it, or that precede it, and how often."""

    starts: Longs
    words: Longs
    counts: Longs

    @classmethod
    def of(cls, words: Ints, others: Ints, size: int) -> "_Neighbours":
        keys, counts = np.unique(words.astype(np.int64) * size + others, return_counts=True)
        return cls(starts_of(np.bincount(keys // size, minlength=size)), keys % size, counts)


def induce_classes(side: Side) -> Ints:
    """Each word's class, and a last one for unknown words."""
    size, counts = len(side.vocabulary), side.vocabulary.counts
    text = np.append(side.sentences.words, NULL)
    following, preceding = (
        _Neighbours.of(text[:-1], text[1:], size),
        _Neighbours.of(text[1:], text[:-1], size),
    )
    order = np.argsort(-counts[1:], kind="stable") + 1
    classes = np.zeros(size + 1, np.int32)
    classes[order] = np.minimum(np.arange(1, size), CLASSES)
    width = CLASSES + 1
    bigrams = np.bincount(classes[text[:-1]] * width + classes[text[1:]], minlength=width**2).reshape(
        width, width
    )
    for _ in range(_ROUNDS):
        for first in range(0, len(order), _WORDS_AT_ONCE):
            _exchange(order[first : first + _WORDS_AT_ONCE], following, preceding, classes, bigrams)
    return classes


class _Context(NamedTuple):
    """How often each class follows and precedes one word, and how often the word follows itself."""

    after: Longs
    before: Longs
    repeats: int
    total: int


@kernel
def _exchange(
    words: Longs, following: _Neighbours, preceding: _Neighbours, classes: Ints, bigrams: Longs
) -> None:
    after, before, sizes = np.zeros(CLASSES + 1, np.int64), np.zeros(CLASSES + 1, np.int64), bigrams.sum(1)
    for word in words:
        repeats, total = _by_class(following, word, classes, after)
        _by_class(preceding, word, classes, before)
        context, chosen = _Context(after, before, repeats, total), classes[word]
        _add(bigrams, sizes, context, chosen, -1)
        best = _gain(bigrams, sizes, context, chosen)
        for candidate in range(1, CLASSES + 1):
            gain = _gain(bigrams, sizes, context, candidate)
            if gain > best + 1e-6:
                best, chosen = gain, candidate
        classes[word] = chosen
        _add(bigrams, sizes, context, chosen, 1)


@helper
def _by_class(neighbours: _Neighbours, word: int, classes: Ints, counts: Longs) -> tuple[int, int]:
    for word_class in range(CLASSES + 1):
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
def _add(bigrams: Longs, sizes: Longs, context: _Context, word_class: int, sign: int) -> None:
    for other in range(CLASSES + 1):
        bigrams[word_class, other] += sign * context.after[other]
        bigrams[other, word_class] += sign * context.before[other]
    bigrams[word_class, word_class] += sign * context.repeats
    sizes[word_class] += sign * context.total


@helper
def _gain(bigrams: Longs, sizes: Longs, context: _Context, word_class: int) -> float:
    """The rise in sum N(c, d) log N(c, d) - 2 sum N(c) log N(c) if the word joins the class."""
    within = context.after[word_class] + context.before[word_class] + context.repeats
    gain = _rise(bigrams[word_class, word_class], within) - 2 * _rise(sizes[word_class], context.total)
    for other in range(CLASSES + 1):
        if other != word_class:
            gain += _rise(bigrams[word_class, other], context.after[other])
            gain += _rise(bigrams[other, word_class], context.before[other])
    return gain


@inlined
def _rise(count: int, more: int) -> float:
    if not more:
        return 0.0
    return (count + more) * np.log(count + more) - count * np.log(max(count, 1))  # type: ignore[no-any-return]
