"""Coverage, and the future cost of the source words that are not yet translated (Koehn et al. 2003).

A coverage is its first gap, and a window with a bit for each word from there on. The distortion limit keeps
the window short, so the work for each word does not grow with the sentence.
"""

from typing import Any, NamedTuple

import numpy as np

from xindaya.compute.arrays import Doubles
from xindaya.compute.jit import helper, inlined
from xindaya.engines.statistical.search.lattice import Lattice, Ranking, SearchConfig


class FutureCosts(NamedTuple):
    """The future cost table: the best estimated score of each span of one sentence."""

    inner: Doubles  # [start, length], for spans that fit in a window
    rest: Doubles  # [start], from that word to the end


@helper
def estimate_spans(lattice: Lattice, ranking: Ranking, first: int, size: int, future: FutureCosts) -> None:
    """Fill the future cost table for the sentence of `size` words at the place `first`."""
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
    """Return the coverage, as its first gap and its window, after a span has been translated too."""
    window |= ((1 << (end - start)) - 1) << (start - gap)
    while window & 1:
        gap, window = gap + 1, window >> 1
    return gap, window


@inlined
def keeps_zones(lattice: Lattice, first: int, hypothesis: Any, start: int, end: int, reach: int) -> bool:
    """Return whether a phrase may extend a hypothesis, given that a zone is translated in one run.

    A zone is what lies between two paired marks, and its run goes from the one mark to the other.
    """
    gap, window = hypothesis.gap, hypothesis.window
    opening, closing = lattice.zones[first + start, 0], lattice.zones[first + start, 1]
    if opening != lattice.zones[first + hypothesis.end, 0]:
        return False
    if opening >= 0 and end > closing:
        low = max(opening, gap)
        wanted = (1 << (start - low)) - 1
        if (window >> (low - gap)) & wanted != wanted:
            return False
    # A zone that leaves a gap behind it must be finished within reach of that.
    return bool(lattice.zones[first + end, 0] <= gap or lattice.zones[first + end, 1] < reach)


@inlined
def future_score(future: FutureCosts, config: SearchConfig, gap: int, window: int, cursor: int) -> float:
    """Estimate the score of all that is left, with the jump back to the gap (Moore and Quirk 2007)."""
    score = 0.0
    if window:
        back = jump_score(config, gap - cursor) - jump_score(config, cursor - cursor)
        score = min(config.distortion_weight * back, 0.0)
    start = place = gap
    while window:
        if window & 1:
            score += future.inner[start, place - start]
            start = place + 1
        place, window = place + 1, window >> 1
    return float(score + future.rest[start])


@inlined
def jump_score(config: SearchConfig, jump: int) -> float:
    """Return the unweighted distortion score of a jump."""
    size = len(config.jump_scores)
    return float(config.jump_scores[min(max(jump + size // 2, 0), size - 1)])
