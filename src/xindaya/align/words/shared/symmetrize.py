"""Join the two directions' links (Och and Ney 2003; Koehn et al. 2005), with the same result as atools."""

from typing import NamedTuple

import numpy as np

from xindaya.align.words.data.links import Links
from xindaya.align.words.data.shards import Shard, length
from xindaya.compute.arrays import Bytes, Ints, Longs
from xindaya.compute.jit import helper, inlined, kernel
from xindaya.compute.sentences import Sentences


class _Rule(NamedTuple):
    """The steps of a symmetrisation heuristic, which starts from the intersection or from the union."""

    takes_union: bool = False
    grows: bool = False
    final_unlinked: int = 0
    """How many of a link's two words must be unlinked for the final step to add it; 0 for no such step."""


_RULES = {
    "intersection": _Rule(),
    "intersect": _Rule(),
    "union": _Rule(takes_union=True),
    "grow-diag": _Rule(grows=True),
    "grow-diag-final": _Rule(grows=True, final_unlinked=1),
    "grow-diag-final-and": _Rule(grows=True, final_unlinked=2),
}


class _Grid(NamedTuple):
    """The links chosen so far for one pair. Positions count from 1, so the border is empty."""

    linked: Bytes  # [source position, target position]
    source_linked: Bytes
    target_linked: Bytes


def symmetrize(shard: Shard, forward: Ints | None, reverse: Ints | None, name: str) -> Links:
    """Join a shard's two alignments by the named heuristic. If one is None, return the other's links.

    `forward` has each target word's source position, and `reverse` each source word's target position.
    """
    rule = _RULES["union" if forward is None or reverse is None else name]
    forward = np.zeros_like(shard.target.words) if forward is None else forward
    reverse = np.zeros_like(shard.source.words) if reverse is None else reverse
    size = shard.longest() + 2
    grid = _Grid(np.zeros((size, size), np.uint8), np.zeros(size, np.uint8), np.zeros(size, np.uint8))
    return _symmetrize(shard.source, shard.target, forward, reverse, rule, grid)


@kernel
def _symmetrize(
    source: Sentences, target: Sentences, forward: Ints, reverse: Ints, rule: _Rule, grid: _Grid
) -> Links:
    starts = np.zeros(len(source.starts), np.int64)
    positions = np.empty((len(forward) + len(reverse), 2), np.int16)
    union = np.empty((2 * len(grid.linked), 2), np.int64)
    for pair in range(len(starts) - 1):
        a, b = forward[target.starts[pair] :], reverse[source.starts[pair] :]
        size = 0
        for i in range(1, length(source, pair) + 1):
            for j in range(1, length(target, pair) + 1):
                if a[j] == i or b[i] == j:
                    union[size, 0], union[size, 1] = i, j
                    size += 1
        _choose(union[:size], a, b, rule, grid)
        end = starts[pair]
        for point in range(size):
            i, j = union[point, 0], union[point, 1]
            positions[end, 0], positions[end, 1] = i - 1, j - 1
            end += grid.linked[i, j]
            grid.linked[i, j] = grid.source_linked[i] = grid.target_linked[j] = 0
        starts[pair + 1] = end
    return Links(starts, positions[: starts[-1]].copy())


@helper
def _choose(union: Longs, a: Ints, b: Ints, rule: _Rule, grid: _Grid) -> None:
    """Mark in the grid the links of the union that a rule keeps."""
    for point in range(len(union)):
        i, j = union[point, 0], union[point, 1]
        if rule.takes_union or (a[j] == i and b[i] == j):
            _link(grid, i, j)
    is_growing = rule.grows
    while is_growing:
        is_growing = False
        for point in range(len(union)):
            i, j = union[point, 0], union[point, 1]
            if _unlinked(grid, i, j) and _has_neighbour(grid, i, j):
                _link(grid, i, j)
                is_growing = True
    for direction in range(2 if rule.final_unlinked else 0):
        for point in range(len(union)):
            i, j = union[point, 0], union[point, 1]
            if (b[i] == j if direction else a[j] == i) and _unlinked(grid, i, j) >= rule.final_unlinked:
                _link(grid, i, j)


@inlined
def _link(grid: _Grid, i: int, j: int) -> None:
    grid.linked[i, j] = grid.source_linked[i] = grid.target_linked[j] = 1


@inlined
def _unlinked(grid: _Grid, i: int, j: int) -> int:
    """Return how many of a link's two words have no link yet."""
    return 2 - int(grid.source_linked[i]) - int(grid.target_linked[j])


@inlined
def _has_neighbour(grid: _Grid, i: int, j: int) -> bool:
    for row in range(i - 1, i + 2):
        if grid.linked[row, j - 1] or grid.linked[row, j] or grid.linked[row, j + 1]:
            return True
    return False
