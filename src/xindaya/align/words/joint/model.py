"""Train the two directions of the joint aligner by EM, and link, save and load with what they learn."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.bitext import Vocabularies
from xindaya.align.words.data.index import CorpusIndex, Linker
from xindaya.align.words.data.links import Decoded
from xindaya.align.words.data.shards import Shard
from xindaya.align.words.data.sparse import SparseTable, add_at
from xindaya.align.words.joint import agreement
from xindaya.align.words.joint.agreement import FERTILE_HMM, HMM, MODEL_1, HmmState, Hyperparameters
from xindaya.align.words.joint.jump_fertility import JumpFertilityCounts, JumpFertilityModel, classes_of
from xindaya.align.words.joint.lexical_prior import affinities
from xindaya.align.words.joint.lexical_scores import LexicalScorer
from xindaya.align.words.shared.history import History
from xindaya.align.words.shared.options import LinkRequest
from xindaya.align.words.shared.stored import Arrays, StoredArrays, table_arrays, under
from xindaya.align.words.shared.symmetrize import symmetrize
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.sentences import Vocabulary

_LEAST_SHARE_KEPT, _COUNT_ALWAYS_KEPT = 1e-3, 0.02
_CELLS_FOR_JUMPS = 3_000_000
"""Jumps and fertilities have few parameters, so they are counted on a sample of about this size."""


@dataclass
class JointAligner:
    """Two HMMs, one for each direction, that share their counts of links."""

    vocabularies: Vocabularies
    use_dictionary: bool
    counts: SparseTable
    """The expected number of links between each two words."""
    settings: Hyperparameters = field(default_factory=Hyperparameters)
    forward: JumpFertilityModel = field(default_factory=JumpFertilityModel.first)
    reverse: JumpFertilityModel = field(default_factory=JumpFertilityModel.first)
    stage: int = MODEL_1
    _corpus: _CorpusScorer | None = None
    """The scorer that training used, which is kept to link the same corpus."""

    @classmethod
    def train(
        cls, index: CorpusIndex, schedule: Mapping[str, int], use_dictionary: bool, history: History
    ) -> JointAligner:
        """Run EM through each stage of the schedule: first Model 1, then the HMM."""
        source, target = vocabularies = index.bitext.vocabularies
        joint = cls(vocabularies, use_dictionary, SparseTable.of({}, len(source), len(target)))
        joint._corpus = corpus = _CorpusScorer(joint, index)
        for name, iterations in schedule.items():
            for number in range(1, iterations + 1):
                # Fertility is first counted under the plain HMM, and weighed from then on.
                joint.stage = MODEL_1 if name == "ibm1" else HMM if number == 1 else FERTILE_HMM
                ratios = joint._iterate(corpus, f"Training {name}").tolist()
                history.add(index, "forward", name, number, ratios[0] + _unigram_log_likelihood(target))
                history.add(index, "reverse", name, number, ratios[1] + _unigram_log_likelihood(source))
        return joint

    def _iterate(self, corpus: _CorpusScorer, task: str) -> Doubles:
        """Run one iteration of EM, and return each direction's log likelihood ratio."""
        links, ratios, counts = self._expect(corpus, task)
        if self.stage != MODEL_1:
            self.forward, self.reverse = self.forward.learn(counts[0]), self.reverse.learn(counts[1])
        rows, columns = (
            np.minimum(side.counts * _LEAST_SHARE_KEPT, _COUNT_ALWAYS_KEPT) for side in self.vocabularies
        )
        self.counts = SparseTable(corpus.index.pairs, links).above(rows, columns, corpus.index.runner)
        return ratios

    def _expect(self, corpus: _CorpusScorer, task: str) -> tuple[Floats, Doubles, list[JumpFertilityCounts]]:
        index, current = corpus.index, corpus.current()
        count = partial(current.expect, max(index.size // _CELLS_FOR_JUMPS, 1))
        all_links, all_ratios = np.zeros(len(current.scores), np.float32), np.zeros(2)
        totals: list[JumpFertilityCounts] = []
        for shard, (links, ratios, counts) in index.map(task, count):
            add_at(all_links, shard().slots, links)
            all_ratios += ratios
            totals = list(map(JumpFertilityCounts.plus, totals, counts)) or counts
        return all_links, all_ratios, totals

    def forget_corpus(self) -> None:
        """Let go of the training corpus, whose index is large."""
        self._corpus = None

    def decoder(self, index: CorpusIndex, request: LinkRequest) -> Linker:
        """Return a function that links the shards of any indexed corpus."""
        corpus = self._corpus if self._corpus and self._corpus.index is index else _CorpusScorer(self, index)
        self.forget_corpus()
        return partial(corpus.current().decode, request)

    def arrays(self) -> Arrays:
        """Return all that is saved of the model, by name."""
        numbers = self.settings._asdict() | {"stage": self.stage, "use_dictionary": self.use_dictionary}
        return (
            {name: np.array([number], np.float64) for name, number in numbers.items()}
            | under("counts", table_arrays(self.counts))
            | under("forward", self.forward._asdict())
            | under("reverse", self.reverse._asdict())
        )

    @classmethod
    def from_stored(cls, stored: StoredArrays, vocabularies: Vocabularies) -> JointAligner:
        """Read the model from a saved aligner."""
        return cls(
            vocabularies,
            bool(stored.number("use_dictionary", below=2)),
            stored.under("counts").table(*map(len, vocabularies)),
            Hyperparameters(*(stored.number(name, below=np.inf) for name in Hyperparameters._fields)),
            JumpFertilityModel.from_stored(stored.under("forward")),
            JumpFertilityModel.from_stored(stored.under("reverse")),
            int(stored.number("stage", below=FERTILE_HMM + 1)),
        )


class _CorpusScorer:
    """The words of one corpus in a model's terms: their lexical scores and their classes."""

    def __init__(self, joint: JointAligner, index: CorpusIndex) -> None:
        self._joint, self.index = joint, index
        prior = affinities(index, joint.use_dictionary)
        self._scorer = LexicalScorer(index, joint.vocabularies, prior, joint.settings)
        source, target = map(classes_of, index.bitext.vocabularies, joint.vocabularies)
        self._classes = source, target

    def current(self) -> _Snapshot:
        """Score the corpus under the model's present counts, and return a snapshot for one pass."""
        joint = self._joint
        scores = self._scorer.scores(joint.counts)
        return _Snapshot(scores, *self._classes, joint.forward, joint.reverse, joint.stage, joint.settings)


def _unigram_log_likelihood(vocabulary: Vocabulary) -> float:
    counts = vocabulary.counts[1:]
    return float((counts * np.log(counts / counts.sum())).sum())


class _Snapshot(NamedTuple):
    """A picklable snapshot of the model, with all that a worker needs to process any shard."""

    scores: Floats  # [slot, direction]
    source_classes: Ints
    target_classes: Ints
    forward: JumpFertilityModel
    reverse: JumpFertilityModel
    stage: int
    settings: Hyperparameters

    def expect(self, stride: int, shard: Shard) -> tuple[Doubles, Doubles, list[JumpFertilityCounts]]:
        """Return a shard's link counts, its log likelihood ratios, and each direction's other counts."""
        (s2t, t2s, scores), links = self._inputs(shard), np.zeros(len(shard.slots))
        ratios = agreement.expect(s2t, t2s, scores, self.stage, stride, links)
        counts = [JumpFertilityCounts(*state.jump_counts, state.fertility_counts) for state in (s2t, t2s)]
        return links, ratios, counts

    def decode(self, request: LinkRequest, shard: Shard) -> Decoded:
        """Link a shard's words in the direction, or by the symmetrisation, that is asked for."""
        links, forward, reverse = agreement.decode(*self._inputs(shard), self.stage, self.settings)
        rule = request.symmetrization
        if request.direction == "forward":
            return Decoded(symmetrize(shard, forward.positions, None, rule), forward.log_probabilities)
        if request.direction == "reverse":
            return Decoded(symmetrize(shard, None, reverse.positions, rule), reverse.log_probabilities)
        if rule != "posterior":
            links = symmetrize(shard, forward.positions, reverse.positions, rule)
        return Decoded(links, None)

    def _inputs(self, shard: Shard) -> tuple[HmmState, HmmState, Floats]:
        """Return each direction's state for a shard, and the scores of its pairs of words."""
        source, target, null = self.source_classes, self.target_classes, self.settings.null
        s2t = self.forward.state_for(shard.view(is_forward=True).renumbered(target, source), null)
        t2s = self.reverse.state_for(shard.view(is_forward=False).renumbered(source, target), null)
        # Both directions' scores move as one 8-byte item, which is several times faster than taking rows.
        return s2t, t2s, self.scores.view(np.int64).take(shard.slots).view(np.float32).reshape(-1, 2)
