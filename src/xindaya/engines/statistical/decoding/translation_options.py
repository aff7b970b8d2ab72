"""Translation options: every way to translate each span of some sentences, with its feature values.

One option is called a candidate, since `Options` are the settings of a call.
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from xindaya.compute.arrays import Floats, Ints, Longs, ranges, starts_of
from xindaya.engines.statistical.model.settings import General
from xindaya.engines.statistical.model.system import System
from xindaya.engines.statistical.model.table import MULTIPLIER
from xindaya.engines.statistical.search.lattice import Lattice, score_alone
from xindaya.engines.statistical.text.oov import ExtraOption
from xindaya.engines.statistical.text.preprocessing import SourceSentence

Extras = tuple[ExtraOption, ...]
Fallback = Callable[[SourceSentence, int], Extras]
_WORDS, _PHRASES, _UNKNOWN, _DICTIONARY, _SENSE, _UNSEEN = range(1 - len(General._fields), 0)
"""The columns of the general features, counted from the end."""


class TranslationOptions:
    """The translation options of a batch of sentences, as a lattice and a matrix of feature values.

    The table's entries are numbered first, and then the extra options. None of this depends on the weights.
    """

    def __init__(
        self, system: System, sentences: Sequence[SourceSentence], fallback: Fallback, everywhere: Extras = ()
    ) -> None:
        """Collect the options. `fallback` serves a word that has none, and `everywhere` every word."""
        self._system, self._new_words = system, dict[str, int]()
        starts = starts_of([len(sentence.numbers) for sentence in sentences])
        places, lengths, phrases = _matches(system, sentences, starts)
        distinct, lists = np.unique(phrases, return_inverse=True)
        sizes, entries = system.table.entries_of(distinct)
        has_own = np.zeros(starts[-1], bool)
        # An IBM model may not give every word to NULL.
        has_words = np.add.reduceat(np.diff(entries.starts), starts_of(sizes)[:-1]) > 0
        has_own[places[(lengths == 1) & has_words[lists]]] = True

        extra_lists, spans = _extra_options(sentences, starts, has_own, fallback, everywhere)
        self.first_extra = len(entries.scores)
        self.extras = [extra for _, own in extra_lists for extra in own]
        places, lengths = np.append(places, spans[:, 0]), np.append(lengths, spans[:, 1])
        lists = np.append(lists, spans[:, 2] + len(sizes))
        self.list_sizes: Longs = np.append(sizes, np.array([len(own) for _, own in extra_lists], np.int64))

        extra_words = self.numbered([word for extra in self.extras for word in extra.words])
        extra_lengths = np.array([len(extra.words) for extra in self.extras], np.int64)
        word_lengths = np.append(np.diff(entries.starts), extra_lengths)
        covered = np.array([length for length, own in extra_lists for _ in own], np.int32)
        self.links: Ints = np.append(entries.links, np.repeat((1 << covered) - 1, extra_lengths))
        if entries.words.min(initial=0) < 0 or entries.words.max(initial=0) >= len(system.target):
            raise IndexError("a word is not in the vocabulary")
        words = np.append(entries.words, extra_words)
        tokens = system.tokens[:, np.where(words < len(system.target), words, 0)].copy()

        longest = int(lengths.max(initial=1))
        cells = places * longest + lengths - 1
        self.lattice = Lattice(
            starts,
            *_reordering_limits(sentences, starts),
            longest,
            starts_of(np.bincount(cells, minlength=starts[-1] * longest)),
            lists[np.argsort(cells, kind="stable")],
            starts_of(word_lengths),
            words,
            tokens,
        )
        self.values = self._values(np.hstack([entries.scores, entries.reordering]), covered)
        """The features as [candidate, feature]. A language model's is its score with no context."""

    def _values(self, of_table: Floats, covered: Ints) -> Floats:
        settings, lattice = self._system.settings, self.lattice
        values = np.zeros((len(lattice.word_starts) - 1, len(settings.features)), np.float32)
        extras, width = values[self.first_extra :], of_table.shape[1]
        values[: self.first_extra, :width] = of_table
        defaults = [feature.default for feature in settings.reordering_features]
        extras[:, len(settings.table_features) : width] = defaults
        for model, trie in enumerate(self._system.tries):
            values[:, width + model] = score_alone(trie, lattice.word_starts, lattice.tokens[model])
        values[:, _WORDS], values[:, _PHRASES] = -np.diff(lattice.word_starts), 1
        known = self._system.target.numbers
        for row, extra, length in zip(extras, self.extras, covered.tolist(), strict=True):
            if extra.kind == "dictionary":
                row[_DICTIONARY], row[_SENSE] = -1, -math.log(extra.rank + 1)
                row[_UNSEEN] = -sum(word not in known for word in extra.words)
            elif extra.kind != "constraint":
                row[_UNKNOWN] = -length if extra.kind == "unknown" else -1 - len(extra.words)
        if not np.isfinite(values).all():
            raise ValueError("a score is not a number")
        return values

    def numbered(self, words: Sequence[str]) -> Ints:
        """Return the numbers of target words. Words that the model never saw get numbers past its own."""
        known, new = self._system.target, self._new_words
        numbers = [known.numbers.get(word) or new.setdefault(word, len(known) + len(new)) for word in words]
        return np.array(numbers, np.int32)

    def spelt(self, numbers: Ints | Longs) -> list[str]:
        """Return the target words that have these numbers."""
        known, new = self._system.target.words, list(self._new_words)
        return [known[n] if n < len(known) else new[n - len(known)] for n in numbers.tolist()]

    def places_of(self, chosen: Ints) -> tuple[Longs, Longs]:
        """Return the indices in `lattice.words` of some candidates' words, and how many each has."""
        starts = self.lattice.word_starts
        lengths = starts[chosen + 1] - starts[chosen]
        return ranges(starts[chosen], lengths), lengths

    def extra_of(self, candidate: int) -> ExtraOption | None:
        """Return the extra option that a candidate is, or None for an entry of the table."""
        return self.extras[candidate - self.first_extra] if candidate >= self.first_extra else None


