"""The model of position: an HMM in each direction (Vogel et al. 1996), which are made to agree.

It is plain NumPy. One pair is too little work for the corpus aligner's kernels to repay their compiling.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles, Longs

LONGEST_JUMP = 7
"""All the jumps of this width or more, in one direction, share one weight."""
PASSES = 2
FLOOR = 0.01
"""What is added to a probability before its logarithm is taken, so that no direction has a veto."""


class Direction(NamedTuple):
    """The weights for generating one side's words from the other's. All are logarithms."""

    null: Doubles
    """The score of a word that translates nothing, by its class."""
    jumps: Doubles
    """The weight of each width of jump, from -LONGEST_JUMP to LONGEST_JUMP."""
    agreement: Doubles
    """The weights in a later pass of the other direction's posterior, of the given word's being free and of
    the score itself, and a bias."""


def posteriors(
    scores: Doubles, classes: tuple[Longs, Longs], directions: list[Direction]
) -> tuple[Doubles, Doubles]:
    """Return each link's probability as a row's choice of a column, and as a column's choice of a row.

    Both are [rows, columns], as `scores` is. A first pass runs each direction alone. In the next, a link
    gains if the other direction has it, and loses if its given word is taken, which an HMM cannot know.
    """
    sides = scores, scores.T
    models = [
        (one.null[own], _transitions(one.jumps, side.shape[1]))
        for one, own, side in zip(directions, classes, sides, strict=True)
    ]
    found = [forward_backward(side, *model) for side, model in zip(sides, models, strict=True)]
    for _ in range(PASSES - 1):
        found = [
            forward_backward(_with_agreement(side, own, other.T, one.agreement), *model)
            for side, own, other, one, model in zip(
                sides, found, found[::-1], directions, models, strict=True
            )
        ]
    return found[0], found[1].T


def _with_agreement(scores: Doubles, own: Doubles, other: Doubles, weights: Doubles) -> Doubles:
    is_free = np.maximum(1 - (own * other).sum(0) + own * other, 0)
    agreed = weights[0] * np.log(other + FLOOR) + weights[1] * np.log(is_free + FLOOR) + weights[2] * scores
    return np.asarray(agreed + weights[3])


def _transitions(jumps: Doubles, size: int) -> Doubles:
    """Return the probability of a jump from each position to each, with a first row for the start."""
    widths = np.arange(size) - np.arange(-1, size)[:, None]
    weights = np.exp(jumps[np.clip(widths, -LONGEST_JUMP, LONGEST_JUMP) + LONGEST_JUMP])
    normalised: Doubles = weights / weights.sum(1, keepdims=True)
    return normalised


def forward_backward(scores: Doubles, null: Doubles, transitions: Doubles) -> Doubles:
    """Return the probability that each row's word comes from each column's. What is left of 1 is NULL's.

    A state is the last position that was linked, or the start. A word from NULL leaves it as it is.
    """
    # Relative to NULL, so that staying in a state has the weight 1.
    emissions = np.exp(scores - null[:, None])
    linked, totals = np.empty_like(scores), np.empty(len(scores))
    forward = np.zeros(len(transitions))
    forward[0] = 1
    for row, emission in enumerate(emissions):
        linked[row] = arriving = forward.dot(transitions) * emission
        forward[1:] += arriving
        totals[row] = total = 1 + arriving.sum()
        forward /= total
    backward = np.ones(len(transitions))
    for row in reversed(range(len(scores))):
        backward /= totals[row]
        linked[row] *= backward[1:]
        backward += transitions.dot(emissions[row] * backward[1:])
    return linked
