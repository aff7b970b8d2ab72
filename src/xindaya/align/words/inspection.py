"""One direction of a trained IBM model or HMM, with its tables in a form that a student can read."""

from collections.abc import Iterable, Iterator, Mapping
from math import exp
from typing import Any

import numpy as np

from xindaya.align.words.classic.em import OneWayModel
from xindaya.align.words.classic.ibm345 import WordClassModel
from xindaya.align.words.data.index import CorpusIndex
from xindaya.align.words.data.text import InputCorpus, Sentence, WordSplitter, texts_of
from xindaya.align.words.shared.options import most_words
from xindaya.compute.arrays import starts_of
from xindaya.compute.chunks import Runner
from xindaya.core.errors import UsageError


class AlignmentModel:
    """The tables of one direction of an aligner, and the probability that they give any alignment.

    A forward model generates the target from the source, and a reverse model does the opposite.
    """

    def __init__(self, one_way: OneWayModel, source: WordSplitter, target: WordSplitter) -> None:
        self._one_way, self._source, self._target = one_way, source, target

    def __repr__(self) -> str:
        return f"<AlignmentModel {self._one_way.model.name} with tables {', '.join(self.table_names)}>"

    @property
    def direction(self) -> str:
        return "forward" if self._one_way.is_forward else "reverse"

    @property
    def table_names(self) -> tuple[str, ...]:
        """The names that `table` takes, which are the letters of the papers."""
        return "t", *self._one_way.model.table_names

    @property
    def parameters(self) -> dict[str, float]:
        """The parameters that are single numbers and not tables, such as p1."""
        return self._one_way.model.parameters()

    def table(self, name: str) -> Mapping[Any, Mapping[Any, float]]:
        """Return a table, in which `[condition][outcome]` is a probability. The word NULL is None."""
        if name not in self.table_names:
            raise UsageError(
                f"This model has no table {name!r}. Its tables are {', '.join(self.table_names)}."
            )
        if name == "t":
            return _TranslationTable(self._one_way)
        return self._one_way.model.table(name, self._one_way.languages)

    def word_classes(self, side: str) -> dict[str, int]:
        """Return the class that Model 4 or 5 induced for each word of the "source" or the "target"."""
        model = self._one_way.model
        if not isinstance(model, WordClassModel) or side not in ("source", "target"):
            raise UsageError('Only ibm4 and ibm5 have word classes, for the "source" and for the "target".')
        is_generated = (side == "target") == self._one_way.is_forward
        classes = model.generated_classes if is_generated else model.given_classes
        words = getattr(self._one_way.vocabularies, side).words
        return dict(zip(words[1:], classes[1:-1].tolist(), strict=True))

    def probability(self, source: Sentence, target: Sentence, links: Iterable[tuple[int, int]]) -> float:
        """Return P(generated side, links | given side). A generated word with no link comes from NULL."""
        return exp(self.log_probability(source, target, links))

    def log_probability(self, source: Sentence, target: Sentence, links: Iterable[tuple[int, int]]) -> float:
        """Return the natural logarithm of `probability`, which does not underflow for a long pair."""
        source, target = texts_of((source, target), 1, self._source.tokenized)
        if isinstance(links, str):
            raise UsageError("Give the links as pairs of numbers, such as [(0, 0), (1, 2)].")
        words, model = (self._source.spans(source), self._target.spans(target)), self._one_way.model
        if not all(0 < len(side) <= most_words(model.name) for side in words):
            raise UsageError(f"Each side needs from 1 to {most_words(model.name):,} words.")
        a = np.zeros(len(words[self._one_way.is_forward]) + 1, np.int32)
        for i, j in set(map(tuple, links)):
            if not (0 <= i < len(words[0]) and 0 <= j < len(words[1])):
                raise UsageError(f"The link {i}-{j} is outside the pair. Links count from 0, source first.")
            generated, given = (j, i) if self._one_way.is_forward else (i, j)
            if a[generated + 1]:
                side = "target" if self._one_way.is_forward else "source"
                raise UsageError(
                    f"In this direction a {side} word has one link at most, and word {generated} has more."
                )
            a[generated + 1] = given + 1
        runner = Runner(1)
        text = InputCorpus([(source, target)], self._source, self._target, most_words(model.name), runner)
        index = CorpusIndex(text.bitext, runner)
        lookup = self._one_way.lookup(index)
        [(_, scores)] = index.map("Scoring", lambda shard: model.log_probabilities(*lookup(shard), a))
        return float(scores[0])


class _TranslationTable(Mapping[str | None, Mapping[str, float]]):
    """The table t(f | e). It may have millions of entries, so each row is made on demand."""

    def __init__(self, one_way: OneWayModel) -> None:
        self._generated, self._given = one_way.languages
        rows, columns, values = one_way.t.pairs.rows(), one_way.t.pairs.columns, one_way.t.values
        given, generated = (rows, columns) if one_way.is_forward else (columns, rows)
        order = np.lexsort((-values, given))
        self._words, self._values = generated[order], values[order]
        self._starts = starts_of(np.bincount(given, minlength=len(self._given)))

    def __len__(self) -> int:
        return len(self._given)

    def __iter__(self) -> Iterator[str | None]:
        return (word or None for word in self._given.words)

    def __getitem__(self, word: str | None) -> dict[str, float]:
        number = self._given.numbers[word] if word is not None else 0
        row = slice(self._starts[number], self._starts[number + 1])
        words = map(self._generated.words.__getitem__, self._words[row].tolist())
        return dict(zip(words, self._values[row].tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<t(f | e) for {len(self):,} words e>"
