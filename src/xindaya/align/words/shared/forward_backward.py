"""The HMM's forward-backward algorithm (Vogel et al. 1996), with the NULL states of Och and Ney (2003).

The state is the last position linked, 0 at the start; a word that goes to NULL leaves it as it is. Each of
the 16 nearest jumps has a weight of its own, and the farther ones share one for each side. That makes a pair
cost m * l, not m * l * l.

A batch of pairs is summed at once, one in each lane. Past its own lengths a pair emits nothing and its state
stays, so its neighbours do not change its sums.
"""

from typing import NamedTuple, Self

import numpy as np

from xindaya.align.words.data.shards import ShardView, cell, length
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, inlined
from xindaya.compute.simd import LANES, Vector, accumulate, broadcast, load, maximum, store, where, zeros

BACK, AHEAD = 7, 8
NEAR = BACK + 1 + AHEAD
"""The number of near jumps. A kind below this is the jump of width kind - BACK."""
FAR_BACK, FAR_AHEAD = NEAR, NEAR + 1
JUMP_KINDS = NEAR + 2
TAKEN, EXPECTED = 0, 1
# Smaller values would become denormal, which is slow.
NEGLIGIBLE = 1e-20
Flag = bool | np.bool_
"""A kernel's boolean. Pass a constant as np.bool_, since Numba compiles a function again for each literal."""


class Jumps(NamedTuple):
    """The transitions: p(i | i') is in proportion to leaving[class of e_i'] * arriving[class of f_j]."""

    leaving: Floats  # [class, kind]
    arriving: Floats  # [class, near kind]
    null: float  # The probability of a step to NULL.
    has_end: bool
    """Whether a last step, m + 1, jumps to l + 1 and ends the sentence."""


class JumpCounts(NamedTuple):
    """How often each jump was TAKEN, and how often the weights EXPECTED it, as [class, kind, 2]."""

    leaving: Doubles
    arriving: Doubles

    @classmethod
    def of(cls, jumps: Jumps) -> Self:
        """Return zero counts for each of the weights."""
        return cls(np.zeros((*jumps.leaving.shape, 2)), np.zeros((*jumps.arriving.shape, 2)))


def first_jump_weights() -> Doubles:
    """Return the weights that training starts from: a mild preference for the next word."""
    distances = np.append(np.abs(np.arange(NEAR) - BACK - 1), [NEAR, NEAR])
    return np.asarray(1 / (1.0 + distances))


class Batch(NamedTuple):
    """A run of a shard's pairs, one for each lane, and their greatest lengths m and l.

    If there are fewer pairs than lanes, the spare lanes repeat the last pair.
    """

    first: int
    size: int
    m: int
    l: int


class Trellis(NamedTuple):
    """The workspace for one batch. After the axes that are noted, every array ends with the lane."""

    m: Floats  # []: each pair's own lengths
    l: Floats
    emission: Floats  # [j, i]: t(f_j | e_i)
    posterior: Floats  # [j, i]: P(a_j = i). Between the two passes, the forward probability of the link.
    generated_classes: Ints  # [j]
    given_classes: Ints  # [i]
    leaving: Floats  # [i', kind]: the weight of a jump from i', or 0 if it would leave the sentence
    arriving: Floats  # [j, near kind]
    scale: Floats  # [j, i']: what makes the weights from i' sum to 1
    alpha: Floats  # [j, i]: the forward probability of the state i, by a link or by NULL, rescaled for each j
    step_totals: Floats  # [j]: the sum that alpha[j] was divided by
    beta: Floats  # [i]: the backward probability, at the current j only
    mass: Floats  # [i]: spare, for the probability that leaves or follows each state
    far: Floats  # [i]: spare, for running sums over the far jumps
    leaving_counts: Floats  # [i', kind, 2]
    arriving_counts: Floats  # [j, near kind, 2]

    @classmethod
    def of(cls, view: ShardView) -> Self:
        """Allocate room for the longest pair of a shard."""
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
            alpha=zeros(steps, states),
            step_totals=zeros(steps),
            beta=zeros(states),
            mass=zeros(states),
            far=zeros(states),
            leaving_counts=zeros(states, JUMP_KINDS, 2),
            arriving_counts=zeros(steps, NEAR, 2),
        )


