"""Compare two versions of a text in one language, of which the old is known only by hashes and sketches.

It serves both sides: what an author did to the source, and what a person did to the translation. The surest
evidence is taken first:

1. equal paragraphs, and then equal sentences, whether in order or moved;
2. similar sentences in paragraphs that correspond, and then anywhere;
3. the other parts of a sentence that was split, or of several that were joined;
4. sentences that stand where others stood.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, groupby, product
from typing import NamedTuple

from xindaya.project.documents.sketches import similarity, union, word_count
from xindaya.text.sequences import (
    Pair,
    best_in_order,
    equal_in_order,
    gaps_between,
    longest_rising,
    repeated_in,
)

# The least similarity of two versions of a sentence: in one paragraph, anywhere, and against their places.
_ALIKE_NEARBY, _ALIKE_ANYWHERE, _ALIKE_ELSEWHERE = 0.45, 0.6, 0.75
_FOR_THE_SAME_PLACE = 0.2
_LIKENESS_IN_PLACE = 0.55
_LEAST_GAIN = 0.04
_SENTENCES_COMPARED = 3
_MOST_COMPARISONS, _FEWEST_CANDIDATES = 200_000, 10


class Fingerprint(NamedTuple):
    """What is known of a sentence without its text."""

    hash: str
    sketch: int
    paragraph: int


class Revision(NamedTuple):
    """The indexes of some old sentences, and of the new ones that they became."""

    old: list[int]
    new: list[int]


class Comparison:
    """The differences between two versions. A sentence in no revision was removed or added."""

    def __init__(self, old: Sequence[Fingerprint], new: Sequence[Fingerprint]) -> None:
        self._old, self._new = _Version(old), _Version(new)
        self.revisions: list[Revision] = []
        """They include the sentences that did not change."""
        self._match_equal_paragraphs()
        self._match_equal_sentences()
        paragraphs = self._paragraphs_by_sentences()
        paragraphs |= self._paragraphs_by_place(paragraphs)
        self._match_similar(paragraphs)
        self.recognised = len(self.revisions)
        """How many of the revisions were found by their words, and not by their place alone."""
        by_sentences = self._paragraphs_by_sentences()
        taken = set(by_sentences.values())
        self.paragraphs = {new: old for new, old in paragraphs.items() if old not in taken} | by_sentences
        """The old paragraph that each new one is a version of, if it is one."""
        for ones, others in self._in_the_same_place(self.paragraphs):
            if len(ones) != len(others):
                self._add(ones, others)
                continue
            for one, other in zip(ones, others, strict=True):
                self._add([one], [other])

    def _add(self, old: list[int], new: list[int]) -> None:
        self.revisions.append(Revision(old, new))
        self._old.claim(old, len(self.revisions) - 1)
        self._new.claim(new, len(self.revisions) - 1)

    def _match_equal_paragraphs(self) -> None:
        old, new = ([*side.paragraphs.values()] for side in (self._old, self._new))
        old_hashes = [tuple(self._old.sentences[at].hash for at in one) for one in old]
        new_hashes = [tuple(self._new.sentences[at].hash for at in one) for one in new]
        for one, other in _equal(old_hashes, new_hashes, repeated_in(old_hashes, new_hashes)):
            for first, second in zip(old[one], new[other], strict=True):
                self._add([first], [second])

    def _match_equal_sentences(self) -> None:
        sides = self._old, self._new
        repeated = repeated_in(*([one.hash for one in side.sentences] for side in sides))
        # A sentence that is matched already stands in both lists as the number of its revision.
        old, new = (
            [side.claims.get(at, one.hash) for at, one in enumerate(side.sentences)] for side in sides
        )
        for one, other in _equal(old, new, repeated):
            if one not in self._old.claims:
                self._add([one], [other])

    def _paragraphs_by_sentences(self) -> dict[int, int]:
        """Pair each paragraph with the one with which it shares the most words."""
        shared = Counter[Pair]()
        for old, new in self.revisions:
            one, other = self._old.sentences[old[0]], self._new.sentences[new[0]]
            shared[one.paragraph, other.paragraph] += 1 + other.sketch.bit_count()
        return {new: old for old, new in _one_to_one(pair for pair, _ in shared.most_common())}

    def _paragraphs_by_place(self, known: dict[int, int]) -> dict[int, int]:
        """Pair the paragraphs that have no sentence in common, between those that have."""
        old, new = list(self._old.paragraphs), list(self._new.paragraphs)
        old_ranks, new_ranks = ({number: at for at, number in enumerate(side)} for side in (old, new))
        anchors = longest_rising((old_ranks[one], new_ranks[other]) for other, one in known.items())
        found = []
        for ones, others in gaps_between(anchors, (len(old), len(new))):
            gone = [old[at] for at in ones if self._old.is_free(old[at])]
            come = [new[at] for at in others if self._new.is_free(new[at])]
            found += (
                self._in_line(gone, come)
                if len(gone) == len(come)
                else best_in_order(gone, come, self._likeness)
            )
        return {other: one for one, other in found}

    def _in_line(self, gone: Sequence[int], come: Sequence[int]) -> list[Pair]:
        """Pair as many paragraphs as there were, each with the one in its place unless their words say not.

        Lengths and chance words would add up, along many rewritten paragraphs, to shifting them all by one.
        """
        places = dict(zip(gone, come, strict=True))
        if all(self._likeness(*pair) > 0.8 for pair in places.items()):
            return list(places.items())

        def score(old: int, new: int) -> float:
            return max(self._likeness(old, new), _LIKENESS_IN_PLACE * (places[old] == new))

        return best_in_order(gone, come, score)

    def _likeness(self, old: int, new: int) -> float:
        """Score two paragraphs by the words of their first sentences, and a little by their lengths."""
        ones, others = self._old.openings[old], self._new.openings[new]
        words = sum(max(similarity(one, other) for other in others) for one in ones) / len(ones)
        sizes = self._old.sizes[old], self._new.sizes[new]
        return 0.2 + words * words + 0.2 * min(sizes) / max(sizes)

    def _match_similar(self, paragraphs: dict[int, int]) -> None:
        in_place = {
            pair
            for old, new in self._in_the_same_place(paragraphs)
            if len(old) == len(new)
            for pair in zip(old, new, strict=True)
        }
        nearby = chain.from_iterable(
            _candidates(self._old.free(self._old.paragraphs[old]), self._new.free(self._new.paragraphs[new]))
            for new, old in paragraphs.items()
        )
        scores = {pair: self._similarity(*pair) + _FOR_THE_SAME_PLACE * (pair in in_place) for pair in nearby}
        self._add_best({pair: score for pair, score in scores.items() if score >= _ALIKE_NEARBY})
        placed = [{pair[side] for pair in in_place} for side in (0, 1)]
        free = (side.free(range(len(side.sentences))) for side in (self._old, self._new))
        self._add_best(
            {
                (old, new): score
                for old, new in _candidates(*free)
                if (score := self._similarity(old, new)) >= _ALIKE_ANYWHERE
                if score >= _ALIKE_ELSEWHERE or not (old in placed[0] or new in placed[1])
            }
        )

    def _similarity(self, old: int, new: int) -> float:
        return similarity(self._old.sentences[old].sketch, self._new.sentences[new].sketch)

    def _add_best(self, scores: dict[Pair, float]) -> None:
        first = len(self.revisions)
        for old, new in _one_to_one(sorted(scores, key=lambda pair: -scores[pair])):
            self._add([old], [new])
        for number in range(first, len(self.revisions)):
            old_indexes, new_indexes = self.revisions[number]
            is_growing = True
            while is_growing:
                is_growing = self._old.grow(old_indexes, self._new.sketch(new_indexes), number)
                is_growing |= self._new.grow(new_indexes, self._old.sketch(old_indexes), number)

    def _in_the_same_place(self, paragraphs: dict[int, int]) -> list[Revision]:
        """Pair the runs of unmatched sentences that follow, or else precede, the same thing."""
        old_runs = list(self._old.free_runs({old: old for old in paragraphs.values()}))
        new_runs = list(self._new.free_runs(paragraphs))
        by_neighbour = {one: at for at, (_, neighbours) in enumerate(old_runs) for one in neighbours}
        shared = Counter(
            (by_neighbour[one], at)
            for at, (_, neighbours) in enumerate(new_runs)
            for one in neighbours
            if one in by_neighbour
        )
        pairs = _one_to_one(pair for pair, _ in shared.most_common())
        return [Revision(old_runs[old][0], new_runs[new][0]) for old, new in pairs]


class _Version:
    """One side of a comparison, with the revision that has claimed each of its sentences so far."""

    def __init__(self, sentences: Sequence[Fingerprint]) -> None:
        self.sentences = sentences
        self.claims: dict[int, int] = {}
        self.paragraphs: dict[int, list[int]] = defaultdict(list)
        for index, sentence in enumerate(sentences):
            self.paragraphs[sentence.paragraph].append(index)
        sketches = {number: [sentences[at].sketch for at in own] for number, own in self.paragraphs.items()}
        self.openings = {number: own[:_SENTENCES_COMPARED] for number, own in sketches.items()}
        self.sizes = {number: 1 + sum(map(word_count, own)) for number, own in sketches.items()}

    def claim(self, indexes: Iterable[int], revision: int) -> None:
        self.claims.update(dict.fromkeys(indexes, revision))

    def free(self, indexes: Iterable[int]) -> list[int]:
        return [at for at in indexes if at not in self.claims]

    def is_free(self, paragraph: int) -> bool:
        return not any(at in self.claims for at in self.paragraphs[paragraph])

    def sketch(self, indexes: Iterable[int]) -> int:
        return union(self.sentences[at].sketch for at in indexes)

    def grow(self, indexes: list[int], other: int, revision: int) -> bool:
        """Add a free neighbour to some sentences, if they are then more like the sketch `other`."""
        own, paragraph = self.sketch(indexes), self.sentences[indexes[0]].paragraph
        for at in self.free((indexes[0] - 1, indexes[-1] + 1)):
            if not 0 <= at < len(self.sentences) or self.sentences[at].paragraph != paragraph:
                continue
            if similarity(own | self.sentences[at].sketch, other) >= similarity(own, other) + _LEAST_GAIN:
                indexes[:] = sorted([*indexes, at])
                self.claim([at], revision)
                return True
        return False

    def free_runs(self, names: dict[int, int]) -> Iterator[tuple[list[int], list[Hashable]]]:
        """Yield each run of free sentences with its two neighbours: a revision, or a paragraph's edge."""
        for number, indexes in self.paragraphs.items():
            for is_claimed, group in groupby(indexes, self.claims.__contains__):
                if is_claimed:
                    continue
                run, name = list(group), names.get(number)
                before = ("start", name) if run[0] == indexes[0] else ("after", self.claims[run[0] - 1])
                after = ("end", name) if run[-1] == indexes[-1] else ("before", self.claims[run[-1] + 1])
                yield run, [one for one in (before, after) if one[1] is not None]


