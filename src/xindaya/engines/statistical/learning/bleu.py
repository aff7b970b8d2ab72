"""BLEU's statistics for the paths of a search, with no text made."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Floats, Longs, ranges, starts_of
from xindaya.compute.jit import helper, kernel
from xindaya.corpus.sameness import digest
from xindaya.engines.statistical.search.containers import NONE, Seen, clear, exchange, mixed
from xindaya.metrics.scores import bleu_splitter
from xindaya.text.tokens import Tokenizer

ORDER = 4
STATISTICS = 2 * ORDER
"""The n-grams of each order that match, then those that there are."""


class Texts(NamedTuple):
    units: Longs
    starts: Longs


class Units:
    """Numbers the units that BLEU counts. For Chinese they are characters, and `do n't` is one."""

    def __init__(self, language: str, tokenized: bool) -> None:
        self._split: Callable[[str], list[str]] = bleu_splitter(language, tokenized=tokenized)
        self._tokenizer = None if tokenized else Tokenizer(language)
        self._of_word = cache(self._find)

    def _find(self, word: str) -> list[int]:
        """A negative unit is part of the one before it."""
        units = [digest(unit) >> 2 for unit in self._split(word)]
        if self._tokenizer and not word.isalnum() and units:
            is_joined = len(self._split(self._tokenizer.detokenize(["a", word]))) == len(units)
            units[0] *= -1 if is_joined else 1
        return units

    def texts(self, spellings: Sequence[str], words: np.ndarray, starts: Longs) -> Texts:
        """From texts whose words are indices of `spellings`."""
        found = list(map(self._of_word, spellings))
        sizes = np.array(list(map(len, found)), np.int64)
        units = np.array([unit for own in found for unit in own], np.int64)
        texts = Texts(units[ranges(starts_of(sizes)[words], sizes[words])], starts_of(sizes[words])[starts])
        _join(texts)
        return texts


@kernel
def _join(texts: Texts) -> None:
    size = start = 0
    for text in range(len(texts.starts) - 1):
        for place in range(start, texts.starts[text + 1]):
            unit = texts.units[place]
            if unit < 0 and place > start:
                texts.units[size - 1] = mixed(texts.units[size - 1], unit)
            else:
                texts.units[size], size = unit, size + 1
        start, texts.starts[text + 1] = texts.starts[text + 1], size


def statistics(hypotheses: Texts, firsts: Longs, references: Texts) -> Floats:
    """A row for each hypothesis. Those of reference n start at `firsts[n]`."""
    longest = int(np.diff(references.starts).max() + np.diff(hypotheses.starts).max(initial=0))
    return _statistics(hypotheses, firsts, references, Seen.of(ORDER * longest + 1))


@kernel
def _statistics(hypotheses: Texts, firsts: Longs, references: Texts, seen: Seen) -> Floats:
    found = np.zeros((firsts[-1], STATISTICS), np.float32)
    for sentence in range(len(firsts) - 1):
        for hypothesis in range(firsts[sentence], firsts[sentence + 1]):
            start, end = hypotheses.starts[hypothesis], hypotheses.starts[hypothesis + 1]
            first, last = references.starts[sentence], references.starts[sentence + 1]
            mask = clear(seen, ORDER * (end - start + last - first) + 1)
            _count(references.units, first, last, seen, mask, 1, found, hypothesis)
            _count(hypotheses.units, start, end, seen, mask, -1, found, hypothesis)
    return found


@helper
def _count(
    units: Longs, start: int, end: int, seen: Seen, mask: int, change: int, found: Floats, row: int
) -> None:
    """A reference lays in its n-grams, and a hypothesis uses them up."""
    for first in range(start, end):
        key = np.int64(1)
        for order in range(min(ORDER, end - first)):
            key = mixed(key, units[first + order])
            left = max(exchange(seen, mask, key, 0), NONE + 1)
            exchange(seen, mask, key, max(left + change, 0))
            if change < 0:
                found[row, order] += left > 0
                found[row, ORDER + order] += 1


def bleu(totals: np.ndarray, reference_length: float) -> float:
    """In percent, with a trace of smoothing."""
    precisions = (totals[:ORDER] + 0.01) / (totals[ORDER:] + 0.01)
    return float(
        100 * np.exp(np.log(precisions).mean() + min(1 - reference_length / max(totals[ORDER], 1), 0))
    )