@inlined
def batch_starts(view: ShardView) -> range:
    """Return the first pair of each batch of a shard."""
    return range(0, len(view.cell_starts) - 1, LANES)


@inlined
def pair_in(batch: Batch, lane: int) -> int:
    """Return the pair that a lane works on."""
    return batch.first + min(lane, batch.size - 1)


@helper
def start_batch(trellis: Trellis, view: ShardView, first: int) -> Batch:
    """Begin the batch that starts at a pair: note its lengths, and clear the emissions."""
    size, m, l = min(LANES, len(view.cell_starts) - 1 - first), 0, 0
    for lane in range(LANES):
        pair = pair_in(Batch(first, size, 0, 0), lane)
        trellis.m[lane], trellis.l[lane] = length(view.generated, pair), length(view.given, pair)
        m, l = max(m, length(view.generated, pair)), max(l, length(view.given, pair))
    for j in range(m + 2):
        for i in range(l + 2):
            store(0, trellis.emission, j, i)
    return Batch(first, size, m, l)


@helper
def gather(trellis: Trellis, batch: Batch, view: ShardView, t: Floats) -> None:
    """Fill in emission[j, i] = t(f_j | e_i) for each pair of the batch."""
    for lane in range(LANES):
        pair = pair_in(batch, lane)
        for j in range(1, length(view.generated, pair) + 1):
            for i in range(length(view.given, pair) + 1):
                trellis.emission[j, i, lane] = t[cell(view, pair, j, i)]


@inlined
def near_targets(origin: int, last: int) -> range:
    """Return the positions i that a near jump from `origin` can reach."""
    return range(max(origin - BACK, 1), min(origin + AHEAD, last) + 1)


@inlined
def near_origins(i: int, last: int) -> range:
    """Return the states i' from which a near jump can reach i."""
    return range(max(i - AHEAD, 0), min(i + BACK, last) + 1)


@inlined
def _far_weights(trellis: Trellis, jumps: Jumps, origin: int) -> tuple[Vector, Vector]:
    """Return the total weight of all the far jumps back from a state, and of all those ahead."""
    ahead = maximum(load(trellis.l) + (jumps.has_end - origin - AHEAD), 0)
    return (
        load(trellis.leaving, origin, FAR_BACK) * max(origin - BACK - 1, 0),
        load(trellis.leaving, origin, FAR_AHEAD) * ahead,
    )


@inlined
def to_null(trellis: Trellis, jumps: Jumps, j: int) -> Vector:
    """Return the probability that f_j comes from NULL. Past a pair's end it is 1, so the state stays."""
    return where(broadcast(j - jumps.has_end) > load(trellis.m), 1, load(trellis.emission, j, 0) * jumps.null)


@helper
def set_jumps(trellis: Trellis, batch: Batch, jumps: Jumps) -> None:
    """Lay out the transitions by position, for the word classes that the trellis holds."""
    steps, last = batch.m + jumps.has_end, batch.l + jumps.has_end
    leaving, arriving, l = trellis.leaving, trellis.arriving, load(trellis.l)
    for lane in range(LANES if jumps.has_end else 0):
        end = int(trellis.m[lane]) + 1
        trellis.emission[end, int(trellis.l[lane]) + 1, lane] = 1 / (1 - jumps.null)
        trellis.generated_classes[end, lane] = 0
    _spread_classes(jumps.leaving, trellis.given_classes, last, leaving)
    _spread_classes(jumps.arriving, trellis.generated_classes, steps, arriving)
    for origin in range(last + 1):
        is_past = broadcast(origin) > l
        for kind in range(JUMP_KINDS):
            i = origin + kind - BACK if kind < NEAR else 1
            weight = where(broadcast(i - jumps.has_end) > l, 0, load(leaving, origin, kind))
            store(where(is_past, 0, weight), leaving, origin, kind)
        back, ahead = _far_weights(trellis, jumps, origin)
        store(where(is_past, 1, back + ahead), trellis.far, origin)
    for j in range(1, steps + 1):
        for origin in range(last + 1):
            total = load(trellis.far, origin)
            for i in near_targets(origin, last):
                total += load(leaving, origin, i - origin + BACK) * load(arriving, j, i - origin + BACK)
            store(1 / total, trellis.scale, j, origin)


