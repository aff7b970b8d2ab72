"""Gather every way to translate each span of some sentences, with its feature values."""

import math
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from xindaya.compute.arrays import Floats, Ints, Longs, ranges, starts_of
from xindaya.engines.statistical.glossing import Offer
from xindaya.engines.statistical.reading import Sentence
from xindaya.engines.statistical.search.lattice import Lattice, score_alone
from xindaya.engines.statistical.settings import General
from xindaya.engines.statistical.system import System
from xindaya.engines.statistical.table import MULTIPLIER

Offers = tuple[Offer, ...]
_WORDS, _PHRASES, _UNKNOWN, _DICTIONARY, _SENSE, _UNSEEN = range(1 - len(General._fields), 0)
"""Columns, from the end."""


class Candidates:
    """The table's entries come first, then the offers. None of this depends on the weights."""

    def __init__(
        self,
        system: System,
        sentences: Sequence[Sentence],
        last_resort: Callable[[Sentence, int], Offers],
        everywhere: Offers = (),
    ) -> None:
        """`everywhere` is offered for each word."""
        self._system, self._new_words = system, dict[str, int]()
        starts = starts_of([len(sentence.numbers) for sentence in sentences])
        places, lengths, phrases = _matches(system, sentences, starts)
        distinct, lists = np.unique(phrases, return_inverse=True)
        sizes, entries = system.table.entries_of(distinct)
        has_own = np.zeros(starts[-1], bool)
        # An IBM model may not give every word to NULL.
        has_words = np.add.reduceat(np.diff(entries.starts), starts_of(sizes)[:-1]) > 0
        has_own[places[(lengths == 1) & has_words[lists]]] = True

        offered, spans = _offers(sentences, starts, has_own, last_resort, everywhere)
        self.first_offer, self.offers = len(entries.scores), [offer for _, own in offered for offer in own]
        places, lengths = np.append(places, spans[:, 0]), np.append(lengths, spans[:, 1])
        lists = np.append(lists, spans[:, 2] + len(sizes))
        self.list_sizes: Longs = np.append(sizes, np.array([len(own) for _, own in offered], np.int64))

        offer_words = self.numbered([word for offer in self.offers for word in offer.words])
        offer_lengths = np.array([len(offer.words) for offer in self.offers], np.int64)
        word_lengths = np.append(np.diff(entries.starts), offer_lengths)
        covered = np.array([length for length, own in offered for _ in own], np.int32)
        self.links: Ints = np.append(entries.links, np.repeat((1 << covered) - 1, offer_lengths))
        if entries.words.min(initial=0) < 0 or entries.words.max(initial=0) >= len(system.target):
            raise IndexError("a word is not in the vocabulary")
        words = np.append(entries.words, offer_words)
        tokens = system.tokens[:, np.where(words < len(system.target), words, 0)].copy()

        longest = int(lengths.max(initial=1))
        cells = places * longest + lengths - 1
        self.lattice = Lattice(
            starts,
            _reach(sentences, starts),
            _zones(sentences, starts),
            longest,
            starts_of(np.bincount(cells, minlength=starts[-1] * longest)),
            lists[np.argsort(cells, kind="stable")],
            starts_of(word_lengths),
            words,
            tokens,
        )
        self.values = self._values(np.hstack([entries.scores, entries.reordering]), covered)
        """A column for each feature. A language model's has its guess with no context."""

    def _values(self, of_table: Floats, covered: Ints) -> Floats:
        settings, lattice = self._system.settings, self.lattice
        values = np.zeros((len(lattice.word_starts) - 1, len(settings.features)), np.float32)
        offers, width = values[self.first_offer :], of_table.shape[1]
        values[: self.first_offer, :width] = of_table
        offers[:, len(settings.table_features) : width] = [
            one.default for one in settings.reordering_features
        ]
        for model, trie in enumerate(self._system.tries):
            values[:, width + model] = score_alone(trie, lattice.word_starts, lattice.tokens[model])
        values[:, _WORDS], values[:, _PHRASES] = -np.diff(lattice.word_starts), 1
        known = self._system.target.numbers
        for row, offer, length in zip(offers, self.offers, covered.tolist(), strict=True):
            if offer.kind == "dictionary":
                row[_DICTIONARY], row[_SENSE] = -1, -math.log(offer.rank + 1)
                row[_UNSEEN] = -sum(word not in known for word in offer.words)
            elif offer.kind != "constraint":
                row[_UNKNOWN] = -length if offer.kind == "unknown" else -1 - len(offer.words)
        if not np.isfinite(values).all():
            raise ValueError("a score is not a number")
        return values

    def numbered(self, words: Sequence[str]) -> Ints:
        """Words that the model has never seen get numbers past its own."""
        known, new = self._system.target, self._new_words
        numbers = [known.numbers.get(word) or new.setdefault(word, len(known) + len(new)) for word in words]
        return np.array(numbers, np.int32)

    def spelt(self, numbers: Ints | Longs) -> list[str]:
        known, new = self._system.target.words, list(self._new_words)
        return [known[n] if n < len(known) else new[n - len(known)] for n in numbers.tolist()]

    def places_of(self, chosen: Ints) -> tuple[Longs, Longs]:
        """Where some candidates' words lie in the lattice, end to end, and how many each has."""
        starts = self.lattice.word_starts
        lengths = starts[chosen + 1] - starts[chosen]
        return ranges(starts[chosen], lengths), lengths

    def offer_of(self, candidate: int) -> Offer | None:
        return self.offers[candidate - self.first_offer] if candidate >= self.first_offer else None


