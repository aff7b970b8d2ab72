"""The lexical score of a bead: how much likelier one side's stems are, given the other's, than by chance.

A stem w is the translation of a given stem g with the probability q(g | w), and otherwise of nothing that is
listed. So its likelihood ratio is

    1 - sum of q(g | w) over all g  +  sum of q(g | w) / (p(g) * length) over the g in the bead,

whose mean over unrelated sentences is 1. It is IBM Model 1 turned round by Bayes's rule.
"""

from typing import NamedTuple

import numpy as np

from xindaya.align.sentences.lattice import Spans
from xindaya.align.sentences.seeds import Seeds
from xindaya.align.sentences.stems import Runs, StemmedText, distinct
from xindaya.compute.arrays import Doubles, Ints, Longs, ranges, starts_of
from xindaya.compute.jit import inlined, kernel

# A product of ratios is turned into a logarithm before it can leave the range of a float.
_LARGE = 1e100


class RatioTable(NamedTuple):
    """A sparse table with a row for each given stem g, of the stems w that it explains."""

    starts: Longs  # [g + 1]
    terms: Ints  # [entry]: w
    ratios: Doubles  # [entry]: q(g | w) / p(g)
    misses: Doubles  # [w]: the chance that nothing listed translates it


@kernel
def unordered(table: RatioTable, given: Runs, explained: Runs, spans: Spans, order: Longs) -> Doubles:
    """Return each bead's log ratio, ignoring word order.

    `order` sorts the beads by their given sentences, so that beads with the same ones share the work.
    """
    scores, pulls = np.zeros(len(spans)), np.zeros(len(table.misses))
    lowest, highest = len(explained.starts), 0
    for bead in order:
        lowest, highest = min(lowest, spans[bead, 2]), max(highest, spans[bead, 3])
    known, stamps = np.zeros(max(highest - lowest, 0)), np.full(max(highest - lowest, 0), -1)
    first = end = stamp = 0
    for bead in order:
        if spans[bead, 0] != first:
            _pull(table, given, first, end, 0.0, pulls)
            first = end = spans[bead, 0]
        if spans[bead, 1] != end:
            _pull(table, given, end, spans[bead, 1], 1.0, pulls)
            end, stamp = spans[bead, 1], stamp + 1
        share = 1 / max(given.starts[end] - given.starts[first], 1)
        for sentence in range(spans[bead, 2], spans[bead, 3]):
            if stamps[sentence - lowest] != stamp:
                total, product = 0.0, 1.0
                for place in range(explained.starts[sentence], explained.starts[sentence + 1]):
                    term = np.uint32(explained.items[place])
                    total, product = _times(total, product, table.misses[term] + share * pulls[term])
                known[sentence - lowest], stamps[sentence - lowest] = total + np.log(product), stamp
            scores[bead] += known[sentence - lowest]
    return scores


@inlined
def _pull(table: RatioTable, given: Runs, first: int, end: int, kept: float, pulls: Doubles) -> None:
    """Add the rows of some sentences' stems to `pulls` or, if `kept` is 0, clear those entries."""
    for place in range(given.starts[first], given.starts[end]):
        row = given.items[place]
        for entry in range(table.starts[row], table.starts[row + 1]):
            term = np.uint32(table.terms[np.uint64(entry)])
            pulls[term] = kept * (pulls[term] + table.ratios[np.uint64(entry)])


@inlined
def _times(total: float, product: float, factor: float) -> tuple[float, float]:
    """Multiply a product by a factor, and move it into the log `total` before it leaves a float's range."""
    product *= factor
    return (total, product) if 1 / _LARGE < product < _LARGE else (total + np.log(product), 1.0)


