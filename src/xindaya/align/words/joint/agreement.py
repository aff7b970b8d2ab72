"""Alignment by agreement: both directions' posteriors, and the counts and the links on which they agree.

`s2t` is the forward HMM, which generates the target from the source, and `t2s` is the reverse one.
"""

from typing import NamedTuple, Self

import numpy as np

from xindaya.align.words.data.links import Links
from xindaya.align.words.data.shards import ShardView, length, word_at
from xindaya.align.words.shared import forward_backward as fb
from xindaya.align.words.shared.forward_backward import Batch, Flag, JumpCounts, Jumps, Trellis
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, inlined, kernel
from xindaya.compute.simd import LANES, Vector, broadcast, load, maximum, sqrt, store, where, zeros

FERTILITIES = 5
MODEL_1, HMM, FERTILE_HMM = range(3)
_LEAST_LINK_COUNTED = 1e-5
# Products of smaller posteriors would become denormal, which is slow.
_LEAST_POSTERIOR = 1e-8


class Hyperparameters(NamedTuple):
    """The constants that decide the links. Each aligner is saved with its own, under these names."""

    null: float = 0.15
    """The probability of a step to NULL."""
    pseudo_count: float = 1e-4
    """The amount added to the count of every pair of words."""
    discount: float = 0.7
    """The amount taken from each count, so that a sentence pair cannot vouch for its own links."""
    affinity_count: float = 2.0
    """How many links a like spelling or a dictionary entry is worth."""
    affinity_boost: float = 2.0
    """The score of such a pair is also multiplied by up to 1 plus this."""
    threshold: float = 0.5
    """The mean of the two posteriors that a link must pass."""
    one_way_threshold: float = 0.3
    """The same threshold for each word's best link, when one direction is asked for."""


class HmmState(NamedTuple):
    """One direction's parameters, workspace and counts for a shard. The words of `text` are word classes."""

    text: ShardView
    jumps: Jumps
    fertility: Doubles  # [class, phi]
    trellis: Trellis
    sums: Floats  # [j, phi, lane]: see `_sum_odds`
    own_fertility: Floats  # [phi, lane]: the row of `fertility` for the current e_i
    jump_counts: JumpCounts
    fertility_counts: Doubles

    @classmethod
    def of(cls, view: ShardView, jumps: Jumps, fertility: Doubles) -> Self:
        """Allocate the workspace and zero counts for a view."""
        room = Trellis.of(view), zeros(view.longest + 1, FERTILITIES), zeros(FERTILITIES)
        return cls(view, jumps, fertility, *room, JumpCounts.of(jumps), np.zeros_like(fertility))


@kernel
def expect(s2t: HmmState, t2s: HmmState, scores: Floats, stage: int, stride: int, counts: Doubles) -> Doubles:
    """Run the E step on a shard, and return each direction's log likelihood ratio.

    `scores` is [pair of words, direction]. The links on which the directions agree are added to `counts`.
    Jumps and fertilities are counted in one batch out of every `stride`.
    """
    likelihoods = np.zeros(2)
    for first in fb.batch_starts(s2t.text):
        batch, transposed = load_scores(s2t, t2s, scores, first)
        is_sampled = stage != MODEL_1 and first // LANES % stride == 0
        likelihoods[0] += infer(s2t, batch, stage, is_sampled)
        likelihoods[1] += infer(t2s, transposed, stage, is_sampled)
        if is_sampled:
            _count_fertility(s2t, batch)
            _count_fertility(t2s, transposed)
        # The emissions have been used, so their room is free.
        agreed = s2t.trellis.emission
        _agree(s2t.trellis.posterior, t2s.trellis.posterior, batch, agreed)
        _count_links(s2t.text, batch, agreed, counts)
    return likelihoods


@helper
def load_scores(s2t: HmmState, t2s: HmmState, scores: Floats, first: int) -> tuple[Batch, Batch]:
    """Start the same batch in both directions, with the lexical scores as emissions."""
    batch = fb.start_batch(s2t.trellis, s2t.text, first)
    transposed = fb.start_batch(t2s.trellis, t2s.text, first)
    for lane in range(LANES):
        pair = fb.pair_in(batch, lane)
        place = s2t.text.cell_starts[pair]
        for i in range(length(s2t.text.given, pair) + 1):
            for j in range(length(s2t.text.generated, pair) + 1):
                number = np.uint32(s2t.text.cells[np.uint64(place + j)])
                s2t.trellis.emission[j, i, lane] = scores[number, 0]
                t2s.trellis.emission[i, j, lane] = scores[number, 1]
            place += length(s2t.text.generated, pair) + 1
    return batch, transposed


