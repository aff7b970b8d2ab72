"""The HMM: each link depends on the one before, by the width of the jump."""

from __future__ import annotations

from typing import Self

import numpy as np

from xindaya.align.words.arrays import Arrays, Stored
from xindaya.align.words.classic.model import Counts, Distributions, Expectation, Languages, Model, normalised
from xindaya.align.words.shards import View, cell, length
from xindaya.align.words.trellis import (
    AHEAD,
    BACK,
    EXPECTED,
    FAR_AHEAD,
    FAR_BACK,
    JUMP_KINDS,
    NEAR,
    NEGLIGIBLE,
    TAKEN,
    JumpCounts,
    Jumps,
    Trellis,
    backward,
    batch_starts,
    first_jump_weights,
    forward,
    gather,
    log_likelihood,
    near_origins,
    set_jumps,
    start_batch,
    to_null,
    transition,
)
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, kernel
from xindaya.compute.lanes import get, larger, put, spread, where

_SMALLEST_WEIGHT = 1e-6


class Hmm(Model):
    name = "hmm"
    table_names = ("jump",)

    def __init__(self, weights: Doubles | None = None, null: float = 0.4) -> None:
        self.weights = normalised(first_jump_weights()) if weights is None else weights
        self.null = null

    def _jumps(self) -> Jumps:
        return Jumps(self.weights[None].astype(np.float32), np.ones((1, NEAR), np.float32), self.null, False)

    def expect(self, view: View, t: Floats) -> Expectation:
        jumps = self._jumps()
        links, counts = np.zeros(len(t)), JumpCounts.of(jumps)
        total = _expect(view, t, jumps, Trellis.of(view), links, counts)
        return Expectation(total, links, {"jumps": counts.leaving[0]})

    def maximise(self, counts: Counts) -> None:
        """Each state divides by the weights open to it, so relative frequencies would not be the maximum.

        This is the minorise-maximise step of Hunter (2004), which never lowers the likelihood.
        """
        ratios = (counts["jumps"][:, TAKEN] + 1) / (counts["jumps"][:, EXPECTED] + 1)
        self.weights = np.maximum(normalised(self.weights * ratios), _SMALLEST_WEIGHT)

    def viterbi(self, view: View, t: Floats) -> Ints:
        return _viterbi(view, t, self._jumps(), Trellis.of(view))

    def log_probabilities(self, view: View, t: Floats, a: Ints) -> Doubles:
        return _log_probabilities(view, t, self._jumps(), Trellis.of(view), a)

    def table(self, name: str, languages: Languages) -> Distributions:
        widths = [*range(-BACK, AHEAD + 1), -BACK - 1, AHEAD + 1]
        return {(): dict(sorted(zip(widths, self.weights.tolist(), strict=True)))}

    def parameters(self) -> dict[str, float]:
        return {"null": self.null}

    def arrays(self) -> Arrays:
        return {"jumps": self.weights, "null": np.array([self.null])}

    @classmethod
    def from_stored(cls, stored: Stored, languages: Languages) -> Self:
        return cls(stored.take("jumps", np.float64, JUMP_KINDS), stored.number("null", below=1))


@kernel
def _expect(
    view: View, t: Floats, jumps: Jumps, trellis: Trellis, links: Doubles, counts: JumpCounts
) -> float:
    total = 0.0
    for first in batch_starts(view):
        batch = start_batch(trellis, view, first)
        gather(trellis, batch, view, t)
        set_jumps(trellis, batch, jumps)
        forward(trellis, batch, jumps)
        total += log_likelihood(trellis, batch, jumps.has_end)
        backward(trellis, batch, jumps, counts, np.bool_(True))
        for lane in range(batch.size):
            for j in range(1, length(view.generated, first + lane) + 1):
                for i in range(length(view.given, first + lane) + 1):
                    links[cell(view, first + lane, j, i)] += trellis.posterior[j, i, lane]
    return total


