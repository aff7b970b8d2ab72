"""The interface of the classic models. They share the table t(f | e), and differ in where words go."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from xindaya.align.words.data.shards import ShardView
from xindaya.align.words.shared.stored import Arrays, StoredArrays
from xindaya.compute.arrays import Doubles, Floats, Ints
from xindaya.compute.sentences import Vocabulary

FLOOR = 1e-7
"""The least probability in a table, which is also t for two words that never co-occurred."""
Counts = dict[Hashable, Any]
"""Arrays of expected counts, which add up over shards."""
Distributions = dict[Any, dict[Any, float]]
"""A table of probabilities, as `[condition][outcome]`."""


class Languages(NamedTuple):
    """The vocabularies of the side that a model generates, and of the side that it is given."""

    generated: Vocabulary
    given: Vocabulary


class Expectation(NamedTuple):
    """The result of the E step on one shard."""

    log_likelihood: float
    links: Doubles  # [the shard's pair of words]: the expected number of links
    counts: Counts


class Model(ABC):
    """One direction's alignment model, apart from t, which the caller trains and passes in.

    In each method, `t` has a value for each of the shard's pairs of words.
    """

    name: ClassVar[str]
    table_names: ClassVar[tuple[str, ...]] = ()
    dirichlet_prior: ClassVar[float] = 0.0
    """The prior on t. If it is not 0, training is variational Bayes."""

    @abstractmethod
    def expect(self, view: ShardView, t: Floats) -> Expectation:
        """Run the E step on one shard."""

    @abstractmethod
    def maximise(self, counts: Counts) -> None:
        """Run the M step, from counts that were summed over all shards."""

    @abstractmethod
    def viterbi(self, view: ShardView, t: Floats) -> Ints:
        """Return the likeliest alignment a, with an entry for each entry of `view.generated.words`."""

    @abstractmethod
    def log_probabilities(self, view: ShardView, t: Floats, a: Ints) -> Doubles:
        """Return log P(f, a | e) for each pair."""

    def arrays(self) -> Arrays:
        """Return all that is saved of the model, by name. By default, that is its single parameters."""
        return {name: np.array([value]) for name, value in self.parameters().items()}

    @classmethod
    def from_stored(cls, stored: StoredArrays, languages: Languages) -> Self:
        """Read the model from a saved aligner."""
        return cls()

    def table(self, name: str, languages: Languages) -> Distributions:
        """Return one of the tables in `table_names`, for a person to read."""
        raise KeyError(name)

    def parameters(self) -> dict[str, float]:
        """Return the parameters that are single numbers."""
        return {}


def add_counts(totals: Counts, counts: Mapping[Hashable, Any]) -> None:
    """Add one shard's counts to the totals, in place."""
    for key, values in counts.items():
        if key in totals:
            totals[key] += values
        else:
            totals[key] = values.copy()


def normalised(counts: Doubles | Floats, axis: int = -1) -> Doubles:
    """Return the counts divided by their sum along an axis."""
    return counts / counts.sum(axis, np.float64, keepdims=True)  # type: ignore[no-any-return]
