"""Count the n-grams of a text in linear time, with no hashing.

Take the places of the n-grams in sorted order, and put each into the bucket of the word before it. That
sorts the (n + 1)-grams, as a pass of radix sort does. The counts of a long text's blocks are then merged.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Ints, Longs, starts_of
from xindaya.compute.blocks import merge_tables
from xindaya.compute.jit import inlined, kernel
from xindaya.core.errors import InputError
from xindaya.lm.trie import BEGIN, MOST_NGRAMS

_PAST_ALL_KEYS = 2**63 - 1
_PLACE, _NGRAM = range(2)


class Counts(NamedTuple):
    """The n-grams of one order, sorted. Contexts and suffixes are indices in the order below."""

    contexts: Ints
    suffixes: Ints
    first_words: Ints
    counts: Ints


def count_ngrams(text: Ints, size: int, order: int) -> Iterator[Counts]:
    """Yield the counts of each order from 1 up.

    `text` has BEGIN and END around each sentence, and every word's number is below `size`.
    """
    frequencies = np.bincount(text, minlength=size)
    buckets, nothing = starts_of(frequencies), np.zeros(size, np.int32)
    counts = Counts(nothing, nothing, np.arange(size, dtype=np.int32), frequencies.astype(np.int32))
    yield counts
    occurrences = _by_word(text, buckets)
    spare = np.empty_like(occurrences)
    for _ in range(1, order):
        counts = _extend(text, buckets, counts, occurrences, spare)
        yield counts


def total_counts(parts: Iterable[list[Counts]]) -> list[Counts]:
    """Sum the counts of a text's blocks, each of which is a list with an entry for each order."""
    return merge_tables(parts, _added, lambda part: sum(len(order.counts) for order in part))


def _added(parts: list[list[Counts]]) -> list[Counts]:
    """Merge the counts of some blocks. The parts are emptied on the way, to spare memory."""
    if len(parts) == 1:
        return parts[0]
    # Halves of like size keep each n-gram from being copied often.
    sizes = np.cumsum([len(part[-1].counts) for part in parts])
    middle = min(int(sizes.searchsorted(sizes[-1] / 2)) + 1, len(parts) - 1)
    ones, others = _added(parts[:middle]), _added(parts[middle:])
    words = ones.pop(0)
    orders = [words._replace(counts=words.counts + others.pop(0).counts)]
    one_places = other_places = words.first_words
    while ones:
        if len(ones[0].counts) + len(others[0].counts) > MOST_NGRAMS:
            raise InputError(f"A language model counts up to {MOST_NGRAMS:,} n-grams. Lower its order.")
        order, one_places, other_places = _merge(ones.pop(0), one_places, others.pop(0), other_places)
        orders.append(order)
    return orders


@kernel
def _merge(ones: Counts, ones_below: Ints, others: Counts, others_below: Ints) -> tuple[Counts, Ints, Ints]:
    """Merge two blocks' n-grams of one order, and return also where each block's n-grams went.

    `ones_below` and `others_below` say where the n-grams of the order below went.
    """
    room = len(ones.counts) + len(others.counts)
    contexts, suffixes = np.empty(room, np.int32), np.empty(room, np.int32)
    first_words, counts = np.empty(room, np.int32), np.empty(room, np.int32)
    one_places, other_places = np.empty(len(ones.counts), np.int32), np.empty(len(others.counts), np.int32)
    one = other = size = 0
    while one + other < room:
        one_key, other_key = _key(ones, ones_below, one), _key(others, others_below, other)
        key, counts[size] = min(one_key, other_key), 0
        if one_key == key:
            contexts[size], one_places[one] = ones_below[ones.contexts[one]], size
            counts[size] += ones.counts[one]
            one += 1
        if other_key == key:
            contexts[size], other_places[other] = others_below[others.contexts[other]], size
            counts[size] += others.counts[other]
            other += 1
        first_words[size], suffixes[size] = key >> 32, key & 0xFFFFFFFF
        size += 1
    both = Counts(contexts[:size], suffixes[:size], first_words[:size], counts[:size])
    return both, one_places, other_places


@inlined
def _key(ngrams: Counts, below: Ints, index: int) -> int:
    """Return the sort key of an n-gram: its first word, and then its suffix."""
    if index == len(ngrams.counts):
        return _PAST_ALL_KEYS
    return (np.int64(ngrams.first_words[index]) << 32) + below[ngrams.suffixes[index]]  # type: ignore[no-any-return]


@kernel
def _by_word(text: Ints, buckets: Longs) -> Ints:
    """Return [occurrence, 2]: the place and the unigram of each token, sorted by word."""
    occurrences, ends = np.empty((len(text), 2), np.int32), buckets.copy()
    for place in range(len(text)):
        word = text[place]
        occurrences[ends[word], _PLACE], occurrences[ends[word], _NGRAM] = place, word
        ends[word] += 1
    return occurrences


@kernel
def _extend(text: Ints, buckets: Longs, below: Counts, occurrences: Ints, bucketed: Ints) -> Counts:
    """Count the next order. `occurrences` goes from listing those of `below` to listing the new ones."""
    ends, size = buckets.copy(), 0
    last_suffix = np.full(len(buckets), -1, np.int32)
    for index in range(below.counts.sum()):
        place, suffix = occurrences[index, _PLACE], occurrences[index, _NGRAM]
        if below.first_words[suffix] != BEGIN:
            word = text[place - 1]
            bucketed[ends[word], _PLACE], bucketed[ends[word], _NGRAM] = place - 1, suffix
            size += last_suffix[word] != suffix
            last_suffix[word] = suffix
            ends[word] += 1
    found = Counts(
        np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32), np.zeros(size, np.int32)
    )
    ngram, context, listed = -1, 0, 0
    for word in range(len(buckets) - 1):
        for index in range(buckets[word], ends[word]):
            suffix = bucketed[index, _NGRAM]
            if index == buckets[word] or suffix != found.suffixes[ngram]:
                ngram += 1
                # The context has the same first word, and its suffix is the suffix's context.
                while below.first_words[context] != word or below.suffixes[context] != below.contexts[suffix]:
                    context += 1
                found.contexts[ngram], found.suffixes[ngram], found.first_words[ngram] = context, suffix, word
            found.counts[ngram] += 1
            occurrences[listed, _PLACE], occurrences[listed, _NGRAM] = bucketed[index, _PLACE], ngram
            listed += 1
    return found