def _equal(old: Sequence[Hashable], new: Sequence[Hashable], repeated: set[Hashable]) -> list[Pair]:
    """Pair the equal items that kept their order, and then those that moved.

    A repeated item that takes another's place has not moved: a cell was changed to what others say.
    """
    pairs = equal_in_order(old, new, repeated)
    gaps = list(gaps_between(pairs, (len(old), len(new))))

    def movable(side: int, items: Sequence[Hashable]) -> Iterator[int]:
        for gap in gaps:
            yield from (at for at in gap[side] if len(gap[0]) != len(gap[1]) or items[at] not in repeated)

    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for at in movable(0, old):
        waiting[old[at]].append(at)
    return pairs + [(waiting[new[at]].popleft(), at) for at in movable(1, new) if waiting[new[at]]]


def _one_to_one(best_first: Iterable[Pair]) -> Iterator[Pair]:
    """Yield each pair that shares neither side with a better one."""
    ones, others = set[int](), set[int]()
    for one, other in best_first:
        if one not in ones and other not in others:
            ones.add(one)
            others.add(other)
            yield one, other


def _candidates(ones: Sequence[int], others: Sequence[int]) -> Iterable[Pair]:
    """Return every pair or, if those are too many, the pairs at about the same place."""
    if len(ones) * len(others) <= _MOST_COMPARISONS:
        return product(ones, others)
    reach = max(_FEWEST_CANDIDATES, _MOST_COMPARISONS // len(ones) // 2)
    middles = (at * len(others) // len(ones) for at in range(len(ones)))
    return (
        (one, other)
        for one, middle in zip(ones, middles, strict=True)
        for other in others[max(0, middle - reach) : middle + reach]
    )
