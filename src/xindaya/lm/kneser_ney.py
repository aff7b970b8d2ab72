"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), in the form of Heafield et al. (2013)."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.blocks import StoredText, map_blocks
from xindaya.compute.chunks import Runner
from xindaya.compute.jit import kernel
from xindaya.compute.sentences import NumberedText, Sentences, Vocabulary
from xindaya.core.errors import InputError
from xindaya.core.progress import track
from xindaya.lm.counting import Counts, count_ngrams, total_counts
from xindaya.lm.trie import BEGIN, MARKERS, MOST_NGRAMS, UNKNOWN, Level, Ngrams, delimited

FIXED_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
"""The fallback discounts for the counts 0, 1, 2, and 3 or more."""


class Estimate(NamedTuple):
    """A trained model, and the orders whose counts were too few to give discounts."""

    ngrams: Ngrams
    fixed_orders: list[int]


def estimate_for(side: NumberedText, order: int, prune: Sequence[int] = ()) -> Estimate:
    """Train a model on a text in memory, one order at a time, so that not all its counts are held."""
    if len(side.sentences.words) + len(side.sentences.starts) > MOST_NGRAMS:
        raise InputError(f"A language model learns from up to {MOST_NGRAMS:,} words. Give it less text.")
    numbers, words = _model_words(side.vocabulary)
    orders = count_ngrams(delimited(numbers[side.sentences.words], side.sentences.starts), len(words), order)
    return _estimate(orders, words, order, prune)


def estimate_by_blocks(side: StoredText, order: int, prune: Sequence[int], runner: Runner) -> Estimate:
    """Train the same model as `estimate_for` on a text that is read one block at a time."""
    numbers, words = _model_words(side.vocabulary)
    count = partial(_count_block, numbers, len(words), order)
    orders = total_counts(map_blocks(runner, "Counting n-grams", count, side.blocks))
    return _estimate((orders.pop(0) for _ in range(order)), words, order, prune)


def _model_words(vocabulary: Vocabulary) -> tuple[Ints, list[str]]:
    """Return each word's number in the model, and the model's words. A marker in the text is unknown."""
    is_word = np.array([word not in MARKERS for word in vocabulary.words]) & (vocabulary.counts > 0)
    is_word[0] = False
    numbers = np.where(is_word, np.cumsum(is_word) + len(MARKERS) - 1, UNKNOWN).astype(np.int32)
    return numbers, [*MARKERS, *compress(vocabulary.words, is_word)]


def _count_block(numbers: Ints, size: int, order: int, block: Sentences) -> list[Counts]:
    return list(count_ngrams(delimited(numbers[block.words], block.starts), size, order))


def _estimate(orders: Iterator[Counts], words: Sequence[str], order: int, prune: Sequence[int]) -> Estimate:
    """Smooth and prune the counts, from the unigrams up, and build the trie.

    An n-gram that occurs at most `prune[n - 1]` times is dropped. The last threshold serves the higher
    orders.
    """
    thresholds = [*prune, *[max(prune, default=0)] * order]
    levels: list[Level] = []
    fixed_orders, first_node = [], 1
    counts = next(orders)
    with track("Smoothing n-grams", order, "orders") as advance:
        for n in range(1, order + 1):
            above = next(orders, None)
            adjusted, is_kept = _adjusted(counts, above), counts.counts > thresholds[n - 1]
            if n == 1:
                adjusted[BEGIN], is_kept[: len(MARKERS)] = 0, True
                words = list(compress(words, is_kept))
                # Below the unigrams is a uniform choice among the words that can be predicted.
                probabilities, numbers = np.array([1 / (len(words) - 1)], np.float32), np.zeros(1, np.int32)
            discounts = discounts_for([int(np.count_nonzero(adjusted == count)) for count in range(5)])
            if discounts is None:
                fixed_orders.append(n)
            probabilities, weights = _interpolate(
                counts, adjusted, is_kept, np.array(discounts or FIXED_DISCOUNTS), probabilities
            )
            kept = slice(None) if is_kept.all() else is_kept
            contexts, suffixes = numbers[counts.contexts[kept]], numbers[counts.suffixes[kept]]
            scores = np.log10(probabilities[kept])
            if n == 1:
                last_words, scores[BEGIN] = np.arange(len(words), dtype=np.int32), 0
            else:
                last_words, suffixes = levels[-1].words[suffixes], suffixes + first_node
                levels[-1].backoffs[:] = np.log10(weights[numbers >= 0])
                first_node += len(levels[-1].words)
            levels.append(Level(contexts, last_words, suffixes, scores, np.zeros_like(scores)))
            numbers = np.where(is_kept, np.cumsum(is_kept, dtype=np.int32) - 1, -1)
            counts = above or counts
            advance(1)
    return Estimate(Ngrams.of(levels, words), fixed_orders)


def _adjusted(counts: Counts, above: Counts | None) -> Ints:
    """Return Kneser-Ney's continuation counts: how many distinct words precede each n-gram.

    The highest order, and n-grams that start a sentence, keep their plain counts.
    """
    if above is None:
        return counts.counts.copy()
    before = np.bincount(above.suffixes, minlength=len(counts.counts)).astype(np.int32)
    return np.where(counts.first_words == BEGIN, counts.counts, before)


def discounts_for(n: Sequence[int]) -> tuple[float, ...] | None:
    """Return the discounts of Chen and Goodman's equation 26, where `n[c]` items have the count c.

    Return None if they are not all positive, as in a tiny text or one with few distinct words.
    """
    if not all(n[1:4]):
        return None
    y = n[1] / (n[1] + 2 * n[2])
    discounts = [count - (count + 1) * y * n[count + 1] / n[count] for count in (1, 2, 3)]
    return (0.0, *discounts) if min(discounts) > 0 else None


@kernel
def _interpolate(
    ngrams: Counts, counts: Ints, is_kept: NDArray[np.bool_], discounts: Doubles, below: Floats
) -> tuple[Floats, Floats]:
    """Return p(w | h) = (c(hw) - D) / c(h) + gamma(h) p(w | h') for each n-gram, and each gamma(h).

    The back-off weight gamma(h) is the share that discounts and pruning take from h. `below` holds p(w | h').
    """
    probabilities, gamma = np.empty(len(counts), np.float32), np.ones(len(below), np.float32)
    start = 0
    while start < len(counts):
        context, end, total, freed = ngrams.contexts[start], start, 0.0, 0.0
        while end < len(counts) and ngrams.contexts[end] == context:
            total += counts[end]
            freed += discounts[min(counts[end], 3)] if is_kept[end] else counts[end]
            end += 1
        gamma[context] = freed / total
        for ngram in range(start, end):
            own = counts[ngram] - discounts[min(counts[ngram], 3)]
            probabilities[ngram] = (own + freed * below[ngrams.suffixes[ngram]]) / total
        start = end
    return probabilities, gamma
