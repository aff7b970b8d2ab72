"""Hill climbing for Models 3 to 5, whose sum over all alignments has no closed form.

A neighbour of an alignment moves one word to another link, or swaps the links of two words. Training climbs
to an alignment that no neighbour beats, and counts it with its neighbours (Och and Ney 2003, section 3.1).
"""

from typing import NamedTuple, Self

import numpy as np

from xindaya.align.words.classic.distortion import Cepts, Distortion, place
from xindaya.align.words.data.shards import ShardView, cell, length, word_at
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, inlined, kernel

FERTILITIES = 10
"""The size of n. The last entry stands for that many words or more, each further one half as likely."""
COUNT_GIVEN, CLIMB, CLIMB_AND_COUNT, SCORE_GIVEN = range(4)
_LAST = FERTILITIES - 1
# Rounding must not let two equally good alignments beat each other in turn.
_LEAST_GAIN = 1 + 1e-9


class ClimbModel(NamedTuple):
    """The parameters of Model 3, 4 or 5, apart from t, and the limits on its search."""

    n: Doubles  # [given word, phi]
    p1: float
    generated_classes: Ints
    given_classes: Ints
    distortion: Distortion
    least_promise: float
    """A neighbour is skipped unless its words and fertilities alone give it more than these odds."""
    least_counted: float
    """A neighbour with less than this share of the neighbourhood is not counted separately."""


class ClimbCounts(NamedTuple):
    """The expected counts of one shard, apart from those of distortion."""

    links: Doubles  # [the shard's pair of words]
    fertilities: Doubles  # [place in the shard's given words, phi]
    null: Doubles  # [2]: for p0 and p1, the words after which NULL added no word, and added one


class Climber(NamedTuple):
    """The workspace for one pair: its current alignment, and the move and swap matrices of Och and Ney."""

    alignment: Cepts
    t: Floats  # [j, i]
    fertility: Doubles  # [i, phi]: the factor for e_i having phi + 1 words, over that for phi
    moves: Doubles  # [j, i]: the probability after moving f_j to i, over the probability now
    swaps: Doubles  # [j, j']: the same after swapping the links of f_j and f_j'

    @classmethod
    def of(cls, view: ShardView) -> Self:
        """Allocate room for the longest pair of a shard."""
        size = view.longest + 1
        return cls(Cepts.of(view.longest), np.zeros((size, size), np.float32), *np.zeros((3, size, size)))


@kernel
def visit(
    view: ShardView, t: Floats, model: ClimbModel, climber: Climber, a: Ints, task: int, counts: ClimbCounts
) -> Doubles:
    """Climb from, count or score each pair's alignment in `a`, as the task says, and leave the result there.

    Return the log probability of each alignment, or of its neighbourhood if that was counted.
    """
    scores, alignment = np.empty(len(view.cell_starts) - 1), climber.alignment
    for pair in range(len(scores)):
        m, l = length(view.generated, pair), length(view.given, pair)
        start = view.generated.starts[pair]
        for j in range(1, m + 1):
            for i in range(l + 1):
                climber.t[j, i] = t[cell(view, pair, j, i)]
        _set_up(view, pair, model, climber, a[start:])
        if task != SCORE_GIVEN:
            _make_possible(climber, m, l)
        if task in (CLIMB, CLIMB_AND_COUNT):
            _climb(model, climber, pair, m, l)
        scores[pair] = _log_probability(view, pair, model, climber)
        if task == COUNT_GIVEN:
            _count(view, pair, model, alignment, 1.0, counts)
        elif task == CLIMB_AND_COUNT:
            scores[pair] += np.log(_count_neighbourhood(view, pair, model, climber, counts))
        for j in range(1, m + 1):
            a[start + j] = alignment.a[j]
    return scores


@helper
def _set_up(view: ShardView, pair: int, model: ClimbModel, climber: Climber, a: Ints) -> None:
    """Load a pair's alignment, classes and fertility factors into the climber."""
    alignment, m, l = climber.alignment, length(view.generated, pair), length(view.given, pair)
    for i in range(l + 1):
        alignment.phi[i], alignment.given_classes[i] = 0, model.given_classes[word_at(view.given, pair, i)]
    for j in range(1, m + 1):
        alignment.a[j] = a[j]
        alignment.generated_classes[j] = model.generated_classes[word_at(view.generated, pair, j)]
        alignment.phi[a[j]] += 1
    odds = model.p1 / (1 - model.p1) ** 2
    for phi in range(m):
        # From C(m - phi, phi) p0^(m - 2 phi) p1^phi, which is equation 31 of Brown et al. (1993).
        ways = max(m - 2 * phi, 0) * max(m - 2 * phi - 1, 0)
        climber.fertility[0, phi] = ways * odds / ((phi + 1) * (m - phi))
    for i in range(1, l + 1):
        n = model.n[word_at(view.given, pair, i)]
        for phi in range(m):
            ratio = (n[phi + 1] / n[phi] if phi < _LAST else 1.0) * (0.5 if phi + 1 >= _LAST else 1.0)
            # Only Model 3 can place a cept's words in any order, which gives phi! ways.
            climber.fertility[i, phi] = ratio * (phi + 1) if model.distortion.model == 3 else ratio


@helper
def _log_probability(view: ShardView, pair: int, model: ClimbModel, climber: Climber) -> float:
    """Return log P(f, a | e) for the climber's alignment: distortion, fertility and translation."""
    alignment, m, l = climber.alignment, length(view.generated, pair), length(view.given, pair)
    total = place(model.distortion, alignment, pair, m, l, 0.0)
    for i in range(l + 1):
        total += np.log(model.n[word_at(view.given, pair, i), 0]) if i else m * np.log(1 - model.p1)
        for phi in range(alignment.phi[i]):
            total += np.log(climber.fertility[i, phi])
    for j in range(1, m + 1):
        total += np.log(np.float64(climber.t[j, alignment.a[j]]))
    return total