@kernel
def ordered(
    table: RatioTable, given: Runs, explained: Runs, spans: Spans, reach: float, links: Doubles
) -> Doubles:
    """Return each bead's log ratio, where a translation tends to lie within `reach` stems of the diagonal.

    If `links` is [entry, 2] and not empty, each entry's posteriors and their squares are added to it.
    """
    scores, latest = np.zeros(len(spans)), np.full(len(table.misses), -1, np.int32)
    for bead in range(len(spans)):
        rows = given.items[given.starts[spans[bead, 0]] : given.starts[spans[bead, 1]]]
        terms = explained.items[explained.starts[spans[bead, 2]] : explained.starts[spans[bead, 3]]]
        earlier, ratios, sums = np.empty(len(terms), np.int32), np.empty(len(terms)), np.empty(len(terms))
        width = reach / np.sqrt(max(len(rows) * len(terms), 1)) ** 0.5
        for place, term in enumerate(terms):
            earlier[place], latest[term], ratios[place] = latest[term], place, table.misses[term]
            # The integral of the weights below, over the given side.
            x = (place + 0.5) / len(terms)
            sums[place] = len(rows) * width * (x / (width + x) + (1 - x) / (width + 1 - x))
        for is_counting in range(2 if len(links) else 1):
            for position, row in enumerate(rows):
                for entry in range(table.starts[row], table.starts[row + 1]):
                    place = latest[np.uint32(table.terms[np.uint64(entry)])]
                    while place >= 0:
                        distance = abs((place + 0.5) / len(terms) - (position + 0.5) / len(rows))
                        ratio = table.ratios[entry] * (width / (width + distance)) ** 2 / sums[place]
                        if is_counting:
                            links[entry, 0] += ratio / ratios[place]
                            links[entry, 1] += (ratio / ratios[place]) ** 2
                        else:
                            ratios[place] += ratio
                        place = earlier[place]
        total, product = 0.0, 1.0
        for place, term in enumerate(terms):
            total, product = _times(total, product, ratios[place])
            latest[term] = -1
        scores[bead] = total + np.log(product)
    return scores


_REACH = 1.4
_COVERAGE, _UNLISTED_STRENGTH = 0.8, 0.3
"""How often a stem with strong seeds is translated by one of them, and what weak seeds are set against."""
_PRIOR_COUNT = 5.0
_FIRST_SHARE, _LEAST_SHARE, _LEAST_MISS = 0.1, 0.002, 0.1
_LEAST_SURPRISE, _MOST_PARTNERS = 4.0, 6
_ITERATIONS = 3
_NO_LINKS = np.empty((0, 2))


class _Direction:
    """A model of one side's stems, given the other's. Its spans have the given side first."""

    def __init__(self, given: StemmedText, explained: StemmedText, seeds: Seeds) -> None:
        self.given, self.explained = given, explained
        self._size = len(explained.counts)
        self.frequencies: Doubles = given.counts / given.counts.sum()
        rows, terms, strengths = seeds
        totals = np.bincount(terms, strengths, self._size) + _UNLISTED_STRENGTH
        order = np.argsort(keys := rows * self._size + terms)
        self._keys, self._priors = keys[order], (_COVERAGE * strengths / totals[terms])[order]
        self.table = self._table(self._keys, self._priors)

    def _table(self, keys: Longs, shares: Doubles) -> RatioTable:
        rows, terms = np.divmod(keys, self._size)
        shares = shares * (1 - _LEAST_MISS) / np.maximum(np.bincount(terms, shares), 1 - _LEAST_MISS)[terms]
        starts = starts_of(np.bincount(rows, minlength=len(self.frequencies)))
        misses = 1 - np.bincount(terms, shares, self._size).astype(np.float64)
        return RatioTable(starts, terms.astype(np.int32), shares / self.frequencies[rows], misses)

    def learn(self, spans: Spans, rows: Longs, terms: Longs) -> None:
        """Re-estimate the table by EM, over the seeds and the pairs (rows, terms).

        One bead's worth of each count is left out. Otherwise a wrong bead would vouch for itself.
        """
        found = rows * self._size + terms
        keys = np.union1d(self._keys, found)
        priors = np.zeros(len(keys))
        priors[np.searchsorted(keys, self._keys)] = self._priors
        items, starts = self.explained.sentences
        places = ranges(starts[spans[:, 2]], starts[spans[:, 3]] - starts[spans[:, 2]])
        others = np.maximum(np.bincount(items[places], minlength=self._size) - 1, 0)[keys % self._size]
        shares = priors + _FIRST_SHARE * np.isin(keys, found)
        for _ in range(_ITERATIONS):
            links = np.zeros((len(keys), 2))
            table = self._table(keys, shares)
            ordered(table, self.given.sentences, self.explained.sentences, spans, _REACH, links)
            counts = np.maximum(links[:, 0] - links[:, 1] / np.maximum(links[:, 0], 1e-9), 0)
            shares = (counts + _PRIOR_COUNT * priors) / (others + _PRIOR_COUNT)
        is_kept = shares > _LEAST_SHARE
        self.table = self._table(keys[is_kept], shares[is_kept])

    def scores(self, spans: Spans, with_order: bool) -> Doubles:
        given, explained = self.given.sentences, self.explained.sentences
        if with_order:
            return ordered(self.table, given, explained, spans, _REACH, _NO_LINKS)
        by_given = np.argsort(spans[:, 0].astype(np.int64) << 32 | spans[:, 1], kind="stable")
        return unordered(self.table, given, explained, spans, by_given)


