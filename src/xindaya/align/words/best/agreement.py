"""Both directions' posteriors for each sentence pair, and the counts and links on which they agree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xindaya.align.words.best.settings import Settings
from xindaya.align.words.shards import View, cell, length, word_at
from xindaya.align.words.trellis import JumpCounts, Jumps, Trellis, backward, forward, set_jumps
from xindaya.compute.arrays import Doubles, Floats
from xindaya.compute.jit import helper, inlined, kernel

FERTILITIES = 5
MODEL_1, HMM, FERTILE_HMM = range(3)
_ZERO, _ONE = np.float32(0), np.float32(1)
_LEAST_JUMP_COUNTED = 0.01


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
        return cls(view, jumps, fertility, Trellis.of(view), sums, JumpCounts.of(jumps), np.zeros_like(fertility))


@kernel
def expect(ahead: Half, back: Half, scores: Floats, stage: int, settings: Settings, counts: Doubles, out: Floats) -> Doubles:
    """Add to the counts of links and of each half. Returns each direction's log likelihood ratio."""
    likelihoods = np.zeros(2)
    view = ahead.text
    P, Q = ahead.trellis.posterior, back.trellis.posterior
    for pair in range(len(view.cell_starts) - 1):
        m, l = length(view.generated, pair), length(view.given, pair)
        place = view.cell_starts[pair]
        for i in range(l + 1):
            for j in range(m + 1):
                number = np.uint32(view.cells[place])
                ahead.trellis.emission[j, i], back.trellis.emission[i, j] = scores[number, 0], scores[number, 1]
                place += 1
        for d in range(2):
            half = back if d else ahead
            mm, ll = (l, m) if d else (m, l)
            if stage == MODEL_1:
                likelihoods[d] += _model_1(half.trellis, mm, ll, settings.m1null)
            else:
                likelihoods[d] += _hmm(half, pair, mm, ll, 2.0 if stage == FERTILE_HMM else _LEAST_JUMP_COUNTED)
        if stage == FERTILE_HMM:
            for d in range(2):
                half = back if d else ahead
                mm, ll = (l, m) if d else (m, l)
                if settings.fert:
                    _weigh_fertility(half, mm, ll)
                if settings.cross:
                    O = P if d else Q
                    for j in range(1, mm + 1):
                        s = 0.0
                        for i in range(1, ll + 1):
                            half.trellis.emission[j, i] *= O[i, j] + settings.cross
                            s += O[i, j]
                        half.trellis.emission[j, 0] *= max(1 - s, 0) * settings.cross0 + settings.cross
            for d in range(2):
                half = back if d else ahead
                mm, ll = (l, m) if d else (m, l)
                forward(half.trellis, half.jumps, mm, ll)
                backward(half.trellis, half.jumps, mm, ll, half.jump_counts, _LEAST_JUMP_COUNTED)
        if stage != MODEL_1:
            _count_fertility(ahead, m, l)
            _count_fertility(back, l, m)
        if len(out):
            place = view.cell_starts[pair]
            for i in range(l + 1):
                for j in range(m + 1):
                    out[place, 0], out[place, 1] = P[j, i], Q[i, j]
                    place += 1
            continue
        for i in range(1, l + 1):
            for j in range(1, m + 1):
                both = P[j, i] * Q[i, j]
                if both > 1e-5:
                    c = both ** settings.power
                    if settings.nbw and stage == MODEL_1:
                        s = 0.0
                        if i > 1 and j > 1: s += np.sqrt(P[j - 1, i - 1] * Q[i - 1, j - 1])
                        if i < l and j < m: s += np.sqrt(P[j + 1, i + 1] * Q[i + 1, j + 1])
                        c *= (1 + settings.nbw * s)
                    counts[cell(view, pair, j, i)] += c
        for d in range(2):
            half = back if d else ahead
            mm, ll = (l, m) if d else (m, l)
            S, O = (Q, P) if d else (P, Q)
            for j in range(1, mm + 1):
                c = S[j, 0]
                if settings.nullmode == 1:
                    for i in range(1, ll + 1):
                        c *= 1 - O[i, j]
                elif settings.nullmode == 2:
                    c = _ONE
                    for i in range(1, ll + 1):
                        c -= np.sqrt(O[i, j] * S[j, i])
                elif settings.nullmode == 3:
                    c = _ONE
                    for i in range(1, ll + 1):
                        c *= 1 - O[i, j]
                counts[cell(half.text, pair, j, 0)] += max(c, 0)
    return likelihoods


@helper
def _model_1(trellis: Trellis, m: int, l: int, null: float) -> float:
    log_likelihood = 0.0
    for j in range(1, m + 1):
        total = _ZERO
        trellis.emission[j, 0] *= null
        for i in range(l + 1):
            total += trellis.emission[j, i]
        rescale = _ONE / total
        for i in range(l + 1):
            trellis.posterior[j, i] = trellis.emission[j, i] * rescale
        log_likelihood += np.log(total / np.float32(l + 1))
    return log_likelihood


@helper
def _hmm(half: Half, pair: int, m: int, l: int, floor: float) -> float:
    for j in range(m + 1):
        half.trellis.generated_classes[j] = word_at(half.text.generated, pair, j)
    for i in range(l + 1):
        half.trellis.given_classes[i] = word_at(half.text.given, pair, i)
    set_jumps(half.trellis, half.jumps, m, l)
    log_likelihood = forward(half.trellis, half.jumps, m, l)
    backward(half.trellis, half.jumps, m, l, half.jump_counts, floor)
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
