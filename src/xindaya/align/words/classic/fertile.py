"""Models 3, 4 and 5: each given word chooses how many words it generates, then which, then where they go."""

from __future__ import annotations

from abc import abstractmethod
from typing import ClassVar, Self

import numpy as np

from xindaya.align.words.arrays import Arrays, Stored, under
from xindaya.align.words.classic import climbing, placing
from xindaya.align.words.classic.climbing import FERTILITIES, Climber, Parameters, Tally, visit
from xindaya.align.words.classic.hmm import Hmm
from xindaya.align.words.classic.model import Counts, Distributions, Expectation, Languages, Model, normalised
from xindaya.align.words.classic.placing import (
    NO_VACANCIES,
    OFFSETS,
    VACANCY_OFFSETS,
    WIDEST_OFFSET,
    Distortion,
)
from xindaya.align.words.classic.positions import Blocks, PositionTable
from xindaya.align.words.shards import View
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import kernel

CLASSES = 50
"""The word classes of Models 4 and 5."""
_FERTILITY_PRIOR = 64.0
_NO_OFFSETS = np.zeros(0, np.int64)


class Fertile(Model):
    """A table that is indexed by word has one more row, for unknown words."""

    number: ClassVar[int]
    least_promise, least_counted = 1e-2, 1e-3

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        self.hmm = hmm
        """Gives the alignment from which to climb."""
        self.n = np.full((len(languages.given) + 1, FERTILITIES), 1 / FERTILITIES)
        self.p1 = 0.02
        self.generated_classes, self.given_classes = (np.zeros(len(side) + 1, np.int32) for side in languages)

    @abstractmethod
    def _distortion(self, view: View) -> Distortion: ...

    def _distortion_counts(self, view: View, counts: Doubles) -> Counts:
        return {"d": counts}

    @abstractmethod
    def _maximise_distortion(self, counts: Counts) -> None: ...

    def _visit(self, view: View, t: Floats, a: Ints, task: int) -> tuple[Doubles, Tally, Doubles]:
        distortion = self._distortion(view)
        model = Parameters(
            self.n,
            self.p1,
            self.generated_classes,
            self.given_classes,
            distortion,
            self.least_promise,
            self.least_counted,
        )
        tally = Tally(np.zeros(len(t)), np.zeros((len(view.given.words), FERTILITIES)), np.zeros(2))
        return visit(view, t, model, Climber.of(view), a, task, tally), tally, distortion.counts

    def _expectation(self, view: View, t: Floats, a: Ints, task: int) -> Expectation:
        scores, tally, distortion = self._visit(view, t, a, task)
        counts: Counts = {"n": _by_word(view.given.words, tally.fertilities, len(self.n)), "null": tally.null}
        return Expectation(
            float(scores.sum()), tally.links, counts | self._distortion_counts(view, distortion)
        )

    def expect(self, view: View, t: Floats) -> Expectation:
        return self._expectation(view, t, self.hmm.viterbi(view, t), climbing.CLIMB_AND_COUNT)

    def count(self, view: View, t: Floats, a: Ints) -> Counts:
        """From an earlier model's alignments, to start this one's tables."""
        return self._expectation(view, t, a, climbing.COUNT_GIVEN).counts

    def maximise(self, counts: Counts) -> None:
        overall = normalised(counts["n"].sum(0) + 0.5 ** np.arange(FERTILITIES))
        self.n = normalised(counts["n"] + _FERTILITY_PRIOR * overall)
        self.p1 = float(normalised(counts["null"] + 1)[1])
        self._maximise_distortion(counts)

    def viterbi(self, view: View, t: Floats) -> Ints:
        self._visit(view, t, a := self.hmm.viterbi(view, t), climbing.CLIMB)
        return a

    def log_probabilities(self, view: View, t: Floats, a: Ints) -> Doubles:
        return self._visit(view, t, a, climbing.SCORE_GIVEN)[0]

    def table(self, name: str, languages: Languages) -> Distributions:
        rows = zip(languages.given.words[1:], self.n[1:-1].tolist(), strict=True)
        return {word: dict(enumerate(row)) for word, row in rows}

    def parameters(self) -> dict[str, float]:
        return {"p1": self.p1}

    def arrays(self) -> Arrays:
        classes = {"generated_classes": self.generated_classes, "given_classes": self.given_classes}
        return {"n": self.n, "p1": np.array([self.p1]), **classes, **under("hmm", self.hmm.arrays())}

    @classmethod
    def from_stored(cls, stored: Stored, languages: Languages) -> Self:
        model = cls(Hmm.from_stored(stored.under("hmm"), languages), languages)
        model.n, model.p1 = stored.take("n", np.float64, *model.n.shape), stored.number("p1", below=1)
        model.generated_classes, model.given_classes = (
            stored.take(f"{side}_classes", np.int32, len(words) + 1, below=CLASSES + 1)
            for side, words in zip(languages._fields, languages, strict=True)
        )
        model._restore_distortion(stored)
        return model

    @abstractmethod
    def _restore_distortion(self, stored: Stored) -> None: ...


