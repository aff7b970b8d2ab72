"""How each class of words jumps and how many links it takes, in one direction."""

from __future__ import annotations

from math import factorial
from typing import NamedTuple

import numpy as np

from xindaya.align.words.arrays import Arrays, Stored
from xindaya.align.words.best.agreement import FERTILITIES, Half
from xindaya.align.words.shards import View
from xindaya.align.words.trellis import EXPECTED, JUMP_KINDS, NEAR, TAKEN, Jumps, first_jump_weights
from xindaya.compute.arrays import Doubles, Ints
from xindaya.compute.sentences import Vocabulary

_FREQUENT_WORDS, _LENGTH_CLASSES = 100, 4
CLASSES = 1 + _FREQUENT_WORDS + _LENGTH_CLASSES
_JUMP_PRIOR, _FERTILITY_PRIOR = 5.0, 10.0
_ORDERINGS = np.array([factorial(phi) for phi in range(FERTILITIES)])


def classes_of(asked: Vocabulary, known: Vocabulary) -> Ints:
    """NULL and each frequent word are classes of their own. The other words go by length."""
    sizes = np.array([len(word.encode(errors="replace")) for word in asked.words])
    ranks = np.zeros(len(known) + 1, np.int64)
    frequent = 1 + np.argsort(-known.counts[1:], kind="stable")[:_FREQUENT_WORDS]
    ranks[frequent] = np.arange(1, len(frequent) + 1)
    own = ranks[known.find(asked.words)]
    classes = np.where(own, own, 1 + _FREQUENT_WORDS + np.minimum(sizes // 3, _LENGTH_CLASSES - 1))
    classes[0] = 0
    return classes.astype(np.int32)


class HabitCounts(NamedTuple):
    leaving: Doubles
    arriving: Doubles
    fertility: Doubles

    @classmethod
    def of(cls, half: Half) -> HabitCounts:
        return cls(*half.jump_counts, half.fertility_counts)

    def plus(self, other: HabitCounts) -> HabitCounts:
        return HabitCounts(*map(np.add, self, other))


class Habits(NamedTuple):
    jumps: Doubles
    """The weights that all classes share. `leaving` and `arriving` are each class's factors on them."""
    leaving: Doubles
    arriving: Doubles
    fertility: Doubles

    @classmethod
    def first(cls) -> Habits:
        ones = (np.ones((CLASSES, width)) for width in (JUMP_KINDS, NEAR, FERTILITIES))
        return cls(first_jump_weights(), *ones)

    def half(self, view: View, null: float) -> Half:
        leaving = (self.jumps * self.leaving).astype(np.float32)
        return Half.of(view, Jumps(leaving, self.arriving.astype(np.float32), null, True), self.fertility)

    def learn(self, counts: HabitCounts) -> Habits:
        """One step of iterative scaling, in which each class is drawn towards what all classes do."""
        pooled = counts.leaving.sum(axis=0)
        step = (pooled[:, TAKEN] + 1) / (pooled[:, EXPECTED] + 1)

        def factors(old: Doubles, seen: Doubles) -> Doubles:
            expected: Doubles = seen[..., EXPECTED] * step[: old.shape[1]] / old
            return (seen[..., TAKEN] + _JUMP_PRIOR) / (expected + _JUMP_PRIOR)

        usual = counts.fertility.sum(axis=0) + 1
        fertility = (counts.fertility + _FERTILITY_PRIOR * usual / usual.sum()) * _ORDERINGS
        jumps = self.jumps * step
        return Habits(
            jumps / jumps.max(),
            factors(self.leaving, counts.leaving),
            factors(self.arriving, counts.arriving),
            fertility,
        )

    def arrays(self) -> Arrays:
        return self._asdict()

    @classmethod
    def from_stored(cls, stored: Stored) -> Habits:
        return cls(
            *(stored.take(name, np.float64, *like.shape) for name, like in cls.first().arrays().items())
        )
