"""Alignment by length alone, with the model and the constants of Gale and Church (1993)."""

import math

import numpy as np

from xindaya.align.sentences.band import Shapes, anchors_of, band_around, scored_beads
from xindaya.align.sentences.documents import SplitText
from xindaya.align.sentences.lattice import BeadLattice, BeadPath, Omissions, Spans, best_path
from xindaya.align.sentences.length_model import summed_lengths
from xindaya.align.sentences.seeds import seeds_of
from xindaya.align.sentences.stems import stem_text
from xindaya.compute.arrays import Doubles
from xindaya.compute.chunks import Runner
from xindaya.compute.jit import kernel

_SIZES = np.array([(1, 1), (1, 2), (2, 1), (2, 2)])
_LOG_PRIORS = np.log([0.0099, 0.89, 0.089, 0.011])
"""The log prior of a bead of 1, 2, 3 and 4 sentences in all."""
_VARIANCE = 6.8
_CELLS_SEARCHED_WHOLE = 1_000_000
# Beyond this, erfc is too small for a float.
_FAR = 25.0


def gale_church(source: SplitText, target: SplitText, runner: Runner) -> BeadPath:
    """Align two texts by their sentences' lengths, scaled to the same total.

    Words are used only to narrow the search, and only in a long text.
    """
    height, width = len(source.sentences), len(target.sentences)
    anchors = np.empty((0, 2), np.int64)
    if height * width > _CELLS_SEARCHED_WHOLE:
        stems = stem_text(source), stem_text(target)
        anchors = anchors_of(*stems, seeds_of(*stems))
    sources, targets = summed_lengths(source), summed_lengths(target)
    scale = math.sqrt(targets[-1] / sources[-1])
    sources, targets = sources * scale, targets / scale

    def score(spans: Spans) -> Doubles:
        i, i_end, j, j_end = spans.T
        matches = _log_match(sources[i_end] - sources[i], targets[j_end] - targets[j])
        return np.asarray(_LOG_PRIORS[i_end - i + j_end - j - 1] + matches)

    band = band_around(anchors, height, width)
    spans, scores = scored_beads(band, Shapes(_SIZES, sources, targets, np.inf), score, -np.inf, runner)
    one, other = (
        _LOG_PRIORS[0] + _log_match(np.diff(sums), np.zeros(len(sums) - 1)) for sums in (sources, targets)
    )
    # The model has one kind of gap, so the second never opens.
    omissions = Omissions(np.stack([one, one]), np.stack([other, other]), np.array([0, -np.inf]))
    return best_path(BeadLattice(band, spans, scores, omissions))


@kernel
def _log_match(sources: Doubles, targets: Doubles) -> Doubles:
    """Return log Prob(delta | match) for each bead, which is the two tails of a normal distribution."""
    logs = np.empty(len(sources))
    for bead in range(len(logs)):
        # As in the authors' program, the variance grows with the mean of the two lengths.
        x = abs(sources[bead] - targets[bead]) / math.sqrt((sources[bead] + targets[bead]) * _VARIANCE)
        logs[bead] = math.log(math.erfc(x)) if x < _FAR else -x * x - math.log(x * math.sqrt(math.pi))
    return logs
