"""One direction's jump and fertility model: how far each class of words jumps, and how often it links."""

from __future__ import annotations

from math import factorial
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.shards import ShardView
from xindaya.align.words.joint.agreement import FERTILITIES, HmmState
from xindaya.align.words.shared import forward_backward as fb
from xindaya.align.words.shared.forward_backward import EXPECTED, TAKEN, Jumps
from xindaya.align.words.shared.stored import StoredArrays
from xindaya.compute.arrays import Doubles, Ints
from xindaya.compute.sentences import Vocabulary

_FREQUENT_WORDS, _LENGTH_CLASSES = 100, 4
CLASSES = 1 + _FREQUENT_WORDS + _LENGTH_CLASSES
_JUMP_PRIOR, _FERTILITY_PRIOR = 5.0, 10.0
_ORDERINGS = np.array([factorial(phi) for phi in range(FERTILITIES)])


def classes_of(asked: Vocabulary, known: Vocabulary) -> Ints:
    """Return each asked word's class. NULL and each frequent word have their own; the rest go by length."""
    sizes = np.array([len(word.encode(errors="replace")) for word in asked.words])
    ranks = np.zeros(len(known) + 1, np.int64)
    frequent = 1 + np.argsort(-known.counts[1:], kind="stable")[:_FREQUENT_WORDS]
    ranks[frequent] = np.arange(1, len(frequent) + 1)
    own = ranks[known.find(asked.words)]
    classes = np.where(own, own, 1 + _FREQUENT_WORDS + np.minimum(sizes // 3, _LENGTH_CLASSES - 1))
    classes[0] = 0
    return classes.astype(np.int32)


class JumpFertilityCounts(NamedTuple):
    """The expected counts from which a `JumpFertilityModel` is re-estimated."""

    leaving: Doubles
    arriving: Doubles
    fertility: Doubles

    def plus(self, other: JumpFertilityCounts) -> JumpFertilityCounts:
        """Return the sum of two shards' counts."""
        return JumpFertilityCounts(*map(np.add, self, other))


class JumpFertilityModel(NamedTuple):
    """One direction's jump weights and fertilities, by word class."""

    jumps: Doubles  # [kind]: the weights that all classes share
    leaving: Doubles  # [class of e, kind]: each class's factors on those
    arriving: Doubles  # [class of f, near kind]
    fertility: Doubles  # [class of e, phi]

    @classmethod
    def first(cls) -> JumpFertilityModel:
        """Return the model that training starts from, in which all classes are alike."""
        ones = (np.ones((CLASSES, width)) for width in (fb.JUMP_KINDS, fb.NEAR, FERTILITIES))
        return cls(fb.first_jump_weights(), *ones)

    def state_for(self, view: ShardView, null: float) -> HmmState:
        """Set up the state in which the kernels work on one view of a shard."""
        leaving = (self.jumps * self.leaving).astype(np.float32)
        return HmmState.of(view, Jumps(leaving, self.arriving.astype(np.float32), null, True), self.fertility)

    def learn(self, counts: JumpFertilityCounts) -> JumpFertilityModel:
        """Take one step of iterative scaling, with each class smoothed towards all classes together."""
        pooled = counts.leaving.sum(axis=0)
        step = (pooled[:, TAKEN] + 1) / (pooled[:, EXPECTED] + 1)

        def factors(old: Doubles, seen: Doubles) -> Doubles:
            expected: Doubles = seen[..., EXPECTED] * step[: old.shape[1]] / old
            return (seen[..., TAKEN] + _JUMP_PRIOR) / (expected + _JUMP_PRIOR)

        usual = counts.fertility.sum(axis=0) + 1
        fertility = (counts.fertility + _FERTILITY_PRIOR * usual / usual.sum()) * _ORDERINGS
        jumps = self.jumps * step
        leaving, arriving = factors(self.leaving, counts.leaving), factors(self.arriving, counts.arriving)
        return JumpFertilityModel(jumps / jumps.max(), leaving, arriving, fertility)

    @classmethod
    def from_stored(cls, stored: StoredArrays) -> JumpFertilityModel:
        """Read the model from a saved aligner."""
        shapes = {name: array.shape for name, array in cls.first()._asdict().items()}
        return cls(*(stored.take(name, np.float64, *shape) for name, shape in shapes.items()))
