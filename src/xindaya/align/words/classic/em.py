"""EM for the classic models. Each direction is trained alone, and each stage starts from the one before."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np

from xindaya.align.words.classic.hmm import Hmm
from xindaya.align.words.classic.ibm12 import Diagonal, Model1, Model2
from xindaya.align.words.classic.ibm345 import CLASSES, FertilityModel, Model3, Model4, Model5, WordClassModel
from xindaya.align.words.classic.model import FLOOR, Counts, Expectation, Languages, Model, add_counts
from xindaya.align.words.data.bitext import Vocabularies
from xindaya.align.words.data.index import CorpusIndex, Linker
from xindaya.align.words.data.links import Decoded
from xindaya.align.words.data.shards import Shard, ShardView
from xindaya.align.words.data.sparse import Range, SparseTable, add_at, row_slots
from xindaya.align.words.shared.history import History
from xindaya.align.words.shared.options import LinkRequest
from xindaya.align.words.shared.stored import Arrays, StoredArrays, table_arrays, under
from xindaya.align.words.shared.symmetrize import symmetrize
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import inlined, kernel
from xindaya.lm.classes import induce_classes

_MODELS: dict[str, type[Model]] = {
    model.name: model for model in (Model1, Model2, Diagonal, Hmm, Model3, Model4, Model5)
}


class ShardLookup(NamedTuple):
    """A function from a shard to its view in a model's terms, with t for each of its pairs of words."""

    is_forward: bool
    t: Floats  # [slot]
    words: tuple[Ints, Ints] | None = None
    """The model's numbers for the generated and the given words, or None if they are the corpus's."""

    def __call__(self, shard: Shard) -> tuple[ShardView, Floats]:
        view = shard.view(self.is_forward)
        return view.renumbered(*self.words) if self.words else view, self.t.take(shard.slots)


class OneWayModel(NamedTuple):
    """A trained model of one direction. The rows of t are source words, whichever side it generates."""

    is_forward: bool
    vocabularies: Vocabularies
    t: SparseTable
    model: Model

    @property
    def languages(self) -> Languages:
        """The vocabularies of the generated and the given side."""
        return _languages(self.vocabularies, self.is_forward)

    def lookup(self, index: CorpusIndex) -> ShardLookup:
        """Look up t for every pair of words of any indexed corpus."""
        source, target = self.vocabularies.find(index.bitext)
        t = self.t.read(index.pairs, source, target, FLOOR, index.runner)
        return ShardLookup(self.is_forward, t, (target, source) if self.is_forward else (source, target))


class ClassicAligner:
    """An IBM model or an HMM for each direction that was trained, by the direction's name."""

    def __init__(self, models: Mapping[str, OneWayModel]) -> None:
        self.models = models
        self.vocabularies = next(iter(models.values())).vocabularies

    @classmethod
    def train(
        cls, index: CorpusIndex, schedule: Mapping[str, int], directions: list[str], history: History
    ) -> Self:
        """Train each direction through the stages of the schedule."""
        induce = partial(induce_classes, count=CLASSES, runner=index.runner)
        classes = cache(lambda: list(index.runner.map(induce, index.bitext)))
        return cls({name: _Training(index, name, classes).run(schedule, history) for name in directions})

    def decoder(self, index: CorpusIndex, request: LinkRequest) -> Linker:
        """Return a function that links the shards of any indexed corpus."""
        wanted = {name: one for name, one in self.models.items() if request.direction in ("both", name)}
        models = {name: (one.model, one.lookup(index)) for name, one in wanted.items()}
        return partial(_decode, models, request)

    def arrays(self) -> Arrays:
        """Return all that is saved of the models, by name."""
        arrays: Arrays = {}
        for name, one in self.models.items():
            arrays |= under(name, one.model.arrays() | under("t", table_arrays(one.t)))
        return arrays

    @classmethod
    def from_stored(
        cls, stored: StoredArrays, method: str, directions: list[str], vocabularies: Vocabularies
    ) -> Self:
        """Read the models from a saved aligner."""
        models = {}
        for name in directions:
            own, is_forward = stored.under(name), name == "forward"
            t = own.under("t").table(*map(len, vocabularies))
            model = _MODELS[method].from_stored(own, _languages(vocabularies, is_forward))
            models[name] = OneWayModel(is_forward, vocabularies, t, model)
        return cls(models)


def _decode(models: Mapping[str, tuple[Model, ShardLookup]], request: LinkRequest, shard: Shard) -> Decoded:
    found, scores = {}, None
    for name, (model, lookup) in models.items():
        view, t = lookup(shard)
        found[name] = model.viterbi(view, t)
        if request.direction == name:
            scores = model.log_probabilities(view, t, found[name])
    links = symmetrize(shard, found.get("forward"), found.get("reverse"), request.symmetrization)
    return Decoded(links, scores)