@kernel
def _by_word(words: Ints, counts: Doubles, size: int) -> Doubles:
    totals = np.zeros((size, FERTILITIES))
    for place in range(len(words)):
        for phi in range(FERTILITIES):
            totals[words[place], phi] += counts[place, phi]
    return totals


class Model3(Fertile):
    name, number, table_names = "ibm3", 3, ("n", "d")

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        super().__init__(hmm, languages)
        self.d = PositionTable(axis=0, inertia=8.0)

    def _distortion(self, view: View) -> Distortion:
        blocks = Blocks.of(view, self.d.block)
        table = np.log(blocks.values).reshape(1, 1, -1)
        return Distortion(self.number, table, np.zeros_like(table), blocks.offsets)

    def _distortion_counts(self, view: View, counts: Doubles) -> Counts:
        return Blocks.of(view, self.d.block).learnt(counts.ravel())

    def _maximise_distortion(self, counts: Counts) -> None:
        self.d.maximise(counts)

    def table(self, name: str, languages: Languages) -> Distributions:
        if name == "n":
            return super().table(name, languages)
        return {
            (i, m, l): dict(enumerate(column, 1))
            for (m, l), block in sorted(self.d.blocks.items())
            for i, column in enumerate(block.T[1:].tolist(), 1)
        }

    def arrays(self) -> Arrays:
        return super().arrays() | self.d.arrays()

    def _restore_distortion(self, stored: Stored) -> None:
        self.d.restore(stored)


class Model4(Fertile):
    name, number, table_names = "ibm4", 4, ("n", "d1", "d>1")
    _PRIOR = 20.0
    _WIDE_OFFSETS = NO_VACANCIES - WIDEST_OFFSET + 1

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        super().__init__(hmm, languages)
        self._set(np.full((CLASSES + 2, CLASSES + 1, OFFSETS), 1 / OFFSETS))

    def _set(self, d: Doubles) -> None:
        self.d, self._log_d = d, np.log(np.maximum(d, 1e-300))
        self._log_d[..., [0, -1]] -= np.log(self._WIDE_OFFSETS)

    def _distortion(self, view: View) -> Distortion:
        return Distortion(self.number, self._log_d, np.zeros(self.d.shape), _NO_OFFSETS)

    def _maximise_distortion(self, counts: Counts) -> None:
        """Each pair of classes leans on its generated class, and that on all the classes."""
        offsets = np.arange(OFFSETS) - WIDEST_OFFSET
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
            return {
                (a, b): dict(zip(offsets, self.d[a, b].tolist(), strict=True))
                for a in classes
                for b in classes
            }
        if name == "d>1":
            return {b: dict(enumerate(self.d[-1, b, WIDEST_OFFSET + 1 :].tolist(), 1)) for b in classes}
        return super().table(name, languages)

    def arrays(self) -> Arrays:
        return super().arrays() | {"d": self.d}

    def _restore_distortion(self, stored: Stored) -> None:
        self._set(stored.take("d", np.float64, *self.d.shape))


class Model5(Fertile):
    name, number, table_names = "ibm5", 5, ("n", "d1", "d>1")
    _PRIOR = 20.0
    _SMALLEST_WEIGHT = 1e-9

    def __init__(self, hmm: Hmm, languages: Languages) -> None:
        super().__init__(hmm, languages)
        first_guess = 1 / (1.0 + np.abs(np.arange(VACANCY_OFFSETS) - NO_VACANCIES - 1)) ** 2
        self._set(np.tile(normalised(first_guess), (2, CLASSES + 1, 1)))

    def _set(self, weights: Doubles) -> None:
        self.weights = weights
        """[HEAD or LATER, class, offset]."""
        self._table = np.stack([weights, weights.cumsum(-1) - weights], axis=1).reshape(4, *weights.shape[1:])

    def _distortion(self, view: View) -> Distortion:
        return Distortion(self.number, self._table, np.zeros(self._table.shape), _NO_OFFSETS)

    def _maximise_distortion(self, counts: Counts) -> None:
        """A minorise-maximise step (Hunter 2004), in which each class leans on all of them."""
        taken = counts["d"][placing.WEIGHT :: 2]
        openings = np.maximum(counts["d"][placing.WEIGHTS_BEFORE :: 2].cumsum(-1), 0)
        # A guess counts as one observation of each offset.
        overall = (taken.sum(1) + 1) / (openings.sum(1) + 1 / self.weights.mean(1))
        weights = (taken + self._PRIOR * overall[:, None]) / (openings + self._PRIOR)
        self._set(np.maximum(normalised(weights), self._SMALLEST_WEIGHT))

    def table(self, name: str, languages: Languages) -> Distributions:
        if name == "n":
            return super().table(name, languages)
        kind, lowest = (placing.HEAD, 1 - NO_VACANCIES) if name == "d1" else (placing.LATER, 1)
        rows = normalised(self.weights[kind, :, NO_VACANCIES + lowest : -1]).tolist()
        return {word_class: dict(enumerate(row, lowest)) for word_class, row in enumerate(rows)}

    def arrays(self) -> Arrays:
        return super().arrays() | {"d": self.weights}

    def _restore_distortion(self, stored: Stored) -> None:
        self._set(stored.take("d", np.float64, *self.weights.shape))
