"""Pair the paragraphs and sentences of any document with those of its translation.

Structure decides wherever it can: the kinds of paragraph, their lengths, numbers and inline codes. Only if
that leaves a doubt is the sentence aligner run, whose first use takes seconds.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex

from xindaya.core.types import Span
from xindaya.project.documents.parsed import ParsedFile
from xindaya.text.sequences import Pair, best_in_order, gaps_between, longest_rising
from xindaya.text.words import width

# What a translation keeps as it is: numbers, and names such as USB, iPhone and snake_case.
_KEPT = regex.compile(r"\d+|[A-Za-z]+(?:[A-Z]|_[A-Za-z])[A-Za-z_]*")
# The variance of the log of the ratio of two lengths. That of short texts is greater.
_VARIANCE, _VARIANCE_IF_SHORT = 0.05, 3.0
_LEAST_POSTERIOR, _SURE = 0.5, 0.8
_MOST_IMPLAUSIBLE, _LEAST_CONFIRMED = 0.2, 0.5


class Counterparts(NamedTuple):
    """Some sentences of a source paragraph, with the stretch of a target paragraph that translates them."""

    source: int
    sentences: Sequence[Span]
    target: int
    span: Span


class _Features(NamedTuple):
    text: str
    shape: str
    width: int
    kept: frozenset[str]


class Pairing:
    """The correspondence of a source and its translation. What is in no pair, the other side lacks."""

    def __init__(self, source: ParsedFile, target: ParsedFile) -> None:
        self._source, self._target = source, target
        self._sources, self._targets = _features(source), _features(target)
        totals = [sum(one.width for one in side) + 1 for side in (self._sources, self._targets)]
        # The totals mislead if a part is not translated yet.
        self._log_ratio = min(max(math.log(totals[1] / totals[0]), -0.2), 0.2)
        self._split = cache(source.sentence_spans), cache(target.sentence_spans)
        self._aligned = cache(self._align)
        self._shared = Counter[Pair]()
        self.is_confident = True
        """Whether the target plainly translates the source, or a part or an older version of it."""
        given = source.counterparts(target)
        self.paragraphs = sorted(given.items()) if given is not None else self._paired_paragraphs()
        """The index of each source paragraph that has a counterpart, with that of the target's."""

    def _paired_paragraphs(self) -> list[Pair]:
        pairs = self._between([])
        if self._is_settled(pairs):
            return pairs
        for one in self._aligned():
            self._shared[one.source, one.target] += width(one.span.of(self._target.text(one.target)))
        pairs = self._between(longest_rising(pair for pair in self._shared if self._share(*pair) > _SURE))
        copies = (other for one, other in pairs if self._sources[one].text == self._targets[other].text)
        confirmed = sum(self._shared.values()) + sum(self._targets[at].width for at in copies)
        self.is_confident = confirmed >= _LEAST_CONFIRMED * sum(one.width for one in self._targets)
        return pairs

    def _between(self, anchors: list[Pair]) -> list[Pair]:
        """Pair the paragraphs between some pairs: those that fit, and then those that have no other."""
        sizes = len(self._sources), len(self._targets)
        found = (best_in_order(*gap, self._score) for gap in gaps_between(anchors, sizes))
        pairs = sorted([*anchors, *(pair for own in found for pair in own)])
        for ones, others in list(gaps_between(pairs, sizes)):
            if [self._sources[at].shape for at in ones] == [self._targets[at].shape for at in others]:
                pairs += zip(ones, others, strict=True)
        return sorted(pairs)

    def _is_settled(self, pairs: Sequence[Pair]) -> bool:
        """Tell whether nearly all pairs fit, and no paragraph left over could take another's place."""
        if len(pairs) < len(self._targets) / 2:
            return False
        if sum(self._score(*pair) <= 0 for pair in pairs) > _MOST_IMPLAUSIBLE * len(pairs):
            return False
        for gap in gaps_between(pairs, (len(self._sources), len(self._targets))):
            for indexes, side in zip(gap, (self._sources, self._targets), strict=True):
                neighbours = {
                    side[at].shape for at in (indexes.start - 1, indexes.stop) if 0 <= at < len(side)
                }
                if any(side[at].shape in neighbours for at in indexes):
                    return False
        return True

    def _share(self, source: int, target: int) -> float:
        return self._shared[source, target] / (self._targets[target].width or 1)

    def _score(self, source: int, target: int) -> float:
        """Weigh the evidence that two paragraphs translate each other. Above zero, they may."""
        one, other = self._sources[source], self._targets[target]
        if one.text == other.text:
            return 6.0
        score = (1.0 if one.shape == other.shape else -1.5) + self._length_score(one.width, other.width)
        if one.kept or other.kept:
            score += min(len(one.kept & other.kept), 3) - 0.4 * min(len(one.kept ^ other.kept), 3)
        return score + 4 * self._share(source, target) if self._shared else score

    def _length_score(self, source: int, target: int) -> float:
        """Score two lengths, from 1.5 for the expected ratio down to -3."""
        error = math.log((target + 2) / (source + 2)) - self._log_ratio
        variance = _VARIANCE + 2 * _VARIANCE_IF_SHORT / (source + target + 2)
        return max(1.5 - error * error / (2 * variance), -3.0)

    def _align(self) -> list[Counterparts]:
        """Return the sentence aligner's likely pairs that lie within one paragraph on each side."""
        from xindaya.align.sentences.documents import SplitText
        from xindaya.align.sentences.lexical import lexical
        from xindaya.compute.chunks import Runner

        places, texts = [], []
        for file, split in zip((self._source, self._target), self._split, strict=True):
            places.append([(at, span) for at in range(len(file.units)) for span in split(at)])
            sentences = [span.of(file.text(at)) for at, span in places[-1]]
            texts.append(
                SplitText(sentences, [span == split(at)[-1] for at, span in places[-1]], file.language)
            )
        if not all(places):
            return []
        path, found = lexical(texts[0], texts[1], Runner(1)), []
        for (first, end, other_first, other_end), posterior in zip(
            path.spans.tolist(), path.paired, strict=True
        ):
            ones, others = places[0][first:end], places[1][other_first:other_end]
            if posterior >= _LEAST_POSTERIOR and ones[0][0] == ones[-1][0] and others[0][0] == others[-1][0]:
                span = Span(others[0][1].start, others[-1][1].end)
                found.append(Counterparts(ones[0][0], [own for _, own in ones], others[0][0], span))
        return found

    def sentences(self) -> list[Counterparts]:
        """Pair the sentences, in the order of the target."""
        in_doubt = {pair for pair in self.paragraphs if not self._are_sentences_settled(*pair)}
        aligned: dict[int, list[Counterparts]] = defaultdict(list)
        for one in self._aligned() if in_doubt or self._shared else ():
            aligned[one.source].append(one)
        targets, sources = dict(self.paragraphs), {target: source for source, target in self.paragraphs}
        # A translator may have split a paragraph, or joined two.
        found = [
            one
            for source, own in aligned.items()
            for one in own
            if (source not in targets and sources.get(one.target) in (source - 1, source + 1))
            or (one.target not in sources and targets.get(source) in (one.target - 1, one.target + 1))
        ]
        elsewhere = _taken(found)
        for source, target in self.paragraphs:
            if (source, target) in in_doubt or (0, source) in elsewhere or (1, target) in elsewhere:
                sure = [one for one in aligned[source] if one.target == target]
                found += self._around(source, target, sure, elsewhere)
            else:
                found += self._in_line(source, target)
        return sorted(found, key=lambda one: (one.target, one.span))

    def _in_line(self, source: int, target: int) -> Iterator[Counterparts]:
        ones, others = self._split[0](source), self._split[1](target)
        if len(ones) == len(others):
            yield from (
                Counterparts(source, [one], target, other) for one, other in zip(ones, others, strict=True)
            )
        elif ones and others:
            yield Counterparts(source, ones, target, Span(others[0].start, others[-1].end))

    def _are_sentences_settled(self, source: int, target: int) -> bool:
        counts = len(self._split[0](source)), len(self._split[1](target))
        if counts[0] != counts[1] and min(counts) > 1:
            return False
        return max(counts) == 1 or all(self._fit(one) > -1 for one in self._in_line(source, target))

    def _fit(self, pair: Counterparts) -> float:
        source = sum(width(span.of(self._source.text(pair.source))) for span in pair.sentences)
        return self._length_score(source, width(pair.span.of(self._target.text(pair.target))))

    def _around(
        self, source: int, target: int, sure: Sequence[Counterparts], elsewhere: dict[Pair, list[Span]]
    ) -> list[Counterparts]:
        """Pair the sentences of two paragraphs that lie between the aligner's pairs.

        Those with nothing opposite them join the pair before, unless its lengths agree better without them.
        """
        sides: list[dict[int, list[Span]]] = []
        for side, paragraph in enumerate((source, target)):
            starts = [(one.span if side else one.sentences[0]).start for one in sure]
            taken = [*elsewhere.get((side, paragraph), ()), *_taken(sure).get((side, paragraph), ())]
            free = (span for span in self._split[side](paragraph) if not any(map(span.overlaps, taken)))
            sides.append(defaultdict(list))
            for span in free:
                sides[-1][bisect(starts, span.start)].append(span)
        found: list[Counterparts] = []
        for after in range(len(sure) + 1):
            ones, others = sides[0].get(after, []), sides[1].get(after, [])
            if ones and others:
                found.append(Counterparts(source, ones, target, Span(others[0].start, others[-1].end)))
            elif found and (ones or others):
                last = found[-1]
                span = Span(last.span.start, (others or [last.span])[-1].end)
                found[-1] = max(
                    last, Counterparts(source, [*last.sentences, *ones], target, span), key=self._fit
                )
            found += sure[after : after + 1]
        return found


def _taken(pairs: Sequence[Counterparts]) -> dict[Pair, list[Span]]:
    """Return the spans that some pairs have in each paragraph, by its side and its index."""
    taken: dict[Pair, list[Span]] = {}
    for one in pairs:
        taken.setdefault((0, one.source), []).extend(one.sentences)
        taken.setdefault((1, one.target), []).append(one.span)
    return taken


def _features(file: ParsedFile) -> list[_Features]:
    texts = (unit.source.text for unit in file.units)
    return [
        _Features(text, shape, width(text), frozenset([*_KEPT.findall(text), *file.code_names(at)]))
        for at, (text, shape) in enumerate(zip(texts, file.shapes(), strict=True))
    ]
