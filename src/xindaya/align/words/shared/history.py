"""The record of a training run: the likelihood at each iteration of EM."""

import math
from dataclasses import dataclass

from xindaya.align.words.data.index import CorpusIndex
from xindaya.core.progress import log


@dataclass(frozen=True)
class Iteration:
    """One iteration of EM, with the likelihood under the parameters that it began with."""

    direction: str
    stage: str
    number: int
    log_likelihood: float
    perplexity: float


class History:
    """The iterations so far, each of which is also logged if the history `is_shown`."""

    def __init__(self, *, is_shown: bool) -> None:
        self._is_shown = is_shown
        self.iterations: list[Iteration] = []

    def add(self, index: CorpusIndex, direction: str, stage: str, number: int, log_likelihood: float) -> None:
        """Record an iteration, with its perplexity for each word that the direction generates."""
        log_likelihood = float(log_likelihood)
        generated = index.bitext.target if direction == "forward" else index.bitext.source
        perplexity = math.exp(-log_likelihood / int(generated.vocabulary.counts[1:].sum()))
        self.iterations.append(Iteration(direction, stage, number, log_likelihood, perplexity))
        if self._is_shown:
            log.info(
                "%s, %s, iteration %d: log likelihood %.2f, perplexity %.2f",
                *(stage, direction, number, log_likelihood, perplexity),
            )