def _expect(model: Model, lookup: ShardLookup, shard: Shard) -> Expectation:
    return model.expect(*lookup(shard))


def _first_counts(model: FertilityModel, before: Model, lookup: ShardLookup, shard: Shard) -> Counts:
    view, t = lookup(shard)
    return model.count(view, t, before.viterbi(view, t))


def _languages(vocabularies: Vocabularies, is_forward: bool) -> Languages:
    return Languages(*(reversed(vocabularies) if is_forward else vocabularies))


class _Training:
    """One direction's run of EM. The table t is carried from each stage to the next."""

    def __init__(self, index: CorpusIndex, direction: str, classes: Callable[[], list[Ints]]) -> None:
        self._index, self._direction, self._classes = index, direction, classes
        self._is_forward = direction == "forward"
        self._languages = _languages(index.bitext.vocabularies, self._is_forward)
        self._t = np.full(len(index.pairs.columns), 1 / (len(self._languages.generated) - 1), np.float32)

    def run(self, schedule: Mapping[str, int], history: History) -> OneWayModel:
        model: Model = Model1()
        for stage, iterations in schedule.items():
            model = self._start(_MODELS[stage], model)
            for number in range(1, iterations + 1):
                history.add(self._index, self._direction, stage, number, self._iterate(model))
        vocabularies = self._index.bitext.vocabularies
        rows, columns = (np.full(len(side), np.float32(FLOOR), float) for side in vocabularies)
        t = SparseTable(self._index.pairs, self._t).above(rows, columns, self._index.runner)
        return OneWayModel(self._is_forward, vocabularies, t, model)

    def _start(self, kind: type[Model], before: Model) -> Model:
        """Make a stage's model. Models 3 to 5 get their first tables from the last stage's alignments."""
        if not issubclass(kind, FertilityModel):
            return kind()
        hmm = before.hmm if isinstance(before, FertilityModel) else before
        assert isinstance(hmm, Hmm)
        model = kind(hmm, self._languages)
        if isinstance(model, WordClassModel):
            classes = self._classes()
            model.generated_classes, model.given_classes = reversed(classes) if self._is_forward else classes
        count = partial(_first_counts, model, before, ShardLookup(self._is_forward, self._t))
        totals: Counts = {}
        for _, counts in self._index.map(f"Starting {model.name}", count):
            add_counts(totals, counts)
        model.maximise(totals)
        return model

    def _iterate(self, model: Model) -> float:
        """Run one E step and one M step, and return the log likelihood before them."""
        index, links, log_likelihood = self._index, np.zeros_like(self._t), 0.0
        totals: Counts = {}
        expect = partial(_expect, model, ShardLookup(self._is_forward, self._t))
        for shard, expected in index.map(f"Training {model.name}", expect):
            add_at(links, shard().slots, expected.links)
            add_counts(totals, expected.counts)
            log_likelihood += expected.log_likelihood
        model.maximise(totals)
        table, prior = SparseTable(index.pairs, links), model.dirichlet_prior
        with_prior = SparseTable(index.pairs, links + np.float32(prior)) if prior else table
        by_source, by_target = with_prior.totals()
        normalise = partial(_normalise, table, by_source if self._is_forward else by_target, self._is_forward)
        index.runner.run(partial(normalise, prior), index.pairs.row_ranges())
        self._t = links
        return log_likelihood


@kernel
def _normalise(counts: SparseTable, sums: Doubles, is_forward: bool, prior: float, rows: Range) -> None:
    """Turn the counts of some rows into t(f | e), in place: the M step."""
    for row in range(*rows):
        for slot in row_slots(counts.pairs, row):
            count = counts.values[slot] + prior
            total = sums[row if is_forward else counts.pairs.columns[slot]]
            t = _exp_digamma(count) / _exp_digamma(total) if prior else count / max(total, 1e-300)
            is_generated = counts.pairs.columns[slot] > 0 if is_forward else row > 0
            counts.values[slot] = t if is_generated and t > FLOOR else FLOOR


@inlined
def _exp_digamma(x: float) -> float:
    """Return exp(digamma(x)), which variational Bayes puts for a count.

    It is about x - 1/2, so rare words collect less probability.
    """
    steps = 0.0
    while x < 4:
        steps, x = steps + 1 / x, x + 1
    x -= 0.5
    asymptote = x + 1 / (24 * x) - 37 / (5760 * x**3)
    return asymptote * np.exp(-steps) if steps else asymptote