@inlined
def _move(alignment: Cepts, j: int, i: int) -> int:
    """Link f_j to i, and return where it was linked before."""
    before = alignment.a[j]
    alignment.a[j] = i
    alignment.phi[before] -= 1
    alignment.phi[i] += 1
    return before  # type: ignore[no-any-return]


@inlined
def _swap(alignment: Cepts, j: int, j2: int) -> None:
    alignment.a[j], alignment.a[j2] = alignment.a[j2], alignment.a[j]


@helper
def _make_possible(climber: Climber, m: int, l: int) -> None:
    """Unlink words from NULL until it has at most half of them, choosing those that lose least."""
    alignment, t = climber.alignment, climber.t
    while 2 * alignment.phi[0] > m:
        best, best_j, best_i = -1.0, 0, 0
        for j in range(1, m + 1):
            for i in range(1, l + 1):
                if alignment.a[j] == 0 and (not best_j or t[j, i] / t[j, 0] > best):
                    best, best_j, best_i = t[j, i] / t[j, 0], j, i
        _move(alignment, best_j, best_i)


@helper
def _climb(model: ClimbModel, climber: Climber, pair: int, m: int, l: int) -> None:
    """Take each word's best neighbour in turn, until a whole round changes nothing."""
    j = unchanged = 0
    log_d = place(model.distortion, climber.alignment, pair, m, l, 0.0)
    # The bound is never met by sound tables; it keeps a damaged one from looping for ever.
    for _ in range(100 * m):
        j = j % m + 1
        if _improve(model, climber, pair, m, l, j, log_d):
            log_d, unchanged = place(model.distortion, climber.alignment, pair, m, l, 0.0), 0
        elif (unchanged := unchanged + 1) == m:
            break


@inlined
def _improve(model: ClimbModel, climber: Climber, pair: int, m: int, l: int, j: int, log_d: float) -> bool:
    """Score every move and swap of f_j, take the best if it is a gain, and return whether it was."""
    alignment, t = climber.alignment, climber.t
    now = alignment.a[j]
    best, best_i, best_j2 = _LEAST_GAIN, -1, 0
    leaving = 1 / (t[j, now] * climber.fertility[now, alignment.phi[now] - 1])
    for i in range(l + 1):
        gain = 0.0 if i == now else leaving * t[j, i] * climber.fertility[i, alignment.phi[i]]
        climber.moves[j, i] = 0
        if gain > model.least_promise:
            _move(alignment, j, i)
            gain *= np.exp(place(model.distortion, alignment, pair, m, l, 0.0) - log_d)
            _move(alignment, j, now)
            climber.moves[j, i] = gain
            if gain > best:
                best, best_i = gain, i
    for j2 in range(j + 1, m + 1):
        i = alignment.a[j2]
        gain = np.float64(t[j, i]) * t[j2, now] / (np.float64(t[j, now]) * t[j2, i])
        climber.swaps[j, j2] = 0
        if i != now and gain > model.least_promise:
            _swap(alignment, j, j2)
            gain *= np.exp(place(model.distortion, alignment, pair, m, l, 0.0) - log_d)
            _swap(alignment, j, j2)
            climber.swaps[j, j2] = gain
            if gain > best:
                best, best_j2 = gain, j2
    if best_j2:
        _swap(alignment, j, best_j2)
    elif best_i >= 0:
        _move(alignment, j, best_i)
    return best > _LEAST_GAIN


@helper
def _count_neighbourhood(
    view: ShardView, pair: int, model: ClimbModel, climber: Climber, counts: ClimbCounts
) -> float:
    """Count an alignment and its neighbours. Return their probability over that of the centre."""
    alignment, m, l = climber.alignment, length(view.generated, pair), length(view.given, pair)
    total = 1.0
    for j in range(1, m + 1):
        for i in range(l + 1):
            total += climber.moves[j, i]
        for j2 in range(j + 1, m + 1):
            total += climber.swaps[j, j2]
    # What is too little to count goes to the centre, from which it differs in a link or two.
    rest, least = total, model.least_counted * total
    for j in range(1, m + 1):
        for i in range(l + 1):
            if climber.moves[j, i] > least:
                before = _move(alignment, j, i)
                _count(view, pair, model, alignment, climber.moves[j, i] / total, counts)
                _move(alignment, j, before)
                rest -= climber.moves[j, i]
        for j2 in range(j + 1, m + 1):
            if climber.swaps[j, j2] > least:
                _swap(alignment, j, j2)
                _count(view, pair, model, alignment, climber.swaps[j, j2] / total, counts)
                _swap(alignment, j, j2)
                rest -= climber.swaps[j, j2]
    _count(view, pair, model, alignment, rest / total, counts)
    return total


@helper
def _count(
    view: ShardView, pair: int, model: ClimbModel, alignment: Cepts, weight: float, counts: ClimbCounts
) -> None:
    m, l = length(view.generated, pair), length(view.given, pair)
    for j in range(1, m + 1):
        counts.links[cell(view, pair, j, alignment.a[j])] += weight
    for i in range(1, l + 1):
        counts.fertilities[view.given.starts[pair] + i, min(alignment.phi[i], _LAST)] += weight
    counts.null[0] += weight * (m - 2 * alignment.phi[0])
    counts.null[1] += weight * alignment.phi[0]
    place(model.distortion, alignment, pair, m, l, weight)