def _matches(system: System, sentences: Sequence[Sentence], starts: Longs) -> tuple[Longs, Longs, Longs]:
    """The place, the length and the table's index of each span that the table has."""
    numbers = np.fromiter(chain.from_iterable(sentence.numbers for sentence in sentences), np.int64)
    ends = np.repeat(starts[1:], np.diff(starts))
    places, keys, found = np.arange(len(numbers)), np.zeros(len(numbers), np.int64), []
    for length in range(1, system.settings.longest_phrase + 1):
        fits = places + length <= ends[places]
        fits[fits] = numbers[places[fits] + length - 1] > 0
        places = places[fits]
        keys = keys[fits] * MULTIPLIER + numbers[places + length - 1]
        phrases = system.table.find(keys)
        found.append(np.stack([places, np.full(len(places), length), phrases])[:, phrases >= 0])
    places, lengths, phrases = np.hstack(found)
    return places, lengths, phrases


def _offers(
    sentences: Sequence[Sentence],
    starts: Longs,
    has_own: np.ndarray,
    last_resort: Callable[[Sentence, int], Offers],
    everywhere: Offers,
) -> tuple[list[tuple[int, Offers]], Longs]:
    """The distinct lists, each with its spans' length; and for each span its place, length and list."""
    lists: dict[tuple[int, Offers], int] = {(1, everywhere): 0} if everywhere else {}
    spans = [(place, 1, 0) for place in range(starts[-1] if everywhere else 0)]
    for sentence, first in zip(sentences, starts.tolist(), strict=False):
        lacking = np.flatnonzero(~has_own[first : first + len(sentence.numbers)]).tolist()
        offers = sentence.offers | {(place, place + 1): last_resort(sentence, place) for place in lacking}
        for (start, end), own in offers.items():
            spans.append((first + start, end - start, lists.setdefault((end - start, own), len(lists))))
    return list(lists), np.array(spans, np.int64).reshape(-1, 3)


def _zones(sentences: Sequence[Sentence], starts: Longs) -> Ints:
    zones = np.full((starts[-1] + 1, 2), -1, np.int32)
    for sentence, first in zip(sentences, starts.tolist(), strict=False):
        for opening, closing in sentence.zones:
            zones[first + opening + 1 : first + closing + 1] = opening, closing
    return zones


def _reach(sentences: Sequence[Sentence], starts: Longs) -> Ints:
    lengths = np.diff(starts)
    reach = np.repeat(lengths, lengths).astype(np.int32)
    for sentence, first in zip(sentences, starts.tolist(), strict=False):
        walls = sorted(sentence.walls)
        for start, wall in zip([0, *walls], walls, strict=False):
            reach[first + start : first + wall] = wall
    return reach
