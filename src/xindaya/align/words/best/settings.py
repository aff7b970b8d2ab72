"""The constants that decide the default method's links. They are saved with each aligner."""

from typing import NamedTuple


class Settings(NamedTuple):
    null: float = 0.15
    """The probability of a step to NULL."""
    pseudo_count: float = 1e-4
    """Added to the count of every pair of words."""
    discount: float = 0.7
    """Taken from each count, so that a sentence pair cannot vouch for its own links."""
    affinity_count: float = 2.0
    """How many links a like spelling or a dictionary entry is worth."""
    affinity_boost: float = 2.0
    threshold: float = 0.5
    """The mean of the two posteriors that a link must pass."""
    one_way_threshold: float = 0.3
    """The same for each word's best link, in one direction."""
