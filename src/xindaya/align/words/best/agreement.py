"""Both directions' posteriors for each sentence pair, and the counts on which they agree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xindaya.align.words.shards import View, length, word_at
from xindaya.align.words.trellis import (
    Batch,
    Flag,
    JumpCounts,
    Jumps,
    Trellis,
    backward,
    batch_starts,
    forward,
    log_likelihood,
    pair_in,
    set_jumps,
    start_batch,
)
from xindaya.compute.arrays import Doubles, Floats
from xindaya.compute.jit import helper, inlined, kernel
from xindaya.compute.lanes import LANES, Lanes, get, larger, put, root, spread, where, zeros

FERTILITIES = 5
MODEL_1, HMM, FERTILE_HMM = range(3)
_LEAST_LINK_COUNTED = 1e-5
# Products of smaller posteriors would become denormal, which is slow.
_LEAST_POSTERIOR = 1e-8


class Half(NamedTuple):
    """One direction's parameters, workspace and counts. The view's words are classes."""

    text: View
    jumps: Jumps
    fertility: Doubles
    trellis: Trellis
    sums: Floats
    own_fertility: Floats
    jump_counts: JumpCounts
    fertility_counts: Doubles

    @classmethod
    def of(cls, view: View, jumps: Jumps, fertility: Doubles) -> Half:
        room = Trellis.of(view), zeros(view.longest + 1, FERTILITIES), zeros(FERTILITIES)
        return cls(view, jumps, fertility, *room, JumpCounts.of(jumps), np.zeros_like(fertility))


@kernel
def expect(ahead: Half, back: Half, scores: Floats, stage: int, stride: int, counts: Doubles) -> Doubles:
    """Add to the counts of links and, for one batch in `stride`, to those of each half.

    Returns each direction's log likelihood ratio.
    """
    likelihoods = np.zeros(2)
    for first in batch_starts(ahead.text):
        batch, turned = load_scores(ahead, back, scores, first)
        is_sampled = stage != MODEL_1 and first // LANES % stride == 0
        likelihoods[0] += infer(ahead, batch, stage, is_sampled)
        likelihoods[1] += infer(back, turned, stage, is_sampled)
        if is_sampled:
            _count_fertility(ahead, batch)
            _count_fertility(back, turned)
        # The emissions have been used, so their room is free.
        agreed = ahead.trellis.emission
        _agree(ahead.trellis.posterior, back.trellis.posterior, batch, agreed)
        _count_links(ahead.text, batch, agreed, counts)
    return likelihoods


@helper
def load_scores(ahead: Half, back: Half, scores: Floats, first: int) -> tuple[Batch, Batch]:
    """Start the same batch in both directions."""
    batch, turned = start_batch(ahead.trellis, ahead.text, first), start_batch(back.trellis, back.text, first)
    for lane in range(LANES):
        pair = pair_in(batch, lane)
        place = ahead.text.cell_starts[pair]
        for i in range(length(ahead.text.given, pair) + 1):
            for j in range(length(ahead.text.generated, pair) + 1):
                number = np.uint32(ahead.text.cells[np.uint64(place + j)])
                ahead.trellis.emission[j, i, lane] = scores[number, 0]
                back.trellis.emission[i, j, lane] = scores[number, 1]
            place += length(ahead.text.generated, pair) + 1
    return batch, turned


@helper
def infer(half: Half, batch: Batch, stage: int, is_counted: Flag) -> float:
    """Fill the half's posteriors. Returns the log likelihood ratio, before fertility is weighed."""
    trellis = half.trellis
    if stage == MODEL_1:
        _model_1(trellis, batch)
        return log_likelihood(trellis, batch, np.bool_(False))
    for lane in range(LANES):
        pair = pair_in(batch, lane)
        for j in range(length(half.text.generated, pair) + 1):
            trellis.generated_classes[j, lane] = word_at(half.text.generated, pair, j)
        for i in range(length(half.text.given, pair) + 1):
            trellis.given_classes[i, lane] = word_at(half.text.given, pair, i)
    set_jumps(trellis, batch, half.jumps)
    forward(trellis, batch, half.jumps)
    ratio = log_likelihood(trellis, batch, half.jumps.has_end)
    if stage == FERTILE_HMM:
        backward(trellis, batch, half.jumps, half.jump_counts, np.bool_(False))
        _weigh_fertility(half, batch)
        forward(trellis, batch, half.jumps)
    backward(trellis, batch, half.jumps, half.jump_counts, is_counted)
    return ratio


