"""The examples of fine-tuning, as token ids on disk, and the stream that mixes in replay data."""

import random
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

import numpy as np

from xindaya.engines.neural.hyperparameters import FineTuningConfig
from xindaya.engines.neural.training.data import batches
from xindaya.engines.neural.training.data.batches import BatchStream, DataPosition
from xindaya.engines.neural.training.data.corpus import Example
from xindaya.formats.mapped import Mapped, save_arrays

_EXAMPLES_IN_WINDOW = 32_768
# The teacher reads a replayed micro-batch too, so one of this relative size takes as long as the others.
_REPLAY_SIZE = 0.7


def save_examples(path: Path, examples: Iterable[Example]) -> int:
    """Write examples into one file, and return their number."""
    sides = [np.zeros(0, np.int32), *chain.from_iterable(examples)]
    save_arrays(path, {"ids": np.concatenate(sides), "ends": np.cumsum([*map(len, sides)], dtype=np.int64)})
    return len(sides) // 2


class StoredExamples:
    """The examples that `save_examples` wrote, mapped from disk."""

    def __init__(self, path: Path) -> None:
        stored = Mapped(path, checked=True)
        self._ids, self._ends = stored.array("ids", 1, np.int32), stored.array("ends", 1, np.int64)
        self.size = len(self._ids) // 2
        """The number of tokens: the mean of the two sides, as for a batch."""

    def __len__(self) -> int:
        return len(self._ends) // 2

    def read(self, indices: Iterable[int]) -> list[Example]:
        """Return the examples with these indices."""
        bounds = (self._ends[2 * index : 2 * index + 3] for index in indices)
        return [(self._ids[start:middle], self._ids[middle:end]) for start, middle, end in bounds]


def fine_tuning_batches(
    corpus: StoredExamples, replay: StoredExamples, config: FineTuningConfig, seed: int, start: DataPosition
) -> BatchStream:
    """Return the endless stream of micro-batches, of which the share `rehearsal` is replay, evenly spaced."""
    share, tokens = config.rehearsal if replay else 0, config.micro_batch_tokens

    def read(indices: list[int], rng: random.Random) -> list[tuple[list[Example], bool]]:
        def buckets(examples: list[Example], size: int) -> list[list[Example]]:
            return batches.shuffled_buckets(rng.sample(examples, len(examples)), size, rng)

        new, everything = buckets(corpus.read(indices), tokens), replay.read(range(len(replay)))
        old = chain.from_iterable(buckets(everything, max(1, int(_REPLAY_SIZE * tokens))) for _ in count())
        chosen, owed = [], rng.random()
        for bucket in new:
            due, owed = divmod(owed + share / (1 - share), 1)
            chosen += [(bucket, False), *((next(old), True) for _ in range(int(due)))]
        return chosen

    return batches.batch_stream(read, len(corpus), _EXAMPLES_IN_WINDOW, seed, start)
