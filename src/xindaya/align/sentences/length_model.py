"""The length model: what lengths and punctuation say about a bead. Both are learnt from the text itself."""

import numpy as np
import regex
from anyascii import anyascii

from xindaya.align.sentences.band import Points
from xindaya.align.sentences.documents import SplitText
from xindaya.align.sentences.lattice import Spans
from xindaya.compute.arrays import Doubles, Ints, Longs, starts_of
from xindaya.text.words import width

_END = regex.compile(r"""([.?!:;,]?) ?(["'<>]*)[ )\]]*$""")
_QUOTES = "\"'<>"
_STOPS, _NO_STOP = {".": 0, "?": 1, "!": 2, ":": 3, ";": 4, ",": 4}, 5
# An ending is a stop, and a bit for a closing quote and for the end of a paragraph.
_STOP, _QUOTE, _PARAGRAPH = 4, 2, 1
_ENDINGS, _BEGINNINGS = np.arange((_NO_STOP + 1) * _STOP), np.arange(3)
# How much likelier than by chance two sides are to agree, before the text shows it.
_LIKE_ENDINGS = (
    3.0 ** np.equal.outer(_ENDINGS // _STOP, _ENDINGS // _STOP)
    * 3.0 ** np.equal.outer(_ENDINGS & _QUOTE, _ENDINGS & _QUOTE)
    * 10.0 ** np.equal.outer(_ENDINGS & _PARAGRAPH, _ENDINGS & _PARAGRAPH)
)
_LIKE_BEGINNINGS = 3.0 ** np.equal.outer(_BEGINNINGS, _BEGINNINGS)

# Each first guess counts as so many beads.
_AGREEMENT_COUNT, _JOIN_COUNT, _VARIANCE_COUNT = 50, 10, 10
_FIRST_JOIN, _FIRST_VARIANCE = 0.15, 0.03
# The log of the ratio of lengths follows Student's t. Its variance doubles at the length _SHORT.
_DEGREES_OF_FREEDOM, _SHORT = 6, 50
_MEDIAN_SQUARE = 0.5
_ADDED_LENGTH = 4
_NO_SPANS = np.empty((0, 4), np.int32)


def summed_lengths(text: SplitText) -> Doubles:
    """Return the total length before each sentence, in Latin letters or their equivalent."""
    return starts_of([width(" ".join(one.split())) for one in text.sentences]).astype(np.float64)


def first_log_ratio(sources: Doubles, targets: Doubles, anchors: Points) -> float:
    """Guess the log ratio of target to source length, before anything is aligned.

    The median between anchors is used, since a missing chapter does not sway it.
    """
    step = max(len(anchors) // 20, 3)
    if len(anchors) < 4 * step:
        return float(np.log((targets[-1] + 4 * _SHORT) / (sources[-1] + 4 * _SHORT)))
    one, other = sources[anchors[:, 0]], targets[anchors[:, 1]]
    return float(np.median(np.log((other[step:] - other[:-step]) / (one[step:] - one[:-step]))))


class _Profile:
    """One text's lengths, how its sentences begin and end, and after which of them a bead goes on."""

    def __init__(self, text: SplitText) -> None:
        self.sums = summed_lengths(text)
        self.endings = np.array(list(map(_ending, text.sentences, text.ends_paragraph)))
        self.beginnings = np.array(list(map(_beginning, text.sentences)))
        self.joins = np.zeros(len(self.sums))
        """The log odds that a bead goes on after a sentence, less the usual odds, as running sums."""
        self.usual_odds = 0.0

    def learn(self, firsts: Ints, ends: Ints, shortness: float) -> None:
        """Estimate `joins` from beads. `shortness` sentences here are as long as one of the other side's."""
        size = len(self.sums)
        seen = np.cumsum(np.bincount(firsts, minlength=size) - np.bincount(ends, minlength=size))[:-1]
        joined = seen - np.bincount(ends - 1, minlength=size - 1)
        guess = max(_FIRST_JOIN, 1 - 1 / shortness)
        usual = (joined.sum() + _JOIN_COUNT * guess) / (seen.sum() + _JOIN_COUNT)
        chances = np.where(self.endings & _PARAGRAPH, usual / 5, usual)
        for kinds in (self.endings, self.endings * len(_BEGINNINGS) + np.append(self.beginnings[1:], 0)):
            # Each sentence is judged by the others of its kind.
            joins, total = (np.bincount(kinds, counts)[kinds] - counts for counts in (joined, seen))
            chances = (joins + _JOIN_COUNT * chances) / (total + _JOIN_COUNT)
        self.usual_odds = np.log(usual / (1 - usual))
        self.joins[1:] = np.cumsum(np.log(chances / (1 - chances)) - self.usual_odds)


def _ending(sentence: str, ends_paragraph: bool) -> int:
    """Return the kind of a sentence's ending: its stop, any closing quote, and whether a paragraph ends."""
    end = _END.search(anyascii(sentence[-6:]))
    assert end
    return _STOPS.get(end[1], _NO_STOP) * _STOP + bool(end[2]) * _QUOTE + ends_paragraph * _PARAGRAPH


def _beginning(sentence: str) -> int:
    """Return the kind of a sentence's start: 1 for a quote, 2 for a small letter, and otherwise 0."""
    return 1 if anyascii(sentence[0])[:1] in _QUOTES else 2 if sentence[0].islower() else 0


def _agreement(one: Longs, other: Longs, rows: Ints, columns: Ints, likeness: Doubles) -> Doubles:
    """Return the pointwise mutual information of the kinds of some source and target sentences."""
    size = len(likeness)
    prior = likeness * np.outer(*(np.bincount(kinds, minlength=size) + 0.1 for kinds in (one, other)))
    counts = np.bincount(one[rows] * size + other[columns], minlength=size * size).reshape(size, size)
    smoothed = counts + _AGREEMENT_COUNT * prior / prior.sum()
    return np.asarray(np.log(smoothed * smoothed.sum() / np.outer(smoothed.sum(1), smoothed.sum(0))))


class LengthModel:
    """A model of a bead's ratio of lengths, its shape, and how its two sides begin and end."""

    def __init__(self, source: SplitText, target: SplitText, anchors: Points) -> None:
        self.source, self.target = _Profile(source), _Profile(target)
        self.log_ratio = first_log_ratio(self.source.sums, self.target.sums, anchors)
        self._variance = _FIRST_VARIANCE
        self.learn(_NO_SPANS)

    def learn(self, spans: Spans) -> None:
        """Re-estimate the model from some beads."""
        source, target = self.source, self.target
        i, i_end, j, j_end = spans.T
        shortness = np.diff(target.sums).mean() / np.diff(source.sums).mean() / np.exp(self.log_ratio)
        source.learn(i, i_end, shortness)
        target.learn(j, j_end, 1 / shortness)
        self._ends = _agreement(source.endings, target.endings, i_end - 1, j_end - 1, _LIKE_ENDINGS)
        self._beginnings = _agreement(source.beginnings, target.beginnings, i, j, _LIKE_BEGINNINGS)
        if count := len(spans):
            self.log_ratio += float(np.median(self._lengths(spans)[0])) * count / (count + 2)
            errors, means = self._lengths(spans)
            variance = float(np.median(errors**2 / (1 + _SHORT / means))) / _MEDIAN_SQUARE
            total = variance * count + _FIRST_VARIANCE * _VARIANCE_COUNT
            self._variance = total / (count + _VARIANCE_COUNT)

    def _lengths(self, spans: Spans) -> tuple[Doubles, Doubles]:
        """Return the log ratio of each bead's two lengths, less the usual one, and their mean."""
        scale = np.exp(self.log_ratio / 2)
        one = (self.source.sums[spans[:, 1]] - self.source.sums[spans[:, 0]]) * scale + _ADDED_LENGTH
        other = (self.target.sums[spans[:, 3]] - self.target.sums[spans[:, 2]]) / scale + _ADDED_LENGTH
        return np.log(other / one), (one + other) / 2

    def features(self, spans: Spans) -> dict[str, Doubles]:
        """Return each feature's value for each bead, by the name of its weight."""
        source, target = self.source, self.target
        i, i_end, j, j_end = spans.T.astype(np.int64, order="C")
        errors, means = self._lengths(spans)
        variances = self._variance * (1 + _SHORT / means)
        a, b = i_end - i - 1.0, j_end - j - 1.0
        return {
            "bead": np.ones(len(spans)),
            "misfit": np.log1p(errors**2 / variances / _DEGREES_OF_FREEDOM),
            "size": np.log(means / 100),
            "extra": a + b,
            "both": np.minimum(a, b),
            "uneven": np.minimum(a + b, 1),
            "usual_joins": a * source.usual_odds + b * target.usual_odds,
            "joins": source.joins[i_end - 1] - source.joins[i] + target.joins[j_end - 1] - target.joins[j],
            "ends": self._ends[source.endings[i_end - 1], target.endings[j_end - 1]],
            "beginnings": self._beginnings[source.beginnings[i], target.beginnings[j]],
        }
