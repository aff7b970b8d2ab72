"""The search: the best sequence of beads among some candidates, and each one's posterior probability.

A cell (i, j) is the point after i source and j target sentences. A path goes from the first cell to the last
by candidates, which have sentences on both sides, and by gaps, in which sentences are omitted. There are two
kinds of gap, so that a lost sentence can be cheap to start and a missing chapter cheap to go on with. In a
gap the source's sentences come first, so that no alignment is counted twice.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Ints, Longs, starts_of
from xindaya.compute.jit import inlined, kernel

Spans = Ints
"""Beads as [bead, 4]: the first and the end of the source sentences, then of the target sentences."""

# What a path did last: a pair, or an omission in a gap of some kind, which is added to the state.
_PAIRED, _SOURCE, _TARGET = 0, 1, 3
_KINDS, _STATES = 2, 5
_NEGLIGIBLE = -30.0


class Band(NamedTuple):
    """The cells that are searched: in row i, those from `firsts[i]` to before `ends[i]`."""

    firsts: Longs
    ends: Longs
    starts: Longs

    @classmethod
    def of(cls, firsts: Longs, ends: Longs) -> "Band":
        """Build a band from the bounds of each row, and number its cells."""
        return cls(firsts, ends, starts_of(ends - firsts))


class Omissions(NamedTuple):
    """The scores of leaving sentences out, for each kind of gap."""

    source: Doubles  # [kind, sentence]
    target: Doubles
    openings: Doubles  # [kind]


class BeadLattice(NamedTuple):
    """The candidate beads in a band, with their scores. They are sorted by the cells at which they start."""

    band: Band
    spans: Spans
    scores: Floats
    omissions: Omissions


class BeadPath(NamedTuple):
    """The beads of the best path, with the posterior of each, and of each sentence's omission."""

    spans: Spans
    paired: Doubles
    source_omitted: Doubles
    target_omitted: Doubles


def posteriors(lattice: BeadLattice) -> tuple[Doubles, Doubles, Doubles]:
    """Compute the posteriors by the forward-backward algorithm.

    They are those of each candidate, and of omitting each source and each target sentence, as [kind of gap,
    sentence].
    """
    return _backward(lattice, _forward(lattice, False))


def best_path(lattice: BeadLattice) -> BeadPath:
    """Find the best sequence of beads by the Viterbi algorithm, with their posteriors."""
    chosen = _trace(lattice, _forward(lattice, True))
    paired, source, target = posteriors(lattice)
    return BeadPath(lattice.spans[chosen], paired[chosen], source.sum(axis=0), target.sum(axis=0))


@inlined
def _cell(band: Band, row: int, column: int) -> int:
    return int(band.starts[row] + column - band.firsts[row])


@inlined
def _plus(one: float, other: float, is_max: bool) -> float:
    """Return the log of the sum of two exponentials or, for the Viterbi search, the larger."""
    high, low = max(one, other), min(one, other)
    return high + np.log1p(np.exp(low - high)) if not is_max and low > high + _NEGLIGIBLE else high


@inlined
def _total(alpha: Doubles, cell: int, is_max: bool) -> float:
    total = -np.inf
    for state in range(_STATES):
        total = _plus(total, alpha[cell, state], is_max)
    return total


@inlined
def _entries(alpha: Doubles, cell: int, kind: int, opening: float, is_max: bool) -> tuple[float, float]:
    """Return the score of the paths to a cell that may go on to omit a source sentence, and a target one."""
    source = _plus(alpha[cell, _PAIRED] + opening, alpha[cell, _SOURCE + kind], is_max)
    return source, _plus(source, alpha[cell, _TARGET + kind], is_max)


