"""The distortion of Models 3 to 5: where they put each cept, a given word with the words it generates.

Each function returns the log probability of the positions, and adds `weight` to the counts that it used.
"""

from typing import NamedTuple

import numpy as np

from xindaya.align.words.shared.options import MOST_WORDS_WITH_FERTILITY
from xindaya.compute.arrays import Doubles, Ints, Longs
from xindaya.compute.jit import helper, inlined

WIDEST_OFFSET = 48
"""Model 4 keeps one value for all the offsets this wide or wider, on each side."""
OFFSETS = 2 * WIDEST_OFFSET + 1
NO_VACANCIES = MOST_WORDS_WITH_FERTILITY
"""Model 5's index for the offset 0."""
VACANCY_OFFSETS = 2 * NO_VACANCIES + 2
HEAD, LATER = 0, 1
WEIGHT, WEIGHTS_BEFORE = 0, 1


class Cepts(NamedTuple):
    """One pair's alignment, with its fertilities and word classes, and room to list its cepts."""

    a: Ints  # [j]
    phi: Ints  # [i]
    generated_classes: Ints  # [j]
    given_classes: Ints  # [i]
    first: Ints  # [i]: the first j of its cept
    following: Ints  # [j]: the next j in its cept, or 0
    taken: Ints  # [j]: a Fenwick tree of the positions that are filled

    @classmethod
    def of(cls, longest: int) -> "Cepts":
        """Allocate room for sentences of up to `longest` words."""
        return cls(*np.zeros((len(cls._fields), longest + 2), np.int32))


class Distortion(NamedTuple):
    """One model's table, and counts of the same shape.

    Model 3: log d(j | i, m, l), at [0, 0, the pair's offset + (j - 1) * (l + 1) + i].
    Model 4: log d at [class of e, class of f, offset]. The last class of e is for the words after a head.
    Model 5: [2 * (HEAD or LATER) + (WEIGHT or WEIGHTS_BEFORE), class of f, offset]; see `_take_vacancy`.
    """

    model: int
    table: Doubles
    counts: Doubles
    offsets: Longs


@helper
def place(distortion: Distortion, alignment: Cepts, pair: int, m: int, l: int, weight: float) -> float:
    """Return the log probability of an alignment's positions, and add `weight` to the counts that it uses."""
    if distortion.model == 3:
        return _absolute(distortion, alignment, pair, m, l, weight)
    for i in range(l + 1):
        alignment.first[i] = 0
    for j in range(m, 0, -1):
        i = np.uint32(alignment.a[j])  # type: ignore[assignment]
        alignment.following[j], alignment.first[i] = alignment.first[i], j
    if distortion.model == 4:
        return _relative(distortion, alignment, l, weight)
    return _among_vacancies(distortion, alignment, m, l, weight)


@inlined
def _absolute(distortion: Distortion, alignment: Cepts, pair: int, m: int, l: int, weight: float) -> float:
    """Apply Model 3's d(j | i, m, l), as in equation 32 of Brown et al. (1993)."""
    total = 0.0
    for j in range(1, m + 1):
        if alignment.a[j]:
            index = np.uint64(distortion.offsets[pair] + (j - 1) * (l + 1) + alignment.a[j])
            total += distortion.table[0, 0, index]
            if weight:
                distortion.counts[0, 0, index] += weight
    return total


@inlined
def _relative(distortion: Distortion, alignment: Cepts, l: int, weight: float) -> float:
    """Apply Model 4's equations 45 and 46.

    A cept's head is placed relative to the centre of the cept before, and each later word relative to the
    last.
    """
    total, centre, class_before = 0.0, 0, 0
    for i in range(1, l + 1):
        j = int(alignment.first[i])
        if not j:
            continue
        origin, condition, positions = centre, class_before, 0
        while j:
            offset = min(max(j - origin, -WIDEST_OFFSET), WIDEST_OFFSET) + WIDEST_OFFSET
            total += distortion.table[condition, alignment.generated_classes[j], offset]
            if weight:
                distortion.counts[condition, alignment.generated_classes[j], offset] += weight
            origin, condition, positions = j, len(distortion.table) - 1, positions + j
            j = int(alignment.following[j])
        centre, class_before = _centre(positions, alignment.phi[i]), int(alignment.given_classes[i])
    return total


@inlined
def _among_vacancies(distortion: Distortion, alignment: Cepts, m: int, l: int, weight: float) -> float:
    """Apply Model 5's equations 47 and 48, whose offsets count only the vacant positions.

    Each word leaves room for the rest of its cept.
    """
    for j in range(m + 1):
        alignment.taken[j] = 0
    total, centre, vacant = 0.0, 0, m
    for i in range(1, l + 1):
        j = int(alignment.first[i])
        if not j:
            continue
        kind, origin, positions = HEAD, _vacancies(alignment.taken, centre), 0
        for words_to_come in range(alignment.phi[i] - 1, -1, -1):
            vacancy = _vacancies(alignment.taken, j)
            lowest, highest = 1 - origin if kind == HEAD else 1, vacant - words_to_come - origin
            word_class = alignment.generated_classes[j]
            total += _take_vacancy(distortion, kind, word_class, vacancy - origin, lowest, highest, weight)
            _fill(alignment.taken, j, m)
            kind, origin, vacant, positions = LATER, vacancy - 1, vacant - 1, positions + j
            j = int(alignment.following[j])
        centre = _centre(positions, alignment.phi[i])
    return total


@inlined
def _take_vacancy(
    distortion: Distortion, kind: int, word_class: int, offset: int, lowest: int, highest: int, weight: float
) -> float:
    """Return the log of an offset's weight over that of all open offsets, so no probability is lost.

    The counts say how often each offset was taken and, as differences, how much each was open.
    """
    taken, before = 2 * kind + WEIGHT, 2 * kind + WEIGHTS_BEFORE
    offset, start, end = NO_VACANCIES + offset, NO_VACANCIES + lowest, NO_VACANCIES + highest + 1
    rescale = 1 / (distortion.table[before, word_class, end] - distortion.table[before, word_class, start])
    if weight:
        distortion.counts[taken, word_class, offset] += weight
        distortion.counts[before, word_class, start] += weight * rescale
        distortion.counts[before, word_class, end] -= weight * rescale
    return np.log(distortion.table[taken, word_class, offset] * rescale)  # type: ignore[no-any-return]


@inlined
def _centre(positions: int, phi: int) -> int:
    """Return a cept's centre: the ceiling of the mean of its positions."""
    return positions if phi == 1 else (positions + phi - 1) // phi


@inlined
def _vacancies(taken: Ints, j: int) -> int:
    """Return v_j, the number of vacant positions up to j."""
    vacancies = j
    while j:
        vacancies, j = vacancies - int(taken[j]), j & (j - 1)
    return vacancies


@inlined
def _fill(taken: Ints, j: int, m: int) -> None:
    while j <= m:
        taken[j] += 1
        j += j & -j
