"""Pair the items of two sequences in order: by equality, or by a score."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from rapidfuzz.distance import Indel, Levenshtein

Pair = tuple[int, int]
_Path: TypeAlias = "tuple[Pair, _Path] | None"

_LEAST_REACH, _MOST_REACH = 8, 100
_LARGEST_TABLE = 10**9
"""The largest table of a longest common subsequence, which takes a bit for each cell."""


def longest_rising(pairs: Iterable[Pair]) -> list[Pair]:
    """Return the most pairs that are in the same order on both sides."""
    ordered = sorted(pairs, key=lambda pair: (pair[0], -pair[1]))
    ends: list[int] = []
    before: list[int] = []
    for index, (_, second) in enumerate(ordered):
        length = bisect_left(ends, second, key=lambda end: ordered[end][1])
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    found, at = [], ends[-1] if ends else -1
    while at >= 0:
        found.append(ordered[at])
        at = before[at]
    return found[::-1]


def gaps_between(pairs: Sequence[Pair], sizes: Pair) -> Iterator[tuple[range, range]]:
    """Yield what lies on each side between pairs that are in order, wherever something does."""
    for (one, other), (next_one, next_other) in pairwise([(-1, -1), *pairs, sizes]):
        if one + 1 < next_one or other + 1 < next_other:
            yield range(one + 1, next_one), range(other + 1, next_other)


def repeated_in(*sequences: Iterable[Hashable]) -> set[Hashable]:
    """Return the items that one of the sequences has more than once."""
    return {item for items in sequences for item, count in Counter(items).items() if count > 1}


def common_items(one: Sequence[Hashable], other: Sequence[Hashable]) -> list[Pair]:
    """Return the pairs of indexes of a longest common subsequence. Of vast ones, only the equal ends pair."""
    shorter = min(len(one), len(other))
    start = next((at for at in range(shorter) if one[at] != other[at]), shorter)
    end = next((at for at in range(shorter - start) if one[-1 - at] != other[-1 - at]), shorter - start)
    numbers: dict[Hashable, int] = {}
    first, second = (
        [numbers.setdefault(item, len(numbers)) for item in side[start : len(side) - end]]
        for side in (one, other)
    )
    runs = [(0, 0, start)]
    if 0 < len(first) * len(second) <= _LARGEST_TABLE:
        inner = Indel.editops(first, second).as_matching_blocks()
        runs += ((start + one.a, start + one.b, one.size) for one in inner)
    runs.append((len(one) - end, len(other) - end, end))
    return [(a + step, b + step) for a, b, size in runs for step in range(size)]


def equal_in_order(
    old: Sequence[Hashable], new: Sequence[Hashable], repeated: Container[Hashable]
) -> list[Pair]:
    """Pair equal items in order, as a patience diff does: first those that are not `repeated`.

    Between those, the edit distance decides. To it, the first of three equal cells that changes is one edit,
    where a longest common subsequence may see an insertion and a deletion, and pair the other two wrongly.
    """
    places = {item: index for index, item in enumerate(new) if item not in repeated}
    anchors = longest_rising((index, places[item]) for index, item in enumerate(old) if item in places)
    pairs = list(anchors)
    for ones, others in gaps_between(anchors, (len(old), len(new))):
        edits = Levenshtein.opcodes([old[at] for at in ones], [new[at] for at in others])
        for first, second, size in edits.as_matching_blocks():
            pairs += zip(ones[first : first + size], others[second : second + size], strict=True)
    return sorted(pairs)


def best_in_order(
    ones: Sequence[int], others: Sequence[int], score: Callable[[int, int], float]
) -> list[Pair]:
    """Return the pairs in order whose scores have the greatest sum. An item in no pair adds nothing.

    It searches a band around the diagonal, so its time grows with the length and not with its square.
    """
    height, width = len(ones), len(others)
    if not height or not width:
        return []
    reach = _LEAST_REACH + min(abs(height - width), _MOST_REACH) + math.ceil(width / height)
    # Each cell has the best sum up to it, and that path's pairs as a linked list.
    best: list[tuple[float, _Path]] = [(0.0, None)] * (width + 1)
    filled = 0
    for row, one in enumerate(ones):
        middle = row * width // height
        first, end = max(0, middle - reach), min(width, middle + reach + 1)
        best[filled + 1 : end + 1] = [best[filled]] * (end - filled)
        filled, diagonal = end, best[first]
        for column in range(first, end):
            above, left = best[column + 1], best[column]
            found = above if above[0] >= left[0] else left
            if (total := diagonal[0] + score(one, others[column])) > found[0]:
                found = total, ((one, others[column]), diagonal[1])
            best[column + 1], diagonal = found, above
    pairs, path = [], best[filled][1]
    while path:
        pairs.append(path[0])
        path = path[1]
    return pairs[::-1]
