"""The HMM's sums over one sentence pair (Vogel et al. 1996), with the NULL states of Och and Ney (2003).

The state is the last position linked, 0 at the start; a word that goes to NULL leaves it as it is. Each of
the 16 nearest jumps has a weight of its own, and the farther ones share one for each side. That makes a pair
cost m * l, not m * l * l.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xindaya.align.words.shards import View, cell, length
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, inlined
from xindaya.compute.lanes import LANES, dot

BACK = 7
"""Lane d holds the jump d - BACK."""
AHEAD = LANES - 1 - BACK
FAR_BACK, FAR_AHEAD = LANES, LANES + 1
JUMP_KINDS = LANES + 2
TAKEN, EXPECTED = 0, 1
_ZERO, _ONE = np.float32(0), np.float32(1)
# Smaller values would become denormal, which is slow.
_NEGLIGIBLE = np.float32(1e-20)


class Jumps(NamedTuple):
    """p(i | i') is in proportion to leaving[class of e_i', jump] * arriving[class of f_j, jump]."""

    leaving: Floats
    arriving: Floats
    """For the near jumps only."""
    null: float
    has_end: bool
    """Whether a last jump, to l + 1, ends the sentence."""


class JumpCounts(NamedTuple):
    """By class and jump: how often it was TAKEN, and how often the weights EXPECTED that."""

    leaving: Doubles
    arriving: Doubles

    @classmethod
    def of(cls, jumps: Jumps) -> JumpCounts:
        return cls(np.zeros((*jumps.leaving.shape, 2)), np.zeros((*jumps.arriving.shape, 2)))


def first_jump_weights() -> Doubles:
    """Where training starts: a mild preference for the next word."""
    distances = np.append(np.abs(np.arange(LANES) - BACK - 1), [LANES, LANES])
    return np.asarray(1 / (1.0 + distances))


class Trellis(NamedTuple):
    """Room for one sentence pair. Matrices are indexed [j, i]."""

    emission: Floats
    posterior: Floats
    generated_classes: Ints
    given_classes: Ints
    leaving: Floats
    """[i', lane]: the weight of a jump from i', or 0 if it would leave the sentence."""
    entering: Floats
    """[i, lane]: the same weights, from i - AHEAD + lane to i."""
    reversed_arriving: Floats
    scale: Floats
    """[j, i']: what makes the weights from i' sum to 1."""
    linked: Floats
    """The forward probability that f_j is linked to e_i. Each step is rescaled."""
    at: Floats
    """The same for the state i, whether by a link or by NULL."""
    step_totals: Floats
    beta: Floats
    padded: Floats
    far: Floats

    @classmethod
    def of(cls, view: View) -> Trellis:
        size = view.longest + 2

        def floats(*shape: int) -> Floats:
            return np.zeros(shape, np.float32)

        return cls(
            emission=floats(size, size),
            posterior=floats(size, size),
            generated_classes=np.zeros(size, np.int32),
            given_classes=np.zeros(size, np.int32),
            leaving=floats(size, JUMP_KINDS),
            entering=floats(size, LANES),
            reversed_arriving=floats(size, LANES),
            scale=floats(size, size),
            linked=floats(size, size),
            at=floats(size, size),
            step_totals=floats(size),
            beta=floats(size),
            padded=floats(size + 2 * LANES),
            far=floats(size),
        )


@helper
def gather(view: View, pair: int, t: Floats, emission: Floats) -> None:
    """emission[j, i] = t(f_j | e_i)."""
    for j in range(1, length(view.generated, pair) + 1):
        for i in range(length(view.given, pair) + 1):
            emission[j, i] = t[cell(view, pair, j, i)]


@helper
def set_jumps(trellis: Trellis, jumps: Jumps, m: int, l: int) -> None:
    """Lay out the transitions for the classes that the trellis holds."""
    last = l + 1 if jumps.has_end else l
    leaving, entering = trellis.leaving, trellis.entering
    for i in range(l + 2):
        for lane in range(LANES):
            leaving[i, lane] = entering[i, lane] = 0
    for origin in range(l + 1):
        weights = jumps.leaving[trellis.given_classes[origin]]
        for i in range(max(origin - BACK, 1), min(origin + AHEAD, last) + 1):
            lane = i - origin + BACK
            leaving[origin, lane] = entering[i, LANES - 1 - lane] = weights[lane]
        leaving[origin, FAR_BACK], leaving[origin, FAR_AHEAD] = weights[FAR_BACK], weights[FAR_AHEAD]
        trellis.far[origin] = _far_weight(leaving, origin, FAR_BACK, last) + _far_weight(
            leaving, origin, FAR_AHEAD, last
        )
    trellis.generated_classes[m + 1] = 0
    for j in range(1, m + 2):
        arriving = jumps.arriving[trellis.generated_classes[j]]
        for lane in range(LANES):
            trellis.reversed_arriving[j, lane] = arriving[LANES - 1 - lane]
        for origin in range(l + 1):
            trellis.scale[j, origin] = _ONE / (dot(leaving[origin], arriving) + trellis.far[origin])


@inlined
def _far_weight(leaving: Floats, origin: int, side: int, last: int) -> np.float32:
    positions = origin - BACK - 1 if side == FAR_BACK else last - origin - AHEAD
    return leaving[origin, side] * np.float32(max(positions, 0))  # type: ignore[no-any-return]


@inlined
def transition(trellis: Trellis, j: int, origin: int, i: int) -> float:
    """p(a_j = i | the state is `origin`, and f_j does not go to NULL)."""
    lane = i - origin + BACK
    if 0 <= lane < LANES:
        weight = trellis.leaving[origin, lane] * trellis.reversed_arriving[j, LANES - 1 - lane]
    else:
        weight = trellis.leaving[origin, FAR_BACK if lane < 0 else FAR_AHEAD]
    return weight * trellis.scale[j, origin]  # type: ignore[no-any-return]


@helper
def forward(trellis: Trellis, jumps: Jumps, m: int, l: int) -> float:
    """log P(f | e)."""
    emission, linked, at, leaving = trellis.emission, trellis.linked, trellis.at, trellis.leaving
    mass = trellis.padded
    null, real = np.float32(jumps.null), np.float32(1 - jumps.null)
    for place in range(l + 2 * LANES):
        mass[place] = 0
    for i in range(l + 1):
        at[0, i] = i == 0
    log_likelihood, product = 0.0, 1.0
    for j in range(1, m + 1):
        for origin in range(l + 1):
            mass[AHEAD + origin] = at[j - 1, origin] * trellis.scale[j, origin]
        arriving = trellis.reversed_arriving[j]
        linked[j, 0] = 0
        for i in range(1, l + 1):
            linked[j, i] = dot(mass[i:], trellis.entering[i], arriving)
        from_far = _ZERO
        for origin in range(l - AHEAD):
            from_far += mass[AHEAD + origin] * leaving[origin, FAR_AHEAD]
            linked[j, origin + AHEAD + 1] += from_far
        from_far = _ZERO
        for origin in range(l, BACK + 1, -1):
            from_far += mass[AHEAD + origin] * leaving[origin, FAR_BACK]
            linked[j, origin - BACK - 1] += from_far
        total = to_null = null * emission[j, 0]
        for i in range(1, l + 1):
            linked[j, i] *= real * emission[j, i]
            total += linked[j, i]
        trellis.step_totals[j], rescale = total, _ONE / total
        for i in range(l + 1):
            linked[j, i] *= rescale
            at[j, i] = max(linked[j, i] + at[j - 1, i] * (to_null * rescale), _NEGLIGIBLE)
        product *= np.float64(total)
        if not 1e-200 < product < 1e200:
            log_likelihood, product = log_likelihood + np.log(product), 1.0
    ending = _ZERO
    for origin in range(l + 1):
        trellis.beta[origin] = transition(trellis, m + 1, origin, l + 1) if jumps.has_end else _ONE
        ending += at[m, origin] * trellis.beta[origin]
    for origin in range(l + 1):
        trellis.beta[origin] /= ending
    trellis.step_totals[m + 1] = ending
    return log_likelihood + np.log(product * ending)  # type: ignore[no-any-return]


@helper
def backward(trellis: Trellis, jumps: Jumps, m: int, l: int, counts: JumpCounts, floor: float) -> None:
    """After `forward`, fill in the posteriors. Count the jumps from states that are likelier than `floor`."""
    emission, beta, leaving, at = trellis.emission, trellis.beta, trellis.leaving, trellis.at
    onward, far_ahead = trellis.padded, trellis.far
    for place in range(l + 2 * LANES):
        onward[place] = 0
    if jumps.has_end:
        _count_endings(trellis, jumps, m, l, counts, floor)
    for j in range(m, 0, -1):
        to_null = np.float32(jumps.null) * emission[j, 0] / trellis.step_totals[j]
        real = np.float32(1 - jumps.null) / trellis.step_totals[j]
        staying = _ZERO
        for i in range(l + 1):
            trellis.posterior[j, i] = trellis.linked[j, i] * beta[i]
            onward[BACK + i] = beta[i] * emission[j, i] * real
            staying += at[j - 1, i] * beta[i]
        trellis.posterior[j, 0], onward[BACK] = staying * to_null, 0
        total = _ZERO
        for origin in range(l, -1, -1):
            total += onward[BACK + origin + AHEAD + 1]
            far_ahead[origin] = total
        arriving = jumps.arriving[trellis.generated_classes[j]]
        far_back = _ZERO
        for origin in range(l + 1):
            far_back += onward[max(origin - 1, 0)]
            back, ahead = far_back * leaving[origin, FAR_BACK], far_ahead[origin] * leaving[origin, FAR_AHEAD]
            moving = (dot(onward[origin:], leaving[origin], arriving) + back + ahead) * trellis.scale[
                j, origin
            ]
            beta[origin] = moving + beta[origin] * to_null
            if at[j - 1, origin] * moving > floor:
                last = l + 1 if jumps.has_end else l
                _count_jumps(trellis, arriving, j, origin, last, moving, back, ahead, counts)


@inlined
def _count_endings(trellis: Trellis, jumps: Jumps, m: int, l: int, counts: JumpCounts, floor: float) -> None:
    trellis.padded[BACK + l + 1] = onward = _ONE / trellis.step_totals[m + 1]
    for origin in range(l + 1):
        moving = trellis.beta[origin]
        if trellis.at[m, origin] * moving > floor:
            ahead = onward * trellis.leaving[origin, FAR_AHEAD] if origin + AHEAD <= l else _ZERO
            _count_jumps(trellis, jumps.arriving[0], m + 1, origin, l + 1, moving, _ZERO, ahead, counts)
    trellis.padded[BACK + l + 1] = 0


@inlined
def _count_jumps(
    trellis: Trellis,
    arriving: Floats,
    j: int,
    origin: int,
    last: int,
    moving: float,
    back: np.float32,
    ahead: np.float32,
    counts: JumpCounts,
) -> None:
    share = trellis.at[j - 1, origin] * trellis.scale[j, origin]
    by_given = counts.leaving[trellis.given_classes[origin]]
    by_generated = counts.arriving[trellis.generated_classes[j]]
    for lane in range(max(BACK + 1 - origin, 0), min(BACK + last - origin + 1, LANES)):
        weight = share * trellis.leaving[origin, lane] * arriving[lane]
        taken, expected = weight * trellis.padded[origin + lane], weight * moving
        by_given[lane, TAKEN] += taken
        by_given[lane, EXPECTED] += expected
        by_generated[lane, TAKEN] += taken
        by_generated[lane, EXPECTED] += expected
    by_given[FAR_BACK, TAKEN] += share * back
    by_given[FAR_AHEAD, TAKEN] += share * ahead
    for side in range(FAR_BACK, JUMP_KINDS):
        by_given[side, EXPECTED] += share * moving * _far_weight(trellis.leaving, origin, side, last)
