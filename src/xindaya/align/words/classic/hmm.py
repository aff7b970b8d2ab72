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
    TAKEN,
    JumpCounts,
    Jumps,
    Trellis,
    backward,
    first_jump_weights,
    forward,
    gather,
    set_jumps,
    transition,
)
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, kernel
from xindaya.compute.lanes import LANES

_LEAST_JUMP_COUNTED = 1e-5
_SMALLEST_WEIGHT = 1e-6


class Hmm(Model):
    name = "hmm"
    table_names = ("jump",)

    def __init__(self, weights: Doubles | None = None, null: float = 0.4) -> None:
        self.weights = normalised(first_jump_weights()) if weights is None else weights
        self.null = null

    def _jumps(self) -> Jumps:
        return Jumps(self.weights[None].astype(np.float32), np.ones((1, LANES), np.float32), self.null, False)

    def expect(self, view: View, t: Floats) -> Expectation:
        jumps = self._jumps()
        links, counts = np.zeros(len(t)), JumpCounts.of(jumps)
        log_likelihood = _expect(view, t, jumps, Trellis.of(view), links, counts)
        return Expectation(log_likelihood, links, {"jumps": counts.leaving[0]})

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
    log_likelihood, lengths = 0.0, (0, 0)
    for pair in range(len(view.cell_starts) - 1):
        m, l = length(view.generated, pair), length(view.given, pair)
        if lengths != (m, l):
            lengths = m, l
            set_jumps(trellis, jumps, m, l)
        gather(view, pair, t, trellis.emission)
        log_likelihood += forward(trellis, jumps, m, l)
        backward(trellis, jumps, m, l, counts, _LEAST_JUMP_COUNTED)
        for j in range(1, m + 1):
            for i in range(l + 1):
                links[cell(view, pair, j, i)] += trellis.posterior[j, i]
    return log_likelihood


@kernel
def _viterbi(view: View, t: Floats, jumps: Jumps, trellis: Trellis) -> Ints:
    a = np.zeros(len(view.generated.words), np.int32)
    origins = np.empty((view.longest + 1, view.longest + 1), np.int32)
    for pair in range(len(view.cell_starts) - 1):
        m, l = length(view.generated, pair), length(view.given, pair)
        set_jumps(trellis, jumps, m, l)
        gather(view, pair, t, trellis.emission)
        for i in range(l + 1):
            trellis.at[0, i] = i == 0
        for j in range(1, m + 1):
            _best_jumps(trellis, j, l, origins[j])
            state = _best_states(trellis, jumps.null, j, l, origins[j])
        for j in range(m, 0, -1):
            if origins[j, state] >= 0:
                a[view.generated.starts[pair] + j], state = state, origins[j, state]
    return a


@helper
def _best_jumps(trellis: Trellis, j: int, l: int, origins: Ints) -> None:
    """linked[j, i] becomes the probability of the best path that jumps to i."""
    best, mass, leaving = trellis.linked[j], trellis.padded, trellis.leaving
    for origin in range(l + 1):
        mass[origin] = trellis.at[j - 1, origin] * trellis.scale[j, origin]
    for i in range(1, l + 1):
        highest, chosen = np.float32(0), 0
        for origin in range(max(i - AHEAD, 0), min(i + BACK, l) + 1):
            path = mass[origin] * leaving[origin, np.uint32(i - origin + BACK)]
            if path > highest:
                highest, chosen = path, origin
        best[i], origins[i] = highest, chosen
    for side, far_origins, width in (
        (FAR_AHEAD, range(0, l - AHEAD, 1), AHEAD + 1),
        (FAR_BACK, range(l, BACK + 1, -1), -BACK - 1),
    ):
        highest, chosen = np.float32(0), 0
        for origin in far_origins:
            if mass[origin] * leaving[origin, side] > highest:
                highest, chosen = mass[origin] * leaving[origin, side], origin
            if highest > best[origin + width]:
                best[origin + width], origins[origin + width] = highest, chosen


@helper
def _best_states(trellis: Trellis, null: float, j: int, l: int, origins: Ints) -> int:
    """Choose between a link and NULL, which gets the origin -1. Returns the likeliest state."""
    at, top = trellis.at, 0
    for i in range(l + 1):
        by_link = trellis.linked[j, i] * (1 - null) * trellis.emission[j, i] if i else 0.0
        by_null = at[j - 1, i] * null * trellis.emission[j, 0]
        at[j, i] = max(by_link, by_null)
        origins[i] = origins[i] if by_link > by_null else -1
        top = i if at[j, i] > at[j, top] else top
    rescale = 1 / at[j, top]
    for i in range(l + 1):
        at[j, i] = max(at[j, i] * rescale, 1e-20)
    return top


@kernel
def _log_probabilities(view: View, t: Floats, jumps: Jumps, trellis: Trellis, a: Ints) -> Doubles:
    scores = np.zeros(len(view.cell_starts) - 1)
    for pair in range(len(scores)):
        m, l = length(view.generated, pair), length(view.given, pair)
        set_jumps(trellis, jumps, m, l)
        state = 0
        for j in range(1, m + 1):
            i = int(a[view.generated.starts[pair] + j])
            choice = (1 - jumps.null) * transition(trellis, j, state, i) if i else jumps.null
            scores[pair] += np.log(choice * t[cell(view, pair, j, i)])
            state = i if i else state
    return scores
