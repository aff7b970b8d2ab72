"""From both directions' posteriors to links."""

from typing import NamedTuple

import numpy as np

from xindaya.align.words.best.agreement import Half, infer, load_scores
from xindaya.align.words.best.settings import Settings
from xindaya.align.words.links import Links
from xindaya.align.words.shards import length
from xindaya.align.words.trellis import Batch, batch_starts
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.jit import helper, kernel


class Choices(NamedTuple):
    """One direction's link for each word, and for each sentence pair the log of their posteriors' product."""

    positions: Ints
    log_probabilities: Doubles


@kernel
def decode(
    ahead: Half, back: Half, scores: Floats, stage: int, settings: Settings
) -> tuple[Links, Choices, Choices]:
    """The links that pass the threshold, then the forward and the reverse choices."""
    size = len(ahead.text.cell_starts) - 1
    forward = Choices(np.zeros_like(ahead.text.generated.words), np.zeros(size))
    reverse = Choices(np.zeros_like(back.text.generated.words), np.zeros(size))
    starts, positions = np.zeros(size + 1, np.int64), np.empty((len(ahead.text.cells), 2), np.int16)
    for first in batch_starts(ahead.text):
        batch, turned = load_scores(ahead, back, scores, first)
        infer(ahead, batch, stage, np.bool_(False))
        infer(back, turned, stage, np.bool_(False))
        one, other = ahead.trellis.posterior, back.trellis.posterior
        for lane in range(batch.size):
            pair, end = first + lane, starts[first + lane]
            for i in range(1, length(ahead.text.given, pair) + 1):
                for j in range(1, length(ahead.text.generated, pair) + 1):
                    if one[j, i, lane] + other[i, j, lane] > 2 * settings.threshold:
                        positions[end, 0], positions[end, 1] = i - 1, j - 1
                        end += 1
            starts[pair + 1] = end
        _choose(ahead, other, batch, settings.one_way_threshold, forward)
        _choose(back, one, turned, settings.one_way_threshold, reverse)
    return Links(starts, positions[: starts[-1]].copy()), forward, reverse


@helper
def _choose(half: Half, other_posterior: Floats, batch: Batch, threshold: float, choices: Choices) -> None:
    for lane in range(batch.size):
        pair = batch.first + lane
        for j in range(1, length(half.text.generated, pair) + 1):
            best, most = 0, 2 * threshold
            for i in range(1, length(half.text.given, pair) + 1):
                both = half.trellis.posterior[j, i, lane] + other_posterior[i, j, lane]
                if both > most:
                    best, most = i, both
            choices.positions[half.text.generated.starts[pair] + j] = best
            choices.log_probabilities[pair] += np.log(max(half.trellis.posterior[j, best, lane], 1e-12))
