"""A back-off model as a trie whose nodes are also the states of a search.

Node 0 is the empty context, and node w + 1 is the word w. Longer n-grams follow, order by order, each order
sorted by its words, so the n-grams that continue one context lie together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from xindaya.compute.arrays import Doubles, Floats, Ints, Longs, Records, record, starts_of
from xindaya.compute.jit import inlined, kernel
from xindaya.core.errors import InputError

UNKNOWN, BEGIN, END = range(3)
MARKERS = ("<unk>", "<s>", "</s>")
ROOT = 0
MOST_NGRAMS = 2**31 - 2
NGRAM = record(word=np.int32, log_probability=np.float32, suffix=np.int32)
"""A node: its last word, log10 P of that word, and the node of its longest proper suffix in the model."""
CONTEXT = record(first=np.int32, backoff=np.float32)
"""A node below the highest order: the first n-gram that continues it, and its log10 back-off weight."""


class Trie(NamedTuple):
    """The two arrays of a model, as kernels take them."""

    ngrams: Records  # [node]
    contexts: Records  # [node below the highest order + 1]; the extra one ends the last


class Level(NamedTuple):
    """The n-grams of one order. A context is counted within the order below, and a suffix as a node."""

    contexts: Ints
    words: Ints
    suffixes: Ints
    log_probabilities: Floats
    backoffs: Floats


@dataclass(frozen=True)
class Ngrams:
    """A trie with its words, which start with the MARKERS, and the number of n-grams of each order."""

    trie: Trie
    words: Sequence[str]
    sizes: Sequence[int]

    @classmethod
    def of(cls, levels: Sequence[Level], words: Sequence[str]) -> Self:
        """Build the trie from each order's sorted n-grams."""
        sizes = [len(level.words) for level in levels]
        if sum(sizes) > MOST_NGRAMS:
            raise InputError(
                f"A language model may hold {MOST_NGRAMS:,} n-grams. Prune it, or lower its order."
            )
        starts = starts_of([1, *sizes])
        trie = Trie(np.zeros(starts[-1], NGRAM), np.zeros(starts[-2] + 1, CONTEXT))
        for below, start, end, level in zip(starts, starts[1:], starts[2:], levels, strict=False):
            ngrams = trie.ngrams[start:end]
            ngrams["word"], ngrams["suffix"] = level.words, level.suffixes
            ngrams["log_probability"] = level.log_probabilities
            continuations = np.bincount(level.contexts, minlength=start - below)
            trie.contexts["first"][below : start + 1] = start + starts_of(continuations)
            if level is not levels[-1]:
                trie.contexts["backoff"][start:end] = level.backoffs
        return cls(trie, words, sizes)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def find(self, words: Sequence[str], *, markers: bool = False) -> Ints:
        """Return each word's number. Unless `markers` is set, a marker in the text is an unknown word."""
        numbers = self._numbers
        found = np.array([numbers.get(word, UNKNOWN) for word in words], np.int32)
        return found if markers else found * (found >= len(MARKERS))

    def log_probabilities(self, text: Ints) -> Doubles:
        """Return log10 P of each word of a text. BEGIN starts a sentence, and is not predicted."""
        return _score(self.trie, text)


@inlined
def continuation(trie: Trie, context: int, word: int) -> int:
    """Return the node of a context followed by a word, or ROOT. A damaged file cannot lead outside."""
    if context == ROOT:
        return word + 1 if 0 <= word < len(trie.ngrams) - 1 else UNKNOWN + 1
    if context >= len(trie.contexts) - 1:
        return ROOT
    low: int = trie.contexts[context].first
    high: int = trie.contexts[context + 1].first
    if not 0 <= low < high <= len(trie.ngrams):
        return ROOT
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * (trie.ngrams[low + half].word <= word)
        size -= half
    return low if trie.ngrams[low].word == word else ROOT


@inlined
def shorter(trie: Trie, node: int) -> int:
    """Return the node of an n-gram's longest proper suffix, which is the context to back off to."""
    suffix: int = trie.ngrams[node].suffix
    return suffix if 0 <= suffix < node else ROOT


@inlined
def back_off(trie: Trie, state: int, word: int) -> tuple[float, int]:
    """Return log10 P(word | state), and the longest n-gram that matches."""
    backoff = 0.0
    while True:
        node = continuation(trie, state, word)
        if node != ROOT:
            return backoff + trie.ngrams[node].log_probability, node
        backoff += trie.contexts[state].backoff
        state = shorter(trie, state)


@inlined
def advance(trie: Trie, state: int, word: int) -> tuple[float, int]:
    """Return log10 P(word | state), and the next state: the longest context that can still matter."""
    score, node = back_off(trie, state, word)
    while node != ROOT and not _matters(trie, node):
        node = shorter(trie, node)
    return score, node


@inlined
def _matters(trie: Trie, node: int) -> bool:
    """Return whether a context can change a later score, by a continuation or a back-off weight."""
    if node >= len(trie.contexts) - 1:
        return False
    return bool(trie.contexts[node].first < trie.contexts[node + 1].first or trie.contexts[node].backoff != 0)


@inlined
def first_state(trie: Trie) -> int:
    """Return the state at the start of a sentence."""
    return BEGIN + 1 if len(trie.contexts) > BEGIN + 2 else ROOT


@kernel
def _score(trie: Trie, text: Ints) -> Doubles:
    scores, state = np.zeros(len(text)), ROOT
    for place in range(len(text)):
        if text[place] == BEGIN:
            state = first_state(trie)
        else:
            scores[place], state = advance(trie, state, text[place])
    return scores


def delimited(words: Ints, starts: Longs) -> Ints:
    """Put BEGIN in the spare place that leads each sentence, as in `Sentences`, and insert END after it."""
    text = np.insert(words, starts[1:], END)
    text[starts[:-1] + np.arange(len(starts) - 1)] = BEGIN
    return text
