"""IBM Models 1 and 2, and the diagonal model, in which each word chooses its link independently.

P(f | e) = prod_j sum_i a(i | j, m, l) t(f_j | e_i). That is equation 26 of Brown et al. (1993), with the
constant for the length m taken as 1.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.classic.model import (
    FLOOR,
    Counts,
    Distributions,
    Expectation,
    Languages,
    Model,
    normalised,
)
from xindaya.align.words.data.shards import ShardView, cell, length
from xindaya.align.words.shared.stored import Arrays, StoredArrays
from xindaya.compute.arrays import Doubles, Floats, Ints, Longs, starts_of
from xindaya.compute.jit import kernel

Lengths = tuple[int, int]
"""The lengths m and l of a pair."""
LONGEST_LEARNT = 100
"""Longer pairs are too few to learn from, and their tables too large, so those stay uniform."""


class Matrices(NamedTuple):
    """The [j - 1, i] matrices for the lengths that occur in a shard, end to end in `values`."""

    lengths: list[Lengths]
    offsets: Longs  # [pair]: where its matrix starts
    values: Doubles

    @classmethod
    def of(cls, view: ShardView, matrix: Callable[[int, int], Doubles | Floats]) -> Self:
        """Lay out the matrix that a function gives for each m and l in a view."""
        keys, kinds = np.unique((view.generated.lengths() << 32) + view.given.lengths(), return_inverse=True)
        lengths = [divmod(key, 1 << 32) for key in keys.tolist()]
        starts = starts_of([m * (l + 1) for m, l in lengths])
        values = np.concatenate([matrix(m, l) for m, l in lengths], axis=None, dtype=np.float64)
        return cls(lengths, starts[kinds], values)

    def learnt(self, counts: Doubles) -> Counts:
        """Return the matrices of counts for the lengths that are short enough to learn."""
        matrices = _split(counts.astype(np.float32), self.lengths)
        return {lengths: matrix for lengths, matrix in matrices.items() if max(lengths) <= LONGEST_LEARNT}


def _split(values: NDArray[Any], lengths: list[Lengths]) -> dict[Lengths, NDArray[Any]]:
    """Cut an array into the matrices for some lengths, which lie end to end in it."""
    parts = np.split(values, starts_of([m * (l + 1) for m, l in lengths])[1:])
    return {(m, l): part.reshape(m, l + 1) for (m, l), part in zip(lengths, parts, strict=False)}


class PositionTable:
    """A matrix for each m and l, which holds distributions over i (axis 1) or over j (axis 0)."""

    def __init__(self, axis: int, inertia: float) -> None:
        self.matrices: dict[Lengths, Floats] = {}
        self._axis, self._inertia = axis, inertia

    def matrix(self, m: int, l: int) -> Floats:
        """Return the [j - 1, i] matrix for two lengths, which is uniform if they were never seen."""
        known = self.matrices.get((m, l))
        return np.full((m, l + 1), 1 / (m, l + 1)[self._axis], np.float32) if known is None else known

    def maximise(self, counts: Counts) -> None:
        """Run the M step. The old values count too, which smooths and never lowers the likelihood."""
        for key, matrix in counts.items():
            if isinstance(key, tuple):
                new = normalised(matrix + self._inertia * self.matrix(*key), self._axis)
                self.matrices[key] = np.maximum(new, FLOOR).astype(np.float32)

    def arrays(self) -> Arrays:
        """Return the lengths and their matrices, for saving."""
        values = np.concatenate([np.empty(0, np.float32), *self.matrices.values()], axis=None)
        return {"lengths": np.array(list(self.matrices), np.int64).reshape(-1, 2), "positions": values}

    def restore(self, stored: StoredArrays) -> None:
        """Read the matrices from a saved aligner."""
        lengths = stored.take("lengths", np.int64, None, 2, below=LONGEST_LEARNT + 1)
        size = int((lengths[:, 0] * (lengths[:, 1] + 1)).sum())
        self.matrices = _split(stored.take("positions", np.float32, size), lengths.tolist())


class _Independent(Model):
    """A model that differs from the others of its kind only in a(i | j, m, l)."""

    @abstractmethod
    def matrix(self, m: int, l: int) -> Doubles | Floats:
        """Return a(i | j, m, l) for one pair of lengths, as [j - 1, i]."""

    def _counts(self, matrices: Matrices, counts: Doubles) -> Counts:
        return {}

    def expect(self, view: ShardView, t: Floats) -> Expectation:
        matrices = Matrices.of(view, self.matrix)
        links, positions = np.zeros(len(t)), np.zeros(len(matrices.values))
        log_likelihood = _expect(view, t, matrices.values, matrices.offsets, links, positions)
        return Expectation(log_likelihood, links, self._counts(matrices, positions))

    def viterbi(self, view: ShardView, t: Floats) -> Ints:
        matrices = Matrices.of(view, self.matrix)
        return _viterbi(view, t, matrices.values, matrices.offsets)

    def log_probabilities(self, view: ShardView, t: Floats, a: Ints) -> Doubles:
        matrices = Matrices.of(view, self.matrix)
        return _log_probabilities(view, t, matrices.values, matrices.offsets, a)


class Model1(_Independent):
    """IBM Model 1, in which every position is as likely."""

    name = "ibm1"

    def matrix(self, m: int, l: int) -> Doubles:
        return np.full((m, l + 1), 1 / (l + 1))

    def maximise(self, counts: Counts) -> None:
        """Do nothing, since Model 1 has no parameters but t."""


class Model2(_Independent):
    """IBM Model 2, which learns a table a(i | j, m, l) for each pair of lengths."""

    name = "ibm2"
    table_names = ("a",)

    def __init__(self) -> None:
        self.a = PositionTable(axis=1, inertia=2.0)

    def matrix(self, m: int, l: int) -> Floats:
        return self.a.matrix(m, l)

    def _counts(self, matrices: Matrices, counts: Doubles) -> Counts:
        return matrices.learnt(counts)

    def maximise(self, counts: Counts) -> None:
        self.a.maximise(counts)

    def table(self, name: str, languages: Languages) -> Distributions:
        return {
            (j, m, l): dict(enumerate(row))
            for (m, l), matrix in sorted(self.a.matrices.items())
            for j, row in enumerate(matrix.tolist(), 1)
        }

    def arrays(self) -> Arrays:
        return self.a.arrays()

    @classmethod
    def from_stored(cls, stored: StoredArrays, languages: Languages) -> Self:
        model = cls()
        model.a.restore(stored)
        return model


class Diagonal(_Independent):
    """The model of fast_align (Dyer et al. 2013): a is in proportion to exp(-tension * |i / l - j / m|)."""

    name = "diagonal"
    dirichlet_prior = 0.01
    _TENSIONS = (0.1, 14.0)

    def __init__(self, tension: float = 4.0, null: float = 0.08) -> None:
        self.tension, self.null = tension, null

    def _distances_and_shares(self, m: int, l: int) -> tuple[Doubles, Doubles]:
        distances = np.abs(np.arange(1, l + 1) / l - np.arange(1, m + 1)[:, None] / m)
        weights = np.exp(-self.tension * distances)
        return distances, weights / weights.sum(1, keepdims=True)

    def matrix(self, m: int, l: int) -> Doubles:
        matrix = np.full((m, l + 1), self.null)
        matrix[:, 1:] = (1 - self.null) * self._distances_and_shares(m, l)[1]
        return matrix

    def _counts(self, matrices: Matrices, counts: Doubles) -> Counts:
        """Return the slope and the curvature of the expected log likelihood in the tension."""
        slope = curvature = 0.0
        for (m, l), matrix in _split(counts, matrices.lengths).items():
            distances, shares = self._distances_and_shares(m, l)
            offsets = distances - (shares * distances).sum(1, keepdims=True)
            slope -= (matrix[:, 1:] * offsets).sum()
            curvature += (matrix[:, 1:].sum(1, keepdims=True) * shares * offsets**2).sum()
        return {"tension": np.array([slope, curvature])}

    def maximise(self, counts: Counts) -> None:
        slope, curvature = counts["tension"]
        if curvature > 0:
            # Newton's step, held back where the curve is flat.
            step = np.clip(slope / curvature, -self.tension / 2, self.tension)
            self.tension = float(np.clip(self.tension + step, *self._TENSIONS))

    def parameters(self) -> dict[str, float]:
        return {"tension": self.tension, "null": self.null}

    @classmethod
    def from_stored(cls, stored: StoredArrays, languages: Languages) -> Self:
        return cls(stored.number("tension", below=100), stored.number("null", below=1))


@kernel
def _expect(
    view: ShardView, t: Floats, matrices: Doubles, offsets: Longs, links: Doubles, positions: Doubles
) -> float:
    """Run the E step: add each link's posterior to `links` and to `positions`. Return the log likelihood.

    `matrices` holds a(i | j, m, l), and each pair's own matrix starts at its offset.
    """
    joint = np.empty(view.longest + 1)
    log_likelihood, product = 0.0, 1.0
    for pair in range(len(offsets)):
        m, l = length(view.generated, pair), length(view.given, pair)
        for j in range(1, m + 1):
            row = offsets[pair] + (j - 1) * (l + 1)
            total = 0.0
            for i in range(l + 1):
                joint[i] = matrices[np.uint64(row + i)] * t[cell(view, pair, j, i)]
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
def _viterbi(view: ShardView, t: Floats, matrices: Doubles, offsets: Longs) -> Ints:
    a = np.zeros(len(view.generated.words), np.int32)
    for pair in range(len(offsets)):
        m, l = length(view.generated, pair), length(view.given, pair)
        for j in range(1, m + 1):
            best = 0.0
            for i in range(l + 1):
                joint = matrices[offsets[pair] + (j - 1) * (l + 1) + i] * t[cell(view, pair, j, i)]
                if joint > best:
                    best, a[view.generated.starts[pair] + j] = joint, i
    return a


@kernel
def _log_probabilities(view: ShardView, t: Floats, matrices: Doubles, offsets: Longs, a: Ints) -> Doubles:
    scores = np.zeros(len(offsets))
    for pair in range(len(offsets)):
        m, l = length(view.generated, pair), length(view.given, pair)
        for j in range(1, m + 1):
            i = a[view.generated.starts[pair] + j]
            position = matrices[offsets[pair] + (j - 1) * (l + 1) + i]
            scores[pair] += np.log(position * t[cell(view, pair, j, i)])
    return scores
