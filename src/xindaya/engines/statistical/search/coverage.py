"""Which source words are translated, and what the others are likely to cost (Koehn et al. 2003).

A coverage is its first gap, and a window with a bit for each word from there on. The distortion limit keeps
the window short, so the work for each word does not grow with the sentence.
"""

from typing import NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles
from xindaya.compute.jit import helper, inlined
from xindaya.engines.statistical.search.lattice import Lattice, Ranking, Rules


class Future(NamedTuple):
    """The best estimates of one sentence's spans."""

    inner: Doubles
    """By start and length, for spans that fit in a window."""
    rest: Doubles
    """From each word to the end."""

    @classmethod
    def of(cls, words: int, distortion_limit: int) -> "Future":
        return cls(np.empty((words + 1, distortion_limit + 1)), np.empty(words + 1))


@helper
def estimate_spans(lattice: Lattice, ranking: Ranking, first: int, size: int, future: Future) -> None:
    width = future.inner.shape[1]
    for start in range(size, -1, -1):
        future.rest[start] = 0.0 if start == size else -np.inf
        for length in range(width):
            future.inner[start, length] = -np.inf if length else 0.0
        for length in range(1, min(lattice.longest, size - start) + 1):
            span = (first + start) * lattice.longest + length - 1
            for index in range(lattice.span_starts[span], lattice.span_starts[span + 1]):
                best = ranking.estimates[ranking.candidates[ranking.starts[lattice.lists[index]]]]
                future.rest[start] = max(future.rest[start], best + future.rest[start + length])
                for whole in range(length, width):
                    joined = best + future.inner[start + length, whole - length]
                    future.inner[start, whole] = max(future.inner[start, whole], joined)


@inlined
def with_span(gap: int, window: int, start: int, end: int) -> tuple[int, int]:
    window |= ((1 << (end - start)) - 1) << (start - gap)
    while window & 1:
        gap, window = gap + 1, window >> 1
    return gap, window


@inlined
def keeps_zones(
    lattice: Lattice, first: int, gap: int, window: int, last_end: int, start: int, end: int, reach: int
) -> bool:
    """What lies between two marks is translated in one run, from the one to the other."""
    opening, closing = lattice.zones[first + start, 0], lattice.zones[first + start, 1]
    if opening != lattice.zones[first + last_end, 0]:
        return False
    if opening >= 0 and end > closing:
        low = max(opening, gap)
        wanted = (1 << (start - low)) - 1
        if (window >> (low - gap)) & wanted != wanted:
            return False
    # A zone that leaves a gap behind it must be finished within reach of that.
    return bool(lattice.zones[first + end, 0] <= gap or lattice.zones[first + end, 1] < reach)


@inlined
def future_score(future: Future, rules: Rules, gap: int, window: int, cursor: int) -> float:
    """With the jump back to the first gap, which must come (Moore and Quirk 2007)."""
    score = 0.0
    if window:
        back = jump_score(rules, gap - cursor) - jump_score(rules, cursor - cursor)
        score = min(rules.distortion_weight * back, 0.0)
    start = place = gap
    while window:
        if window & 1:
            score += future.inner[start, place - start]
            start = place + 1
        place, window = place + 1, window >> 1
    return float(score + future.rest[start])


@inlined
def jump_score(rules: Rules, jump: int) -> float:
    size = len(rules.jump_scores)
    return float(rules.jump_scores[min(max(jump + size // 2, 0), size - 1)])
