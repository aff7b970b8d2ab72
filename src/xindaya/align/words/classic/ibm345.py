"""IBM Models 3, 4 and 5: each given word chooses how many words it generates, which, and where they go."""

from abc import abstractmethod
from itertools import product
from typing import ClassVar, Self

import numpy as np

from xindaya.align.words.classic import distortion, hill_climbing
from xindaya.align.words.classic.distortion import NO_VACANCIES, WIDEST_OFFSET, Distortion
from xindaya.align.words.classic.hill_climbing import FERTILITIES, ClimbCounts, Climber, ClimbModel, visit
from xindaya.align.words.classic.hmm import Hmm
from xindaya.align.words.classic.ibm12 import Matrices, PositionTable
from xindaya.align.words.classic.model import Counts, Distributions, Expectation, Languages, Model, normalised
from xindaya.align.words.data.shards import ShardView
from xindaya.align.words.shared.stored import Arrays, StoredArrays, under
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import kernel

CLASSES = 50
"""The number of word classes in Models 4 and 5."""
_FERTILITY_PRIOR = 64.0


class FertilityModel(Model):
    """What Models 3 to 5 share: the fertilities n(phi | e), p1, and training by hill climbing.

    A table that is indexed by word has one more row, for unknown words.
    """

    number: ClassVar[int]
    least_promise, least_counted = 1e-2, 1e-3

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        self.hmm = hmm
        """The HMM whose best alignment each climb starts from."""
        self.n = np.full((len(languages.given) + 1, FERTILITIES), 1 / FERTILITIES)
        self.p1 = 0.02
        self.generated_classes, self.given_classes = (np.zeros(len(side) + 1, np.int32) for side in languages)

    @abstractmethod
    def _distortion(self, view: ShardView) -> Distortion: ...

    def _distortion_counts(self, view: ShardView, counts: Doubles) -> Counts:
        return {"d": counts}

    @abstractmethod
    def _maximise_distortion(self, counts: Counts) -> None: ...

    def _visit(self, view: ShardView, t: Floats, a: Ints, task: int) -> tuple[Doubles, ClimbCounts, Doubles]:
        d = self._distortion(view)
        classes = self.generated_classes, self.given_classes
        model = ClimbModel(self.n, self.p1, *classes, d, self.least_promise, self.least_counted)
        expected = ClimbCounts(np.zeros(len(t)), np.zeros((len(view.given.words), FERTILITIES)), np.zeros(2))
        return visit(view, t, model, Climber.of(view), a, task, expected), expected, d.counts

    def _expectation(self, view: ShardView, t: Floats, a: Ints, task: int) -> Expectation:
        scores, expected, d = self._visit(view, t, a, task)
        n = _by_word(view.given.words, expected.fertilities, len(self.n))
        counts: Counts = {"n": n, "null": expected.null}
        counts |= self._distortion_counts(view, d)
        return Expectation(float(scores.sum()), expected.links, counts)

    def expect(self, view: ShardView, t: Floats) -> Expectation:
        return self._expectation(view, t, self.hmm.viterbi(view, t), hill_climbing.CLIMB_AND_COUNT)

    def count(self, view: ShardView, t: Floats, a: Ints) -> Counts:
        """Count an earlier model's alignments `a`, to start this model's tables."""
        return self._expectation(view, t, a, hill_climbing.COUNT_GIVEN).counts

    def maximise(self, counts: Counts) -> None:
        overall = normalised(counts["n"].sum(0) + 0.5 ** np.arange(FERTILITIES))
        self.n = normalised(counts["n"] + _FERTILITY_PRIOR * overall)
        self.p1 = float(normalised(counts["null"] + 1)[1])
        self._maximise_distortion(counts)

    def viterbi(self, view: ShardView, t: Floats) -> Ints:
        self._visit(view, t, a := self.hmm.viterbi(view, t), hill_climbing.CLIMB)
        return a

    def log_probabilities(self, view: ShardView, t: Floats, a: Ints) -> Doubles:
        return self._visit(view, t, a, hill_climbing.SCORE_GIVEN)[0]

    def table(self, name: str, languages: Languages) -> Distributions:
        rows = zip(languages.given.words[1:], self.n[1:-1].tolist(), strict=True)
        return {word: dict(enumerate(row)) for word, row in rows}

    def parameters(self) -> dict[str, float]:
        return {"p1": self.p1}

    def arrays(self) -> Arrays:
        classes = {"generated_classes": self.generated_classes, "given_classes": self.given_classes}
        return {"n": self.n, "p1": np.array([self.p1]), **classes, **under("hmm", self.hmm.arrays())}

    @classmethod
    def from_stored(cls, stored: StoredArrays, languages: Languages) -> Self:
        model = cls(Hmm.from_stored(stored.under("hmm"), languages), languages)
        model.n, model.p1 = stored.take("n", np.float64, *model.n.shape), stored.number("p1", below=1)
        model.generated_classes, model.given_classes = (
            stored.take(f"{side}_classes", np.int32, len(words) + 1, below=CLASSES + 1)
            for side, words in zip(languages._fields, languages, strict=True)
        )
        model._restore_distortion(stored)
        return model

    @abstractmethod
    def _restore_distortion(self, stored: StoredArrays) -> None: ...


@kernel
def _by_word(words: Ints, counts: Doubles, size: int) -> Doubles:
    totals = np.zeros((size, FERTILITIES))
    for place in range(len(words)):
        for phi in range(FERTILITIES):
            totals[words[place], phi] += counts[place, phi]
    return totals


