"""Phrase extraction: the pairs that agree with the word links (Och et al. 1999), and their orientations."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xindaya.align.words.data.links import Links
from xindaya.compute.arrays import Bytes, Ints, Longs, Records, record
from xindaya.compute.jit import helper, inlined, kernel
from xindaya.compute.sentences import NULL, Sentences
from xindaya.engines.statistical.model.settings import LEFT, MONOTONE, RIGHT, SWAP
from xindaya.engines.statistical.model.table import MULTIPLIER
from xindaya.engines.statistical.training.copying import Copies

UNLINKED = -1
Barred = tuple[NDArray[np.bool_], ...]
"""A flag for each word of each side's vocabulary: whether no phrase may hold it."""


class LinkedSide(NamedTuple):
    """One side of a block, with the range of places that each word is linked to.

    The NULL before each sentence, and one after the last, is linked to the other side's.
    """

    words: Ints  # [place]: negative for a word that no phrase may hold
    lowest: Ints  # [place]: the first place on the other side that it is linked to
    highest: Ints  # [place]: the last such place, or UNLINKED


class LinkedPlaces(NamedTuple):
    """The source place and the target place of each link in a block, sorted by target and then source."""

    source: Longs
    target: Longs

    @classmethod
    def of(cls, source: Sentences, target: Sentences, links: Links, copies: Copies) -> Self:
        """Convert a block's links to places. A copy is linked to its original, and to nothing else."""
        ones, others = links.places(source, target)
        is_free = ~np.isin(ones, copies.source) & ~np.isin(others, copies.target)
        ones, others = np.append(ones[is_free], copies.source), np.append(others[is_free], copies.target)
        order = np.lexsort((ones, others))
        return cls(ones[order], others[order])

    def sides(self, source: Sentences, target: Sentences, barred: Barred) -> tuple[LinkedSide, LinkedSide]:
        """Return the source and the target in the form that phrase extraction reads."""
        return (
            _linked_side(source, target, self.source, self.target, barred[0]),
            _linked_side(target, source, self.target, self.source, barred[1]),
        )


def _linked_side(
    own: Sentences, other: Sentences, places: Longs, linked: Longs, is_barred: NDArray[np.bool_]
) -> LinkedSide:
    words = np.append(np.where(is_barred[own.words], -1, own.words), NULL).astype(np.int32)
    lowest, highest = np.full(len(words), np.iinfo(np.int32).max), np.full(len(words), UNLINKED)
    np.minimum.at(lowest, places, linked)
    np.maximum.at(highest, places, linked)
    lowest[own.starts] = highest[own.starts] = other.starts
    return LinkedSide(words, lowest.astype(np.int32), highest.astype(np.int32))


OCCURRENCE = record(
    source_key=np.int64,
    target_key=np.int64,
    source_start=np.int32,
    source_end=np.int32,
    target_start=np.int32,
    target_end=np.int32,
)
"""One occurrence of a phrase pair. With no target words, it stands for one of the source phrase alone."""
_FAR = 1 << 31


def extract(source: LinkedSide, target: LinkedSide, starts: Longs, longest: int) -> Records:
    """Return the phrase pairs, of up to `longest` words a side, whose sources start at the given places."""
    found = np.empty(_extract(source, target, starts, longest, np.empty(0, OCCURRENCE)), OCCURRENCE)
    _extract(source, target, starts, longest, found)
    return found


@kernel
def _extract(source: LinkedSide, target: LinkedSide, starts: Longs, longest: int, found: Records) -> int:
    """Count all the occurrences, and write those for which `found` has room."""
    count = 0
    for start in starts:
        low, high, key = _FAR, UNLINKED, np.int64(0)
        for end in range(start + 1, start + longest + 1):
            if source.words[end - 1] <= NULL:
                break
            key = key * MULTIPLIER + source.words[end - 1]
            count = _append(found, count, key, start, end, target, 0, 0)
            low, high = min(low, source.lowest[end - 1]), max(high, source.highest[end - 1])
            if high == UNLINKED or high - low >= longest or not _is_within(target, low, high + 1, start, end):
                continue
            # Words with no link may join the phrase at either end.
            first = low
            while True:
                last = high
                while True:
                    count = _append(found, count, key, start, end, target, first, last + 1)
                    last += 1
                    if last - first >= longest or not _is_loose(target, last):
                        break
                first -= 1
                if high - first >= longest or not _is_loose(target, first):
                    break
    return count


@inlined
def _is_within(side: LinkedSide, start: int, end: int, other_start: int, other_end: int) -> bool:
    """Return whether a span holds no barred word, and all its links fall within the other span."""
    for place in range(start, end):
        if side.lowest[place] < other_start or side.highest[place] >= other_end or side.words[place] < NULL:
            return False
    return True


@inlined
def _is_loose(side: LinkedSide, place: int) -> bool:
    """Return whether a word has no link, so that it may join a phrase at its edge."""
    return bool(side.highest[place] == UNLINKED and side.words[place] > NULL)


@inlined
def _append(
    found: Records,
    count: int,
    key: np.int64,
    start: int,
    end: int,
    target: LinkedSide,
    first: int,
    after: int,
) -> int:
    if count < len(found):
        one, target_key = found[count], np.int64(0)
        for place in range(first, after):
            target_key = target_key * MULTIPLIER + target.words[place]
        one.source_key, one.source_start, one.source_end = key, start, end
        one.target_key, one.target_start, one.target_end = target_key, first, after
    return count + 1


@kernel
def orientations(source: LinkedSide, target: LinkedSide, occurrences: Records, longest: int) -> Bytes:
    """Return [occurrence, 2]: its orientation from the phrase before it, and the next one's from it."""
    found = np.empty((len(occurrences), 2), np.uint8)
    for index in range(len(occurrences)):
        one = occurrences[index]
        before, after = _linked(source, one.source_start - 1, -1), _linked(source, one.source_end, 1)
        found[index, 0] = _orientation(source, target, one.target_start - 1, -1, before, after, longest)
        found[index, 1] = _orientation(source, target, one.target_end, 1, before, after, longest)
    return found


@inlined
def _linked(side: LinkedSide, place: int, step: int) -> int:
    """Return the nearest place that has a link, from this one in the direction `step`."""
    while side.highest[place] == UNLINKED:
        place += step
    return place


@helper
def _orientation(
    source: LinkedSide, target: LinkedSide, place: int, step: int, before: int, after: int, longest: int
) -> int:
    """Classify by any neighbouring phrase pair, not only by the next word (Galley and Manning 2008).

    `before` and `after` are the linked source words on either side of the phrase.
    """
    nearest = _linked(target, place, step)
    low, high = target.lowest[nearest], target.highest[nearest]
    is_in_order = high <= before if step < 0 else low >= after
    for far in range(nearest, nearest + step * longest, step):
        if far != nearest and (target.words[nearest] == NULL or target.words[far] == NULL):
            break
        low, high = min(low, target.lowest[far]), max(high, target.highest[far])
        if low <= before and high >= after:
            break
        if (high == before or low == after) and (
            far == nearest or _is_within(source, low, high + 1, min(far, nearest), max(far, nearest) + 1)
        ):
            return MONOTONE if is_in_order else SWAP
    return RIGHT if is_in_order else LEFT
