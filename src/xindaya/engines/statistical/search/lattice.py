"""What the search is given: for some sentences, the ways to translate each span of words."""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Ints, Longs, starts_of
from xindaya.compute.jit import kernel
from xindaya.engines.statistical.table import best_of_each
from xindaya.lm.trie import ROOT, Trie, advance

LN_10 = float(np.log(10))
Tries = tuple[Trie, ...]


class Lattice(NamedTuple):
    """A place counts words through all the sentences. Spans of the same words share a list of candidates."""

    sentence_starts: Longs
    reach: Ints
    """For each place: while it is the first gap, no phrase may end past this word of its sentence."""
    zones: Ints
    """For the boundary before each place, and one more: the marks that enclose it, or -1 twice."""
    longest: int
    span_starts: Longs
    """At `place * longest + length - 1`, where the lists of that span start in `lists`."""
    lists: Longs
    word_starts: Longs
    words: Ints
    """Each candidate's target words."""
    tokens: Ints
    """The same, as each language model numbers them."""


class Ranking(NamedTuple):
    """The candidates under some weights."""

    starts: Longs
    candidates: Longs
    """Each list's best, best first."""
    scores: Doubles
    """Of what needs no context."""
    estimates: Doubles
    """With a guess at the rest: the language models without context, and the likeliest orientations."""
    reordering: Doubles
    """For each orientation from the previous phrase, then for each to the next."""
    best_backward: Doubles
    best_forward: Doubles


class Rules(NamedTuple):
    beam: int
    """How many hypotheses of a stack are extended."""
    pops: int
    """How many are scored to fill it."""
    distortion_limit: int
    jump_scores: Doubles
    distortion_weight: float
    model_weights: Doubles
    has_null: bool
    """Whether a candidate with no words is an IBM model's NULL, which has no place in the order."""


@kernel
def score_alone(trie: Trie, starts: Longs, tokens: Ints) -> Floats:
    """Each phrase's log probability with no context."""
    scores = np.zeros(len(starts) - 1, np.float32)
    for phrase in range(len(scores)):
        state = ROOT
        for place in range(starts[phrase], starts[phrase + 1]):
            score, state = advance(trie, state, tokens[place])
            scores[phrase] += score * LN_10
    return scores


@kernel
def weigh(values: Floats, first: int, weights: Doubles) -> Doubles:
    """The columns from `first` on, times a matrix. Unlike BLAS, it sums alike in any batch."""
    sums = np.zeros((len(values), weights.shape[1]))
    for row in range(len(values)):
        for feature in range(len(weights)):
            for column in range(weights.shape[1]):
                sums[row, column] += values[row, first + feature] * weights[feature, column]
    return sums


def ranked(list_sizes: Longs, scores: Doubles, guesses: Doubles, reordering: Doubles, limit: int) -> Ranking:
    """As in Moses, reordering has no say in which candidates are kept."""
    lists = np.repeat(np.arange(len(list_sizes)), list_sizes)
    kept = best_of_each(lists, scores + guesses, limit)
    backward, forward = (np.maximum.reduce(list(half)) for half in np.split(reordering.T, 2))
    estimates = scores + guesses + backward + forward
    kept = kept[np.lexsort((-estimates[kept], lists[kept]))]
    starts = starts_of(np.minimum(list_sizes, limit))
    return Ranking(starts, kept, scores, estimates, reordering, backward, forward)