@kernel
def _forward(lattice: BeadLattice, is_max: bool) -> Doubles:
    """Return alpha[cell, state]: the score of all paths to it, or with `is_max` of the best."""
    band, spans, scores, omissions = lattice
    alpha = np.full((band.starts[-1], _STATES), -np.inf)
    alpha[0, _PAIRED] = 0.0
    bead = 0
    for i in range(len(band.firsts)):
        for j in range(band.firsts[i], band.ends[i]):
            cell = _cell(band, i, j)
            for kind in range(_KINDS):
                source, target = _entries(alpha, cell, kind, omissions.openings[kind], is_max)
                if i + 1 < len(band.firsts) and j >= band.firsts[i + 1]:
                    alpha[_cell(band, i + 1, j), _SOURCE + kind] = source + omissions.source[kind, i]
                if j + 1 < band.ends[i]:
                    alpha[cell + 1, _TARGET + kind] = target + omissions.target[kind, j]
            total = _total(alpha, cell, is_max)
            while bead < len(spans) and spans[bead, 0] == i and spans[bead, 2] == j:
                end = _cell(band, spans[bead, 1], spans[bead, 3])
                alpha[end, _PAIRED] = _plus(alpha[end, _PAIRED], total + scores[bead], is_max)
                bead += 1
    return alpha


@kernel
def _backward(lattice: BeadLattice, alpha: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    """Return the posteriors. Each cell's alpha is overwritten by its beta, which halves the memory."""
    band, spans, scores, omissions = lattice
    beta, last, bead = alpha, len(alpha) - 1, len(spans) - 1
    whole = _total(alpha, last, False)
    pairs = np.zeros(len(spans))
    sources, targets = np.zeros_like(omissions.source), np.zeros_like(omissions.target)
    for i in range(len(band.firsts) - 1, -1, -1):
        for j in range(band.ends[i] - 1, band.firsts[i] - 1, -1):
            cell = _cell(band, i, j)
            total, by_pair = _total(alpha, cell, False), 0.0 if cell == last else -np.inf
            while bead >= 0 and spans[bead, 0] == i and spans[bead, 2] == j:
                after = scores[bead] + beta[_cell(band, spans[bead, 1], spans[bead, 3]), _PAIRED]
                pairs[bead] = _probability(total + after - whole)
                by_pair, bead = _plus(by_pair, after, False), bead - 1
            by_any = by_pair
            for kind in range(_KINDS):
                source, target = _entries(alpha, cell, kind, omissions.openings[kind], False)
                by_source = by_target = -np.inf
                if i + 1 < len(band.firsts) and j >= band.firsts[i + 1]:
                    by_source = omissions.source[kind, i] + beta[_cell(band, i + 1, j), _SOURCE + kind]
                    sources[kind, i] += _probability(source + by_source - whole)
                if j + 1 < band.ends[i]:
                    by_target = omissions.target[kind, j] + beta[cell + 1, _TARGET + kind]
                    targets[kind, j] += _probability(target + by_target - whole)
                by_gap = _plus(by_source, by_target, False)
                beta[cell, _SOURCE + kind] = _plus(by_pair, by_gap, False)
                beta[cell, _TARGET + kind] = _plus(by_pair, by_target, False)
                by_any = _plus(by_any, omissions.openings[kind] + by_gap, False)
            beta[cell, _PAIRED] = by_any
    return pairs, sources, targets


@inlined
def _probability(logarithm: float) -> float:
    return np.exp(logarithm) if logarithm > _NEGLIGIBLE else 0.0


@kernel
def _trace(lattice: BeadLattice, best: Doubles) -> Longs:
    """Return the beads of the best path, from the Viterbi scores.

    No back pointers are kept: each step back repeats a sum that was made going forward, so the two are equal
    to the last bit.
    """
    band, spans, scores, omissions = lattice
    i, j = len(band.firsts) - 1, band.ends[-1] - 1
    path, count, bead = np.empty(min(i, j), np.int64), 0, len(spans) - 1
    state = best[-1].argmax()
    while i or j:
        if state == _PAIRED:
            reached = best[_cell(band, i, j), _PAIRED]
            while True:
                start = _cell(band, spans[bead, 0], spans[bead, 2])
                ends_here = spans[bead, 1] == i and spans[bead, 3] == j
                if ends_here and best[start].max() + scores[bead] == reached:
                    break
                bead -= 1
            path[count], count = bead, count + 1
            i, j, state = int(spans[bead, 0]), int(spans[bead, 2]), best[start].argmax()
        else:
            kind = (state - _SOURCE) % _KINDS
            i, j = (i - 1, j) if state < _TARGET else (i, j - 1)
            cell = _cell(band, i, j)
            source, target = _entries(best, cell, kind, omissions.openings[kind], True)
            if state < _TARGET or source == target:
                state = _SOURCE + kind if source == best[cell, _SOURCE + kind] else _PAIRED
    return path[:count][::-1].copy()
