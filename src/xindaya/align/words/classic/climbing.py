"""Hill climbing for Models 3 to 5, whose sum over all alignments has no short form.

A neighbour of an alignment moves one word to another link, or swaps the links of two words. Training climbs
to an alignment that no neighbour beats, and counts it with its neighbours (Och and Ney 2003, section 3.1).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xindaya.align.words.classic.placing import Alignment, Distortion, place
from xindaya.align.words.shards import View, cell, length, word_at
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, inlined, kernel

FERTILITIES = 10
"""The last stands for that many words or more, each further word being half as likely."""
COUNT_GIVEN, CLIMB, CLIMB_AND_COUNT, SCORE_GIVEN = range(4)
_LAST = FERTILITIES - 1
# Rounding must not let two equally good alignments beat each other in turn.
_LEAST_GAIN = 1 + 1e-9


class Parameters(NamedTuple):
    n: Doubles
    """[given word, phi]."""
    p1: float
    generated_classes: Ints
    given_classes: Ints
    distortion: Distortion
    least_promise: float
    """A neighbour is passed over unless its words and fertilities alone give it more than these odds."""
    least_counted: float


class Tally(NamedTuple):
    links: Doubles
    fertilities: Doubles
    """[place in the shard's given words, phi]."""
    null: Doubles
    """The words after which a word of NULL was not added, and those after which one was."""


class Climber(NamedTuple):
    alignment: Alignment
    t: Floats
    fertility: Doubles
    """[i, phi]: the factor for e_i having phi + 1 words, over that for phi."""
    moves: Doubles
    """[j, i]: the probability after moving f_j to i, over the probability now."""
    swaps: Doubles

    @classmethod
    def of(cls, view: View) -> Climber:
        size = view.longest + 1
        return cls(Alignment.of(view.longest), np.zeros((size, size), np.float32), *np.zeros((3, size, size)))


@kernel
def visit(
    view: View, t: Floats, model: Parameters, climber: Climber, a: Ints, task: int, tally: Tally
) -> Doubles:
    """Do the task for each pair, starting from `a` and leaving the result there.

    Returns the log probability of each alignment, or of all those that were counted.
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
            _count(view, pair, model, alignment, 1.0, tally)
        elif task == CLIMB_AND_COUNT:
            scores[pair] += np.log(_count_neighbourhood(view, pair, model, climber, tally))
        for j in range(1, m + 1):
            a[start + j] = alignment.a[j]
    return scores


@helper
def _set_up(view: View, pair: int, model: Parameters, climber: Climber, a: Ints) -> None:
    alignment, m, l = climber.alignment, length(view.generated, pair), length(view.given, pair)
    for i in range(l + 1):
        alignment.phi[i], alignment.given_classes[i] = 0, model.given_classes[word_at(view.given, pair, i)]
    for j in range(1, m + 1):
        alignment.a[j], alignment.generated_classes[j] = (
            a[j],
            model.generated_classes[word_at(view.generated, pair, j)],
        )
        alignment.phi[a[j]] += 1
    odds = model.p1 / (1 - model.p1) ** 2
    for phi in range(m):
        # From C(m - phi, phi) p0^(m - 2 phi) p1^phi, which is equation 31 of Brown et al. (1993).
        climber.fertility[0, phi] = (
            max(m - 2 * phi, 0) * max(m - 2 * phi - 1, 0) * odds / ((phi + 1) * (m - phi))
        )
    for i in range(1, l + 1):
        n = model.n[word_at(view.given, pair, i)]
        for phi in range(m):
            ratio = (n[phi + 1] / n[phi] if phi < _LAST else 1.0) * (0.5 if phi + 1 >= _LAST else 1.0)
            # Only Model 3 can place a cept's words in any order, which gives phi! ways.
            climber.fertility[i, phi] = ratio * (phi + 1) if model.distortion.model == 3 else ratio


@helper
def _log_probability(view: View, pair: int, model: Parameters, climber: Climber) -> float:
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
def _move(alignment: Alignment, j: int, i: int) -> int:
    """Returns where f_j was."""
    before = alignment.a[j]
    alignment.a[j] = i
    alignment.phi[before] -= 1
    alignment.phi[i] += 1
    return before  # type: ignore[no-any-return]


@inlined
def _swap(alignment: Alignment, j: int, other: int) -> None:
    alignment.a[j], alignment.a[other] = alignment.a[other], alignment.a[j]


@helper
def _make_possible(climber: Climber, m: int, l: int) -> None:
    """NULL can have at most half of the words. Link those that lose least by it."""
    alignment, t = climber.alignment, climber.t
    while 2 * alignment.phi[0] > m:
        best, best_j, best_i = -1.0, 0, 0
        for j in range(1, m + 1):
            for i in range(1, l + 1):
                if alignment.a[j] == 0 and (not best_j or t[j, i] / t[j, 0] > best):
                    best, best_j, best_i = t[j, i] / t[j, 0], j, i
        _move(alignment, best_j, best_i)


@helper
def _climb(model: Parameters, climber: Climber, pair: int, m: int, l: int) -> None:
    """Take each word's best neighbour in turn, until a whole round changes nothing."""
    j = unchanged = 0
    placed = place(model.distortion, climber.alignment, pair, m, l, 0.0)
    # The bound is never met by sound tables; it keeps a damaged one from looping for ever.
    for _ in range(100 * m):
        j = j % m + 1
        if _improve(model, climber, pair, m, l, j, placed):
            placed, unchanged = place(model.distortion, climber.alignment, pair, m, l, 0.0), 0
        elif (unchanged := unchanged + 1) == m:
            break


@inlined
def _improve(model: Parameters, climber: Climber, pair: int, m: int, l: int, j: int, placed: float) -> bool:
    alignment, t = climber.alignment, climber.t
    now = alignment.a[j]
    best, best_i, best_other = _LEAST_GAIN, -1, 0
    leaving = 1 / (t[j, now] * climber.fertility[now, alignment.phi[now] - 1])
    for i in range(l + 1):
        gain = 0.0 if i == now else leaving * t[j, i] * climber.fertility[i, alignment.phi[i]]
        climber.moves[j, i] = 0
        if gain > model.least_promise:
            _move(alignment, j, i)
            gain *= np.exp(place(model.distortion, alignment, pair, m, l, 0.0) - placed)
            _move(alignment, j, now)
            climber.moves[j, i] = gain
            if gain > best:
                best, best_i = gain, i
    for other in range(j + 1, m + 1):
        i = alignment.a[other]
        gain = np.float64(t[j, i]) * t[other, now] / (np.float64(t[j, now]) * t[other, i])
        climber.swaps[j, other] = 0
        if i != now and gain > model.least_promise:
            _swap(alignment, j, other)
            gain *= np.exp(place(model.distortion, alignment, pair, m, l, 0.0) - placed)
            _swap(alignment, j, other)
            climber.swaps[j, other] = gain
            if gain > best:
                best, best_other = gain, other
    if best_other:
        _swap(alignment, j, best_other)
    elif best_i >= 0:
        _move(alignment, j, best_i)
    return best > _LEAST_GAIN


@helper
def _count_neighbourhood(view: View, pair: int, model: Parameters, climber: Climber, tally: Tally) -> float:
    """Returns the neighbourhood's probability over that of its centre."""
    alignment, m, l = climber.alignment, length(view.generated, pair), length(view.given, pair)
    total = 1.0
    for j in range(1, m + 1):
        for i in range(l + 1):
            total += climber.moves[j, i]
        for other in range(j + 1, m + 1):
            total += climber.swaps[j, other]
    # What is too little to count goes to the centre, from which it differs in a link or two.
    rest, least = total, model.least_counted * total
    for j in range(1, m + 1):
        for i in range(l + 1):
            if climber.moves[j, i] > least:
                before = _move(alignment, j, i)
                _count(view, pair, model, alignment, climber.moves[j, i] / total, tally)
                _move(alignment, j, before)
                rest -= climber.moves[j, i]
        for other in range(j + 1, m + 1):
            if climber.swaps[j, other] > least:
                _swap(alignment, j, other)
                _count(view, pair, model, alignment, climber.swaps[j, other] / total, tally)
                _swap(alignment, j, other)
                rest -= climber.swaps[j, other]
    _count(view, pair, model, alignment, rest / total, tally)
    return total


@helper
def _count(
    view: View, pair: int, model: Parameters, alignment: Alignment, weight: float, tally: Tally
) -> None:
    m, l = length(view.generated, pair), length(view.given, pair)
    for j in range(1, m + 1):
        tally.links[cell(view, pair, j, alignment.a[j])] += weight
    for i in range(1, l + 1):
        tally.fertilities[view.given.starts[pair] + i, min(alignment.phi[i], _LAST)] += weight
    tally.null[0] += weight * (m - 2 * alignment.phi[0])
    tally.null[1] += weight * alignment.phi[0]
    place(model.distortion, alignment, pair, m, l, weight)