@kernel
def _viterbi(view: View, t: Floats, jumps: Jumps, trellis: Trellis) -> Ints:
    a = np.zeros(len(view.generated.words), np.int32)
    # This search has no posteriors, so their room holds where each best path came from.
    origins = trellis.posterior
    for first in batch_starts(view):
        batch = start_batch(trellis, view, first)
        gather(trellis, batch, view, t)
        set_jumps(trellis, batch, jumps)
        for i in range(batch.l + 1):
            put(int(i == 0), trellis.at, 0, i)
        for j in range(1, batch.m + 1):
            _best_jumps(trellis, j, batch.l, origins)
            _best_states(trellis, jumps, j, batch.l, origins)
        for lane in range(batch.size):
            m, state = length(view.generated, first + lane), 0
            for i in range(length(view.given, first + lane) + 1):
                state = i if trellis.at[m, i, lane] > trellis.at[m, state, lane] else state
            for j in range(m, 0, -1):
                if origins[j, state, lane] >= 0:
                    a[view.generated.starts[first + lane] + j], state = state, int(origins[j, state, lane])
    return a


@helper
def _best_jumps(trellis: Trellis, j: int, l: int, origins: Floats) -> None:
    """at[j, i] becomes the probability of the best path that jumps to i."""
    best, mass, leaving = trellis.at, trellis.mass, trellis.leaving
    for origin in range(l + 1):
        put(get(best, j - 1, origin) * get(trellis.scale, j, origin), mass, origin)
    put(0, best, j, 0)
    for i in range(1, l + 1):
        highest, chosen = spread(0), spread(0)
        for origin in near_origins(i, l):
            path = get(mass, origin) * get(leaving, origin, i - origin + BACK)
            highest, chosen = larger(path, highest), where(path > highest, origin, chosen)
        put(highest, best, j, i)
        put(chosen, origins, j, i)
    for side, far_origins, width in (
        (FAR_AHEAD, range(0, l - AHEAD, 1), AHEAD + 1),
        (FAR_BACK, range(l, BACK + 1, -1), -BACK - 1),
    ):
        highest, chosen = spread(0), spread(0)
        for origin in far_origins:
            path, i = get(mass, origin) * get(leaving, origin, side), origin + width
            highest, chosen = larger(path, highest), where(path > highest, origin, chosen)
            put(where(highest > get(best, j, i), chosen, get(origins, j, i)), origins, j, i)
            put(larger(highest, get(best, j, i)), best, j, i)


@helper
def _best_states(trellis: Trellis, jumps: Jumps, j: int, l: int, origins: Floats) -> None:
    """Choose between a link and NULL, which gets the origin -1."""
    at, staying, top = trellis.at, to_null(trellis, jumps, j), spread(0)
    for i in range(l + 1):
        by_link = get(at, j, i) * get(trellis.emission, j, i) * (1 - jumps.null)
        by_null = get(at, j - 1, i) * staying
        put(larger(by_link, by_null), at, j, i)
        put(where(by_link > by_null, get(origins, j, i), -1), origins, j, i)
        top = larger(top, get(at, j, i))
    rescale = 1 / top
    for i in range(l + 1):
        put(larger(get(at, j, i) * rescale, NEGLIGIBLE), at, j, i)


@kernel
def _log_probabilities(view: View, t: Floats, jumps: Jumps, trellis: Trellis, a: Ints) -> Doubles:
    scores = np.zeros(len(view.cell_starts) - 1)
    for first in batch_starts(view):
        batch = start_batch(trellis, view, first)
        set_jumps(trellis, batch, jumps)
        for lane in range(batch.size):
            pair, state = first + lane, 0
            for j in range(1, length(view.generated, pair) + 1):
                i = int(a[view.generated.starts[pair] + j])
                choice = (1 - jumps.null) * transition(trellis, lane, j, state, i) if i else jumps.null
                scores[pair] += np.log(choice * t[cell(view, pair, j, i)])
                state = i if i else state
    return scores