@helper
def _spread_classes(by_class: Floats, classes: Ints, last: int, by_position: Floats) -> None:
    """Copy each position's row of weights from the row of its word's class."""
    for position in range(last + 1):
        for lane in range(LANES):
            word_class = np.uint32(classes[position, lane])
            for kind in range(by_class.shape[1]):
                by_position[position, kind, lane] = by_class[word_class, kind]


@inlined
def transition(trellis: Trellis, lane: int, j: int, origin: int, i: int) -> float:
    """Return p(a_j = i | the state is `origin`, and f_j does not go to NULL), for one lane."""
    kind = i - origin + BACK
    if 0 <= kind < NEAR:
        weight = trellis.leaving[origin, kind, lane] * trellis.arriving[j, kind, lane]
    else:
        weight = trellis.leaving[origin, FAR_BACK if kind < 0 else FAR_AHEAD, lane]
    return weight * trellis.scale[j, origin, lane]  # type: ignore[no-any-return]


@helper
def forward(trellis: Trellis, batch: Batch, jumps: Jumps) -> None:
    """Run the forward pass, which fills in alpha and each step's total."""
    steps, last = batch.m + jumps.has_end, batch.l + jumps.has_end
    linked, alpha, mass = trellis.posterior, trellis.alpha, trellis.mass
    leaving, arriving = trellis.leaving, trellis.arriving
    for i in range(last + 1):
        store(int(i == 0), alpha, 0, i)
    for j in range(1, steps + 1):
        for origin in range(last + 1):
            store(load(alpha, j - 1, origin) * load(trellis.scale, j, origin), mass, origin)
        store(0, linked, j, 0)
        from_far = broadcast(0)
        for i in range(1, last + 1):
            if i > AHEAD:
                from_far += load(mass, i - AHEAD - 1) * load(leaving, i - AHEAD - 1, FAR_AHEAD)
            near = broadcast(0)
            for origin in near_origins(i, last):
                kind = i - origin + BACK
                near += load(mass, origin) * load(leaving, origin, kind) * load(arriving, j, kind)
            store(near + from_far, linked, j, i)
        from_far, total = broadcast(0), broadcast(0)
        for i in range(last, 0, -1):
            if i + BACK < last:
                from_far += load(mass, i + BACK + 1) * load(leaving, i + BACK + 1, FAR_BACK)
            link = (load(linked, j, i) + from_far) * load(trellis.emission, j, i) * (1 - jumps.null)
            store(link, linked, j, i)
            total += link
        staying = to_null(trellis, jumps, j)
        store(total + staying, trellis.step_totals, j)
        rescale = 1 / (total + staying)
        for i in range(last + 1):
            link = load(linked, j, i) * rescale
            store(link, linked, j, i)
            store(maximum(link + load(alpha, j - 1, i) * (staying * rescale), NEGLIGIBLE), alpha, j, i)


@helper
def log_likelihood(trellis: Trellis, batch: Batch, has_end: Flag) -> float:
    """Return the sum of log P(f | e) over the batch's pairs. Call `forward` first."""
    logs, product = 0.0, 1.0
    for lane in range(batch.size):
        for j in range(1, int(trellis.m[lane]) + has_end + 1):
            product *= np.float64(trellis.step_totals[j, lane])
            if not 1e-200 < product < 1e200:
                logs, product = logs + np.log(product), 1.0
    return logs + np.log(product)  # type: ignore[no-any-return]