class Model3(FertilityModel):
    """IBM Model 3, whose distortion d(j | i, m, l) goes by absolute positions."""

    name, number, table_names = "ibm3", 3, ("n", "d")

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        super().__init__(hmm, languages)
        self.d = PositionTable(axis=0, inertia=8.0)

    def _distortion(self, view: ShardView) -> Distortion:
        matrices = Matrices.of(view, self.d.matrix)
        table = np.log(matrices.values).reshape(1, 1, -1)
        return Distortion(self.number, table, np.zeros_like(table), matrices.offsets)

    def _distortion_counts(self, view: ShardView, counts: Doubles) -> Counts:
        return Matrices.of(view, self.d.matrix).learnt(counts.ravel())

    def _maximise_distortion(self, counts: Counts) -> None:
        self.d.maximise(counts)

    def table(self, name: str, languages: Languages) -> Distributions:
        if name == "n":
            return super().table(name, languages)
        return {
            (i, m, l): dict(enumerate(column, 1))
            for (m, l), matrix in sorted(self.d.matrices.items())
            for i, column in enumerate(matrix.T[1:].tolist(), 1)
        }

    def arrays(self) -> Arrays:
        return super().arrays() | self.d.arrays()

    def _restore_distortion(self, stored: StoredArrays) -> None:
        self.d.restore(stored)


class WordClassModel(FertilityModel):
    """What Models 4 and 5 share: a distortion `d` by word class, and its `_table` for the kernels."""

    table_names = ("n", "d1", "d>1")
    _PRIOR = 20.0
    d: Doubles
    _table: Doubles

    @abstractmethod
    def _set(self, d: Doubles) -> None: ...

    def _distortion(self, view: ShardView) -> Distortion:
        return Distortion(self.number, self._table, np.zeros(self._table.shape), np.zeros(0, np.int64))

    def arrays(self) -> Arrays:
        return super().arrays() | {"d": self.d}

    def _restore_distortion(self, stored: StoredArrays) -> None:
        self._set(stored.take("d", np.float64, *self.d.shape))


class Model4(WordClassModel):
    """IBM Model 4, which places each word relative to the cept before. `d` is [class e, class f, offset]."""

    name, number = "ibm4", 4
    _WIDE_OFFSETS = NO_VACANCIES - WIDEST_OFFSET + 1

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        super().__init__(hmm, languages)
        self._set(np.full((CLASSES + 2, CLASSES + 1, distortion.OFFSETS), 1 / distortion.OFFSETS))

    def _set(self, d: Doubles) -> None:
        self.d, self._table = d, np.log(np.maximum(d, 1e-300))
        self._table[..., [0, -1]] -= np.log(self._WIDE_OFFSETS)

    def _maximise_distortion(self, counts: Counts) -> None:
        """Smooth each pair of classes towards its generated class, and that towards all classes."""
        offsets = np.arange(distortion.OFFSETS) - WIDEST_OFFSET
        first_guess = 1 / (1.0 + np.abs(offsets - 1)) ** 2
        tables = []
        for seen, guess in ((counts["d"][:-1], first_guess), (counts["d"][-1:], first_guess * (offsets > 0))):
            overall = normalised(seen.sum((0, 1)) + guess)
            by_generated = normalised(seen.sum(0) + self._PRIOR * overall)
            tables.append(normalised(seen + self._PRIOR * by_generated))
        self._set(np.concatenate(tables))

    def table(self, name: str, languages: Languages) -> Distributions:
        offsets, classes = range(-WIDEST_OFFSET, WIDEST_OFFSET + 1), range(CLASSES + 1)
        if name == "d1":
            pairs = product(classes, classes)
            return {(a, b): dict(zip(offsets, self.d[a, b].tolist(), strict=True)) for a, b in pairs}
        if name == "d>1":
            return {b: dict(enumerate(self.d[-1, b, WIDEST_OFFSET + 1 :].tolist(), 1)) for b in classes}
        return super().table(name, languages)


class Model5(WordClassModel):
    """IBM Model 5, which places words only in vacant positions. `d` is [HEAD or LATER, class f, offset]."""

    name, number = "ibm5", 5
    _SMALLEST_WEIGHT = 1e-9

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        super().__init__(hmm, languages)
        first_guess = 1 / (1.0 + np.abs(np.arange(distortion.VACANCY_OFFSETS) - NO_VACANCIES - 1)) ** 2
        self._set(np.tile(normalised(first_guess), (2, CLASSES + 1, 1)))

    def _set(self, d: Doubles) -> None:
        self.d, self._table = d, np.stack([d, d.cumsum(-1) - d], axis=1).reshape(4, *d.shape[1:])

    def _maximise_distortion(self, counts: Counts) -> None:
        """Take a minorise-maximise step (Hunter 2004), smoothing each class towards all classes."""
        taken = counts["d"][distortion.WEIGHT :: 2]
        openings = np.maximum(counts["d"][distortion.WEIGHTS_BEFORE :: 2].cumsum(-1), 0)
        # A guess counts as one observation of each offset.
        overall = (taken.sum(1) + 1) / (openings.sum(1) + 1 / self.d.mean(1))
        weights = (taken + self._PRIOR * overall[:, None]) / (openings + self._PRIOR)
        self._set(np.maximum(normalised(weights), self._SMALLEST_WEIGHT))

    def table(self, name: str, languages: Languages) -> Distributions:
        if name == "n":
            return super().table(name, languages)
        kind, lowest = (distortion.HEAD, 1 - NO_VACANCIES) if name == "d1" else (distortion.LATER, 1)
        rows = normalised(self.d[kind, :, NO_VACANCIES + lowest : -1]).tolist()
        return {word_class: dict(enumerate(row, lowest)) for word_class, row in enumerate(rows)}
