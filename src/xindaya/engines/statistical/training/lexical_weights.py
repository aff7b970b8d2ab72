"""Lexical weights (Koehn et al. 2003): how well its links explain each word of a phrase pair."""

import numpy as np

from xindaya.compute.arrays import Doubles, Ints, Longs
from xindaya.compute.cooccurrences import Cooccurrences
from xindaya.compute.sentences import NULL, Sentences
from xindaya.engines.statistical.training.extraction import LinkedPlaces


def count_links(source: Sentences, target: Sentences, links: LinkedPlaces) -> Cooccurrences:
    """Count how often each two words are linked in a block. A word with no link counts as linked to NULL."""
    ones, others = (
        words[(np.bincount(places, minlength=len(words)) == 0) & (words != NULL)]
        for words, places in zip((source.words, target.words), links, strict=True)
    )
    return Cooccurrences.of(
        np.concatenate([source.words[links.source], ones, np.full_like(others, NULL)]),
        np.concatenate([target.words[links.target], np.full_like(ones, NULL), others]),
    )


class _Words:
    """One side's totals: each word's number of links, and w(word | NULL)."""

    def __init__(self, words: Longs, others: Longs, counts: Longs, size: int) -> None:
        self.totals = np.bincount(words, counts, size).astype(np.float64)
        alone = np.bincount(words[others == NULL], counts[others == NULL], size)
        self._given_null = alone / max(alone.sum(), 1)
        self._given_null[NULL] = 1

    def logs(self, words: Ints, places: Longs, of_links: Doubles) -> Doubles:
        links = np.bincount(places, minlength=len(words))
        mean = np.bincount(places, of_links, len(words)) / np.maximum(links, 1)
        return np.log(np.where(links, mean, self._given_null[words]))


class LexicalWeights:
    """The word translation probabilities w, in both directions, from a corpus's counts of links."""

    def __init__(self, counted: Cooccurrences, source_size: int, target_size: int) -> None:
        self._counted, rows, columns = counted, counted.rows(), counted.columns()
        self._source = _Words(rows, columns, counted.counts, source_size)
        self._target = _Words(columns, rows, counted.counts, target_size)

    def logs(self, source: Sentences, target: Sentences, links: LinkedPlaces) -> tuple[Doubles, Doubles]:
        """Return each side's factors: log w(word | other), averaged over the word's links, or given NULL.

        A phrase pair holds all the links of its words, so a factor is the same in every pair.
        """
        ones, others = source.words[links.source], target.words[links.target]
        together = self._counted.counts_of(ones, others)
        return (
            self._source.logs(source.words, links.source, together / self._target.totals[others]),
            self._target.logs(target.words, links.target, together / self._source.totals[ones]),
        )


def running_sums(first: float, logs: Doubles) -> Doubles:
    """Return the running sums of logs. They go on across blocks, so block ends do not alter rounding."""
    return np.append(first, logs).cumsum()
