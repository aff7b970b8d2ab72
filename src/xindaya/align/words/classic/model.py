"""What the models have in common. Each says where words go; all share the form of t(f | e)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from xindaya.align.words.arrays import Arrays, Stored
from xindaya.align.words.shards import View
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.sentences import Vocabulary

SMALLEST_PROBABILITY = 1e-7
Counts = dict[Hashable, Any]
"""Arrays of expected counts, which add up over shards."""
Distributions = dict[Any, dict[Any, float]]
"""For each condition, each outcome's probability."""


class Languages(NamedTuple):
    generated: Vocabulary
    given: Vocabulary


class Expectation(NamedTuple):
    log_likelihood: float
    links: Doubles
    """For each of the shard's pairs of words."""
    counts: Counts


class Model(ABC):
    """In each method, `t` has a value for each of the shard's pairs of words."""

    name: ClassVar[str]
    table_names: ClassVar[tuple[str, ...]] = ()
    dirichlet_prior: ClassVar[float] = 0.0
    """On t. With one, training is variational Bayes."""

    @abstractmethod
    def expect(self, view: View, t: Floats) -> Expectation: ...

    @abstractmethod
    def maximise(self, counts: Counts) -> None: ...

    @abstractmethod
    def viterbi(self, view: View, t: Floats) -> Ints:
        """The likeliest alignment a, with an entry for each entry of `view.generated.words`."""

    @abstractmethod
    def log_probabilities(self, view: View, t: Floats, a: Ints) -> Doubles:
        """log P(f, a | e) for each pair."""

    @abstractmethod
    def arrays(self) -> Arrays: ...

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: Stored, languages: Languages) -> Self: ...

    def table(self, name: str, languages: Languages) -> Distributions:
        raise KeyError(name)

    def parameters(self) -> dict[str, float]:
        return {}


def add_counts(totals: Counts, counts: Mapping[Hashable, Any]) -> None:
    for key, values in counts.items():
        if key in totals:
            totals[key] += values
        else:
            totals[key] = values.copy()


def normalised(counts: Doubles | Floats, axis: int = -1) -> Doubles:
    return counts / counts.sum(axis, np.float64, keepdims=True)  # type: ignore[no-any-return]
