"""The input of the search: the ways to translate each span of some sentences, and their scores."""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Ints, Longs, best_of_each, starts_of
from xindaya.compute.jit import kernel
from xindaya.lm.trie import ROOT, Trie, advance

LN_10 = float(np.log(10))
Tries = tuple[Trie, ...]


class Lattice(NamedTuple):
    """The candidates of each span of some sentences. Spans of the same words share a list of candidates.

    A place is a source word's index, counted through all the sentences.
    """

    sentence_starts: Longs  # [sentence + 1]: its first place
    reach: Ints  # [place]: while it is the first gap, no phrase may end past this word of its sentence
    zones: Ints  # [place + 1, 2]: the marks that enclose the boundary before it, or -1 twice
    longest: int  # The longest span that has a candidate.
    span_starts: Longs  # [place * longest + length - 1]: where that span's lists start in `lists`
    lists: Longs
    word_starts: Longs  # [candidate + 1]
    words: Ints  # [word]: the candidates' target words
    tokens: Ints  # [language model, word]: the same words, as each model numbers them


class Ranking(NamedTuple):
    """The candidates' scores under some weights, and the best candidates of each list."""

    starts: Longs  # [list + 1]
    candidates: Longs  # Each list's best, best first.
    scores: Doubles  # [candidate]: the part that needs no context
    estimates: Doubles  # [candidate]: plus the language models without context, and the best orientations
    reordering: Doubles  # [candidate, 2 * ORIENTATIONS]: from the previous phrase, then to the next
    best_backward: Doubles  # [candidate]
    best_forward: Doubles


class SearchConfig(NamedTuple):
    """The limits of the search, and the weights of the features that depend on context."""

    beam: int
    """How many hypotheses of a stack are extended."""
    pops: int
    """How many hypotheses are scored to fill a stack: the pop limit of cube pruning."""
    distortion_limit: int
    jump_scores: Doubles
    distortion_weight: float
    model_weights: Doubles
    has_null: bool
    """Whether a candidate with no words is an IBM model's NULL, which has no place in the order."""


@kernel
def score_alone(trie: Trie, starts: Longs, tokens: Ints) -> Floats:
    """Return each phrase's natural log probability under a language model, with no context."""
    scores = np.zeros(len(starts) - 1, np.float32)
    for phrase in range(len(scores)):
        state = ROOT
        for place in range(starts[phrase], starts[phrase + 1]):
            score, state = advance(trie, state, tokens[place])
            scores[phrase] += score * LN_10
    return scores


@kernel
def weigh(values: Floats, first: int, weights: Doubles) -> Doubles:
    """Multiply the columns from `first` on by a matrix. Unlike BLAS, this rounds alike in any batch."""
    sums = np.zeros((len(values), weights.shape[1]))
    for row in range(len(values)):
        for feature in range(len(weights)):
            for column in range(weights.shape[1]):
                sums[row, column] += values[row, first + feature] * weights[feature, column]
    return sums


def ranked(list_sizes: Longs, scores: Doubles, guesses: Doubles, reordering: Doubles, limit: int) -> Ranking:
    """Keep and sort each list's best `limit` candidates. As in Moses, reordering has no say in which stay."""
    lists = np.repeat(np.arange(len(list_sizes)), list_sizes)
    kept = best_of_each(lists, scores + guesses, limit)
    backward, forward = (np.maximum.reduce(list(half)) for half in np.split(reordering.T, 2))
    estimates = scores + guesses + backward + forward
    kept = kept[np.lexsort((-estimates[kept], lists[kept]))]
    starts = starts_of(np.minimum(list_sizes, limit))
    return Ranking(starts, kept, scores, estimates, reordering, backward, forward)
