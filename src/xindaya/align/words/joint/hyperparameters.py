"""The hyperparameters of the joint aligner."""

from typing import NamedTuple


class Hyperparameters(NamedTuple):
    """The constants that decide the links. Each aligner is saved with its own, under these names."""

    null: float = 0.15
    """The probability of a step to NULL."""
    pseudo_count: float = 1e-4
    """The amount added to the count of every pair of words."""
    discount: float = 0.7
    """The amount taken from each count, so that a sentence pair cannot vouch for its own links."""
    affinity_count: float = 2.0
    """How many links a like spelling or a dictionary entry is worth."""
    affinity_boost: float = 2.0
    """The score of such a pair is also multiplied by up to 1 plus this."""
    threshold: float = 0.5
    """The mean of the two posteriors that a link must pass."""
    one_way_threshold: float = 0.3
    """The same threshold for each word's best link, when one direction is asked for."""