@helper
def infer(side: HmmState, batch: Batch, stage: int, is_counted: Flag) -> float:
    """Fill in one direction's posteriors. Return the log likelihood ratio, before fertility is weighed."""
    trellis = side.trellis
    if stage == MODEL_1:
        _model_1(trellis, batch)
        return fb.log_likelihood(trellis, batch, np.bool_(False))
    for lane in range(LANES):
        pair = fb.pair_in(batch, lane)
        for j in range(length(side.text.generated, pair) + 1):
            trellis.generated_classes[j, lane] = word_at(side.text.generated, pair, j)
        for i in range(length(side.text.given, pair) + 1):
            trellis.given_classes[i, lane] = word_at(side.text.given, pair, i)
    fb.set_jumps(trellis, batch, side.jumps)
    fb.forward(trellis, batch, side.jumps)
    ratio = fb.log_likelihood(trellis, batch, side.jumps.has_end)
    if stage == FERTILE_HMM:
        fb.backward(trellis, batch, side.jumps, side.jump_counts, np.bool_(False))
        _weigh_fertility(side, batch)
        fb.forward(trellis, batch, side.jumps)
    fb.backward(trellis, batch, side.jumps, side.jump_counts, is_counted)
    return ratio


@helper
def _agree(s2t: Floats, t2s: Floats, batch: Batch, agreed: Floats) -> None:
    """Fill agreed[j, i] with the count of each link, from the product of its two posteriors.

    A word goes to NULL as far as its own model sends it there and the other model links nothing to it.
    """
    for i in range(1, batch.l + 1):
        store(load(t2s, i, 0), agreed, 0, i)
    store(0, agreed, 0, 0)
    for j in range(1, batch.m + 1):
        unlinked = load(s2t, j, 0)
        for i in range(1, batch.l + 1):
            one, other = load(s2t, j, i), load(t2s, i, j)
            both = maximum(one, _LEAST_POSTERIOR) * maximum(other, _LEAST_POSTERIOR)
            # The power 3/4: the plain product starves links of which the models are unsure.
            store(where(both > _LEAST_LINK_COUNTED, sqrt(both * sqrt(both)), 0), agreed, j, i)
            unlinked *= maximum(1 - other, 0)
            store(load(agreed, 0, i) * maximum(1 - one, 0), agreed, 0, i)
        store(unlinked, agreed, j, 0)


@helper
def _count_links(text: ShardView, batch: Batch, agreed: Floats, counts: Doubles) -> None:
    for lane in range(batch.size):
        place, m = text.cell_starts[batch.first + lane], length(text.generated, batch.first + lane)
        for i in range(length(text.given, batch.first + lane) + 1):
            for j in range(m + 1):
                counts[np.uint32(text.cells[np.uint64(place + j)])] += agreed[j, i, lane]
            place += m + 1


@helper
def _model_1(trellis: Trellis, batch: Batch) -> None:
    """Fill in the posteriors of IBM Model 1, in which every position is as likely."""
    for j in range(1, batch.m + 1):
        total = where(broadcast(j) > load(trellis.m), 1, 0)
        for i in range(batch.l + 1):
            total += load(trellis.emission, j, i)
        rescale = 1 / total
        for i in range(batch.l + 1):
            store(load(trellis.emission, j, i) * rescale, trellis.posterior, j, i)
        store(total / (load(trellis.l) + 1), trellis.step_totals, j)


@inlined
def _odds(probability: Vector) -> Vector:
    return where(probability > _LEAST_POSTERIOR, probability / (1.001 - probability), 0)


@helper
def _sum_odds(side: HmmState, m: int, i: int) -> None:
    """Set sums[j, phi] in proportion to the chance that e_i has phi links up to f_j, if independent."""
    for phi in range(FERTILITIES):
        store(int(phi == 0), side.sums, 0, phi)
    for j in range(1, m + 1):
        odds = _odds(load(side.trellis.posterior, j, i))
        store(1, side.sums, j, 0)
        for phi in range(1, FERTILITIES):
            store(load(side.sums, j - 1, phi) + odds * load(side.sums, j - 1, phi - 1), side.sums, j, phi)


