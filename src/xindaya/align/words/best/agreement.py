"""Both directions' posteriors for each sentence pair, and the counts on which they agree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xindaya.align.words.shards import View, cell, length, word_at
from xindaya.align.words.trellis import JumpCounts, Jumps, Trellis, backward, forward, set_jumps
from xindaya.compute.arrays import Doubles, Floats
from xindaya.compute.jit import helper, inlined, kernel

FERTILITIES = 5
MODEL_1, HMM, FERTILE_HMM = range(3)
_ZERO, _ONE = np.float32(0), np.float32(1)
_LEAST_JUMP_COUNTED, _LEAST_LINK_COUNTED = 0.01, 1e-5
NO_COUNTING = 2.0
"""No posterior passes this."""


class Half(NamedTuple):
    """One direction's parameters, workspace and counts. The view's words are classes."""

    text: View
    jumps: Jumps
    fertility: Doubles
    trellis: Trellis
    sums: Doubles
    jump_counts: JumpCounts
    fertility_counts: Doubles

    @classmethod
    def of(cls, view: View, jumps: Jumps, fertility: Doubles) -> Half:
        sums = np.zeros((view.longest + 1, FERTILITIES))
        return cls(
            view, jumps, fertility, Trellis.of(view), sums, JumpCounts.of(jumps), np.zeros_like(fertility)
        )


@kernel
def expect(ahead: Half, back: Half, scores: Floats, stage: int, stride: int, counts: Doubles) -> Doubles:
    """Add to the counts of links and, for one pair in `stride`, to those of each half.

    Returns each direction's log likelihood ratio.
    """
    likelihoods = np.zeros(2)
    for pair in range(len(ahead.text.cell_starts) - 1):
        m, l = length(ahead.text.generated, pair), length(ahead.text.given, pair)
        load_scores(ahead, back, scores, pair)
        is_sampled = stage != MODEL_1 and pair % stride == 0
        likelihoods[0] += infer(ahead, pair, stage, _LEAST_JUMP_COUNTED if is_sampled else NO_COUNTING)
        likelihoods[1] += infer(back, pair, stage, _LEAST_JUMP_COUNTED if is_sampled else NO_COUNTING)
        if is_sampled:
            _count_fertility(ahead, m, l)
            _count_fertility(back, l, m)
        for i in range(1, l + 1):
            for j in range(1, m + 1):
                both = ahead.trellis.posterior[j, i] * back.trellis.posterior[i, j]
                if both > _LEAST_LINK_COUNTED:
                    # The power 3/4: the plain product starves links of which the models are unsure.
                    counts[cell(ahead.text, pair, j, i)] += np.sqrt(both * np.sqrt(both))
        _count_nulls(ahead, back.trellis.posterior, pair, counts)
        _count_nulls(back, ahead.trellis.posterior, pair, counts)
    return likelihoods


@helper
def load_scores(ahead: Half, back: Half, scores: Floats, pair: int) -> None:
    place = ahead.text.cell_starts[pair]
    for i in range(length(ahead.text.given, pair) + 1):
        for j in range(length(ahead.text.generated, pair) + 1):
            number = np.uint32(ahead.text.cells[place])
            ahead.trellis.emission[j, i], back.trellis.emission[i, j] = scores[number, 0], scores[number, 1]
            place += 1


@helper
def infer(half: Half, pair: int, stage: int, least_counted: float) -> float:
    """Fill the half's posteriors. Returns the log likelihood ratio, before fertility is weighed."""
    m, l = length(half.text.generated, pair), length(half.text.given, pair)
    if stage == MODEL_1:
        return _model_1(half.trellis, m, l)
    for j in range(m + 1):
        half.trellis.generated_classes[j] = word_at(half.text.generated, pair, j)
    for i in range(l + 1):
        half.trellis.given_classes[i] = word_at(half.text.given, pair, i)
    set_jumps(half.trellis, half.jumps, m, l)
    log_likelihood = forward(half.trellis, half.jumps, m, l)
    if stage == FERTILE_HMM:
        backward(half.trellis, half.jumps, m, l, half.jump_counts, NO_COUNTING)
        _weigh_fertility(half, m, l)
        forward(half.trellis, half.jumps, m, l)
    backward(half.trellis, half.jumps, m, l, half.jump_counts, least_counted)
    return log_likelihood


@helper
def _count_nulls(half: Half, other_posterior: Floats, pair: int, counts: Doubles) -> None:
    """A word goes to NULL as far as its own model sends it there and the other links nothing to it."""
    for j in range(1, length(half.text.generated, pair) + 1):
        count = half.trellis.posterior[j, 0]
        for i in range(1, length(half.text.given, pair) + 1):
            count *= _ONE - other_posterior[i, j]
        counts[cell(half.text, pair, j, 0)] += max(count, _ZERO)


@helper
def _model_1(trellis: Trellis, m: int, l: int) -> float:
    log_likelihood = 0.0
    for j in range(1, m + 1):
        total = _ZERO
        for i in range(l + 1):
            total += trellis.emission[j, i]
        rescale = _ONE / total
        for i in range(l + 1):
            trellis.posterior[j, i] = trellis.emission[j, i] * rescale
        log_likelihood += np.log(total / np.float32(l + 1))
    return log_likelihood


@inlined
def _odds(probability: float) -> float:
    return probability / (1.001 - probability)


@helper
def _sum_odds(half: Half, m: int, l: int) -> None:
    """sums[i, phi] is in proportion to the chance that e_i has phi links, were they independent."""
    for i in range(1, l + 1):
        one = two = three = four = 0.0
        for j in range(1, m + 1):
            odds = _odds(half.trellis.posterior[j, i])
            one, two, three, four = one + odds, two + odds * one, three + odds * two, four + odds * three
        sums = half.sums[i]
        sums[0], sums[1], sums[2], sums[3], sums[4] = 1, one, two, three, four


@helper
def _weigh_fertility(half: Half, m: int, l: int) -> None:
    """Scale each link by how much its given word wants one more, beside the others that it has."""
    _sum_odds(half, m, l)
    for i in range(1, l + 1):
        n, sums = half.fertility[half.trellis.given_classes[i]], half.sums[i]
        for j in range(1, m + 1):
            odds = _odds(half.trellis.posterior[j, i])
            one = sums[1] - odds
            two = sums[2] - odds * one
            three = sums[3] - odds * two
            with_link = n[1] + one * n[2] + two * n[3] + three * n[4]
            half.trellis.emission[j, i] *= with_link / (n[0] + one * n[1] + two * n[2] + three * n[3])


@helper
def _count_fertility(half: Half, m: int, l: int) -> None:
    _sum_odds(half, m, l)
    for i in range(1, l + 1):
        sums = half.sums[i]
        rescale = 1 / (sums[0] + sums[1] + sums[2] + sums[3] + sums[4])
        for phi in range(FERTILITIES):
            half.fertility_counts[half.trellis.given_classes[i], phi] += sums[phi] * rescale