@helper
def backward(trellis: Trellis, batch: Batch, jumps: Jumps, counts: JumpCounts, is_counted: Flag) -> None:
    """Run the backward pass after `forward`: fill in the posteriors and, if asked, count the jumps."""
    steps, last = batch.m + jumps.has_end, batch.l + jumps.has_end
    beta, onward, leaving, arriving = trellis.beta, trellis.mass, trellis.leaving, trellis.arriving
    for i in range(last + 1):
        store(where(broadcast(i - jumps.has_end) > load(trellis.l), 0, 1), beta, i)
    for j in range(steps, 0, -1):
        rescale = 1 / load(trellis.step_totals, j)
        staying, real = to_null(trellis, jumps, j) * rescale, rescale * (1 - jumps.null)
        stayed, far_ahead, far_back = broadcast(0), broadcast(0), broadcast(0)
        for i in range(last, -1, -1):
            store(load(trellis.posterior, j, i) * load(beta, i), trellis.posterior, j, i)
            store(load(beta, i) * load(trellis.emission, j, i) * real, onward, i)
            stayed += load(trellis.alpha, j - 1, i) * load(beta, i)
            if i + AHEAD < last:
                far_ahead += load(onward, i + AHEAD + 1)
            store(far_ahead, trellis.far, i)
        store(stayed * staying, trellis.posterior, j, 0)
        for origin in range(last + 1):
            if origin > BACK + 1:
                far_back += load(onward, origin - BACK - 1)
            back = far_back * load(leaving, origin, FAR_BACK)
            ahead = load(trellis.far, origin) * load(leaving, origin, FAR_AHEAD)
            moving = back + ahead
            for i in near_targets(origin, last):
                kind = i - origin + BACK
                moving += load(onward, i) * load(leaving, origin, kind) * load(arriving, j, kind)
            moving *= load(trellis.scale, j, origin)
            store(moving + load(beta, origin) * staying, beta, origin)
            if is_counted:
                _count_jumps(trellis, jumps, j, origin, last, moving, back, ahead)
    if is_counted:
        _move_counts(trellis.leaving_counts, trellis.given_classes, last, batch.size, counts.leaving)
        _move_counts(trellis.arriving_counts, trellis.generated_classes, steps, batch.size, counts.arriving)


@inlined
def _count_jumps(
    trellis: Trellis,
    jumps: Jumps,
    j: int,
    origin: int,
    last: int,
    moving: Vector,
    back: Vector,
    ahead: Vector,
) -> None:
    by_given, by_generated = trellis.leaving_counts, trellis.arriving_counts
    alpha = load(trellis.alpha, j - 1, origin)
    share = where(alpha * moving > 1e-12, alpha, 0) * load(trellis.scale, j, origin)
    for i in near_targets(origin, last):
        kind = i - origin + BACK
        weight = share * load(trellis.leaving, origin, kind) * load(trellis.arriving, j, kind)
        taken, expected = weight * load(trellis.mass, i), weight * moving
        accumulate(taken, by_given, origin, kind, TAKEN)
        accumulate(expected, by_given, origin, kind, EXPECTED)
        accumulate(taken, by_generated, j, kind, TAKEN)
        accumulate(expected, by_generated, j, kind, EXPECTED)
    all_back, all_ahead = _far_weights(trellis, jumps, origin)
    accumulate(share * back, by_given, origin, FAR_BACK, TAKEN)
    accumulate(share * ahead, by_given, origin, FAR_AHEAD, TAKEN)
    accumulate(share * moving * all_back, by_given, origin, FAR_BACK, EXPECTED)
    accumulate(share * moving * all_ahead, by_given, origin, FAR_AHEAD, EXPECTED)


@helper
def _move_counts(by_position: Floats, classes: Ints, last: int, size: int, by_class: Doubles) -> None:
    """Add the counts by position to the counts by class, and clear them for the next batch."""
    for position in range(last + 1):
        for lane in range(size):
            word_class = np.uint32(classes[position, lane])
            for kind in range(by_class.shape[1]):
                by_class[word_class, kind, TAKEN] += by_position[position, kind, TAKEN, lane]
                by_class[word_class, kind, EXPECTED] += by_position[position, kind, EXPECTED, lane]
        for kind in range(by_class.shape[1]):
            store(0, by_position, position, kind, TAKEN)
            store(0, by_position, position, kind, EXPECTED)
