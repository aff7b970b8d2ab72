"""BLEU's sufficient statistics for the paths of a search, computed on numbers, with no text made."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Floats, Longs, ranges, starts_of
from xindaya.compute.containers import NONE, HashMap, clear, exchange, mix
from xindaya.compute.jit import helper, kernel
from xindaya.corpus.deduplication import digest
from xindaya.metrics.scores import bleu_splitter
from xindaya.text.tokens import Tokenizer

ORDER = 4
STATISTICS = 2 * ORDER
"""The size of a row: the matching n-grams of each order, and then all the n-grams of each order."""


class BleuTexts(NamedTuple):
    """Some texts as hashes of BLEU's tokens, end to end."""

    units: Longs
    starts: Longs


class BleuTokenizer:
    """A converter from a model's words to BLEU's tokens. In Chinese those are characters; `do n't` is one."""

    def __init__(self, language: str, tokenized: bool) -> None:
        self._split: Callable[[str], list[str]] = bleu_splitter(language, tokenized=tokenized)
        self._tokenizer = None if tokenized else Tokenizer(language)
        self._of_word = cache(self._find)

    def _find(self, word: str) -> list[int]:
        """Return the hashes of a word's tokens. A negative one is joined to the token before it."""
        units = [digest(unit) >> 2 for unit in self._split(word)]
        if self._tokenizer and not word.isalnum() and units:
            is_joined = len(self._split(self._tokenizer.detokenize(["a", word]))) == len(units)
            units[0] *= -1 if is_joined else 1
        return units

    def texts(self, spellings: Sequence[str], words: np.ndarray, starts: Longs) -> BleuTexts:
        """Convert texts whose words are indices into `spellings`."""
        found = list(map(self._of_word, spellings))
        sizes = np.array(list(map(len, found)), np.int64)
        units = np.array([unit for own in found for unit in own], np.int64)
        lengths = sizes[words]
        texts = BleuTexts(units[ranges(starts_of(sizes)[words], lengths)], starts_of(lengths)[starts])
        _join(texts)
        return texts


@kernel
def _join(texts: BleuTexts) -> None:
    size = start = 0
    for text in range(len(texts.starts) - 1):
        for place in range(start, texts.starts[text + 1]):
            unit = texts.units[place]
            if unit < 0 and place > start:
                texts.units[size - 1] = mix(texts.units[size - 1], unit)
            else:
                texts.units[size], size = unit, size + 1
        start, texts.starts[text + 1] = texts.starts[text + 1], size


def statistics(hypotheses: BleuTexts, firsts: Longs, references: BleuTexts) -> Floats:
    """Return [hypothesis, STATISTICS]. The hypotheses for reference n start at `firsts[n]`."""
    longest = int(np.diff(references.starts).max() + np.diff(hypotheses.starts).max(initial=0))
    return _statistics(hypotheses, firsts, references, HashMap.of(ORDER * longest + 1))


@kernel
def _statistics(hypotheses: BleuTexts, firsts: Longs, references: BleuTexts, seen: HashMap) -> Floats:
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
    units: Longs, start: int, end: int, seen: HashMap, mask: int, change: int, found: Floats, row: int
) -> None:
    """Add a reference's n-grams to the map (`change` is 1), or use them up for a hypothesis (-1)."""
    for first in range(start, end):
        key = np.int64(1)
        for order in range(min(ORDER, end - first)):
            key = mix(key, units[first + order])
            left = max(exchange(seen, mask, key, 0), NONE + 1)
            exchange(seen, mask, key, max(left + change, 0))
            if change < 0:
                found[row, order] += left > 0
                found[row, ORDER + order] += 1


def bleu(totals: np.ndarray, reference_length: float) -> float:
    """Return corpus BLEU in percent from summed statistics, with a trace of smoothing."""
    precisions = (totals[:ORDER] + 0.01) / (totals[ORDER:] + 0.01)
    log_brevity_penalty = min(1 - reference_length / max(totals[ORDER], 1), 0)
    return float(100 * np.exp(np.log(precisions).mean() + log_brevity_penalty))
