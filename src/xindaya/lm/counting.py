"""Count the n-grams of a text in linear time, with no hashing.

Take the places of the n-grams in sorted order, and deal each into the bucket of the word before it. That
sorts the (n + 1)-grams, as a pass of radix sort does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Ints, Longs, starts_of
from xindaya.compute.jit import kernel
from xindaya.lm.trie import BEGIN


class Counts(NamedTuple):
    """The n-grams of one order, sorted. Contexts and suffixes are indices in the order below."""

    contexts: Ints
    suffixes: Ints
    first_words: Ints
    counts: Ints


def count_ngrams(text: Ints, size: int, order: int) -> Iterator[Counts]:
    """`text` has BEGIN and END around each sentence, and every word is below `size`."""
    frequencies = np.bincount(text, minlength=size)
    buckets, nothing = starts_of(frequencies), np.zeros(size, np.int32)
    counts = Counts(nothing, nothing, np.arange(size, dtype=np.int32), frequencies.astype(np.int32))
    yield counts
    occurrences = _by_word(text, buckets)
    spare = np.empty_like(occurrences)
    for _ in range(1, order):
        counts = _extend(text, buckets, counts, occurrences, spare)
        yield counts


_PLACE, _NGRAM = range(2)


@kernel
def _by_word(text: Ints, buckets: Longs) -> Ints:
    occurrences, ends = np.empty((len(text), 2), np.int32), buckets.copy()
    for place in range(len(text)):
        word = text[place]
        occurrences[ends[word], _PLACE], occurrences[ends[word], _NGRAM] = place, word
        ends[word] += 1
    return occurrences


@kernel
def _extend(text: Ints, buckets: Longs, below: Counts, occurrences: Ints, dealt: Ints) -> Counts:
    """The next order. `occurrences` goes from listing those of `below` to listing its own."""
    ends, size = buckets.copy(), 0
    last_dealt = np.full(len(buckets), -1, np.int32)
    for index in range(below.counts.sum()):
        place, suffix = occurrences[index, _PLACE], occurrences[index, _NGRAM]
        if below.first_words[suffix] != BEGIN:
            word = text[place - 1]
            dealt[ends[word], _PLACE], dealt[ends[word], _NGRAM] = place - 1, suffix
            size += last_dealt[word] != suffix
            last_dealt[word] = suffix
            ends[word] += 1
    found = Counts(
        np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32), np.zeros(size, np.int32)
    )
    ngram, context, listed = -1, 0, 0
    for word in range(len(buckets) - 1):
        for index in range(buckets[word], ends[word]):
            suffix = dealt[index, _NGRAM]
            if index == buckets[word] or suffix != found.suffixes[ngram]:
                ngram += 1
                # The context has the same first word, and its suffix is the suffix's context.
                while below.first_words[context] != word or below.suffixes[context] != below.contexts[suffix]:
                    context += 1
                found.contexts[ngram], found.suffixes[ngram], found.first_words[ngram] = context, suffix, word
            found.counts[ngram] += 1
            occurrences[listed, _PLACE], occurrences[listed, _NGRAM] = dealt[index, _PLACE], ngram
            listed += 1
    return found
