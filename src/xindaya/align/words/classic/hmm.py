"""The HMM alignment model (Vogel et al. 1996), with its Viterbi search."""

from typing import Self

import numpy as np

from xindaya.align.words.classic.model import Counts, Distributions, Expectation, Languages, Model, normalised
from xindaya.align.words.data.shards import ShardView, cell, length
from xindaya.align.words.shared import forward_backward as fb
from xindaya.align.words.shared.forward_backward import AHEAD, BACK, JumpCounts, Jumps, Trellis
from xindaya.align.words.shared.stored import Arrays, StoredArrays
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, kernel
from xindaya.compute.simd import broadcast, load, maximum, store, where

_SMALLEST_WEIGHT = 1e-6


class Hmm(Model):
    """A model in which each link depends on the one before, by the width of the jump between them."""

    name = "hmm"
    table_names = ("jump",)

    def __init__(self, weights: Doubles | None = None, null: float = 0.4) -> None:
        self.weights = normalised(fb.first_jump_weights()) if weights is None else weights
        self.null = null

    def _jumps(self) -> Jumps:
        leaving, arriving = self.weights[None].astype(np.float32), np.ones((1, fb.NEAR), np.float32)
        return Jumps(leaving, arriving, self.null, has_end=False)

    def expect(self, view: ShardView, t: Floats) -> Expectation:
        jumps = self._jumps()
        links, counts = np.zeros(len(t)), JumpCounts.of(jumps)
        total = _expect(view, t, jumps, Trellis.of(view), links, counts)
        return Expectation(total, links, {"jumps": counts.leaving[0]})

    def maximise(self, counts: Counts) -> None:
        """Take the minorise-maximise step of Hunter (2004), which never lowers the likelihood.

        Each state divides by the weights that are open to it, so relative frequencies would not be the
        maximum.
        """
        ratios = (counts["jumps"][:, fb.TAKEN] + 1) / (counts["jumps"][:, fb.EXPECTED] + 1)
        self.weights = np.maximum(normalised(self.weights * ratios), _SMALLEST_WEIGHT)

    def viterbi(self, view: ShardView, t: Floats) -> Ints:
        return _viterbi(view, t, self._jumps(), Trellis.of(view))

    def log_probabilities(self, view: ShardView, t: Floats, a: Ints) -> Doubles:
        return _log_probabilities(view, t, self._jumps(), Trellis.of(view), a)

    def table(self, name: str, languages: Languages) -> Distributions:
        widths = [*range(-BACK, AHEAD + 1), -BACK - 1, AHEAD + 1]
        return {(): dict(sorted(zip(widths, self.weights.tolist(), strict=True)))}

    def parameters(self) -> dict[str, float]:
        return {"null": self.null}

    def arrays(self) -> Arrays:
        return {"jumps": self.weights, "null": np.array([self.null])}

    @classmethod
    def from_stored(cls, stored: StoredArrays, languages: Languages) -> Self:
        return cls(stored.take("jumps", np.float64, fb.JUMP_KINDS), stored.number("null", below=1))


@kernel
def _expect(
    view: ShardView, t: Floats, jumps: Jumps, trellis: Trellis, links: Doubles, counts: JumpCounts
) -> float:
    """Add a shard's posteriors to `links` and its jumps to `counts`, and return its log likelihood."""
    total = 0.0
    for first in fb.batch_starts(view):
        batch = fb.start_batch(trellis, view, first)
        fb.gather(trellis, batch, view, t)
        fb.set_jumps(trellis, batch, jumps)
        fb.forward(trellis, batch, jumps)
        total += fb.log_likelihood(trellis, batch, jumps.has_end)
        fb.backward(trellis, batch, jumps, counts, np.bool_(True))
        for lane in range(batch.size):
            for j in range(1, length(view.generated, first + lane) + 1):
                for i in range(length(view.given, first + lane) + 1):
                    links[cell(view, first + lane, j, i)] += trellis.posterior[j, i, lane]
    return total


