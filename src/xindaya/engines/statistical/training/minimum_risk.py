"""Minimum-risk training: maximise the expected BLEU of n-best lists (Smith and Eisner 2006).

The objective is the corpus BLEU of the expected statistics (Rosti et al. 2011). It is smooth, so it needs no
random restarts, and a prior keeps a small dev set from misleading it.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Longs
from xindaya.compute.jit import kernel
from xindaya.engines.statistical.training.bleu import ORDER, STATISTICS

_STEPS = 30
_PRIOR = 2.0
"""The cost of a squared change in the weights, against log BLEU times the references' length."""
_BREVITY_SOFTNESS = 0.005


class Pool(NamedTuple):
    """The hypotheses of all the n-best lists so far, by sentence."""

    starts: Longs  # [sentence + 1]
    values: Floats  # [hypothesis, feature]
    statistics: Floats  # [hypothesis, STATISTICS]


def optimise(
    pool: Pool, reference_length: float, weights: Doubles, prior: Doubles, radius: float, floors: Doubles
) -> Doubles:
    """Return better weights, by resilient propagation (Riedmiller and Braun 1993).

    Each weight is drawn towards its `prior`, stays above its floor, and moves no further than `radius`.
    """
    lowest, highest = np.maximum(weights - radius, floors), weights + radius
    steps, before = np.full(len(weights), 0.1), np.zeros(len(weights))
    for _ in range(_STEPS):
        shares, expected = _expect(pool, weights)
        gradient = reference_length * _gradient(pool, shares, _slopes(expected, reference_length))
        gradient -= 2 * _PRIOR * (weights - prior)
        agreement = gradient * before
        steps = np.minimum(steps * np.where(agreement < 0, 0.5, 1.2 ** np.sign(agreement)), 0.5)
        before = np.where(agreement < 0, 0, gradient)
        weights = np.clip(weights + np.sign(before) * steps, lowest, highest)
    return weights


def _slopes(expected: Doubles, reference_length: float) -> Doubles:
    """Return the derivative of log BLEU by each statistic."""
    slopes: Doubles = np.repeat([1, -1], ORDER) / (ORDER * (expected + 1))
    length = expected[ORDER] + 1
    is_short = 0.5 + 0.5 * np.tanh((reference_length / length - 1) / (2 * _BREVITY_SOFTNESS))
    slopes[ORDER] += is_short * reference_length / length**2
    return slopes


@kernel
def _expect(pool: Pool, weights: Doubles) -> tuple[Doubles, Doubles]:
    """Return each hypothesis's share of its sentence's probability, and the expected statistics."""
    shares, expected = np.empty(len(pool.values)), np.zeros(STATISTICS)
    for sentence in range(len(pool.starts) - 1):
        rows, best, total = range(pool.starts[sentence], pool.starts[sentence + 1]), -np.inf, 0.0
        for row in rows:
            score = 0.0
            for feature in range(len(weights)):
                score += pool.values[row, feature] * weights[feature]
            shares[row], best = score, max(best, score)
        for row in rows:
            shares[row] = np.exp(shares[row] - best) if shares[row] > best - 10 else 0.0
            total += shares[row]
        for row in rows:
            shares[row] /= total
            for column in range(STATISTICS if shares[row] else 0):
                expected[column] += shares[row] * pool.statistics[row, column]
    return shares, expected


@kernel
def _gradient(pool: Pool, shares: Doubles, slopes: Doubles) -> Doubles:
    """Return the covariance of each feature with the gain, summed over the sentences."""
    gradient, gains = np.zeros(pool.values.shape[1]), np.zeros(len(shares))
    for sentence in range(len(pool.starts) - 1):
        rows, mean = range(pool.starts[sentence], pool.starts[sentence + 1]), 0.0
        for row in rows:
            for column in range(STATISTICS if shares[row] else 0):
                gains[row] += slopes[column] * pool.statistics[row, column]
            mean += shares[row] * gains[row]
        for row in rows:
            pull = shares[row] * (gains[row] - mean)
            for feature in range(len(gradient) if shares[row] else 0):
                gradient[feature] += pull * pool.values[row, feature]
    return gradient