@helper
def _weigh_fertility(side: HmmState, batch: Batch) -> None:
    """Scale each link by how likely its given word is to take one more, beside its other links."""
    trellis, sums, n = side.trellis, side.sums, side.own_fertility
    for i in range(1, batch.l + 1):
        for lane in range(LANES):
            for phi in range(FERTILITIES):
                n[phi, lane] = side.fertility[trellis.given_classes[i, lane], phi]
        _sum_odds(side, batch.m, i)
        # The others are summed from both ends, since taking a link out of the whole would lose the digits.
        after_1, after_2, after_3 = broadcast(0), broadcast(0), broadcast(0)
        for j in range(batch.m, 0, -1):
            before_1, before_2, before_3 = load(sums, j - 1, 1), load(sums, j - 1, 2), load(sums, j - 1, 3)
            one = before_1 + after_1
            two = before_2 + before_1 * after_1 + after_2
            three = before_3 + before_2 * after_1 + before_1 * after_2 + after_3
            with_link = load(n, 1) + one * load(n, 2) + two * load(n, 3) + three * load(n, 4)
            without = load(n, 0) + one * load(n, 1) + two * load(n, 2) + three * load(n, 3)
            factor = where(broadcast(i) > load(trellis.l), 1, with_link / without)
            store(load(trellis.emission, j, i) * factor, trellis.emission, j, i)
            odds = _odds(load(trellis.posterior, j, i))
            after_1, after_2, after_3 = after_1 + odds, after_2 + odds * after_1, after_3 + odds * after_2


@helper
def _count_fertility(side: HmmState, batch: Batch) -> None:
    for i in range(1, batch.l + 1):
        _sum_odds(side, batch.m, i)
        for lane in range(batch.size):
            if i <= side.trellis.l[lane]:
                word_class, total = side.trellis.given_classes[i, lane], 0.0
                for phi in range(FERTILITIES):
                    total += side.sums[batch.m, phi, lane]
                for phi in range(FERTILITIES):
                    side.fertility_counts[word_class, phi] += side.sums[batch.m, phi, lane] / total


class Choices(NamedTuple):
    """One direction's link for each word, and for each pair the log of those links' posteriors' product."""

    positions: Ints
    log_probabilities: Doubles


@kernel
def decode(
    s2t: HmmState, t2s: HmmState, scores: Floats, stage: int, settings: Hyperparameters
) -> tuple[Links, Choices, Choices]:
    """Return the links whose mean posterior passes the threshold, then each direction's own choices."""
    size = len(s2t.text.cell_starts) - 1
    forward_choices = Choices(np.zeros_like(s2t.text.generated.words), np.zeros(size))
    reverse_choices = Choices(np.zeros_like(t2s.text.generated.words), np.zeros(size))
    starts, positions = np.zeros(size + 1, np.int64), np.empty((len(s2t.text.cells), 2), np.int16)
    for first in fb.batch_starts(s2t.text):
        batch, transposed = load_scores(s2t, t2s, scores, first)
        infer(s2t, batch, stage, np.bool_(False))
        infer(t2s, transposed, stage, np.bool_(False))
        one, other = s2t.trellis.posterior, t2s.trellis.posterior
        for lane in range(batch.size):
            pair, end = first + lane, starts[first + lane]
            for i in range(1, length(s2t.text.given, pair) + 1):
                for j in range(1, length(s2t.text.generated, pair) + 1):
                    if one[j, i, lane] + other[i, j, lane] > 2 * settings.threshold:
                        positions[end, 0], positions[end, 1] = i - 1, j - 1
                        end += 1
            starts[pair + 1] = end
        _choose(s2t, other, batch, settings.one_way_threshold, forward_choices)
        _choose(t2s, one, transposed, settings.one_way_threshold, reverse_choices)
    return Links(starts, positions[: starts[-1]].copy()), forward_choices, reverse_choices


@helper
def _choose(
    side: HmmState, other_posterior: Floats, batch: Batch, threshold: float, choices: Choices
) -> None:
    """Link each generated word to the given word with the best mean posterior, or to NULL if none passes."""
    for lane in range(batch.size):
        pair = batch.first + lane
        for j in range(1, length(side.text.generated, pair) + 1):
            best, most = 0, 2 * threshold
            for i in range(1, length(side.text.given, pair) + 1):
                both = side.trellis.posterior[j, i, lane] + other_posterior[i, j, lane]
                if both > most:
                    best, most = i, both
            choices.positions[side.text.generated.starts[pair] + j] = best
            choices.log_probabilities[pair] += np.log(max(side.trellis.posterior[j, best, lane], 1e-12))
