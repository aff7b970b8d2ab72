"""Models in which each word chooses its link alone: P(f | e) = prod_j sum_i a(i | j, m, l) t(f_j | e_i).

That is equation 26 of Brown et al. (1993), with the constant for the length m taken as 1.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import Self

import numpy as np

from xindaya.align.words.arrays import Arrays, Stored
from xindaya.align.words.classic.model import Counts, Distributions, Expectation, Languages, Model
from xindaya.align.words.classic.positions import Blocks, PositionTable
from xindaya.align.words.shards import View, cell, length
from xindaya.compute.arrays import Doubles, Floats, Ints, Longs
from xindaya.compute.jit import kernel


class _Independent(Model):
    @abstractmethod
    def block(self, m: int, l: int) -> Doubles | Floats:
        """a(i | j, m, l), indexed [j - 1, i]."""

    def _counts(self, blocks: Blocks, counts: Doubles) -> Counts:
        return {}

    def expect(self, view: View, t: Floats) -> Expectation:
        blocks = Blocks.of(view, self.block)
        links, positions = np.zeros(len(t)), np.zeros(len(blocks.values))
        log_likelihood = _expect(view, t, blocks.values, blocks.offsets, links, positions)
        return Expectation(log_likelihood, links, self._counts(blocks, positions))

    def viterbi(self, view: View, t: Floats) -> Ints:
        blocks = Blocks.of(view, self.block)
        return _viterbi(view, t, blocks.values, blocks.offsets)

    def log_probabilities(self, view: View, t: Floats, a: Ints) -> Doubles:
        blocks = Blocks.of(view, self.block)
        return _log_probabilities(view, t, blocks.values, blocks.offsets, a)


class Model1(_Independent):
    name = "ibm1"

    def block(self, m: int, l: int) -> Doubles:
        return np.full((m, l + 1), 1 / (l + 1))

    def maximise(self, counts: Counts) -> None:
        """It has no parameters but t."""

    def arrays(self) -> Arrays:
        return {}

    @classmethod
    def from_stored(cls, stored: Stored, languages: Languages) -> Self:
        return cls()


class Model2(_Independent):
    name = "ibm2"
    table_names = ("a",)

    def __init__(self) -> None:
        self.a = PositionTable(axis=1, inertia=2.0)

    def block(self, m: int, l: int) -> Floats:
        return self.a.block(m, l)

    def _counts(self, blocks: Blocks, counts: Doubles) -> Counts:
        return blocks.learnt(counts)

    def maximise(self, counts: Counts) -> None:
        self.a.maximise(counts)

    def table(self, name: str, languages: Languages) -> Distributions:
        return {
            (j, m, l): dict(enumerate(row))
            for (m, l), block in sorted(self.a.blocks.items())
            for j, row in enumerate(block.tolist(), 1)
        }

    def arrays(self) -> Arrays:
        return self.a.arrays()

    @classmethod
    def from_stored(cls, stored: Stored, languages: Languages) -> Self:
        model = cls()
        model.a.restore(stored)
        return model


class Diagonal(_Independent):
    """Dyer et al. (2013): a(i | j, m, l) is in proportion to exp(-tension * |i / l - j / m|)."""

    name = "diagonal"
    dirichlet_prior = 0.01
    _TENSIONS = (0.1, 14.0)

    def __init__(self, tension: float = 4.0, null: float = 0.08) -> None:
        self.tension, self.null = tension, null

    def _distances_and_shares(self, m: int, l: int) -> tuple[Doubles, Doubles]:
        distances = np.abs(np.arange(1, l + 1) / l - np.arange(1, m + 1)[:, None] / m)
        weights = np.exp(-self.tension * distances)
        return distances, weights / weights.sum(1, keepdims=True)

    def block(self, m: int, l: int) -> Doubles:
        block = np.full((m, l + 1), self.null)
        block[:, 1:] = (1 - self.null) * self._distances_and_shares(m, l)[1]
        return block

    def _counts(self, blocks: Blocks, counts: Doubles) -> Counts:
        """The slope and the curvature of the expected log likelihood in the tension."""
        slope = curvature = 0.0
        for (m, l), block in blocks.split(counts).items():
            distances, shares = self._distances_and_shares(m, l)
            offsets = distances - (shares * distances).sum(1, keepdims=True)
            slope -= (block[:, 1:] * offsets).sum()
            curvature += (block[:, 1:].sum(1, keepdims=True) * shares * offsets**2).sum()
        return {"tension": np.array([slope, curvature])}

    def maximise(self, counts: Counts) -> None:
        slope, curvature = counts["tension"]
        if curvature > 0:
            # Newton's step, held back where the curve is flat.
            step = np.clip(slope / curvature, -self.tension / 2, self.tension)
            self.tension = float(np.clip(self.tension + step, *self._TENSIONS))

    def parameters(self) -> dict[str, float]:
        return {"tension": self.tension, "null": self.null}

    def arrays(self) -> Arrays:
        return {name: np.array([value]) for name, value in self.parameters().items()}

    @classmethod
    def from_stored(cls, stored: Stored, languages: Languages) -> Self:
        return cls(stored.number("tension", below=100), stored.number("null", below=1))


@kernel
def _expect(
    view: View, t: Floats, blocks: Doubles, offsets: Longs, links: Doubles, positions: Doubles
) -> float:
    joint = np.empty(view.longest + 1)
    log_likelihood, product = 0.0, 1.0
    for pair in range(len(offsets)):
        m, l = length(view.generated, pair), length(view.given, pair)
        for j in range(1, m + 1):
            row = offsets[pair] + (j - 1) * (l + 1)
            total = 0.0
            for i in range(l + 1):
                joint[i] = blocks[np.uint64(row + i)] * t[cell(view, pair, j, i)]
                total += joint[i]
            rescale = 1 / total
            for i in range(l + 1):
                links[cell(view, pair, j, i)] += joint[i] * rescale
                positions[np.uint64(row + i)] += joint[i] * rescale
            product *= total
            if product < 1e-200:
                log_likelihood, product = log_likelihood + np.log(product), 1.0
    return log_likelihood + np.log(product)  # type: ignore[no-any-return]


@kernel
def _viterbi(view: View, t: Floats, blocks: Doubles, offsets: Longs) -> Ints:
    a = np.zeros(len(view.generated.words), np.int32)
    for pair in range(len(offsets)):
        m, l = length(view.generated, pair), length(view.given, pair)
        for j in range(1, m + 1):
            best = 0.0
            for i in range(l + 1):
                joint = blocks[offsets[pair] + (j - 1) * (l + 1) + i] * t[cell(view, pair, j, i)]
                if joint > best:
                    best, a[view.generated.starts[pair] + j] = joint, i
    return a


@kernel
def _log_probabilities(view: View, t: Floats, blocks: Doubles, offsets: Longs, a: Ints) -> Doubles:
    scores = np.zeros(len(offsets))
    for pair in range(len(offsets)):
        m, l = length(view.generated, pair), length(view.given, pair)
        for j in range(1, m + 1):
            i = a[view.generated.starts[pair] + j]
            scores[pair] += np.log(blocks[offsets[pair] + (j - 1) * (l + 1) + i] * t[cell(view, pair, j, i)])
    return scores
