"""An endless, shuffled and resumable stream of micro-batches, each of examples of like length."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import torch

from xindaya.engines.neural.hyperparameters import TrainingConfig
from xindaya.engines.neural.networks.config import PADDING
from xindaya.engines.neural.training.data.augmentation import Augmenter, DiceLexicon, PlaceholderAugmenter
from xindaya.engines.neural.training.data.corpus import EncodedCorpus, Example, Ids

_BLOCKS_IN_WINDOW = 128
# A CPU compiles a bfloat16 product anew for each size, and keeps only so many. So a micro-batch's height
# and lengths are round numbers, with at most this many significant bits.
_HEIGHT_BITS, _LENGTH_BITS = 3, 4


class DataPosition(NamedTuple):
    """A place in the stream. With the seed, it decides all the micro-batches that follow."""

    window: int = 0
    micro_batch: int = 0


class MicroBatch(NamedTuple):
    """The examples of one forward and backward pass. `source` is [B, S] and `target` [B, T], both padded."""

    source: Ids
    target: Ids
    is_replay: bool = False
    """In fine-tuning: whether the student is to match the base's predictions, and not the target."""

    @classmethod
    def of(cls, examples: Sequence[Example], is_replay: bool = False) -> "MicroBatch":
        """Pad examples into a micro-batch."""

        def block(sentences: Sequence[Ids]) -> Ids:
            lengths = np.array([len(ids) for ids in sentences])
            padded = np.full((len(sentences), _padded_length(int(lengths.max()))), PADDING, np.int32)
            padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.concatenate(sentences)
            return padded

        sources, targets = zip(*examples, strict=True)
        return cls(block(sources), block(targets), is_replay)

    def tensors(self, device: torch.device) -> list[torch.Tensor]:
        """Return the source and the target as tensors on a device."""
        return [torch.from_numpy(ids).long().to(device) for ids in (self.source, self.target)]


BatchStream = Iterator[tuple[MicroBatch, DataPosition]]
WindowReader = Callable[[list[int], random.Random], Sequence[tuple[list[Example], bool]]]
"""Turns a window's item indices into the examples of each micro-batch, each with its `is_replay`."""


def batch_stream(
    read: WindowReader, size: int, window_size: int, seed: int, start: DataPosition
) -> BatchStream:
    """Yield micro-batches for ever, each with the position after it.

    Each epoch shuffles `size` items, and deals them into windows of at most `window_size`. Only one window is
    in memory at a time, and each has its own random numbers, so the stream can resume anywhere.
    """
    windows_in_epoch = -(-size // window_size)
    for window in count(start.window):
        epoch, part = divmod(window, windows_in_epoch)
        order = np.random.default_rng([seed % 2**63, epoch]).permutation(size)
        buckets = read(order[part::windows_in_epoch].tolist(), random.Random(f"{seed} {window}"))
        for index in range(start.micro_batch if window == start.window else 0, len(buckets)):
            yield MicroBatch.of(*buckets[index]), DataPosition(window, index + 1)


def training_batches(
    corpus: EncodedCorpus, lexicon: DiceLexicon, config: TrainingConfig, seed: int, start: DataPosition
) -> BatchStream:
    """Return the stream of augmented micro-batches for training from scratch."""
    augmenter, placeholders = Augmenter(corpus, config), PlaceholderAugmenter(corpus, lexicon)

    def read(blocks: list[int], rng: random.Random) -> list[tuple[list[Example], bool]]:
        examples = [
            placeholders.augment(example, rng) if rng.random() < config.stand_ins else example
            for example in augmenter.augment(corpus.read(blocks), rng)
        ]
        rng.shuffle(examples)
        return [(bucket, False) for bucket in shuffled_buckets(examples, config.micro_batch_tokens, rng)]

    return batch_stream(read, corpus.blocks, _BLOCKS_IN_WINDOW, seed, start)


def shuffled_buckets(examples: Sequence[Example], tokens: int, rng: random.Random) -> list[list[Example]]:
    """Group examples by length, and return the groups in a random order."""
    buckets = [[examples[index] for index in bucket] for bucket in bucket_by_length(examples, tokens)]
    rng.shuffle(buckets)
    return buckets


def bucket_by_length(examples: Sequence[Example], tokens: int) -> Iterator[list[int]]:
    """Yield the indices of each group of examples of like length.

    With padding, the two sides of a group average at most `tokens`, unless it is a single example.
    """
    lengths = [(_padded_length(len(source)), _padded_length(len(target))) for source, target in examples]

    def order(index: int) -> tuple[int, int]:
        # Sources grow and shrink by turns, so a group that spans two target lengths needs little padding.
        source, target = lengths[index]
        return target, source if target % 2 else -source

    ordered, start = sorted(range(len(examples)), key=order), 0
    while start < len(ordered):
        height, longest_source = 0, 0
        for index in ordered[start : start + tokens]:
            source, target = lengths[index]
            longest_source = max(longest_source, source)
            if height and (height + 1) * (longest_source + target) > 2 * tokens:
                height -= height % _unit(height, _HEIGHT_BITS)
                break
            height += 1
        yield ordered[start : start + height]
        start += height


def _padded_length(length: int) -> int:
    return length + -length % _unit(length, _LENGTH_BITS)


def _unit(number: int, bits: int) -> int:
    return 1 << max(0, number.bit_length() - bits)


def bucketed(examples: Sequence[Example], tokens: int) -> list[MicroBatch]:
    """Return the examples as micro-batches, in order of length."""
    return [MicroBatch.of([examples[at] for at in bucket]) for bucket in bucket_by_length(examples, tokens)]