def _matches(
    system: System, sentences: Sequence[SourceSentence], starts: Longs
) -> tuple[Longs, Longs, Longs]:
    """Return the place, the length and the table's index of each span that is a source phrase."""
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


def _extra_options(
    sentences: Sequence[SourceSentence],
    starts: Longs,
    has_own: np.ndarray,
    fallback: Fallback,
    everywhere: Extras,
) -> tuple[list[tuple[int, Extras]], Longs]:
    """Return the distinct lists of extra options, each with its spans' length, and [span, 3].

    A span's row has its place, its length and its list.
    """
    lists: dict[tuple[int, Extras], int] = {(1, everywhere): 0} if everywhere else {}
    spans = [(place, 1, 0) for place in range(starts[-1] if everywhere else 0)]
    for sentence, first in zip(sentences, starts.tolist(), strict=False):
        lacking = np.flatnonzero(~has_own[first : first + len(sentence.numbers)]).tolist()
        extras = sentence.extras | {(place, place + 1): fallback(sentence, place) for place in lacking}
        for (start, end), own in extras.items():
            spans.append((first + start, end - start, lists.setdefault((end - start, own), len(lists))))
    return list(lists), np.array(spans, np.int64).reshape(-1, 3)


def _reordering_limits(sentences: Sequence[SourceSentence], starts: Longs) -> tuple[Ints, Ints]:
    """Return the lattice's `reach` and `zones`, from the sentences' walls and paired marks."""
    lengths = np.diff(starts)
    reach = np.repeat(lengths, lengths).astype(np.int32)
    zones = np.full((starts[-1] + 1, 2), -1, np.int32)
    for sentence, first in zip(sentences, starts.tolist(), strict=False):
        walls = sorted(sentence.walls)
        for start, wall in zip([0, *walls], walls, strict=False):
            reach[first + start : first + wall] = wall
        for opening, closing in sentence.zones:
            zones[first + opening + 1 : first + closing + 1] = opening, closing
    return reach, zones