@helper
def _agree(ahead: Floats, back: Floats, batch: Batch, agreed: Floats) -> None:
    """A word goes to NULL as far as its own model sends it there and the other links nothing to it."""
    for i in range(1, batch.l + 1):
        put(get(back, i, 0), agreed, 0, i)
    put(0, agreed, 0, 0)
    for j in range(1, batch.m + 1):
        unlinked = get(ahead, j, 0)
        for i in range(1, batch.l + 1):
            one, other = get(ahead, j, i), get(back, i, j)
            both = larger(one, _LEAST_POSTERIOR) * larger(other, _LEAST_POSTERIOR)
            # The power 3/4: the plain product starves links of which the models are unsure.
            put(where(both > _LEAST_LINK_COUNTED, root(both * root(both)), 0), agreed, j, i)
            unlinked *= larger(1 - other, 0)
            put(get(agreed, 0, i) * larger(1 - one, 0), agreed, 0, i)
        put(unlinked, agreed, j, 0)


@helper
def _count_links(text: View, batch: Batch, agreed: Floats, counts: Doubles) -> None:
    for lane in range(batch.size):
        place, m = text.cell_starts[batch.first + lane], length(text.generated, batch.first + lane)
        for i in range(length(text.given, batch.first + lane) + 1):
            for j in range(m + 1):
                counts[np.uint32(text.cells[np.uint64(place + j)])] += agreed[j, i, lane]
            place += m + 1


@helper
def _model_1(trellis: Trellis, batch: Batch) -> None:
    for j in range(1, batch.m + 1):
        total = where(spread(j) > get(trellis.m), 1, 0)
        for i in range(batch.l + 1):
            total += get(trellis.emission, j, i)
        rescale = 1 / total
        for i in range(batch.l + 1):
            put(get(trellis.emission, j, i) * rescale, trellis.posterior, j, i)
        put(total / (get(trellis.l) + 1), trellis.step_totals, j)


@inlined
def _odds(probability: Lanes) -> Lanes:
    return where(probability > _LEAST_POSTERIOR, probability / (1.001 - probability), 0)


@helper
def _sum_odds(half: Half, m: int, i: int) -> None:
    """sums[j, phi] is in proportion to the chance that e_i has phi links up to f_j, were they independent."""
    for phi in range(FERTILITIES):
        put(int(phi == 0), half.sums, 0, phi)
    for j in range(1, m + 1):
        odds = _odds(get(half.trellis.posterior, j, i))
        put(1, half.sums, j, 0)
        for phi in range(1, FERTILITIES):
            put(get(half.sums, j - 1, phi) + odds * get(half.sums, j - 1, phi - 1), half.sums, j, phi)


@helper
def _weigh_fertility(half: Half, batch: Batch) -> None:
    """Scale each link by how much its given word wants one more, beside the others that it has."""
    trellis, sums, n = half.trellis, half.sums, half.own_fertility
    for i in range(1, batch.l + 1):
        for lane in range(LANES):
            for phi in range(FERTILITIES):
                n[phi, lane] = half.fertility[trellis.given_classes[i, lane], phi]
        _sum_odds(half, batch.m, i)
        # The others are summed from both ends, since taking a link out of the whole would lose the digits.
        after_1, after_2, after_3 = spread(0), spread(0), spread(0)
        for j in range(batch.m, 0, -1):
            before_1, before_2, before_3 = get(sums, j - 1, 1), get(sums, j - 1, 2), get(sums, j - 1, 3)
            one = before_1 + after_1
            two = before_2 + before_1 * after_1 + after_2
            three = before_3 + before_2 * after_1 + before_1 * after_2 + after_3
            with_link = get(n, 1) + one * get(n, 2) + two * get(n, 3) + three * get(n, 4)
            without = get(n, 0) + one * get(n, 1) + two * get(n, 2) + three * get(n, 3)
            factor = where(spread(i) > get(trellis.l), 1, with_link / without)
            put(get(trellis.emission, j, i) * factor, trellis.emission, j, i)
            odds = _odds(get(trellis.posterior, j, i))
            after_1, after_2, after_3 = after_1 + odds, after_2 + odds * after_1, after_3 + odds * after_2


@helper
def _count_fertility(half: Half, batch: Batch) -> None:
    for i in range(1, batch.l + 1):
        _sum_odds(half, batch.m, i)
        for lane in range(batch.size):
            if i <= half.trellis.l[lane]:
                word_class, total = half.trellis.given_classes[i, lane], 0.0
                for phi in range(FERTILITIES):
                    total += half.sums[batch.m, phi, lane]
                for phi in range(FERTILITIES):
                    half.fertility_counts[word_class, phi] += half.sums[batch.m, phi, lane] / total