@kernel
def _viterbi(view: ShardView, t: Floats, jumps: Jumps, trellis: Trellis) -> Ints:
    """Return the best alignment. Here alpha holds the probability of the best path, not of all paths."""
    a = np.zeros(len(view.generated.words), np.int32)
    # This search has no posteriors, so their room holds where each best path came from.
    origins = trellis.posterior
    for first in fb.batch_starts(view):
        batch = fb.start_batch(trellis, view, first)
        fb.gather(trellis, batch, view, t)
        fb.set_jumps(trellis, batch, jumps)
        for i in range(batch.l + 1):
            store(int(i == 0), trellis.alpha, 0, i)
        for j in range(1, batch.m + 1):
            _best_jumps(trellis, j, batch.l, origins)
            _best_states(trellis, jumps, j, batch.l, origins)
        for lane in range(batch.size):
            m, state = length(view.generated, first + lane), 0
            for i in range(length(view.given, first + lane) + 1):
                state = i if trellis.alpha[m, i, lane] > trellis.alpha[m, state, lane] else state
            for j in range(m, 0, -1):
                if origins[j, state, lane] >= 0:
                    a[view.generated.starts[first + lane] + j], state = state, int(origins[j, state, lane])
    return a


@helper
def _best_jumps(trellis: Trellis, j: int, l: int, origins: Floats) -> None:
    """Set alpha[j, i] to the probability of the best path that jumps to i, and note its origin."""
    best, mass, leaving = trellis.alpha, trellis.mass, trellis.leaving
    for origin in range(l + 1):
        store(load(best, j - 1, origin) * load(trellis.scale, j, origin), mass, origin)
    store(0, best, j, 0)
    for i in range(1, l + 1):
        highest, chosen = broadcast(0), broadcast(0)
        for origin in fb.near_origins(i, l):
            path = load(mass, origin) * load(leaving, origin, i - origin + BACK)
            highest, chosen = maximum(path, highest), where(path > highest, origin, chosen)
        store(highest, best, j, i)
        store(chosen, origins, j, i)
    for side, far_origins, width in (
        (fb.FAR_AHEAD, range(0, l - AHEAD, 1), AHEAD + 1),
        (fb.FAR_BACK, range(l, BACK + 1, -1), -BACK - 1),
    ):
        highest, chosen = broadcast(0), broadcast(0)
        for origin in far_origins:
            path, i = load(mass, origin) * load(leaving, origin, side), origin + width
            highest, chosen = maximum(path, highest), where(path > highest, origin, chosen)
            store(where(highest > load(best, j, i), chosen, load(origins, j, i)), origins, j, i)
            store(maximum(highest, load(best, j, i)), best, j, i)


@helper
def _best_states(trellis: Trellis, jumps: Jumps, j: int, l: int, origins: Floats) -> None:
    """Choose for each state between a link and NULL, which gets the origin -1."""
    alpha, staying, top = trellis.alpha, fb.to_null(trellis, jumps, j), broadcast(0)
    for i in range(l + 1):
        by_link = load(alpha, j, i) * load(trellis.emission, j, i) * (1 - jumps.null)
        by_null = load(alpha, j - 1, i) * staying
        store(maximum(by_link, by_null), alpha, j, i)
        store(where(by_link > by_null, load(origins, j, i), -1), origins, j, i)
        top = maximum(top, load(alpha, j, i))
    rescale = 1 / top
    for i in range(l + 1):
        store(maximum(load(alpha, j, i) * rescale, fb.NEGLIGIBLE), alpha, j, i)


@kernel
def _log_probabilities(view: ShardView, t: Floats, jumps: Jumps, trellis: Trellis, a: Ints) -> Doubles:
    scores = np.zeros(len(view.cell_starts) - 1)
    for first in fb.batch_starts(view):
        batch = fb.start_batch(trellis, view, first)
        fb.set_jumps(trellis, batch, jumps)
        for lane in range(batch.size):
            pair, state = first + lane, 0
            for j in range(1, length(view.generated, pair) + 1):
                i = int(a[view.generated.starts[pair] + j])
                choice = (1 - jumps.null) * fb.transition(trellis, lane, j, state, i) if i else jumps.null
                scores[pair] += np.log(choice * t[cell(view, pair, j, i)])
                state = i if i else state
    return scores