class LexicalModel:
    """The translation probabilities of stems in both directions: seeds at first, then learnt from beads."""

    def __init__(self, source: StemmedText, target: StemmedText, seeds: Seeds) -> None:
        self.source, self.target = source, target
        self._forward = _Direction(source, target, seeds)
        self._reverse = _Direction(target, source, Seeds(seeds.targets, seeds.sources, seeds.strengths))

    def scores(self, spans: Spans, with_order: bool) -> Doubles:
        """Score beads, `with_order` preferring translations near the diagonal.

        Without word order, scoring is quick for many beads that overlap.
        """
        return self._forward.scores(spans, with_order) + self._reverse.scores(_swapped(spans), with_order)

    def pairs(self) -> Seeds:
        """Return the known pairs of stems, each with the probability of its source given its target."""
        starts, terms, ratios, _ = self._forward.table
        rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        return Seeds(rows, terms.astype(np.int64), ratios * self._forward.frequencies[rows])

    def learn(self, spans: Spans) -> None:
        """Learn new pairs and their probabilities from beads that are likely to be right."""
        _, source_beads = distinct(self.source, spans[:, 0], spans[:, 1])
        target_terms, target_beads = distinct(self.target, spans[:, 2], spans[:, 3])
        partners = _partners(source_beads, target_terms, np.diff(target_beads.starts))
        sources, ranks = np.nonzero(partners >= 0)
        targets = partners[sources, ranks].astype(np.int64)
        self._forward.learn(spans, sources, targets)
        self._reverse.learn(_swapped(spans), targets, sources)


def _swapped(spans: Spans) -> Spans:
    """Return the spans with the target side first."""
    return spans.take([2, 3, 0, 1], axis=1)


@kernel
def _partners(source_beads: Runs, target_terms: Runs, target_counts: Longs) -> Ints:
    """Return [source stem, rank]: the target stems that share surprisingly many beads with it, or -1."""
    partners = np.full((len(source_beads.starts) - 1, _MOST_PARTNERS), -1, np.int32)
    shared, met = np.zeros(len(target_counts), np.int64), np.empty(len(target_counts), np.int32)
    for source in range(len(partners)):
        beads = source_beads.items[source_beads.starts[source] : source_beads.starts[source + 1]]
        count = exposure = 0
        for bead in beads:
            for term in target_terms.items[target_terms.starts[bead] : target_terms.starts[bead + 1]]:
                if not shared[term]:
                    met[count], count = term, count + 1
                shared[term], exposure = shared[term] + 1, exposure + 1
        surprises = np.full(_MOST_PARTNERS, _LEAST_SURPRISE)
        for term in met[:count]:
            seen, expected = shared[term], target_counts[term] * exposure / len(target_terms.items)
            shared[term] = 0
            if seen > max(expected, 1):
                # The log likelihood ratio of a Poisson count.
                surprise, weakest = seen * np.log(seen / expected) - seen + expected, surprises.argmin()
                if surprise > surprises[weakest]:
                    surprises[weakest], partners[source, weakest] = surprise, term
    return partners
