"""The HMM's sums over sentence pairs (Vogel et al. 1996), with the NULL states of Och and Ney (2003).

The state is the last position linked, 0 at the start; a word that goes to NULL leaves it as it is. Each of
the 16 nearest jumps has a weight of its own, and the farther ones share one for each side. That makes a pair
cost m * l, not m * l * l.

A batch of pairs is summed at once, one in each lane. Past its own lengths a pair emits nothing and its state
stays, so its neighbours do not change its sums.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xindaya.align.words.shards import View, cell, length
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, inlined
from xindaya.compute.lanes import LANES, Lanes, add, get, larger, put, spread, where, zeros

BACK, AHEAD = 7, 8
NEAR = BACK + 1 + AHEAD
"""Each kind below this is the jump of width kind - BACK."""
FAR_BACK, FAR_AHEAD = NEAR, NEAR + 1
JUMP_KINDS = NEAR + 2
TAKEN, EXPECTED = 0, 1
# Smaller values would become denormal, which is slow.
NEGLIGIBLE = 1e-20
Flag = bool | np.bool_
"""Pass a constant as np.bool_, since Numba compiles a function again for each literal that it is given."""


class Jumps(NamedTuple):
    """p(i | i') is in proportion to leaving[class of e_i', kind] * arriving[class of f_j, kind]."""

    leaving: Floats
    arriving: Floats
    """For the near jumps only."""
    null: float
    has_end: bool
    """Whether a last step, m + 1, jumps to l + 1 and ends the sentence."""


class JumpCounts(NamedTuple):
    """By class and kind: how often a jump was TAKEN, and how often the weights EXPECTED that."""

    leaving: Doubles
    arriving: Doubles

    @classmethod
    def of(cls, jumps: Jumps) -> JumpCounts:
        return cls(np.zeros((*jumps.leaving.shape, 2)), np.zeros((*jumps.arriving.shape, 2)))


def first_jump_weights() -> Doubles:
    """Where training starts: a mild preference for the next word."""
    distances = np.append(np.abs(np.arange(NEAR) - BACK - 1), [NEAR, NEAR])
    return np.asarray(1 / (1.0 + distances))


class Batch(NamedTuple):
    first: int
    size: int
    """Spare lanes repeat the last pair."""
    m: int
    l: int
    """The greatest lengths."""


class Trellis(NamedTuple):
    """Room for a batch. Matrices are indexed [j, i], and every array ends with the lane."""

    m: Floats
    l: Floats
    emission: Floats
    posterior: Floats
    """Between the two passes, it holds the forward probability of the link."""
    generated_classes: Ints
    given_classes: Ints
    leaving: Floats
    """[i', kind]: the weight of a jump from i', or 0 if it would leave the sentence."""
    arriving: Floats
    scale: Floats
    """[j, i']: what makes the weights from i' sum to 1."""
    at: Floats
    """The forward probability of the state i, whether by a link or by NULL. Each step is rescaled."""
    step_totals: Floats
    beta: Floats
    mass: Floats
    far: Floats
    leaving_counts: Floats
    arriving_counts: Floats

    @classmethod
    def of(cls, view: View) -> Trellis:
        steps, states = (int(side.lengths().max()) + 2 for side in (view.generated, view.given))
        return cls(
            m=zeros(),
            l=zeros(),
            emission=zeros(steps, states),
            posterior=zeros(steps, states),
            generated_classes=np.zeros((steps, LANES), np.int32),
            given_classes=np.zeros((states, LANES), np.int32),
            leaving=zeros(states, JUMP_KINDS),
            arriving=zeros(steps, NEAR),
            scale=zeros(steps, states),
            at=zeros(steps, states),
            step_totals=zeros(steps),
            beta=zeros(states),
            mass=zeros(states),
            far=zeros(states),
            leaving_counts=zeros(states, JUMP_KINDS, 2),
            arriving_counts=zeros(steps, NEAR, 2),
        )


@inlined
def batch_starts(view: View) -> range:
    return range(0, len(view.cell_starts) - 1, LANES)


@inlined
def pair_in(batch: Batch, lane: int) -> int:
    return batch.first + min(lane, batch.size - 1)


@helper
def start_batch(trellis: Trellis, view: View, first: int) -> Batch:
    """Note the pairs' lengths, and clear the emissions."""
    size, m, l = min(LANES, len(view.cell_starts) - 1 - first), 0, 0
    for lane in range(LANES):
        pair = pair_in(Batch(first, size, 0, 0), lane)
        trellis.m[lane], trellis.l[lane] = length(view.generated, pair), length(view.given, pair)
        m, l = max(m, length(view.generated, pair)), max(l, length(view.given, pair))
    for j in range(m + 2):
        for i in range(l + 2):
            put(0, trellis.emission, j, i)
    return Batch(first, size, m, l)


@helper
def gather(trellis: Trellis, batch: Batch, view: View, t: Floats) -> None:
    """emission[j, i] = t(f_j | e_i)."""
    for lane in range(LANES):
        pair = pair_in(batch, lane)
        for j in range(1, length(view.generated, pair) + 1):
            for i in range(length(view.given, pair) + 1):
                trellis.emission[j, i, lane] = t[cell(view, pair, j, i)]


@inlined
def near_targets(origin: int, last: int) -> range:
    return range(max(origin - BACK, 1), min(origin + AHEAD, last) + 1)


@inlined
def near_origins(i: int, last: int) -> range:
    return range(max(i - AHEAD, 0), min(i + BACK, last) + 1)


@inlined
def _far_weights(trellis: Trellis, jumps: Jumps, origin: int) -> tuple[Lanes, Lanes]:
    """Of all the far jumps back together, and of all those ahead."""
    ahead = larger(get(trellis.l) + (jumps.has_end - origin - AHEAD), 0)
    return (
        get(trellis.leaving, origin, FAR_BACK) * max(origin - BACK - 1, 0),
        get(trellis.leaving, origin, FAR_AHEAD) * ahead,
    )


@inlined
def to_null(trellis: Trellis, jumps: Jumps, j: int) -> Lanes:
    return where(spread(j - jumps.has_end) > get(trellis.m), 1, get(trellis.emission, j, 0) * jumps.null)


@helper
def set_jumps(trellis: Trellis, batch: Batch, jumps: Jumps) -> None:
    """Lay out the transitions for the classes that the trellis holds."""
    steps, last = batch.m + jumps.has_end, batch.l + jumps.has_end
    leaving, arriving, l = trellis.leaving, trellis.arriving, get(trellis.l)
    for lane in range(LANES if jumps.has_end else 0):
        end = int(trellis.m[lane]) + 1
        trellis.emission[end, int(trellis.l[lane]) + 1, lane] = 1 / (1 - jumps.null)
        trellis.generated_classes[end, lane] = 0
    _spread_classes(jumps.leaving, trellis.given_classes, last, leaving)
    _spread_classes(jumps.arriving, trellis.generated_classes, steps, arriving)
    for origin in range(last + 1):
        is_past = spread(origin) > l
        for kind in range(JUMP_KINDS):
            i = origin + kind - BACK if kind < NEAR else 1
            weight = where(spread(i - jumps.has_end) > l, 0, get(leaving, origin, kind))
            put(where(is_past, 0, weight), leaving, origin, kind)
        back, ahead = _far_weights(trellis, jumps, origin)
        put(where(is_past, 1, back + ahead), trellis.far, origin)
    for j in range(1, steps + 1):
        for origin in range(last + 1):
            total = get(trellis.far, origin)
            for i in near_targets(origin, last):
                total += get(leaving, origin, i - origin + BACK) * get(arriving, j, i - origin + BACK)
            put(1 / total, trellis.scale, j, origin)


@helper
def _spread_classes(by_class: Floats, classes: Ints, last: int, by_position: Floats) -> None:
    for position in range(last + 1):
        for lane in range(LANES):
            word_class = np.uint32(classes[position, lane])
            for kind in range(by_class.shape[1]):
                by_position[position, kind, lane] = by_class[word_class, kind]


@inlined
def transition(trellis: Trellis, lane: int, j: int, origin: int, i: int) -> float:
    """p(a_j = i | the state is `origin`, and f_j does not go to NULL)."""
    kind = i - origin + BACK
    if 0 <= kind < NEAR:
        weight = trellis.leaving[origin, kind, lane] * trellis.arriving[j, kind, lane]
    else:
        weight = trellis.leaving[origin, FAR_BACK if kind < 0 else FAR_AHEAD, lane]
    return weight * trellis.scale[j, origin, lane]  # type: ignore[no-any-return]


@helper
def forward(trellis: Trellis, batch: Batch, jumps: Jumps) -> None:
    steps, last = batch.m + jumps.has_end, batch.l + jumps.has_end
    linked, at, mass = trellis.posterior, trellis.at, trellis.mass
    leaving, arriving = trellis.leaving, trellis.arriving
    for i in range(last + 1):
        put(int(i == 0), at, 0, i)
    for j in range(1, steps + 1):
        for origin in range(last + 1):
            put(get(at, j - 1, origin) * get(trellis.scale, j, origin), mass, origin)
        put(0, linked, j, 0)
        from_far = spread(0)
        for i in range(1, last + 1):
            if i > AHEAD:
                from_far += get(mass, i - AHEAD - 1) * get(leaving, i - AHEAD - 1, FAR_AHEAD)
            near = spread(0)
            for origin in near_origins(i, last):
                kind = i - origin + BACK
                near += get(mass, origin) * get(leaving, origin, kind) * get(arriving, j, kind)
            put(near + from_far, linked, j, i)
        from_far, total = spread(0), spread(0)
        for i in range(last, 0, -1):
            if i + BACK < last:
                from_far += get(mass, i + BACK + 1) * get(leaving, i + BACK + 1, FAR_BACK)
            link = (get(linked, j, i) + from_far) * get(trellis.emission, j, i) * (1 - jumps.null)
            put(link, linked, j, i)
            total += link
        staying = to_null(trellis, jumps, j)
        put(total + staying, trellis.step_totals, j)
        rescale = 1 / (total + staying)
        for i in range(last + 1):
            link = get(linked, j, i) * rescale
            put(link, linked, j, i)
            put(larger(link + get(at, j - 1, i) * (staying * rescale), NEGLIGIBLE), at, j, i)


@helper
def log_likelihood(trellis: Trellis, batch: Batch, has_end: Flag) -> float:
    """After `forward`: the sum of each pair's log P(f | e)."""
    logs, product = 0.0, 1.0
    for lane in range(batch.size):
        for j in range(1, int(trellis.m[lane]) + has_end + 1):
            product *= np.float64(trellis.step_totals[j, lane])
            if not 1e-200 < product < 1e200:
                logs, product = logs + np.log(product), 1.0
    return logs + np.log(product)  # type: ignore[no-any-return]


@helper
def backward(trellis: Trellis, batch: Batch, jumps: Jumps, counts: JumpCounts, is_counted: Flag) -> None:
    """After `forward`, fill in the posteriors and, if asked, add to the counts."""
    steps, last = batch.m + jumps.has_end, batch.l + jumps.has_end
    beta, onward, leaving, arriving = trellis.beta, trellis.mass, trellis.leaving, trellis.arriving
    for i in range(last + 1):
        put(where(spread(i - jumps.has_end) > get(trellis.l), 0, 1), beta, i)
    for j in range(steps, 0, -1):
        rescale = 1 / get(trellis.step_totals, j)
        staying, real = to_null(trellis, jumps, j) * rescale, rescale * (1 - jumps.null)
        stayed, far_ahead, far_back = spread(0), spread(0), spread(0)
        for i in range(last, -1, -1):
            put(get(trellis.posterior, j, i) * get(beta, i), trellis.posterior, j, i)
            put(get(beta, i) * get(trellis.emission, j, i) * real, onward, i)
            stayed += get(trellis.at, j - 1, i) * get(beta, i)
            if i + AHEAD < last:
                far_ahead += get(onward, i + AHEAD + 1)
            put(far_ahead, trellis.far, i)
        put(stayed * staying, trellis.posterior, j, 0)
        for origin in range(last + 1):
            if origin > BACK + 1:
                far_back += get(onward, origin - BACK - 1)
            back = far_back * get(leaving, origin, FAR_BACK)
            ahead = get(trellis.far, origin) * get(leaving, origin, FAR_AHEAD)
            moving = back + ahead
            for i in near_targets(origin, last):
                kind = i - origin + BACK
                moving += get(onward, i) * get(leaving, origin, kind) * get(arriving, j, kind)
            moving *= get(trellis.scale, j, origin)
            put(moving + get(beta, origin) * staying, beta, origin)
            if is_counted:
                _count_jumps(trellis, jumps, j, origin, last, moving, back, ahead)
    if is_counted:
        _move_counts(trellis.leaving_counts, trellis.given_classes, last, batch.size, counts.leaving)
        _move_counts(trellis.arriving_counts, trellis.generated_classes, steps, batch.size, counts.arriving)


@inlined
def _count_jumps(
    trellis: Trellis, jumps: Jumps, j: int, origin: int, last: int, moving: Lanes, back: Lanes, ahead: Lanes
) -> None:
    by_given, by_generated = trellis.leaving_counts, trellis.arriving_counts
    at = get(trellis.at, j - 1, origin)
    share = where(at * moving > 1e-12, at, 0) * get(trellis.scale, j, origin)
    for i in near_targets(origin, last):
        kind = i - origin + BACK
        weight = share * get(trellis.leaving, origin, kind) * get(trellis.arriving, j, kind)
        taken, expected = weight * get(trellis.mass, i), weight * moving
        add(taken, by_given, origin, kind, TAKEN)
        add(expected, by_given, origin, kind, EXPECTED)
        add(taken, by_generated, j, kind, TAKEN)
        add(expected, by_generated, j, kind, EXPECTED)
    all_back, all_ahead = _far_weights(trellis, jumps, origin)
    add(share * back, by_given, origin, FAR_BACK, TAKEN)
    add(share * ahead, by_given, origin, FAR_AHEAD, TAKEN)
    add(share * moving * all_back, by_given, origin, FAR_BACK, EXPECTED)
    add(share * moving * all_ahead, by_given, origin, FAR_AHEAD, EXPECTED)


@helper
def _move_counts(by_position: Floats, classes: Ints, last: int, size: int, by_class: Doubles) -> None:
    for position in range(last + 1):
        for lane in range(size):
            word_class = np.uint32(classes[position, lane])
            for kind in range(by_class.shape[1]):
                by_class[word_class, kind, TAKEN] += by_position[position, kind, TAKEN, lane]
                by_class[word_class, kind, EXPECTED] += by_position[position, kind, EXPECTED, lane]
        for kind in range(by_class.shape[1]):
            put(0, by_position, position, kind, TAKEN)
            put(0, by_position, position, kind, EXPECTED)
