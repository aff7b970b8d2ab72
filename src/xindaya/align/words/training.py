"""What every method's training has in common: what it gives, and how it reports."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from xindaya.align.words.links import Links
from xindaya.align.words.shards import Index
from xindaya.compute.arrays import Doubles
from xindaya.core.progress import log


@dataclass(frozen=True)
class Iteration:
    """One pass of training, with the likelihood under the parameters that it began with."""

    direction: str
    stage: str
    number: int
    log_likelihood: float
    perplexity: float


class History(list[Iteration]):
    def add(self, index: Index, direction: str, stage: str, number: int, log_likelihood: float) -> None:
        log_likelihood = float(log_likelihood)
        words = index.generated_words(is_forward=direction == "forward")
        self.append(Iteration(direction, stage, number, log_likelihood, math.exp(-log_likelihood / words)))
        log.info(
            "%s, %s, iteration %d: log likelihood %.2f, perplexity %.2f",
            *(stage, direction, number, log_likelihood, self[-1].perplexity),
        )


class Decoded(NamedTuple):
    links: Links
    log_probabilities: Doubles | None
    """For one direction only."""
