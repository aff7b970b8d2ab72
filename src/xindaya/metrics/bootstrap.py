"""The paired bootstrap of Koehn (2004)."""

import numpy as np
from numpy.typing import NDArray

from xindaya.metrics.scores import Metric, Statistics

RESAMPLES = 1000


def resampled_scores(metric: Metric, statistics: Statistics, seed: int) -> NDArray[np.float64]:
    """Return the score on each resampled test set. One seed draws the same sets for every system."""
    random, size = np.random.default_rng(seed), len(statistics)
    return np.array(
        [metric.score(statistics[random.integers(size, size=size)].sum(axis=0)) for _ in range(RESAMPLES)]
    )


def interval(scores: NDArray[np.float64]) -> tuple[float, float]:
    """Return the 95% confidence interval, from the percentiles of resampled scores."""
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)


def p_value(scores: NDArray[np.float64], baseline: NDArray[np.float64], difference: float) -> float:
    """Return how often chance alone gives a difference as large as the real one, in sacreBLEU's form.

    A tie counts as chance, so that a system does not differ significantly from itself.
    """
    differences = np.abs(scores - baseline)
    as_large = np.count_nonzero(differences - differences.mean() >= abs(difference))
    return float((as_large + 1) / (len(differences) + 1))
