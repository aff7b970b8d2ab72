"""The default method: a log-linear model of beads, whose parts are learnt from the text as it is aligned."""

from functools import partial

import numpy as np

from xindaya.align.sentences.band import Shapes, anchors_of, band_around, scored_beads
from xindaya.align.sentences.documents import SplitText
from xindaya.align.sentences.embeddings import Embed, SentenceEmbeddings
from xindaya.align.sentences.lattice import BeadLattice, BeadPath, Omissions, Spans, best_path, posteriors
from xindaya.align.sentences.length_model import LengthModel
from xindaya.align.sentences.lexical_score import LexicalModel
from xindaya.align.sentences.seeds import seeds_of
from xindaya.align.sentences.stems import stem_text
from xindaya.compute.arrays import Doubles
from xindaya.compute.chunks import Runner

# The weights of a bead's features, in nats, against leaving its sentences in a long gap. They were fitted by
# maximum likelihood to the dev parts of MAC and Text+Berg (whole, cut short, with chapters removed and
# without the dictionary) and to made-up documents. Then they were rounded, and the cost of a gap was set for
# the best F1 on the same sets.
_WEIGHTS = {
    "bead": 1.2,
    "misfit": -2.85,
    "size": 0.1,
    "extra": -0.6,
    "both": -0.45,
    "uneven": -0.6,
    "usual_joins": 0.25,
    "joins": 0.55,
    "ends": 0.4,
    "beginnings": 0.8,
    "words": 0.18,
    "omitted": -2.0,
    "omitted_length": -1.0,
    "short_gap": -0.6,
    "long_gap": -10.0,
}
_WEIGHTS_WITH_EMBEDDINGS = _WEIGHTS | {"words": 0.14, "meaning": 5.0, "length": -1.2}

_SIZES = np.array([(a, b) for a in range(1, 11) for b in range(1, 11) if min(a, b) == 1 or a + b <= 7])
_STRETCH = 3.0
# The first search is rough, so its scores are flattened before it rules anything out.
_FLATTENING, _LEAST_POSTERIOR, _LEAST_SCORE = 0.7, 1e-4, -11.0
_MOST_PASSES, _SETTLED = 6, 0.02
_TRUSTED = 0.5
_BEADS_AT_ONCE = 1 << 14


def lexical(source: SplitText, target: SplitText, runner: Runner, embed: Embed | None = None) -> BeadPath:
    """Align two texts by words, lengths and punctuation, and by embeddings too if `embed` is given."""
    return _LogLinearModel(source, target, runner, embed).align()


class _LogLinearModel:
    """The log-linear model of one pair of texts, which is trained on its own best alignment."""

    def __init__(self, source: SplitText, target: SplitText, runner: Runner, embed: Embed | None) -> None:
        self._runner, self._sizes = runner, (len(source.sentences), len(target.sentences))
        self._stems = stem_text(source), stem_text(target)
        self._lexicon = LexicalModel(*self._stems, seeds_of(*self._stems))
        self._anchors = anchors_of(*self._stems, self._lexicon.pairs())
        self._lengths = LengthModel(source, target, self._anchors)
        self._embeddings = SentenceEmbeddings(source, target, embed) if embed else None
        self._weights = _WEIGHTS_WITH_EMBEDDINGS if embed else _WEIGHTS

    def align(self) -> BeadPath:
        """Align, learn from the result and align again, until few beads change."""
        path = best_path(self._lattice())
        for _ in range(_MOST_PASSES - 1):
            self._lexicon.learn(path.spans[path.paired > _TRUSTED])
            self._lengths.learn(path.spans)
            self._anchors = anchors_of(*self._stems, self._lexicon.pairs())
            before, path = path, best_path(self._lattice())
            new = len(np.unique(np.concatenate([before.spans, path.spans]), axis=0)) - len(before.spans)
            if new <= _SETTLED * len(path.spans):
                break
        return path

    def _lattice(self) -> BeadLattice:
        """Return the candidates that survive a search without word order, rescored with word order."""
        band, model = band_around(self._anchors, *self._sizes), self._lengths
        shapes = Shapes(_SIZES, model.source.sums * np.exp(model.log_ratio), model.target.sums, _STRETCH)
        spans, scores = scored_beads(band, shapes, partial(self._score, False), _LEAST_SCORE, self._runner)
        scores *= _FLATTENING
        rough = BeadLattice(band, spans, scores, self._omissions(_FLATTENING))
        paired, _, _ = posteriors(rough)
        spans = spans[paired > _LEAST_POSTERIOR]
        chunks = np.array_split(spans, len(spans) // _BEADS_AT_ONCE + 1)
        exact = np.concatenate(list(self._runner.map(partial(self._score, True), chunks)))
        return BeadLattice(band, spans, exact.astype(np.float32), self._omissions(1))

    def _score(self, with_order: bool, spans: Spans) -> Doubles:
        features = self._lengths.features(spans)
        features["words"] = self._lexicon.scores(spans, with_order)
        if self._embeddings:
            # Longer texts say more, for or against.
            lengths = np.exp(features["size"] / 2)
            features |= {"meaning": self._embeddings.similarities(spans) * lengths, "length": lengths}
        return np.asarray(sum(self._weights[name] * values for name, values in features.items()))

    def _omissions(self, scale: float) -> Omissions:
        """Return the scores of gaps, relative to a sentence in a long gap, which costs nothing."""
        weights = {name: scale * weight for name, weight in self._weights.items()}
        lengths = (np.log1p(np.diff(side.sums) / 20) for side in (self._lengths.source, self._lengths.target))
        source, target = (
            np.outer([1, 0], weights["omitted"] + weights["omitted_length"] * x) for x in lengths
        )
        return Omissions(source, target, np.array([weights["short_gap"], weights["long_gap"]]))
